#include <cmath>

#include "acl/acl_prof.h"
#include "davsim/host.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "runtime/api/support.h"
#include "runtime/rt_ffts.h"

namespace host = davsim::host;

TEST_CASE("ACL refuses bad arguments by their codes") {
    davsim::test::TestDevice device;
    void* memory = nullptr;
    aclrtStream stream = nullptr;
    const char bytes[64] = {};
    CHECK(aclrtSetDevice(1) == ACL_ERROR_RT_INVALID_DEVICEID);
    CHECK(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_ERROR_INVALID_PARAM);
    CHECK(aclrtFree(nullptr) == ACL_ERROR_INVALID_PARAM);
    REQUIRE(aclrtCreateStream(&stream) == ACL_SUCCESS);
    CHECK(aclrtDestroyStream(stream) == ACL_SUCCESS);
    CHECK(aclrtSynchronizeStream(stream) == ACL_ERROR_RT_STREAM_CONTEXT);
    REQUIRE(aclrtMalloc(&memory, 32, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
    CHECK(aclrtMemcpy(memory, 32, bytes, 64, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_ERROR_INVALID_PARAM);
    CHECK(device.summary() == "warning:out-of-bounds");
    CHECK(aclrtFree(memory) == ACL_SUCCESS);
    CHECK(aclrtFree(memory) == ACL_ERROR_RT_PARAM_INVALID);
}

TEST_CASE("ACL and the runtime below it describe one device") {
    davsim::test::TestDevice device;
    int64_t vector_cores = 0, l2_bytes = 0;
    uint32_t cube_cores = 0, limit = 0;
    CHECK(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &vector_cores) == ACL_SUCCESS);
    CHECK(aclGetDeviceCapability(0, ACL_DEVICE_INFO_L2_SIZE, &l2_bytes) == ACL_SUCCESS);
    CHECK(aclGetDeviceCapability(0, ACL_DEVICE_INFO_UNDEFINED, &l2_bytes) == ACL_ERROR_RT_PARAM_INVALID);
    CHECK(rtGetAiCoreCount(&cube_cores) == RT_ERROR_NONE);
    CHECK(aclrtGetDeviceResLimit(0, ACL_RT_DEV_RES_VECTOR_CORE, &limit) == ACL_SUCCESS);
    CHECK(cube_cores == davsim::chip_cores(davsim::CoreKind::Cube));
    CHECK(vector_cores == davsim::chip_cores(davsim::CoreKind::Vector));
    CHECK(limit == vector_cores);
    CHECK(static_cast<uint64_t>(l2_bytes) == davsim::chip_l2_bytes());

    char name[32] = "?";
    CHECK(rtGetSocVersion(name, 0) != RT_ERROR_NONE);
    CHECK(rtGetSocVersion(name, sizeof name) == RT_ERROR_NONE);
    CHECK(std::string(name) == aclrtGetSocName());

    void* by_acl = nullptr;
    uint64_t by_runtime = 0;
    uint32_t bytes = 0;
    CHECK(aclrtGetHardwareSyncAddr(&by_acl) == ACL_SUCCESS);
    CHECK(rtGetC2cCtrlAddr(&by_runtime, &bytes) == RT_ERROR_NONE);
    CHECK(by_acl != nullptr);
    CHECK(reinterpret_cast<uint64_t>(by_acl) == by_runtime);

    rtStream_t stream = nullptr;
    CHECK(rtStreamCreate(&stream, RT_STREAM_PRIORITY_DEFAULT) == RT_ERROR_NONE);
    CHECK(aclrtSynchronizeStream(stream) == ACL_SUCCESS);
    CHECK(rtStreamDestroy(stream) == RT_ERROR_NONE);
    CHECK(rtStreamSynchronize(stream) == ACL_ERROR_RT_STREAM_CONTEXT);

    void* memory = nullptr;
    size_t free_bytes = 0, total_bytes = 0;
    REQUIRE(aclrtMallocAlign32(&memory, 33, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
    CHECK(aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &total_bytes) == ACL_SUCCESS);
    CHECK(total_bytes - free_bytes == 64);
}

TEST_CASE("A copy of rows keeps each side's pitch") {
    davsim::test::TestDevice device;
    host::Buffer<char> packed(6);
    CHECK(aclrtMemcpy2d(packed.data(), 2, "ab.cd.ef", 3, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS);
    std::string back(6, '-');
    CHECK(aclrtMemcpy2dAsync(back.data(), 3, packed.data(), 3, 3, 2, ACL_MEMCPY_DEVICE_TO_HOST, nullptr) ==
          ACL_SUCCESS);
    CHECK(back == "abcdef");
    CHECK(aclrtMemcpy2d(back.data(), 2, packed.data(), 3, 3, 2, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_ERROR_INVALID_PARAM);
    CHECK(device.summary() == "warning:out-of-bounds");
}

TEST_CASE("The profiler says that it collects nothing") {
    davsim::test::TestDevice device;
    uint32_t id = 0;
    const aclprofConfig* config =
        aclprofCreateConfig(&id, 1, ACL_AICORE_NONE, nullptr, ACL_PROF_ACL_API | ACL_PROF_TASK_TIME);
    CHECK(aclprofStart(config) == ACL_SUCCESS);
    CHECK(device.summary() == "warning:unsupported");
    CHECK(aclprofDestroyConfig(config) == ACL_SUCCESS);
    CHECK(aclprofStop(config) == ACL_ERROR_INVALID_PARAM);
}

TEST_CASE("The host's 16-bit floats round to nearest even") {
    using op::bfloat16, op::fp16_t;
    CHECK(fp16_t(2049).val == 0x6800);
    CHECK((fp16_t(2048.0F) + fp16_t(3.0)).toFloat() == 2052);
    CHECK(fp16_t(uint16_t{0x3c00}).toFloat() == 1);
    CHECK((fp16_t() = uint16_t{5}).toFloat() == 5);
    CHECK(static_cast<int>(fp16_t(3.5F)) == 4);
    CHECK(static_cast<double>(fp16_t(3.5F)) == 3.5);
    CHECK(fp16_t(-300).toInt8() == -128);
    CHECK(fp16_t(-1e6).IsInf() == -1);
    CHECK(bfloat16(257).value == 0x4380);
    CHECK(static_cast<float>(bfloat16(256) + bfloat16(3)) == 260);
    CHECK(bfloat16(256) + 3.0F == 259);
    CHECK(static_cast<int>(bfloat16(3.5F)) == 3);
    CHECK(fp16_t(bfloat16(fp16_t(1.5F))).toFloat() == 1.5F);
}

TEST_CASE("An event must exist, and be recorded before anything reads it") {
    davsim::test::TestDevice device;
    aclrtEvent event = nullptr;
    float milliseconds = -1;
    REQUIRE(aclrtCreateEvent(&event) == ACL_SUCCESS);
    CHECK(aclrtEventElapsedTime(&milliseconds, event, event) == ACL_ERROR_RT_PARAM_INVALID);
    CHECK(device.summary() == "warning:flag-misuse");
    CHECK(aclrtRecordEvent(event, nullptr) == ACL_SUCCESS);
    CHECK(aclrtStreamWaitEvent(nullptr, event) == ACL_SUCCESS);
    CHECK(device.host_events.back().opcode == davsim::isa::HostOpcode::WaitForEvent);
    CHECK(aclrtDestroyEvent(event) == ACL_SUCCESS);
    CHECK(aclrtRecordEvent(event, nullptr) == ACL_ERROR_RT_PARAM_INVALID);
}

TEST_CASE("Only pinned memory can be mapped for kernels") {
    davsim::test::TestDevice device;
    void *pinned = nullptr, *mapped = nullptr;
    REQUIRE(aclrtMallocHost(&pinned, 64) == ACL_SUCCESS);
    CHECK(aclrtHostRegister(pinned, 64, ACL_HOST_REGISTER_MAPPED, &mapped) == ACL_SUCCESS);
    CHECK(mapped == pinned);
    CHECK(device.run([&] { davsim::load(davsim::gm(mapped), 4); }).allocations.at(0).on_host);
    char pageable[64];
    CHECK(aclrtHostRegister(pageable, 64, ACL_HOST_REGISTER_MAPPED, &mapped) != ACL_SUCCESS);
    CHECK(device.summary() == "error:unsupported");
}

TEST_CASE("A launch lists only the allocations that it touches") {
    davsim::test::TestDevice device;
    std::vector<std::span<int32_t>> live;
    for (size_t count = 1; count <= 100; ++count) {
        live.push_back(device.upload(std::vector<int32_t>(count)));
    }
    const auto bytes_listed = [&](const std::vector<size_t>& touched) {
        const auto kernel = [&] {
            for (const size_t index : touched) {
                davsim::load(davsim::gm(live[index].data()), 4);
            }
        };
        std::vector<uint64_t> bytes;
        for (const davsim::isa::Allocation& allocation : device.run(kernel, 2).allocations) {
            bytes.push_back(allocation.bytes);
        }
        return bytes;
    };
    CHECK(bytes_listed({70, 9, 70}) == std::vector<uint64_t>{40, 284});
    CHECK(bytes_listed({9}) == std::vector<uint64_t>{40});
}

TEST_CASE("A buffer gives back what it was given") {
    const davsim::test::TestDevice chip;
    const host::Device device;
    const std::vector<int32_t> values{1, -2, 3};
    host::Buffer<int32_t> buffer(values);
    CHECK(buffer.read() == values);
    buffer.zero();
    CHECK(buffer.read() == std::vector<int32_t>(3));
}

TEMPLATE_TEST_CASE("Random values are uniform over their range", "", int8_t, half, bfloat16_t, float, double) {
    double sum = 0, least = 9, most = -9;
    for (const TestType element : host::random<TestType>(20000, 7, -2, 6)) {
        const auto value = static_cast<double>(element);
        sum += value;
        least = std::min(least, value);
        most = std::max(most, value);
    }
    CHECK(sum / 20000 == Approx(2).margin(0.08));
    CHECK(least == Approx(-2).margin(0.01));
    CHECK(most == Approx(6).margin(0.01));
}

TEST_CASE("A seed gives the same values everywhere") {
    // From SplitMix64 written out in Python.
    CHECK(host::random<int32_t>(4, 1, 0, 999) == std::vector<int32_t>{368, 943, 45, 777});
}

TEST_CASE("compare holds to its tolerance, and lets no stray NaN or infinity through") {
    using Floats = std::vector<float>;
    CHECK(host::compare("within", Floats{101, NAN}, std::vector<double>{100, NAN}, {.relative = 0.01}));
    CHECK_FALSE(host::compare("beyond", Floats{101.5}, Floats{100}, {.relative = 0.01}));
    CHECK_FALSE(host::compare("nan", Floats{NAN}, Floats{1}, {.absolute = 1e30}));
    CHECK_FALSE(host::compare("infinity", Floats{1}, Floats{INFINITY}, {.relative = 0.01}));
    CHECK_FALSE(host::compare("length", Floats{1}, Floats{1, 2}));
    CHECK_FALSE(host::compare("wide", std::vector{INT64_MAX}, std::vector{INT64_MAX - 1}));
}
