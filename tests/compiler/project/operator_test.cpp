// Operator projects: finding their files, running their host code, and building their kernels for what it chose.
#include <algorithm>
#include <cstring>
#include <set>

#include "common/base/text.h"
#include "common/config/load.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "tools/driver/operator_host.h"

using namespace davsim;

namespace {

// Two operators share a directory. Blend keeps its tiling and a kernel header in the repository's `common`.
const std::map<std::string, std::string> repository_files{
    {".git/HEAD", ""},
    {"common/inc/op_kernel/tools.h", "constexpr int MAX_CORES = 7; // Not the host's\n"},
    {"common/inc/family/tiling_def.h", R"(#include "register/tilingdata_base.h"
#include "tiling/matmul_tilingdata.h"
#define SPARE 2
namespace optiling {
constexpr uint16_t MAX_CORES = 2 * SPARE + 1; /* BEGIN_TILING_DATA_DEF(Comment) */
BEGIN_TILING_DATA_DEF(Shares)
  TILING_DATA_FIELD_DEF(uint8_t, flag);
  TILING_DATA_FIELD_DEF_ARR(int64_t, MAX_CORES, counts);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(SharesOp, Shares)
BEGIN_TILING_DATA_DEF(TilingData)
  TILING_DATA_FIELD_DEF(float, alpha);
  TILING_DATA_FIELD_DEF_STRUCT(Shares, shares);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Blend, TilingData)
BEGIN_TILING_DATA_DEF(CubeData)
  TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Blend_2, CubeData)
})"},
    {"common/src/family.cpp", R"(#include "family/tiling_def.h"
#include "log/log.h"
#include <exe_graph/runtime/tiling_parse_context.h>
namespace optiling {
struct Chip { uint32_t cores; };
static ge::graphStatus Parse(gert::TilingParseContext* context) {
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->GetCompiledInfo<Chip>()->cores = platform.GetCoreNumAiv();
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const std::string mode = attrs->GetStr(2);
    OP_CHECK_IF(mode == "odd", OP_LOGE(context, "no mode is %s", mode.c_str()), return ge::GRAPH_FAILED);
    if (mode == "crash") {
        *(volatile int*)nullptr = 1;
    }
    TilingData tiling;
    tiling.SetDataPtr(context->GetRawTilingData()->GetData());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    tiling.set_alpha(*attrs->GetFloat(0));
    int64_t counts[MAX_CORES] = {context->GetDynamicInputShape(2, 1)->GetStorageShape().GetShapeSize(),
                                 context->GetOptionalInputShape(1) != nullptr,
                                 (int64_t)context->GetComputeNodeInputNum(),
                                 context->GetInputTensor(0)->GetData<int32_t>()[1], attrs->GetListInt(1)->GetData()[1]};
    tiling.shares.set_counts(counts);
    context->SetBlockDim(context->GetCompileInfo<Chip>()->cores);
    context->SetTilingKey(mode == "cube" ? 2 : 1);
    context->GetWorkspaceSizes(1)[0] = 4096;
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Blend).Tiling(Tile).TilingParse<Chip>(Parse);
}
int in_two_libraries() { return 0; })"},
    {"pair/op_host/blend_def.cpp", R"(#include "register/op_def_registry.h"
int in_aclnn();
int in_two_libraries() { return in_aclnn(); }
namespace ops {
struct Blend : OpDef {
    explicit Blend(const char* name) : OpDef(name) {
        Input("sizes").DataTypeList({ge::DT_INT32}).FormatList({ge::FORMAT_ND}).ValueDepend(REQUIRED);
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Output("y").Follow("x", FollowType::DTYPE).InitValue({ScalarType::INT16, 258});
        Attr("alpha").Float();
        Attr("axes").AttrType(OPTIONAL).ListInt({4, 9});
        Attr("mode").AttrType(OPTIONAL).String("plain");
        SetInferShape([](gert::InferShapeContext* context) {
            context->GetOutputShape(0)->AppendDim(2).AppendDim(context->GetDynamicInputShape(2, 0)->GetDim(0));
            return ge::GRAPH_SUCCESS;
        });
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Blend);
})"},
    {"pair/op_host/aclnn_blend.cpp", "#include \"opdev/op_executor.h\"\naclnnStatus aclnnBlend();\n"},
    {"pair/op_host/pick.cpp", R"(#include "register/op_def_registry.h"
#include "../op_kernel/pick_keys.h"
namespace ops {
struct PickV2 : OpDef {
    explicit PickV2(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Output("x").DataType({ge::DT_FLOAT});
        AICore().SetTiling([](gert::TilingContext* context) {
            const int64_t length = context->GetInputShape(0)->GetOriginShape().GetDim(0);
            context->GetTilingData<PickData>()->length = length;
            ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), length, true);
            return context->SetBlockDim(1);
        });
    }
};
OP_ADD(PickV2);
})"},
    {"pair/op_kernel/pick_keys.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
struct PickData { int64_t length; };
ASCENDC_TPL_ARGS_DECL(PickV2, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT),
    ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 3, 5, 64, 32), ASCENDC_TPL_BOOL_DECL(B, 0, 1), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_1),
    ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT), ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 32, 4),
    ASCENDC_TPL_BOOL_SEL(B, 1), ), );)"},
    {"pair/op_kernel/pick_v2.cpp", R"(#include "ascendc/tiling.h"
#include "pick_keys.h"
ASCENDC_TPL_ARGS_DECL(PickV2, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT), ASCENDC_TPL_UINT_DECL(N, 4, 1, 32),
    ASCENDC_TPL_BOOL_DECL(B, 0, 1)); // Again, as from a header with no guard
