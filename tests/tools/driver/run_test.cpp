#include "common/base/names.h"
#include "common/base/process.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "tools/driver/run.h"

using namespace davsim;

namespace {

/// "crash k.asc:3" for each finding.
std::string findings_of(const results::Run& run) {
    std::string text;
    for (const results::Finding& finding : run.findings) {
        text += (text.empty() ? "" : ", ") + std::string(name_of(finding.kind));
        for (const results::FindingLocation& location : finding.locations) {
            text += " " + location.source.file + ":" + std::to_string(location.source.line);
        }
    }
    return text;
}

constexpr const char* kernels_source = R"(
int calls = 0;
__aicore__ inline int build_kind() {
#ifdef __DAV_C220_CUBE__
    return 100;
#else
    return 200;
#endif
}
struct Scale { int factor; char tag; };
extern "C" __global__ __vector__ void exp(__gm__ int* out, Scale scale, float bias) {
    out[64 * davsim::this_core().block] = ++calls * scale.factor + bias;
}
template <int Offset> static __global__ __mix__(1, 1) void kinds(__gm__ int* out) {
    if ASCEND_IS_AIC { out[0] = build_kind() + Offset; }
    if (ASCEND_IS_AIV) { out[64] = build_kind() + g_coreType; }
}
#define LAUNCH(kernel, blocks, ...) kernel<<<blocks, nullptr, nullptr>>>(__VA_ARGS__)
void run_exp(int* out) { LAUNCH(exp, 2, out, {7, 'x'}, 3); }
void run_kinds(int* out) { LAUNCH(kinds<5>, 1, out); }
)";

constexpr const char* main_source = R"(
#include <math.h>
#include <string.h>
void run_exp(int*), run_kinds(int*);
int main(int, char** argv) {
    auto* device = static_cast<int*>(davsim::allocate(512));
    int host[128] = {};
    const auto gives = [&](void (*run)(int*), int first, int second) {
        davsim::host_set(device, 0, 512);
        run(device);
        davsim::synchronize_all();
        davsim::host_copy(host, device, 512);
        return host[0] == first && host[64] == second;
    };
    const bool right = gives(run_exp, 10, 10) && gives(run_kinds, 105, 202) && exp(double(host[1])) == 1;
    davsim::release(device);
    return right && strcmp(argv[1], "a 'b'") == 0 && strcmp(SOC_VERSION, "Ascend910B1") == 0 ? STATUS : 1;
}
)";

constexpr const char* faults_source = R"(#include "davsim/intrinsics.h"
#include "inner.h"
#include <signal.h>

__global__ void hang(bool first) {
    if (first) {
        davsim::wait_flag(davsim::Pipe::Vector, davsim::Pipe::Scalar, 0);
    } else {
        davsim::wait_flag(davsim::Pipe::Mte2, davsim::Pipe::Scalar, 1);
    }
}
__global__ void wild(int* nowhere) { poke(nowhere); }
int main(int, char** argv) {
    switch (argv[1][0]) {
    case '1': hang<<<1>>>(true); break;
    case '2': hang<<<1>>>(false); break;
    case 'w': wild<<<1>>>(nullptr); break;
    case 'k': raise(SIGKILL); break;
    }
}
)";

} // namespace

TEST_CASE("sources link into one program, with a build and globals for each core") {
    const std::string compiler = GENERATE("g++", "clang++");
    const test::Scratch scratch;
    const results::Run run =
        driver::run({.inputs = {scratch.write("kernels.cpp", kernels_source), scratch.write("main.cpp", main_source)},
                     .program_arguments = {"a 'b'"},
                     .defines = {"STATUS=42"},
                     .compiler = compiler});
    CHECK(findings_of(run).empty());
    CHECK(run.program_status == 42);
    REQUIRE(run.launches.size() == 2);
    CHECK(run.launches[0].kernel == "exp");
    CHECK(run.launches[1].kernel == "kinds<5>");
    CHECK(run.total_us > 0);
}

TEST_CASE("a fault is found at the user's own line, in the file as the user named it") {
    const std::string compiler = GENERATE("g++", "clang++");
    const test::Scratch scratch;
    scratch.write("my \"dir\"/inner.h", "__aicore__ inline void poke(int* p) {\n    *p = 1;\n}\n");
    const std::string source = scratch.write("my \"dir\"/核.asc", faults_source);
    const auto findings = [&](const char* fault) {
        const results::Run run = driver::run({.inputs = {source}, .program_arguments = {fault}, .compiler = compiler});
        CHECK(!run.program_status);
        return findings_of(run);
    };
    CHECK(findings("1") == "deadlock " + source + ":7");
    CHECK(findings("2") == "deadlock " + source + ":9");
    CHECK(findings("wild") == "crash my \"dir\"/inner.h:2");
    CHECK(findings("kill") == "crash");
}

TEST_CASE("a program that cannot keep its own time limit is ended") {
    const test::Scratch scratch;
    const std::string source = scratch.write("k.asc", "#include <signal.h>\nint main() { raise(SIGSTOP); }");
    CHECK(findings_of(driver::run({.inputs = {source}, .timeout_seconds = 0.5})).starts_with("timeout"));
}

TEST_CASE("the host's initialisers run once, and only on the host") {
    const test::Scratch scratch;
    const std::string source = scratch.write("k.asc", R"(
        #include <stdio.h>
        FILE* log = fopen("log", "a");
        int written = fputs("once", log);
        __global__ void k() {}
        int main() { k<<<1>>>(); })");
    CHECK(driver::run({.inputs = {source}}).program_status == 0);
    CHECK(read_file("log") == "once");
}

TEST_CASE("a kernel alone can be built but not run") {
    const test::Scratch scratch;
    const driver::RunOptions options{.inputs = {scratch.write("k.cpp", "__global__ void k() {}")}};
    CHECK_NOTHROW(driver::build(options));
    CHECK_THROWS_WITH(driver::run(options), ContainsSubstring("k.cpp has no main function"));
}
