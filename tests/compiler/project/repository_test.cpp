// Operators in untidy repositories: which files, structs and types they get, and what davsim says that it chose.
#include "common/base/text.h"
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

const std::string plain_struct = R"(BEGIN_TILING_DATA_DEF(Line)
    TILING_DATA_FIELD_DEF(float, slope);
    TILING_DATA_FIELD_DEF(float, start);
END_TILING_DATA_DEF;
)";

/// ops/ramp computes y = 2 x + 10 for x = 3, unless a test changes that.
class Ramp : public test::Shell {
public:
    Ramp() {
        write(".git/HEAD", "");
        write_structs(plain_struct);
        write_host("", "2");
        write_kernel("", "x * line.slope + line.start");
        write("ramp.yaml", "operator: ops/ramp\ninputs: [{name: x, dtype: float32, values: [3]}]\n"
                           "outputs: [{name: y, dtype: float32, shape: [1], expect: [16]}]\n");
    }
    ~Ramp() { ::unsetenv("DAVSIM_LIBRARIES"); }

    void write_structs(const std::string& structs) const {
        write("ops/ramp/op_host/ramp_tiling.h",
              "#include \"register/tilingdata_base.h\"\n" + structs + "REGISTER_TILING_DATA_CLASS(Ramp, Line)\n");
    }
    void write_host(const std::string& start, const std::string& slope) const {
        write("ops/ramp/op_host/ramp.cpp", start + R"(
            #include "ramp_tiling.h"
            #include "register/op_def_registry.h"
            namespace ops {
            struct Ramp : OpDef {
                explicit Ramp(const char* name) : OpDef(name) {
                    Input("x").DataType({ge::DT_FLOAT});
                    Output("y").DataType({ge::DT_FLOAT});
                    AICore().SetTiling([](gert::TilingContext* context) {
                        Line line;
                        line.set_slope()" + slope +
                                               R"();
                        line.set_start(10);
                        line.SaveToBuffer(context->GetRawTilingData()->GetData(), 1024);
                        context->GetRawTilingData()->SetDataSize(line.GetDataSize());
                        return context->SetBlockDim(1);
                    });
                }
            };
            OP_ADD(Ramp);
            })");
    }
    void write_kernel(const std::string& start, const std::string& result) const {
        write("ops/ramp/op_kernel/ramp.cpp", "#include \"kernel_operator.h\"\n" + start + R"(
            __global__ __aicore__ void ramp(GM_ADDR in, GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling) {
                GET_TILING_DATA(line, tiling);
                const float x = *(__gm__ DTYPE_X*)in;
                *(__gm__ DTYPE_Y*)out = )" + result +
                                                 ";\n}");
    }

    /// What -v says.
    std::string check_passes(const std::string& file = "ramp.yaml") const {
        const test::Reply reply = run({file, "-v"});
        INFO(reply.output << reply.errors);
        CHECK(reply.status == 0);
        return reply.errors;
    }
    std::string refusal() const {
        const test::Reply reply = run({"ramp.yaml"});
        CHECK(reply.status == 2);
        return reply.errors;
    }
};

} // namespace

TEST_CASE("a kernel's tiling struct is the one that the host's compiler saw") {
    const Ramp ramp;
    ramp.write_structs(R"(#ifdef NEVER
        BEGIN_TILING_DATA_DEF(Line)
            TILING_DATA_FIELD_DEF(float, start);
            TILING_DATA_FIELD_DEF(float, slope);
        END_TILING_DATA_DEF;
        #endif
        namespace older { constexpr int PADDING = 7; }
        constexpr int twice(int n) { return 2 * n; }
        constexpr int PADDING = twice(1) + 1;
        enum class Mode : int16_t { Plain };
        using Real = float;
        #define REAL(name) TILING_DATA_FIELD_DEF(Real, name);
        #pragma pack(1)
        BEGIN_TILING_DATA_DEF(Line)
            TILING_DATA_FIELD_DEF(Mode, mode);
            TILING_DATA_FIELD_DEF_ARR(uint8_t, PADDING, unused);
            REAL(slope)
        #if PADDED_BY_SOURCE
            TILING_DATA_FIELD_DEF(int64_t, more);
        #endif
            REAL(start)
        END_TILING_DATA_DEF;
        #pragma pack()
        )");
    ramp.write_host("#define PADDED_BY_SOURCE 1", "2");
    CHECK_THAT(ramp.check_passes(), ContainsSubstring("tiling struct is Line, from ops/ramp/op_host/ramp_tiling.h:15"));
}