template <typename T, int N, bool B>
__global__ __aicore__ void pick_v2(GM_ADDR x, GM_ADDR x_ref, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(PickData);
    GET_TILING_DATA(data, tiling);
})"},
    {"pair/op_kernel/blend.cpp", R"(#include "kernel_operator.h"
#include "../inc/tools.h"
extern "C" __global__ __aicore__ void
blend(GM_ADDR sizes, GM_ADDR bias, GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
    GET_TILING_DATA(data, tiling);
#if DAVSIM_TILING_KEY == 2
    static_assert(sizeof(data) == sizeof(TCubeTiling) && TILING_KEY_IS(2));
    static_assert(sizeof(DTYPE_Y) == 4 && ORIG_DTYPE_BIAS == DT_FLOAT && FORMAT_X == FORMAT_ND);
#else
    static_assert(DTYPE_SIZES(7) % 4 == 3);
    static_assert(sizeof(data) == 56 && sizeof(data.shares.counts) == 40 && MAX_CORES == 7);
    static_assert(sizeof(DTYPE_Y) == 2 && ORIG_DTYPE_BIAS == DT_INT8 && FORMAT_X == FORMAT_ND);
#endif
})"},
    {"pair/CMakeLists.txt", "add_ops_compile_options(OP_NAME PickV2 OPTIONS --cce-auto-sync=off)\n"}};

/// Written once, so that the cache has each program after its first use.
std::filesystem::path pair_dir() {
    static const test::Scratch scratch;
    for (const auto& [name, text] : repository_files) {
        if (!exists(scratch.dir() / name)) {
            scratch.write(name, text);
        }
    }
    return scratch.dir() / "pair";
}

driver::OperatorHost host_of(const std::string& name, const std::vector<std::string>& overrides = {}) {
    return {project::find_operator(pair_dir(), name), config::load_hardware("ascend910b1", overrides), {}};
}

operators::Call blend_call(const std::string& mode = "plain") {
    const int32_t sizes[] = {10, 77};
    return {.inputs = {{.name = "x", .type = "float32", .shape = {5}},
                       {.name = "sizes", .type = "int32", .shape = {2}, .bytes = {(const char*)sizes, sizeof(sizes)}},
                       {.name = "x", .type = "float32", .shape = {3, 7}}},
            .attributes = {{.name = "mode", .values = {mode}}, {.name = "alpha", .values = {"0.25"}}}};
}

protocol::KernelEntry kernel_of(const std::string& name, const compile::BuildOptions& options) {
    const project::KernelUse use = options.defines.empty() ? project::KernelUse::Compile : project::KernelUse::Launch;
    const compile::Program program = compile::build_program(
        project::kernel_build(project::find_operator(pair_dir(), name), host_of(name).definition(), options, use));
    REQUIRE(program.kernels.size() == 1);
    return program.kernels[0];
}

} // namespace

