// The Matmul class in mixed mode: two Vector cores ask, and their Cube core serves.
#include "runtime/matmul/reference.h"

namespace davsim::test {
namespace {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;

template <TPosition position, typename T, CubeFormat format = CubeFormat::ND>
using At = AscendC::MatmulType<position, format, T>;

/// Each Vector core has 32 of the 64 rows: two base blocks.
struct SharedProduct {
    static constexpr uint32_t share = 32 * 32;

    TestDevice device;
    Dice dice{5};
    Example example{dice, 64, 32, 96};
    TCubeTiling tiling = example.tiling(16, 32, 32);
    GlobalTensor<half> a = on_device<half>(device, example.a);
    GlobalTensor<half> b = on_device<half>(device, example.b);
    GlobalTensor<float> c = zeros<float>(device, 64 * 32);

    template <typename A, typename C, typename Body>
    const isa::Launch& run(Body body) {
        tiling.singleCoreM = 32;
        tiling.dbL0C = 1;
        return device.run(
            [&] {
                AscendC::TPipe pipe;
                AscendC::Matmul<A, InGm<half>, C> mm;
                REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
                mm.SetTensorB(b);
                body(mm, pipe, a[AscendC::GetBlockIdx() * 32 * 96], c[AscendC::GetBlockIdx() * share]);
                mm.End();
            },
            1, KernelKind::Mixed1To2);
    }