TEST_CASE("only an input or output gives a DTYPE macro") {
    const Ramp ramp;
    // As a macro for `half`, the parameter would hide that type, and 2049 would not be rounded.
    ramp.write_kernel("template <typename DTYPE_WIDE> __aicore__ float rounded(DTYPE_WIDE x) { return half(x); }\n"
                      "#ifdef ORIG_DTYPE_GAMMA\n#error This is for an operator with a gamma\n#endif",
                      "rounded(x + 2046) - 2032");
    ramp.check_passes();
    CHECK(ramp.davsim({"build", "ops/ramp/op_kernel"}).status == 0);
}

TEST_CASE("an operator's kernel that is launched alone gets its types by position") {
    const Ramp ramp;
    ramp.write("alone.yaml", "kernel: ops/ramp/op_kernel/ramp.cpp\nblocks: 1\nargs:\n"
                             "  - {name: a, dtype: int32, values: [3]}\n"
                             "  - {name: b, dtype: int16, shape: [1], expect: [16]}\n"
                             "  - {name: workspace, bytes: 32}\n  - {name: tiling, tiling: {slope: 2, start: 10}}\n");
    ramp.check_passes("alone.yaml");
}

TEST_CASE("another operator's files do not stand in for the toolkit's") {
    const Ramp ramp;
    ramp.write("ops/log/op_kernel/log.h", "#error The logarithm's kernel\n");
    ramp.write("ops/log/op_host/log.h", "#error The logarithm's tiling\n");
    ramp.write("ops/other/op_host/util/math_util.h", "#error Another's tools\n");
    ramp.write_host("#include \"log/log.h\"\n#include \"util/math_util.h\"", "Ops::Base::CeilDiv(3, 2)");
    ramp.check_passes();
}

TEST_CASE("a header that two files could be is the one of the CMake files, or is refused") {
    const Ramp ramp;
    ramp.write("common/a/slope.h", "#define SLOPE 5\n");
    ramp.write("common/b/slope.h", "#define SLOPE 2\n");
    ramp.write("tests/stubs/slope.h", "#define SLOPE 0\n");
    ramp.write_host("#include \"slope.h\"", "SLOPE");
    CHECK_THAT(ramp.refusal(),
               ContainsSubstring("2 files could be slope.h, such as common/a/slope.h, common/b/slope.h"));

    ramp.write("CMakeLists.txt", "project(ops)\ninclude(cmake/functions.cmake)\nset(TOP ${PROJECT_SOURCE_DIR})\n"
                                 "set(DIRS ${TOP}/tests/stubs)\nlist(APPEND DIRS \"${TOP}/common/b/\")\n");
    ramp.write("cmake/functions.cmake",
               "function(f t)\n  target_include_directories(${t} PRIVATE ${DIRS})\nendfunction()\n");
    CHECK_THAT(ramp.check_passes(), ContainsSubstring("slope.h is common/b/slope.h, in an include directory"));
}