TEST_CASE("operators are found from their directory, their kernel's or its file") {
    const std::vector<project::Operator> all = project::find_operators(pair_dir() / "op_kernel");
    REQUIRE(all.size() == 2);
    CHECK(all[0].name + " " + all[0].entry == "Blend blend");
    CHECK(all[1].name + " " + all[1].entry == "PickV2 pick_v2");
    CHECK((all[0].cmake.auto_sync && !all[1].cmake.auto_sync));
    CHECK(project::find_operator(pair_dir() / "op_kernel/pick_v2.cpp").name == "PickV2");
    CHECK_THROWS_WITH(project::find_operator(pair_dir()), ContainsSubstring("name one of Blend, PickV2"));
    CHECK_THROWS_WITH(project::find_operator(pair_dir(), "Sub"), ContainsSubstring("no operator Sub"));
    CHECK_THROWS_WITH(project::find_operator(pair_dir() / ".."), ContainsSubstring("no op_kernel/"));
}

TEST_CASE("only the CMake options of an operator itself switch its ordering off") {
    const auto [text, is_ordered] = GENERATE(table<std::string, bool>({
        {"add_ops_compile_options(Clamp OPTIONS OFF)", false},
        {"add_ops_compile_options(ALL OPTIONS -g OFF)", false},
        {"add_ops_compile_options (\r\n  OPTIONS \"-DSIGN=#;OFF\" # Ours (see below)\r\n  OP_NAME \"Clamp\")", false},
        {"npu_op_kernel_options(kernels Clamp COMPUTE_UNIT Ascend310P3 Ascend910B1 OPTIONS OFF)", false},
        {"set(op Clamp)\nset(flags -g)\nLIST(APPEND flags OFF)\nadd_ops_compile_options(${op} OPTIONS ${flags})",
         false},
        {"add_ops_compile_options(Clamp OPTIONS OFF)\nadd_ops_compile_options(ALL OPTIONS --cce-auto-sync=on)", false},
        {"add_ops_compile_options(ClampGrad OPTIONS OFF)", true},
        {"add_ops_compile_options(OP_NAME Other OPTIONS -DSMALL_TILE -DLIKE_CLAMP ALL Clamp OFF)", true},
        {"npu_op_kernel_options(clamp Other OPTIONS OFF)", true},
        {"add_ops_compile_options(Clamp COMPUTE_UNIT ascend310p OPTIONS OFF)", true},
        {"add_ops_compile_options(Other # Not Clamp\n OPTIONS OFF)", true},
        {"add_ops_compile_options(Clamp OPTIONS -g # OFF\n)", true},
        {"#[=[\nadd_ops_compile_options(Clamp OPTIONS OFF)\n]=]", true},
        {"message(\"Clamp OPTIONS OFF\")", true},
        {"add_ops_compile_options(Clamp OPTIONS --cce-auto-sync=on)\nadd_ops_compile_options(ALL OPTIONS OFF)", true},
        {"add_ops_compile_options(Clamp OPTIONS OFF --cce-auto-sync=on)", true},
        {")\"unfinished OFF", true},
    }));
    const test::Scratch scratch;
    scratch.write("op_kernel/clamp.cpp", "__global__ void clamp() {}");
    scratch.write("op_kernel/CMakeLists.txt", replaced(text, "OFF", "--cce-auto-sync=off"));
    INFO(text);
    CHECK(project::find_operator(scratch.dir()).cmake.auto_sync == is_ordered);
}

TEST_CASE("Atlas A3 has its own name in an operator's CMake options") {
    const test::Scratch scratch;
    scratch.write("op_kernel/clamp.cpp", "__global__ void clamp() {}");
    scratch.write("op_kernel/CMakeLists.txt",
                  "add_ops_compile_options(Clamp COMPUTE_UNIT Ascend910_9391 OPTIONS --cce-auto-sync=off)");
    CHECK(project::find_operator(scratch.dir(), "", Architecture::A2, "Ascend910B1").cmake.auto_sync);
    CHECK(!project::find_operator(scratch.dir(), "", Architecture::A2, "Ascend910_9382").cmake.auto_sync);
}

TEST_CASE("each architecture takes its own kernel and tiling") {
    const test::Scratch scratch;
    scratch.write("op_kernel/clamp.cpp", "__global__ void clamp() {}");
    scratch.write("op_kernel/clamp_apt.cpp", "__global__ void helper() {}\n__global__ void clamp() {}");
    scratch.write("op_host/clamp_def.cpp", "OP_ADD(Clamp);");
    scratch.write("op_host/arch22/old.cpp", "IMPL_OP_OPTILING(Clamp);");
    scratch.write("op_host/arch35/new.cpp", "IMPL_OP_OPTILING(Clamp);");
    const auto sources_for = [&](Architecture architecture) {
        const project::Operator op = project::find_operator(scratch.dir(), "", architecture);
        std::set<std::string> names{op.kernel.stem()};
        for (const std::filesystem::path source : host_build(op, {}).sources) {
            names.insert(source.stem());
        }
        return names;
    };
    CHECK(sources_for(Architecture::A2) == std::set<std::string>{"clamp", "clamp_def", "old"});
    CHECK(sources_for(Architecture::Ascend950) == std::set<std::string>{"clamp_apt", "clamp_def", "new"});
}

