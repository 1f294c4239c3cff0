#include <numeric>

#include "kernel_operator.h"
#include "support/catch.h"
#include "support/test_device.h"

using namespace AscendC;
using davsim::KernelKind;
using davsim::test::TestDevice;

namespace {

struct FlagWorkspace {
    explicit FlagWorkspace(TestDevice& device, int32_t value = 0) {
        gm.SetGlobalBuffer(device.upload(std::vector<int32_t>(4096, value)).data());
    }
    static LocalTensor<int32_t> ub() { return {TPosition::VECIN, 0, 512}; }
    GlobalTensor<int32_t> gm;
};

} // namespace

TEST_CASE("no core leaves a round of SyncAll before all have entered it") {
    TestDevice device;
    const FlagWorkspace flags(device);
    const int form = GENERATE(0, 1, 2);
    const int cores = form == 1 ? 15 : 10;
    int entered = 0;
    int early = 0;
    device.run(
        [&] {
            if (form != 1 && g_coreType == AIC) {
                return;
            }
            for (int round = 1; round <= 3; ++round) {
                ++entered;
                form == 0 ? SyncAll() : form == 1 ? SyncAll<false>() : SyncAll(flags.gm, FlagWorkspace::ub());
                early += entered < round * cores ? 1 : 0;
            }
        },
        5, KernelKind::Mixed1To2);
    CHECK(entered == 3 * cores);
    CHECK(early == 0);
    CHECK(device.summary().empty());
}

TEST_CASE("SyncAll over Cube cores hangs a kernel that has none") {
    TestDevice device;
    device.run([] { SyncAll<false>(); }, 4);
    CHECK(device.summary() == "error:deadlock");
}

TEST_CASE("a polling barrier needs a zeroed workspace") {
    TestDevice device;
    const FlagWorkspace flags(device, 1);
    device.run([&] { SyncAll(flags.gm, FlagWorkspace::ub()); }, 4);
    CHECK(device.summary() == "error:flag-misuse");
}

TEST_CASE("IBWait holds a block until the other sets, against the order of blocks") {
    TestDevice device;
    const FlagWorkspace flags(device);
    std::vector<int64_t> order;
    device.run(
        [&] {
            const auto block = static_cast<int32_t>(GetBlockIdx());
            if (block < 3) {
                IBWait(flags.gm, FlagWorkspace::ub(), block + 1, 2);
            }
            order.push_back(block);
            IBSet(flags.gm, FlagWorkspace::ub(), block, 2);
        },
        4);
    CHECK(order == std::vector<int64_t>{3, 2, 1, 0});
}

TEST_CASE("WaitPreBlock runs the blocks in order, round after round") {
    TestDevice device;
    const FlagWorkspace flags(device, 7);
    std::vector<int64_t> order;
    device.run(
        [&] {
            InitDetermineComputeWorkspace(flags.gm, FlagWorkspace::ub());
            for (int round = 0; round < 3; ++round) {
                WaitPreBlock(flags.gm, FlagWorkspace::ub());
                order.push_back(round * GetBlockNum() + GetBlockIdx());
                NotifyNextBlock(flags.gm, FlagWorkspace::ub());
            }
        },
        5);
    std::vector<int64_t> expected(15);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(order == expected);
    CHECK(device.summary().empty());
}