TEST_CASE("a kernel gets the directories and the sure definitions of its CMake options") {
    const Ramp ramp;
    ramp.write("common/a/offset.h", "#define OFFSET 0\n");
    ramp.write("common/b/offset.h", "#define OFFSET 10\n");
    ramp.write("CMakeLists.txt", "project(ops)\noption(OPEN \"Open\" ON)\n");
    ramp.write("ops/ramp/CMakeLists.txt", R"(get_filename_component(TOOLS ../../common/b ABSOLUTE)
        if(NOT OPEN)
            add_ops_compile_options(Ramp OPTIONS -DFACTOR=7)
        elseif(${CHIP} MATCHES 310)
            add_ops_compile_options(Ramp OPTIONS -DFACTOR=8)
        endif()
        if(OPEN)
            add_ops_compile_options(OP_NAME Ramp OPTIONS -I${TOOLS} -DFACTOR=2)
        endif())");
    ramp.write_kernel("#include \"offset.h\"", "x * FACTOR + OFFSET");
    ramp.check_passes();
    CHECK(ramp.run({"ramp.yaml", "-D", "FACTOR=3"}).status == 1);
}

TEST_CASE("shared sources are linked where the linker needs them") {
    const Ramp ramp;
    ramp.write("common/inc/tools.h", "namespace tools { struct Rule { virtual float slope() const; };\n"
                                     "extern const float unit; float twice(float x); }\n");
    ramp.write("common/src/a_caller.cpp", "namespace tools { struct Rule; }\nint f() { if (twice(1)) { slope(); } }\n");
    ramp.write("common/src/rules.cpp",
               "#include \"tools.h\"\nfloat tools::Rule::slope() const { return twice(unit); }");
    ramp.write("common/src/a_overload.cpp", "namespace tools { int twice(int x) { return 0; } }");
    ramp.write("common/src/numbers.cpp", "namespace tools { float twice(float x) { return 2 * x; } }");
    ramp.write("common/src/units.cpp", "#include \"tools.h\"\nconst float tools::unit = 1;");
    ramp.write("ops/ramp/op_host/arch35/ramp_tiling.cpp", "#error For a later chip\nTilingContext* context;");
    ramp.write_host("#include \"tools.h\"", "(new tools::Rule)->slope()");
    CHECK_THAT(ramp.check_passes(), ContainsSubstring("program has common/src/numbers.cpp"));
}

TEST_CASE("a support library is asked for by name, and then serves headers and sources") {
    const Ramp ramp;
    const test::Scratch library;
    library.write("include/base/rule.h", "float base_slope();");
    library.write("src/rule.cpp", "float base_slope() { return 2; }");
    ramp.write("CMakeLists.txt", "FetchContent_Declare(base GIT_REPOSITORY https://example.org/base.git)");
    ramp.write("common/near.h", "");
    ramp.write_host("#include \"near.h\"\n#include \"base/rule.h\"", "base_slope()");
    CHECK_THAT(ramp.refusal(), ContainsSubstring("(https://example.org/base.git), clone that and add its folder to "
                                                 "DAVSIM_LIBRARIES") &&
                                   ContainsSubstring("near.h is common/near.h, found by name"));
    ::setenv("DAVSIM_LIBRARIES", (library.dir() / "typo").c_str(), 1);
    CHECK_THAT(ramp.refusal(), ContainsSubstring("typo, which is not a directory"));
    ::setenv("DAVSIM_LIBRARIES", library.dir().c_str(), 1);
    ramp.check_passes();
}

TEST_CASE("a kernel's file may hold a launcher of its own") {
    const Ramp ramp;
    ramp.write("ops/ramp/op_kernel/ramp.cpp", read_file("ops/ramp/op_kernel/ramp.cpp") + R"(
        #include <vector>
        void ramp_do(void* stream, const std::vector<uint8_t*>& all) {
            ramp<<<1, nullptr, stream>>>(all[0], all[1], all[2], all[3]);
        }
        void from_before_it_had_a_tiling(uint8_t* x) { ramp<<<1, nullptr, nullptr>>>(x, x); })");
    ramp.check_passes();
}

TEST_CASE("a kernel keeps its own copy of the tiling struct, unless that is compiled out") {
    const Ramp ramp;
    ramp.write_kernel(GENERATE("struct alignas(8) Line { float slope, start; };",
                               "#ifdef __CCE_KT_TEST__\nstruct Line { float start, slope; };\n#endif"),
                      "x * line.slope + line.start");
    ramp.check_passes();
}