TEST_CASE("a name that only contains OP_ADD makes no project") {
    const test::Scratch scratch;
    scratch.write("add.cpp", "// No OP_ADD(Add) here\n__global__ void add() { BINARY_OP_ADD(x); }");
    CHECK(!project::is_operator_path(scratch.dir() / "add.cpp"));
}

TEST_CASE("a directory whose name only starts like the operator's is another's") {
    const test::Scratch scratch;
    scratch.write(".git/HEAD", "");
    scratch.write("clamp/clamp.cpp", "#include \"grad.h\"\n__global__ void clamp() {}\nOP_ADD(Clamp);");
    scratch.write("clamp/inner/limits_of.h", "");
    scratch.write("clamp_grad/grad.h", "#include \"limits_of.h\"");
    scratch.write("clamp_grad/inner/limits_of.h", "");
    const compile::BuildOptions build =
        project::kernel_build(project::find_operator(scratch.dir() / "clamp"), {}, {}, project::KernelUse::Compile);
    CHECK(equivalent(build.headers.at("limits_of.h").file, scratch.dir() / "clamp_grad/inner/limits_of.h"));
}

TEST_CASE("an operator's host code leaves out frameworks and other operators") {
    std::vector<std::string> names;
    for (const std::filesystem::path source : host_build(project::find_operator(pair_dir(), "blend"), {}).sources) {
        names.push_back(source.filename());
    }
    CHECK(names == std::vector<std::string>{"blend_def.cpp", "family.cpp"});
}

TEST_CASE("an OpDef gives its ports and attributes") {
    const operators::Definition definition = host_of("Blend").definition();
    REQUIRE(definition.inputs.size() == 3);
    CHECK(definition.inputs[0].types == std::vector<std::string>{"int32", "int32"});
    CHECK(definition.inputs[0].needs_values);
    CHECK(definition.inputs[1].presence == operators::Presence::Optional);
    CHECK(definition.inputs[2].presence == operators::Presence::List);
    CHECK(definition.outputs.at(0).types == std::vector<std::string>{"float16", "float32"});
    CHECK(definition.attributes.at(1).type == "list of int");
    CHECK(definition.attributes.at(1).values == std::vector<std::string>{"4", "9"});
}

TEST_CASE("the project's tiling function plans the launch, for the run's chip") {
    const operators::Plan plan = host_of("Blend", {"cores.count=3"}).plan(blend_call());
    CHECK(plan.blocks == 6);
    CHECK(plan.key == 1);
    CHECK(plan.workspace_bytes == 4096);
    struct {
        float alpha;
        int64_t flag;
        std::array<int64_t, 5> counts;
    } tiling{};
    REQUIRE(plan.tiling.size() >= sizeof(tiling));
    std::memcpy(&tiling, plan.tiling.data(), sizeof(tiling));
    CHECK(tiling.alpha == 0.25F);
    CHECK(tiling.counts == std::array<int64_t, 5>{21, 0, 3, 77, 9});

    REQUIRE(plan.arguments.size() == 6);
    CHECK(plan.arguments[1].tensors.empty());
    CHECK(plan.arguments[2].tensors == std::vector<uint32_t>{1, 2});
    CHECK(plan.arguments[3].initial == "\2\1");
    CHECK(plan.outputs.at(0).type == "float32");
    CHECK(plan.outputs.at(0).shape == std::vector<int64_t>{2, 5});
}

