#include <cmath>
#include <thread>

#include "acl/acl_prof.h"
#include "davsim/host.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "runtime/api/support.h"
#include "runtime/rt_ffts.h"
#include "support/scratch.h"

namespace host = davsim::host;

TEST_CASE("ACL refuses bad arguments by their codes") {
    davsim::test::TestDevice device;
    const host::Device chosen;
    void* memory = nullptr;
    aclrtStream stream = nullptr;
    const char bytes[64] = {};
    CHECK(aclrtSetDevice(1) == ACL_ERROR_RT_INVALID_DEVICEID);
    CHECK(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_ERROR_INVALID_PARAM);
    CHECK(aclrtFree(nullptr) == ACL_ERROR_INVALID_PARAM);
    REQUIRE(aclrtCreateStream(&stream) == ACL_SUCCESS);
    CHECK(aclrtDestroyStream(stream) == ACL_SUCCESS);
    CHECK(aclrtSynchronizeStream(stream) == ACL_ERROR_RT_STREAM_CONTEXT);
    CHECK(device.summary() == "warning:unsupported");
    device.findings.clear();
    REQUIRE(aclrtMalloc(&memory, 32, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
    CHECK(aclrtMemcpy(memory, 32, bytes, 64, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_ERROR_INVALID_PARAM);
    CHECK(device.summary() == "warning:out-of-bounds");
    CHECK(aclrtFree(memory) == ACL_SUCCESS);
    CHECK(aclrtFree(memory) == ACL_ERROR_RT_PARAM_INVALID);
}

TEST_CASE("A thread needs a context, which the last reset of the device takes away") {
    davsim::test::TestDevice device;
    void* memory = &device;
    aclrtStream stream = nullptr;
    int32_t id = -1;
    CHECK(aclrtMalloc(&memory, 32, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_ERROR_RT_CONTEXT_NULL);
    CHECK(memory == nullptr);
    CHECK(device.summary() == "warning:unsupported");
    CHECK(aclrtCreateStream(&stream) == ACL_ERROR_RT_CONTEXT_NULL);
    CHECK(aclrtResetDevice(0) != ACL_SUCCESS);

    aclrtSetDevice(0);
    aclrtSetDevice(0);
    aclrtContext usual = nullptr, other = nullptr;
    REQUIRE(aclrtGetCurrentContext(&usual) == ACL_SUCCESS);
    CHECK(aclrtDestroyContext(usual) != ACL_SUCCESS);
    aclError in_new_thread = ACL_SUCCESS;
    std::thread([&] { in_new_thread = aclrtGetDevice(&id); }).join();
    CHECK(in_new_thread == ACL_ERROR_RT_CONTEXT_NULL);

    REQUIRE(aclrtCreateStream(&stream) == ACL_SUCCESS);
    REQUIRE(aclrtCreateContext(&other, 0) == ACL_SUCCESS);
    CHECK(aclrtDestroyStream(stream) == ACL_ERROR_RT_STREAM_CONTEXT);
    CHECK(aclrtDestroyContext(other) == ACL_SUCCESS);
    CHECK(aclrtSynchronizeDevice() == ACL_ERROR_RT_CONTEXT_NULL);

    CHECK(aclrtSetCurrentContext(usual) == ACL_SUCCESS);
    CHECK(aclrtResetDevice(0) == ACL_SUCCESS);
    CHECK(aclrtSynchronizeStream(stream) == ACL_SUCCESS);
    CHECK(aclrtResetDevice(0) == ACL_SUCCESS);
    CHECK(aclrtSynchronizeStream(stream) == ACL_ERROR_RT_CONTEXT_NULL);
    aclrtSetDevice(0);
    CHECK(aclrtSynchronizeStream(stream) == ACL_ERROR_RT_STREAM_CONTEXT);
    CHECK(aclrtResetDeviceForce(0) == ACL_SUCCESS);
}

TEST_CASE("The settings of aclInit can choose the device") {
    const davsim::test::TestDevice device;
    const davsim::test::Scratch scratch;
    const std::string file = scratch.write("acl.json", R"({"defaultDevice": {"default_device": "0"}})");
    REQUIRE(aclInit(file.c_str()) == ACL_SUCCESS);
    CHECK(aclrtSynchronizeDevice() == ACL_SUCCESS);
    CHECK(aclrtResetDeviceForce(0) == ACL_SUCCESS);
    CHECK(aclFinalize() == ACL_SUCCESS);
    CHECK(aclFinalize() == ACL_ERROR_REPEAT_FINALIZE);
}

TEST_CASE("A device has room for 1984 streams, its default one among them") {
    const davsim::test::TestDevice device;
    const host::Device chosen;
    int created = 2;
    for (aclrtStream stream = nullptr; created < 3000 && aclrtCreateStream(&stream) == ACL_SUCCESS;) {
        ++created;
    }
    CHECK(created == 1984);
    CHECK(aclrtGetLastError(ACL_RT_THREAD_LEVEL) == ACL_ERROR_RT_NO_STREAM_RESOURCE);
}

TEST_CASE("Each call that copies has its own kinds of copy") {
    davsim::test::TestDevice device;
    const host::Device chosen;
    const host::Buffer<char> a(8), b(8);
    char from[8] = "abc", to[8] = "";
    CHECK(aclrtMemcpy(a.data(), 8, from, 8, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
    CHECK(aclrtMemcpy2dAsync(b.data(), 4, a.data(), 4, 2, 2, ACL_MEMCPY_DEVICE_TO_DEVICE, nullptr) == ACL_SUCCESS);
    CHECK(device.summary().empty());
    CHECK(aclrtMemcpyAsync(a.data(), 8, from, 8, ACL_MEMCPY_DEVICE_TO_HOST, nullptr) == ACL_SUCCESS);
    CHECK(aclrtMemset(to, 8, 0, 8) == ACL_SUCCESS);
    CHECK(device.summary() == "warning:unsupported warning:unsupported");
    for (const aclrtMemcpyKind kind : {ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_DEFAULT}) {
        CHECK(aclrtMemcpyAsync(to, 8, from, 8, kind, nullptr) == ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
        CHECK(aclrtMemcpy2dAsync(to, 4, from, 4, 2, 2, kind, nullptr) == ACL_ERROR_INVALID_PARAM);
    }
    CHECK(to[0] == 0);
    CHECK(aclrtMemcpy2d(b.data(), 4, a.data(), 4, 2, 2, ACL_MEMCPY_DEVICE_TO_DEVICE) == ACL_ERROR_INVALID_PARAM);
    CHECK(aclrtMemcpy2dAsync(b.data(), 1, from, 1, 1, 5242881, ACL_MEMCPY_HOST_TO_DEVICE, nullptr) ==
          ACL_ERROR_INVALID_PARAM);
}

TEST_CASE("An event does what its flags say") {
    davsim::test::TestDevice device(davsim::test::a2_machine(), {.check = true});
    const host::Device chosen;
    const host::Buffer<char> memory(8);
    aclrtEvent plain = nullptr, timed = nullptr, ordering = nullptr, reusable = nullptr;
    aclrtCreateEvent(&plain);
    aclrtCreateEventWithFlag(&timed, ACL_EVENT_TIME_LINE);
    aclrtCreateEventWithFlag(&ordering, ACL_EVENT_SYNC);
    aclrtCreateEventExWithFlag(&reusable, ACL_EVENT_SYNC);
    aclrtMemsetAsync(memory.data(), 8, 0, 8, nullptr);
    for (aclrtEvent event : {plain, timed, ordering, reusable}) {
        aclrtRecordEvent(event, nullptr);
        CHECK((aclrtStreamWaitEvent(chosen.stream(), event) == ACL_SUCCESS) == (event != timed));
    }
    float milliseconds = 0;
    CHECK(aclrtEventElapsedTime(&milliseconds, timed, ordering) == ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID);
    const auto is_too_early = [&] {
        device.findings.clear();
        aclrtEventElapsedTime(&milliseconds, plain, timed);
        return device.summary().starts_with("warning:flag-misuse");
    };
    CHECK(is_too_early());
    chosen.wait();
    CHECK_FALSE(is_too_early());
    for (aclrtEvent event : {plain, timed, ordering, reusable}) {
        device.findings.clear();
        CHECK((aclrtResetEvent(event, nullptr) == ACL_SUCCESS) == (event == plain || event == ordering));
        CHECK(device.findings.empty() == (event == ordering));
    }
}

TEST_CASE("ACL and the runtime below it describe one device") {
    davsim::test::TestDevice device;
    const host::Device chosen;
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
    const host::Device chosen;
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
    const host::Device chosen;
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
    const host::Device chosen;
    void *pinned = nullptr, *mapped = nullptr;
    REQUIRE(aclrtMallocHost(&pinned, 64) == ACL_SUCCESS);
    CHECK(aclrtHostRegister(pinned, 64, ACL_HOST_REGISTER_MAPPED, &mapped) == ACL_SUCCESS);
    CHECK(mapped == pinned);
    CHECK(device.run([&] { davsim::load(davsim::gm(mapped), 4); }).allocations.at(0).on_host);
    char pageable[64];
    CHECK(aclrtHostRegister(pageable, 64, ACL_HOST_REGISTER_MAPPED, &mapped) != ACL_SUCCESS);
    CHECK(device.summary() == "error:unsupported");
    CHECK(aclrtHostRegister(static_cast<char*>(pinned) + 32, 32, ACL_HOST_REGISTER_MAPPED, &mapped) != ACL_SUCCESS);
}

TEST_CASE("A download of bytes that nothing wrote is a warning, unless they are less than a cache line") {
    const size_t written_bytes = GENERATE(192, 193);
    davsim::test::TestDevice device(davsim::test::a2_machine(), {.check = true});
    const host::Device chosen;
    host::Buffer<uint8_t> buffer(256);
    aclrtMemset(buffer.data(), 256, 1, written_bytes);
    CHECK(buffer.read()[0] == 1);
    CHECK(device.summary() == (written_bytes == 192 ? "warning:uninitialized" : ""));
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
