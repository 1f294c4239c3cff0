#include <algorithm>
#include <map>

#include "common/base/error.h"
#include "common/base/process.h"
#include "compiler/compile/cache.h"
#include "compiler/compile/program.h"
#include "support/catch.h"
#include "support/scratch.h"

using namespace davsim;
using namespace davsim::compile;

namespace {

std::string refusal_of(const BuildOptions& options) {
    try {
        build_program(options);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no refusal";
}

} // namespace

TEST_CASE("each way of declaring a kernel's kind is found") {
    const test::Scratch scratch;
    const Program program = build_program({.sources = {scratch.write("k.cpp", R"(
        struct Op { __aicore__ __attribute__((noinline)) void run() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); } };
        extern "C" __global__ __aicore__ void plain() {}
        __cube__ __global__ void earlier();
        __global__ void earlier() {}
        template <int V> __global__ __mix__(1, V) void mix() {}
        __global__ void in_member() { Op().run(); }
        static __global__ void keyed() {
            KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
            KERNEL_TASK_TYPE(0, KERNEL_TYPE_MIX_AIC_1_1);
            KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
        }
        void host() { mix<1><<<1>>>(); mix<2><<<1>>>(); })")}});
    std::map<std::string, KernelKind> kinds;
    for (const protocol::KernelEntry& kernel : program.kernels) {
        kinds[kernel.name] = kernel.kind;
        CHECK(kernel.passes_flags == (kernel.name != "earlier" && kernel.name != "in_member"));
    }
    using enum KernelKind;
    CHECK(kinds == std::map<std::string, KernelKind>{{"plain", VectorOnly},
                                                     {"earlier", CubeOnly},
                                                     {"mix<1>", Mixed1To1},
                                                     {"mix<2>", Mixed1To2},
                                                     {"in_member", CubeOnly},
                                                     {"keyed", Mixed1To1}});
    CHECK(program.executable.empty());
    CHECK(program.modules[0] == program.modules[1]);
}

TEST_CASE("a kernel that declares no kind runs on the cores that its functions need") {
    const test::Scratch scratch;
    const Program program = build_program({.sources = {scratch.write("k.cpp", R"(
        #include "kernel_operator.h"
        using namespace AscendC;
        #define KERNEL(name) __global__ void name(LocalTensor<float> c, LocalTensor<half> a, GlobalTensor<half> g)
        KERNEL(copies) { DataCopy(a, g, 16); }
        KERNEL(cube) { TPipe pipe; DataCopy(a, g, 16); SetHF32Mode(HF32Mode::ENABLE); Mmad(c, a, a, MmadParams()); }
        KERNEL(guarded) { TPipe pipe; if ASCEND_IS_AIV { return; } DataCopy(a, g, 16); Mmad(c, a, a, MmadParams()); }
        KERNEL(both) { Mmad(c, a, a, MmadParams()); Abs(c, c, 8); }
        KERNEL(relay) { if ASCEND_IS_AIC { Mmad(c, a, a, MmadParams()); } else { DataCopy(g, a, 16); } })")}});
    using enum KernelKind;
    const std::map<std::string, KernelKind> expected{
        {"copies", VectorOnly}, {"cube", CubeOnly}, {"guarded", CubeOnly}, {"both", Mixed1To2}, {"relay", Mixed1To2}};
    CHECK(program.kernels.size() == expected.size());
    for (const protocol::KernelEntry& kernel : program.kernels) {
        CAPTURE(kernel.name);
        CHECK(kernel.kind == expected.at(kernel.name));
    }
}

TEST_CASE("errors show the user's line, once") {
    const test::Scratch scratch;
    const auto refusal = [&](const char* source) {
        return refusal_of({.sources = {scratch.write("a b.asc", source)}});
    };
    const std::string undeclared = refusal("\r\n__global__ void k() { nothing(); }\r\n");
    CHECK(undeclared.starts_with("a b.asc:2: error: "));
    CHECK(undeclared.ends_with("\n    2 | __global__ void k() { nothing(); }"));
    CHECK(std::ranges::count(undeclared, '\n') == 1);
    CHECK(refusal("\n#include \"absent.h\"").starts_with("a b.asc:2: error: "));
    CHECK(refusal("\n\n__global__ __mix__(2, 2) void k() {}").starts_with("a b.asc:3: error: "));
    CHECK(refusal("void f();\nint main() { f(); }").starts_with("a b.asc:2: error: undefined reference to 'f()'"));
    CHECK_THAT(refusal("int f(); int n = f(); __global__ void k(int* x) { *x = n; }"),
               ContainsSubstring("a b.asc:1: error: a kernel uses the global 'n'"));
    CHECK(refusal(R"(#include "kernel_operator.h"
        const AscendC::UnaryRepeatParams dense(1, 1, 8, 8);
        __global__ void k(const void** x) { *x = &dense; })") == "no refusal");
    CHECK(refusal_of({.sources = {"absent.asc"}}) == "cannot read absent.asc: No such file or directory");
}

TEST_CASE("a kernel may have a CubeFormat of its own, and make a constant from bytes") {
    const test::Scratch scratch;
    CHECK(refusal_of({.sources = {scratch.write("k.asc", R"(#include "kernel_operator.h"
        enum class CubeFormat { Mine = 0x0201 };
        constexpr uint8_t bytes[] = {1, 2, 0, 0};
        static_assert(convert_from_bytes<CubeFormat>(bytes) == CubeFormat::Mine);
        __global__ void k() {})")}}) == "no refusal");
}

TEST_CASE("what davsim lacks is refused by name") {
    const std::string compiler = GENERATE("g++", "clang++");
    const test::Scratch scratch;
    const auto refusal = [&](const char* source) {
        return refusal_of({.sources = {scratch.write("k.asc", source)}, .compiler = compiler});
    };
    const std::string names = refusal(R"(namespace AscendC { template <int> struct Queue {}; }
        void a() { AscendC::Frobnicate(1); }
        AscendC::Hccl<1> b;
        void c() { AscendC::Queue<1>().Twist(); }
        void d() { AscendC::MicroAPI::Add(); }
        void e() { AscendC::Simt::Sync(); }
        void f() { Unqualified(1); })");
    for (const char* line : {"k.asc:2: error: AscendC::Frobnicate is not supported by davsim\n",
                             "k.asc:3: error: AscendC::Hccl is not supported by davsim: HCCL",
                             "k.asc:4: error: AscendC::Queue::Twist is not supported by davsim\n",
                             "k.asc:5: error: AscendC::MicroAPI is not supported by davsim: the register API",
                             "k.asc:6: error: AscendC::Simt is not supported by davsim: SIMT",
                             "(if Unqualified is Ascend C, it is not supported by davsim)"}) {
        CHECK_THAT(names, ContainsSubstring(line));
    }
    CHECK(refusal("#include \"aclrtlaunch_k.h\"\nint n = ACLRT_LAUNCH_KERNEL(k)(1, 0);")
              .starts_with("k.asc:2: error: no source defines the kernel k"));
}

TEST_CASE("the cache notices whatever changes the program, and nothing else") {
    const test::Scratch scratch;
    int compilations = 0;
    BuildOptions options{
        .sources = {scratch.write("src/k.cpp", "#include \"n.h\"\n#if __has_include(\"o.h\")\n#endif")},
        .include_dirs = {"first", "second"},
        .soc = "One",
        .on_compile = [&] { ++compilations; }};
    const auto compiles = [&] {
        compilations = 0;
        build_program(options);
        build_program(options);
        return compilations;
    };
    scratch.write("second/n.h", "int a;");
    CHECK(compiles() == 1);
    scratch.write("second/n.h", "int b;");
    CHECK(compiles() == 1);
    scratch.write("second/n.h", "int a;");
    scratch.write("src/unrelated.h", "");
    CHECK(compiles() == 0);
    for (const char* newcomer : {"first/n.h", "src/n.h", "second/o.h"}) {
        scratch.write(newcomer, "");
        CHECK(compiles() == 1);
    }
    options.defines = {"N=1"};
    CHECK(compiles() == 1);
    options.soc = "Another";
    CHECK(compiles() == 0);
    scratch.write("src/n.h", "const char* chip = SOC_VERSION;");
    CHECK(compiles() == 1);
    options.soc = "Third";
    CHECK(compiles() == 1);
    options.compiler = "./compiler";
    for (const char* script : {"#!/bin/sh\nexec c++ \"$@\"", "#!/bin/sh\nexec c++ -DNEW \"$@\""}) {
        std::filesystem::permissions(scratch.write("compiler", script), std::filesystem::perms::owner_all);
        CHECK(compiles() == 1);
    }
}

TEST_CASE("a source that is edited has its host's headers precompiled, and its errors keep their lines") {
    const test::Scratch scratch;
    const auto edited = [&](const std::string& statement) {
        // davsim generates the second header, in another directory for each build.
        const std::string text =
            "#include <vector>\n#include \"kernel_common.h\"\n__global__ void k() {}\nint main() {\n" + statement +
            " }";
        return BuildOptions{.sources = {scratch.write("k.asc", text)}};
    };
    const auto precompiled = [] {
        return std::ranges::count(std::filesystem::recursive_directory_iterator(default_cache_dir()), "headers.pch",
                                  [](const auto& entry) { return entry.path().filename(); });
    };
    build_program(edited("return 1;"));
    CHECK(precompiled() == 1);
    build_program(edited("return std::vector<int>(2).size();"));
    CHECK(precompiled() == 2);
    CHECK(refusal_of(edited("return std::vector<int>(3).length();")).starts_with("k.asc:5: error: "));
    CHECK(precompiled() == 2);
}

TEST_CASE("the cache notices data that the assembler includes") {
    const test::Scratch scratch;
    int compilations = 0;
    const BuildOptions options{.sources = {scratch.write("k.cpp", R"(#define DATA(file) asm(".incbin \"" file "\"");
        DATA("table.bin"))")},
                               .on_compile = [&] { ++compilations; }};
    for (const char* contents : {"one", "one", "two"}) {
        scratch.write("table.bin", contents);
        build_program(options);
    }
    CHECK(compilations == 2);
}

TEST_CASE("the host's code is linked to libraries, and again when one changes or hides another") {
    const test::Scratch scratch;
    const auto make = [&](const std::string& dir, const std::string& code, const std::string& steps) {
        scratch.write(dir + "/l.cpp", code);
        REQUIRE(run_process({.arguments = {"sh", "-c", steps}, .directory = dir}).status == 0);
    };
    const std::string archive = "c++ -fPIC -c l.cpp && ar rc libstart.a l.o";
    int compilations = 0;
    BuildOptions options{.sources = {scratch.write("k.cpp", "int answer() { return 40; }")},
                         .libraries = {"ascendcl", "start"},
                         .library_dirs = {"first", "with space"},
                         .on_compile = [&] { ++compilations; }};
    const auto holds = [&](const char* text) {
        return read_file(build_program(options).executable).find(text) != std::string::npos;
    };
    CHECK_THAT(refusal_of(options), ContainsSubstring("cannot find -lstart"));

    make("with space", R"(const char* text = "old text"; int main() {})", archive);
    CHECK(holds("old text"));
    make("with space", R"(const char* text = "new text"; int main() {})", archive);
    CHECK(holds("new text"));
    compilations = 0;
    build_program(options);
    CHECK(compilations == 0);

    make("first", "int helper() { return 1; }", archive);
    CHECK(build_program(options).executable.empty());
}

TEST_CASE("an absurdly large source is refused unread") {
    const test::Scratch scratch;
    std::filesystem::resize_file(scratch.write("k.asc", ""), 8 * GiB);
    CHECK(refusal_of({.sources = {"k.asc"}}).starts_with("k.asc is 8 GiB, and a source may have at most 16 MiB"));
}

TEST_CASE("the user's macros stay out of davsim's headers") {
    const test::Scratch scratch;
    const std::string source = scratch.write("k.asc", R"(#define T 3
        #include "kernel_operator.h"
        #include "davsim/host.h"
        #include "tiling/tiling_api.h"
        static_assert(M == 512 && N == 64 && V == 1 && T == 3 && count == 7);
        __global__ void k() { assert(undeclared); }
        int main() { k<<<1>>>(); })");
    CHECK(refusal_of({.sources = {source}, .defines = {"M=512", "N=64", "V", "count=7", "NDEBUG"}}) == "no refusal");
}

TEST_CASE("the cache is bounded and private, and keeps what is in use") {
    const test::Scratch scratch;
    const Cache cache("cache", 1500);
    const auto store = [&](const std::string& key) {
        Cache::Draft draft(cache, key);
        Program program{.dir = draft.dir, .executable = draft.dir / "program"};
        write_file(program.executable, std::string(1000, 'x'));
        cache.store(draft, program, {});
        using namespace std::chrono_literals;
        std::filesystem::last_write_time(draft.dir, std::filesystem::last_write_time(draft.dir) - 1h);
        return program;
    };
    const Program in_use = store("in use");
    store("old");
    store("new");
    CHECK(cache.find("in use"));
    CHECK(!cache.find("old"));
    CHECK(cache.find("new"));

    const auto dir = in_use.executable.parent_path().parent_path();
    CHECK(std::filesystem::status(dir).permissions() == std::filesystem::perms::owner_all);
    std::filesystem::permissions(dir, std::filesystem::perms::all);
    CHECK_THROWS_WITH(Cache("cache"), ContainsSubstring("other users can write to it"));
}
