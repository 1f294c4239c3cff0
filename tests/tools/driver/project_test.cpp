// Projects as the vendor's build takes them: every form of launch, and the idioms that trouble an ordinary compiler.
#include "common/base/process.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "tools/driver/run.h"

using namespace davsim;

namespace {

constexpr const char* project_kernels = R"(#include "lib/math/kernel_operator_sin_intf.h"
using namespace AscendC;

// Names that kernels define for themselves, beside the using-directive.
constexpr int32_t BLOCK_SIZE = 32, BUFFER_NUM = 2;
template <typename A, typename B> __aicore__ inline A CeilDiv(A a, B b) { return (a + b - 1) / b; }
template <typename T> __aicore__ inline T Min(T a, T b) { return a < b ? a : b; }
template <typename T> __aicore__ inline T Max(T a, T b) { return a < b ? b : a; }
template <typename T> __aicore__ inline T AlignUp(T a, T b) { return CeilDiv(a, b) * b; }
__aicore__ inline float first(__gm__ float* p) { return *p; }
__aicore__ inline float first(float* p) { return *p; }

static_assert(ORIG_DTYPE_X == 1 && sizeof(float16_t) == 2 && AscendCUtils::GetC0Count(4) == 8);

struct Scale { int32_t factor; int64_t count; };
enum class Polarity : uint8_t { Plus, Minus };

// A C library function's name, with C linkage.
extern "C" __global__ __aicore__ void div(GM_ADDR data, Scale scale, float bias, Polarity sign) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, AlignUp(Max(1, 2), BLOCK_SIZE) * Min(BUFFER_NUM, 3));
    GlobalTensor<float> global;
    global.SetGlobalBuffer((__gm__ float*)data);
    const LocalTensor<float> local = buffer.Get<float>();
    // Bare braces that narrow, and scalars that take the tensor's type because it is named.
    DataCopy(local, global, {1, scale.count / 8, 0, 0});
    PipeBarrier<PIPE_ALL>();
    Muls<float>(local, local, scale.factor, scale.count);
    Adds<float>(local, local, sign == Polarity::Minus ? -1.0f * first(&bias) : bias, scale.count);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(global, local, DataCopyExtParams{1, scale.count * sizeof(float), 0, 0, 0});
}

extern "C" __global__ __aicore__ void marked(GM_ADDR out, __kfc_workspace__ GM_ADDR space) {
    ((__gm__ float*)out)[0] = space - GetSysWorkSpacePtr();
}
extern "C" __global__ __aicore__ void named(GM_ADDR out, GM_ADDR workspace, GM_ADDR) {
    ((__gm__ float*)out)[0] = workspace - GetSysWorkSpacePtr() + (GetUserWorkspace(workspace) - GetSysWorkSpacePtr());
}
)";

constexpr const char* project_host = R"(#include <cstdio>
#include "acl/acl.h"
#include "launches.h"
struct Scale { int32_t factor; int64_t count; };
extern "C" uint32_t aclrtlaunch_named(uint32_t, aclrtStream, void*, void*, void*);
int main() {
    void *data, *space; aclrtSetDevice(0);
    aclrtMalloc(&data, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&space, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    float values[8] = {1, 2};
    aclrtMemcpy(data, 32, values, 32, ACL_MEMCPY_HOST_TO_DEVICE);
    int wrong = 0;
    const auto expect = [&](float value) {
        aclrtSynchronizeDevice();
        aclrtMemcpy(values, 32, data, 32, ACL_MEMCPY_DEVICE_TO_HOST);
        wrong = 2 * wrong + (values[0] != value);
    };
    Scale scale{10, 8};
    ACLRT_LAUNCH_KERNEL(div)(1, nullptr, data, &scale, 3, 1);
    expect(7);

    aclrtBinHandle binary; aclrtFuncHandle function; aclrtArgsHandle arguments; aclrtParamHandle parameter;
    aclrtBinaryLoadFromFile("kernels.o", nullptr, &binary);
    aclrtBinaryGetFunction(binary, "marked", &function);
    aclrtKernelArgsInit(function, &arguments);
    aclrtKernelArgsAppend(arguments, &data, 8, &parameter);
    wrong += aclrtLaunchKernelWithConfig(function, 1, nullptr, nullptr, arguments, nullptr) == ACL_SUCCESS;
    aclrtKernelArgsAppend(arguments, &space, 8, &parameter);
    aclrtLaunchKernelWithConfig(function, 1, nullptr, nullptr, arguments, nullptr);
    expect(16 << 20);

    aclrtlaunch_named(1, nullptr, data, space, nullptr);
    expect(16 << 20);
    aclrtFree(data);
    aclrtFree(space);
    return wrong;
})";

constexpr const char* debug_host = R"(#include "tikicpulib.h"
#ifndef __CCE_KT_TEST__
#error the CPU build has two names
#endif
extern "C" __global__ __aicore__ void named(GM_ADDR out, GM_ADDR space, GM_ADDR tiling) {
    ((__gm__ float*)out)[0] += space - GetSysWorkSpacePtr();
    ((__gm__ float*)out)[1] = TILING_KEY_IS(7) ? tiling[0] : 0;
}
int main() {
    auto* out = (uint8_t*)AscendC::GmAlloc(8);
    auto* space = (uint8_t*)AscendC::GmAlloc(17 << 20);
    uint8_t tiling[1] = {5};
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_SET_TILING_KEY(7);
    ICPU_RUN_KF(named, 1, out, space, tiling);
    float values[2];
    memcpy_s(values, sizeof(values), out, 8);
    AscendC::GmFree(out);
    AscendC::GmFree(space);
    return values[0] != (16 << 20) || values[1] != 5;
})";

} // namespace

TEST_CASE("a host launches by name the kernels of another file, whatever their idioms") {
    const std::string compiler = GENERATE("g++", "clang++");
    const test::Scratch scratch;
    scratch.write("launches.h", "#include \"aclrtlaunch_div.h\"\n");
    const results::Run run =
        driver::run({.inputs = {scratch.write("main.cpp", project_host), scratch.write("k.cpp", project_kernels)},
                     .defines = {"ORIG_DTYPE_X=DT_FLOAT16"},
                     .compiler = compiler});
    CHECK(run.program_status == 0);
    CHECK(run.launches.size() == 3);
    REQUIRE(run.findings.size() == 1);
    CHECK(run.findings[0].message == "marked takes 8 B as argument 2, and is given 0 B");
    CHECK(run.findings[0].locations.at(0).source.line == 27);
}

TEST_CASE("the CPU-debug interface shares memory with the host, and HAVE_WORKSPACE goes by position") {
    const test::Scratch scratch;
    const results::Run run = driver::run({.inputs = {scratch.write("main.cpp", debug_host)},
                                          .defines = {"ASCENDC_CPU_DEBUG", "HAVE_WORKSPACE", "HAVE_TILING"}});
    CHECK(run.program_status == 0);
    REQUIRE(run.findings.size() == 1);
    CHECK_THAT(run.findings[0].message, ContainsSubstring("points to the host's memory"));
    CHECK(run.findings[0].locations.at(0).source.line == 15);
}