TEST_CASE("a call that does not fit is refused with the cause") {
    const driver::OperatorHost host = host_of("Blend");
    operators::Call call = blend_call();
    const auto refuses = [&](const std::string& cause) {
        CHECK_THROWS_WITH(host.plan(call), ContainsSubstring(cause));
        call = blend_call();
    };
    call.inputs.push_back({.name = "bias", .type = "float16"});
    refuses("with bias as float16, Blend takes x as float16, not as float32");
    call.inputs[1].name = "size";
    refuses("no input 'size': it has sizes, bias, x");
    call.inputs.erase(call.inputs.begin() + 1);
    refuses("needs the input sizes");
    call.inputs.push_back(call.inputs[1]);
    refuses("one tensor, not a list");
    call.inputs[1].bytes.clear();
    refuses("reads the values of sizes");
    call.attributes.pop_back();
    refuses("needs the attribute alpha");
    call.attributes.push_back({.name = "axes", .values = {"1", "2.5"}});
    refuses("list of int, so it cannot be '1, 2.5'");
    call = blend_call("odd");
    refuses("refuses this call:\n  no mode is odd");
    call = blend_call("crash");
    refuses("family.cpp:16");
}

TEST_CASE("a kernel gets the struct, types and kind of its key, or defaults") {
    CHECK(kernel_of("Blend", {.defines = host_of("Blend").plan(blend_call("cube")).defines}).kind ==
          KernelKind::CubeOnly);
    // `sizes` is no half, so it takes the OpDef's type.
    CHECK_NOTHROW(driver::build({.inputs = {pair_dir() / "op_kernel/blend.cpp"}, .defines = {"DTYPE_BIAS=int8_t"}}));
}

TEST_CASE("a kernel that needs two different types is built for a combination of its OpDef") {
    const std::string host_start = GENERATE("", "#error The host code does not compile\n");
    const test::Scratch scratch;
    scratch.write("op_kernel/convert.cpp", R"(#include "kernel_operator.h"
        __global__ __aicore__ void convert(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
            using namespace AscendC;
            Cast(LocalTensor<DTYPE_Y>(), LocalTensor<DTYPE_X>(), RoundMode::CAST_NONE, 8);
        })");
    scratch.write("op_host/convert.cpp", host_start + R"(#include "register/op_def_registry.h"
        namespace ops {
        struct Convert : OpDef {
            explicit Convert(const char* name) : OpDef(name) {
                Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
                Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
            }
        };
        OP_ADD(Convert);
        })");
    CHECK_NOTHROW(driver::build({.inputs = {scratch.dir() / "op_kernel"}}));
}

TEST_CASE("an output takes the first input's type if the operator says so") {
    const test::Scratch scratch;
    scratch.write("op_kernel/same.cpp", "__global__ __aicore__ void same(GM_ADDR x, GM_ADDR y) {}");
    scratch.write("op_host/same.cpp", R"(#include "register/op_def_registry.h"
        static ge::graphStatus Tile(gert::TilingContext* context) { return context->SetBlockDim(1); }
        IMPL_OP(Same).Tiling(Tile).InferOutDataTypeSameWithFirstInput();
        namespace ops {
        struct Same : OpDef {
            explicit Same(const char* name) : OpDef(name) {
                Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
                Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
            }
        };
        OP_ADD(Same);
        })");
    const config::Hardware hardware = config::load_hardware();
    const driver::OperatorHost host(project::find_operator(scratch.dir(), "Same"), hardware, {});
    const operators::Call call{.inputs = {{"x", "float32", {8}}}, .outputs = {{"y", "", {8}}}};
    CHECK(host.plan(call).outputs.at(0).type == "float32");
}

TEST_CASE("a template's arguments make up its key") {
    const driver::OperatorHost host = host_of("PickV2");
    const auto plan_for = [&](int64_t length) { return host.plan({.inputs = {{"x", "float32", {length}}}}); };
    const operators::Plan plan = plan_for(32);
    // The type in 8 bits, the place of 32 among 3, 4, 5, 64 and 32 in 4, and the flag.
    CHECK(plan.key == (0U | 4U << 8 | 1U << 12));
    CHECK(plan.template_arguments == std::vector<std::string>{"float", "32", "1"});
    CHECK(plan.arguments.at(1).in_place);
    CHECK(kernel_of("PickV2", {.defines = plan.defines, .epilogue = "auto used = &pick_v2<float, 32, 1>;"}).kind ==
          KernelKind::Mixed1To1);
    CHECK_THROWS_WITH(plan_for(6), ContainsSubstring("N is not declared with the value 6"));
    CHECK_THROWS_WITH(plan_for(64), ContainsSubstring("no ASCENDC_TPL_ARGS_SEL allows T = 0, N = 64, B = 1"));
    CHECK(kernel_of("PickV2", {}).name == "pick_v2<float, 32, true>");
}