    void check() const {
        CHECK(device.summary().empty());
        CHECK(first_difference(values_of(c), example.product()) == -1);
    }
};

/// For each result that left L0C, which of the block's two workspaces it went to.
std::vector<int> served_order(const isa::Launch& launch) {
    std::vector<int> order;
    uint64_t first = 0;
    for (const isa::Instruction& instruction : launch.streams.front().instructions) {
        const isa::Shape& shape = launch.shapes[instruction.shape];
        if (shape.opcode == isa::Opcode::Transfer && shape.transfer.from == Memory::L0C) {
            first = order.empty() ? instruction.addresses[0] : first;
            order.push_back(instruction.addresses[0] - first < SharedProduct::share * sizeof(float) ? 0 : 1);
        }
    }
    return order;
}

TEST_CASE("A Matmul object takes two cross-core flags, and may mistake the kernel's own signal for its answer") {
    const auto [id, waits_first, summary] = GENERATE(table<int, bool, std::string>({{2, false, ""},
                                                                                    {15, true, "warning:flag-misuse"},
                                                                                    {1, true, "warning:flag-misuse"},
                                                                                    {1, false, "error:flag-misuse"}}));
    SharedProduct product;
    product.run<InGm<half>, InGm<float>>([&, id = id, waits_first = waits_first](auto& mm, auto&, auto a, auto c) {
        mm.SetTensorA(a);
        AscendC::CrossCoreSetFlag<1, PIPE_MTE3>(id);
        waits_first ? AscendC::CrossCoreWaitFlag(id) : mm.IterateAll(c);
        waits_first ? mm.IterateAll(c) : AscendC::CrossCoreWaitFlag(id);
    });
    CHECK_THAT(product.device.summary(), ContainsSubstring(summary));
    CHECK((product.device.summary().find("error") == std::string::npos) == (id == 2 || waits_first));
    CHECK(product.device.summary().empty() == (id == 2));
}

TEST_CASE("The Cube core serves its Vector cores in turn") {
    SharedProduct product;
    const bool sync = GENERATE(true, false);
    const GlobalTensor<float> workspace = zeros<float>(product.device, 2 * SharedProduct::share);
    const isa::Launch& launch = product.run<InGm<half>, At<TPosition::VECIN, float>>(
        [&](auto& mm, AscendC::TPipe& pipe, GlobalTensor<half> a, GlobalTensor<float> c) {
            AscendC::TQue<TPosition::VECOUT, 1> queue;
            pipe.InitBuffer(queue, 1, 16 * 32 * sizeof(float));
            mm.SetTensorA(a);
            mm.SetWorkspace(workspace[AscendC::GetBlockIdx() * SharedProduct::share]);
            for (uint64_t tile = 0; sync ? mm.Iterate() : mm.template Iterate<false>(); ++tile) {
                LocalTensor<float> local = queue.AllocTensor<float>();
                sync ? mm.GetTensorC(local, 0, true) : mm.template GetTensorC<false>(local, 0, true);
                queue.EnQue(local);
                local = queue.DeQue<float>();
                AscendC::DataCopy(c[tile * 16 * 32], local, 16 * 32);
                queue.FreeTensor(local);
            }
        });
    product.check();
    CHECK(served_order(launch) == std::vector{0, 1, 0, 1});
}

TEST_CASE("A synchronous IterateAll takes the answer that an earlier call has left unclaimed") {
    SharedProduct product;
    const bool claims = GENERATE(true, false);
    const GlobalTensor<float> first = zeros<float>(product.device, 2 * SharedProduct::share);
    const isa::Launch& launch = product.run<InGm<half>, InGm<float>>([&](auto& mm, auto&, auto a, auto c) {
        mm.SetTensorA(a);
        mm.template IterateAll<false>(first[AscendC::GetBlockIdx() * SharedProduct::share], 0, false, true);
        claims ? mm.WaitIterateAll() : void();
        mm.IterateAll(c);
    });
    std::vector<uint64_t> awaited;
    for (const isa::Instruction& instruction : launch.streams[1].instructions) {
        if (launch.shapes[instruction.shape].opcode == isa::Opcode::Await) {
            awaited.push_back(instruction.addresses[0]);
        }
    }
    // A request and its answer are numbered together, and the first request carries the tiling.
    REQUIRE(awaited.size() == (claims ? 2 : 1));
    CHECK(awaited.front() == 3);
}

TEST_CASE("IterateAll works for both Vector cores, waited for at once or later") {
    SharedProduct product;
    const bool sync = GENERATE(true, false);
    product.run<InGm<half>, InGm<float>>([&](auto& mm, AscendC::TPipe&, GlobalTensor<half> a, GlobalTensor<float> c) {
        mm.SetTensorA(a);
        if (sync) {
            mm.IterateAll(c);
        } else {
            mm.template IterateAll<false>(c, 0, false, true);
            mm.WaitIterateAll();
        }
        const std::vector<int> wanted = product.example.product();
        const uint32_t last = SharedProduct::share - 1;
        CHECK(c.GetValue(last) == wanted[AscendC::GetBlockIdx() * SharedProduct::share + last]);
    });
    product.check();
}

TEST_CASE("A comes from UB and C goes there") {
    SharedProduct product;
    product.run<At<TPosition::VECOUT, half>, At<TPosition::VECIN, float>>(
        [](auto& mm, AscendC::TPipe&, GlobalTensor<half> a, GlobalTensor<float> c) {
            const LocalTensor<half> local_a(TPosition::VECOUT, 0, 32 * 96);
            const LocalTensor<float> local_c(TPosition::VECIN, 8192, SharedProduct::share);
            AscendC::DataCopy(local_a, a, 32 * 96);
            AscendC::PipeBarrier<PIPE_ALL>();
            mm.SetTensorA(local_a);
            mm.IterateAll(local_c);
            AscendC::DataCopy(c, local_c, SharedProduct::share);
        });
    product.check();
}

TEST_CASE("Each Vector core has its own TSCM") {
    SharedProduct product;
    const bool through_ub = GENERATE(true, false);
    product.run<At<TPosition::TSCM, half, CubeFormat::NZ>, InGm<float>>(
        [&](auto& mm, AscendC::TPipe& pipe, GlobalTensor<half> a, GlobalTensor<float> c) {
            AscendC::TSCM<TPosition::GM, 1> queue;
            pipe.InitBuffer(queue, 1, 32 * 96 * sizeof(half));
            LocalTensor<half> in_l1 = queue.AllocTensor<half>();
            const AscendC::Nd2NzParams to_nz{1, 32, 96, 0, 96, 32, 1, 0};
            if (through_ub) {
                const LocalTensor<half> in_ub(TPosition::VECOUT, 0, 32 * 96);
                AscendC::DataCopy(in_ub, a, to_nz);
                AscendC::PipeBarrier<PIPE_ALL>();
                AscendC::DataCopy(in_l1, in_ub, 32 * 96);
            } else {
                AscendC::DataCopy(in_l1, a, to_nz);
            }
            queue.EnQue(in_l1);
            in_l1 = queue.DeQue<half>();
            mm.SetTensorA(in_l1);
            mm.IterateAll(c);
            queue.FreeTensor(in_l1);
        });
    product.check();
}

TEST_CASE("A core that skips REGIST_MATMUL_OBJ leaves the others waiting, and the finding says for what") {
    SharedProduct product;
    const CoreKind absent = GENERATE(CoreKind::Cube, CoreKind::Vector);
    product.device.run(
        [&] {
            AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>> mm;
            if (this_core().core == absent) {
                return;
            }
            REGIST_MATMUL_OBJ(nullptr, nullptr, mm, &product.tiling);
            mm.SetTensorA(product.a);
            mm.SetTensorB(product.b);
            mm.IterateAll(product.c);
        },
        1, KernelKind::Mixed1To1);
    REQUIRE(product.device.summary() == "error:deadlock");
    CHECK_THAT(product.device.findings.front().message, ContainsSubstring("REGIST_MATMUL_OBJ"));
}

} // namespace
} // namespace davsim::test
