// On the 950 a wait for a cross-core flag stalls one pipe, and the core's other pipes go on.
#include "runtime/cube950/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;

/// The Cube core waits on MTE1 for an answer to what it sends later. Only then has the Vector core filled L1.
struct LateQuestion {
    Device950 device;
    std::vector<int> values = Dice(1).small_integers(256);
    GlobalTensor<float> from = on_device<float>(device, values);
    GlobalTensor<float> to = zeros<float>(device, 256);

    static LocalTensor<float> kept() { return {TPosition::A1, 0, 256}; }
    static LocalTensor<float> received() { return {TPosition::VECIN, 1024, 256}; }

    std::string findings_with(const std::function<void()>& cube_core) {
        const auto vector_core = [&] {
            const LocalTensor<float> sent(TPosition::VECIN, 0, 256);
            CrossCoreWaitFlag<4, PIPE_MTE2>(0);
            DataCopy(sent, from, 256);
            PipeBarrier<PIPE_ALL>();
            DataCopy(kept(), sent, 256);
            CrossCoreSetFlag<4, PIPE_MTE3>(1);
            CrossCoreWaitFlag<4, PIPE_MTE3>(2);
            DataCopy(to, received(), 256);
        };
        return device.findings_of([&] { this_core().core == CoreKind::Cube ? cube_core() : vector_core(); },
                                  KernelKind::Mixed1To1);
    }
};

TEST_CASE("A core may wait on one pipe for the answer to a flag that it sets later on another") {
    LateQuestion question;
    const int way = GENERATE(0, 1, 2);
    CHECK(question
              .findings_with([&] {
                  Mutex::Lock<PIPE_MTE1>(0);
                  CrossCoreWaitFlag<4, PIPE_MTE1>(1);
                  DataCopyL1ToUB(LateQuestion::received(), LateQuestion::kept(), 256);
                  Mutex::Unlock<PIPE_MTE1>(0);
                  Mutex::Lock<PIPE_FIX>(0);
                  CrossCoreSetFlag<4, PIPE_FIX>(2);
                  Mutex::Unlock<PIPE_FIX>(0);
                  CrossCoreSetFlag<4, PIPE_MTE2>(0);
                  // The pipes go on while the scalar unit has ended, drains them, or waits for one.
                  if (way == 1) {
                      PipeBarrier<PIPE_ALL>();
                  } else if (way == 2) {
                      SetFlag<HardEvent::FIX_S>(0);
                      WaitFlag<HardEvent::FIX_S>(0);
                  }
              })
              .empty());
    CHECK(values_of(question.to) == question.values);
}

TEST_CASE("A set behind the wait on the same pipe, or behind the scalar unit's, is a deadlock") {
    LateQuestion question;
    const bool drains = GENERATE(true, false);
    const std::string findings = question.findings_with([&] {
        CrossCoreWaitFlag<4, PIPE_MTE1>(1);
        if (drains) {
            PipeBarrier<PIPE_ALL>();
        }
        drains ? CrossCoreSetFlag<4, PIPE_MTE2>(0) : CrossCoreSetFlag<4, PIPE_MTE1>(0);
    });
    CHECK_THAT(findings, ContainsSubstring("error:deadlock") && ContainsSubstring("waits for cross-core flag 1"));
}

TEST_CASE("A wait on the wrong pipe does not order a copy from UB to L1") {
    LateQuestion question;
    CHECK_THAT(question.findings_with([&] {
        CrossCoreSetFlag<4, PIPE_MTE2>(0);
        CrossCoreWaitFlag<4, PIPE_MTE2>(1);
        DataCopyL1ToUB(LateQuestion::received(), LateQuestion::kept(), 256);
        CrossCoreSetFlag<4, PIPE_MTE1>(2);
    }),
               ContainsSubstring("error:race") && ContainsSubstring("L1 at offset 0"));
}

TEST_CASE("A pipe that waits for a mutex is as stuck as the mutex's owner") {
    CHECK_THAT(Device950().findings_of([] {
        Mutex::Lock<PIPE_MTE1>(0);
        WaitFlag<HardEvent::MTE2_MTE1>(3);
        Mutex::Unlock<PIPE_MTE1>(0);
        Mutex::Lock<PIPE_S>(0);
    }),
               ContainsSubstring("MTE2_MTE1 3, which nothing will set"));
}

} // namespace
} // namespace davsim::test
