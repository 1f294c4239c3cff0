// Two streams, each with buffers of its own, take the frames in turn: one copies while the other computes.
#pragma once

#include "problem.h"

struct Lane {
    aclrtStream stream;
    void *cloud, *cloudDevice;
    float *result, *resultDevice;
};

// A cloud of `bytes` crosses the link for each frame. `capture(frame, cloud)` writes it on the host, and
// `launch(frame, lane)` starts the kernels. The device has `roomBytes` more behind it, for their own use.
template <typename Capture, typename Launch>
void run_on_two_streams(Problem& p, size_t bytes, Capture capture, Launch launch, size_t roomBytes = 0) {
    Lane lanes[2];
    for (Lane& lane : lanes) {
        CHECK(aclrtCreateStream(&lane.stream));
        CHECK(aclrtMallocHost(&lane.cloud, bytes));
        CHECK(aclrtMallocHost((void**)&lane.result, RESULT_BYTES));
        CHECK(aclrtMalloc(&lane.cloudDevice, bytes + roomBytes, ACL_MEM_MALLOC_HUGE_FIRST));
        CHECK(aclrtMalloc((void**)&lane.resultDevice, RESULT_BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    }

    for (uint32_t frame = 0; frame < p.frames + 2; ++frame) {
        Lane& lane = lanes[frame % 2];
        if (frame >= 2) { // The lane's last frame must be done before its buffers are touched
            CHECK(aclrtSynchronizeStream(lane.stream));
            p.accept(lane.result);
        }
        if (frame < p.frames) {
            capture(frame, lane.cloud);
            CHECK(aclrtMemcpyAsync(lane.cloudDevice, bytes, lane.cloud, bytes, ACL_MEMCPY_HOST_TO_DEVICE, lane.stream));
            launch(frame, lane);
            CHECK(aclrtMemcpyAsync(lane.result, RESULT_BYTES, lane.resultDevice, RESULT_BYTES,
                                   ACL_MEMCPY_DEVICE_TO_HOST, lane.stream));
        }
    }

    for (Lane& lane : lanes) {
        CHECK(aclrtFree(lane.cloudDevice));
        CHECK(aclrtFree(lane.resultDevice));
        CHECK(aclrtFreeHost(lane.cloud));
        CHECK(aclrtFreeHost(lane.result));
        CHECK(aclrtDestroyStream(lane.stream));
    }
}

// Sends the first `points` of each cloud, as floats.
inline void send_floats(Problem& p, uint32_t points) {
    run_on_two_streams(
        p, 3 * points * sizeof(float), [&](uint32_t frame, void* cloud) { p.capture(frame, (float*)cloud, points); },
        [&](uint32_t frame, const Lane& lane) {
            nearest<<<BLOCKS, nullptr, lane.stream>>>((float*)lane.cloudDevice, lane.resultDevice, points, frame);
        });
}
