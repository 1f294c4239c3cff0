// The rules within a core, and between cores.
#include <stdexcept>

#include "common/base/error.h"
#include "model/timing/round_chip.h"
#include "model/timing/ub_banks.h"

namespace davsim::test {
namespace {

using enum Pipe;
using isa::Opcode;
using isa::VectorCost;
using timing::Stall;

TraceBuilder cube_trace() { return TraceBuilder(1, KernelKind::CubeOnly); }

TEST_CASE("Scalar work costs its blocks, calls and accesses") {
    const std::vector<std::string> costs{"scalar.basic_block=3", "scalar.library.call=7", "scalar.issue=1",
                                         "scalar.library.queue_call=20", "scalar.library.matmul_step=400"};
    isa::Shape step = plain(Opcode::ScalarWork);
    step.cost = LibraryCost::MatmulStep;
    CHECK(cycles(TraceBuilder().add(step, {10, 2, TraceBuilder::one_round}), costs) == 30 + 800);
    CHECK(cycles(TraceBuilder().add(vector_op(1), {}, {TraceBuilder::one_round, 1, 3}), costs) == 3 + 7 + 60 + 1 + 21);
    CHECK(cycles(TraceBuilder().add(scalar_access(Memory::Ub, isa::Access::Read), {0, 100, 4})) == 500);
}

TEST_CASE("The scalar unit stalls at a full queue, and not one instruction sooner") {
    const auto stall_after = [](int instructions) {
        TraceBuilder trace;
        for (int i = 0; i < instructions; ++i) {
            trace.add(vector_op(80));
        }
        return stalled(timed(trace.launch, {"sync.queue_depth=4"}).cores[0], Scalar, Stall::QueueFull);
    };
    CHECK(stall_after(5) == 0); // One runs and four wait
    CHECK(stall_after(6) == 100);
    CHECK(stall_after(7) == 200);
}

TEST_CASE("Pipes run side by side until a flag or a barrier orders them") {
    const auto copy = transfer(Mte3, Memory::Ub, Memory::Ub, {90 * 256});
    CHECK(cycles(TraceBuilder().add(vector_op(80)).add(copy)) == 100);
    CHECK(cycles(TraceBuilder().add(vector_op(80)).barrier(Scalar).add(copy)) == 200);
    CHECK(cycles(TraceBuilder().add(vector_op(80)).hand_over(Vector, Scalar).basic_blocks(5)) == 105);

    const TraceBuilder ordered = TraceBuilder().add(vector_op(80)).hand_over(Vector, Mte3).add(copy);
    CHECK(cycles(ordered, {"sync.flag=3"}) == 203);
    CHECK(stalled(timed(ordered.launch).cores[0], Mte3, Stall::Flag) == 100);
    // The wait may be issued first.
    CHECK(cycles(TraceBuilder().wait(Vector, Mte3).add(copy).add(vector_op(80)).set(Vector, Mte3)) == 200);

    CHECK(cycles(TraceBuilder().add(copy).add(copy)) == 190);
    CHECK(cycles(TraceBuilder().add(copy).set(Mte3, Vector).add(copy)) == 190);
    CHECK(cycles(TraceBuilder().add(copy).barrier(Mte3).add(copy)) == 200);
}

TEST_CASE("Vector operations run at the manual's rates") {
    struct Row {
        VectorCost cost;
        DataType type;
        double cycles_per_repeat;
    };
    using enum VectorCost;
    using enum DataType;
    for (const Row& row : {Row{Add, F16, 1},
                           {Multiply, F32, 1},
                           {Reciprocal, F16, 1},
                           {Exp, F16, 4},
                           {Ln, F32, 2},
                           {Sqrt, F16, 4},
                           {Divide, F32, 2},
                           {MultiplyAccumulate, F16, 2},
                           {GatherMask, F32, 2},
                           {ReduceRepeat, F32, 7},
                           {ReduceBlock, F16, 7},
                           {ReduceBlock, F32, 1},
                           {ReducePair, F16, 1},
                           {Cast, F32, 1},
                           {Sort, F32, 64 / 2.0},
                           {Gather, F16, 128 / 5.0}}) {
        const auto of = [&](uint32_t repeats) {
            return cycles(TraceBuilder().add(vector_op(repeats, row.cost, row.type)));
        };
        CHECK(of(101) - of(1) == about(100 * row.cycles_per_repeat));
    }
    CHECK(cycles(TraceBuilder().add(vector_op(100)), {"vector.throughput=512"}) == 20 + 50);

    isa::Shape counted = vector_op(2);
    counted.vector.counted = true;
    CHECK(cycles(TraceBuilder().add(counted), {"vector.count_mode=4"}) == 26);
    counted.vector.partial_tail = true;
    CHECK(cycles(TraceBuilder().add(counted), {"vector.count_mode=4", "vector.partial_tail=15"}) == 41);
}

// Measured on Atlas A2 by the bank_conflict_ub sample of mirror-cann/asc-devkit (82b89a15f263, in
// examples/01_simd_cpp_api/05_best_practices/04_memory_access): 1000 fp32 Adds of 64 repeats, at 1800 MHz, in ticks of
// a 50 MHz counter.
TEST_CASE("Eight layouts of an Add in UB take what they take on the chip") {
    struct Row {
        uint64_t src0, src1, dst;
        uint16_t block_stride, repeat_stride;
        double ticks;
    };
    const config::Hardware chip =
        config::load_hardware(config::default_chip, {"launch.block_start=0ns", "instruction_cache.cold_miss=0ns"});
    for (const Row& row : {Row{0, 0x10100, 0x20000, 1, 8, 2390},
                           {0, 0x4000, 0x10000, 1, 8, 4167},
                           {0, 0x10000, 0x14100, 1, 8, 4167},
                           {0, 0x10100, 0x4000, 1, 8, 2389},
                           {0, 0x10100, 0x4020, 1, 8, 3751},
                           {0, 0x10100, 0x10100, 1, 8, 2390},
                           {0, 0x10100, 0x10100, 0, 1, 3584},
                           {0, 0x10100, 0x10100, 0, 8, 2389}}) {
        isa::Shape add = dense_add(64);
        add.vector.type = DataType::F32;
        add.vector.operands[1] = {0xFF, row.block_stride, row.repeat_stride};
        TraceBuilder trace;
        const uint32_t shape = trace.intern(add);
        for (int i = 0; i < 1000; ++i) {
            trace.add(shape, {row.dst, row.src0, row.src1}, {.path = TraceBuilder::one_round, .calls = 1});
        }
        CAPTURE(row.src1, row.dst, row.repeat_stride);
        CHECK(timing::cycles_of(timing::Chip(chip).run(trace.launch).duration) ==
              Approx(row.ticks * 1800 / 50).epsilon(0.005));
    }
}

TEST_CASE("A block stride that returns to a bank group slows reads and writes alike") {
    const config::Hardware::UbBanks banks = round_chip().ub_banks;
    for (const unsigned operand : {0, 1}) {
        const auto cycles_per_repeat = [&](uint16_t stride, uint8_t mask) {
            isa::VectorShape shape{.repeats = 10};
            shape.operands[operand] = {mask, stride, 1};
            return 1 + timing::conflict_cycles(banks, shape, {}) / 10.0;
        };
        CHECK(cycles_per_repeat(16, 0xFF) == 8);
        CHECK(cycles_per_repeat(8, 0xFF) == 4);
        CHECK(cycles_per_repeat(17, 0xFF) == 1);
        CHECK(cycles_per_repeat(16, 0x07) == 3);
    }
}

TEST_CASE("The Cube does a fractal product a cycle, and hides its latency behind the next Mmad") {
    const auto of = [](const isa::Shape& shape) { return cycles(cube_trace().add(shape)) - 60; };
    CHECK(of(mmad(128, 256, 64)) == 512);
    CHECK(of(mmad(16, 16, 16)) == 1);
    CHECK(of(mmad(17, 17, 17)) == 8);
    CHECK(of(mmad(16, 16, 64, DataType::I8)) == 2);
    CHECK(of(mmad(16, 16, 64, DataType::I4)) == 1);
    isa::Shape fp32 = mmad(16, 16, 64, DataType::F32);
    CHECK(of(fp32) == 16);
    fp32.mmad.hf32 = true;
    CHECK(of(fp32) == 8);
    CHECK(cycles(cube_trace().add(mmad(128, 256, 64)).add(mmad(128, 256, 64))) == 1024 + 60);
}

TEST_CASE("Transfers within a core run at the width of their path") {
    const auto per_fractal = [](Memory to, uint8_t window_stride = 0) {
        isa::Shape shape = transfer(Mte1, Memory::L1, to, {fractal_bytes, 10});
        shape.transfer.reformat = window_stride == 0 ? isa::Reformat::None : isa::Reformat::Im2Col;
        shape.transfer.window_stride = window_stride;
        return (cycles(cube_trace().add(shape)) - 10) / 10;
    };
    CHECK(per_fractal(Memory::L0A) == 2);
    CHECK(per_fractal(Memory::L0B) == 4);
    CHECK(per_fractal(Memory::Bias) == 16);
    CHECK(per_fractal(Memory::L0A, 1) == 2);
    CHECK(per_fractal(Memory::L0A, 2) == about(4));
    CHECK(per_fractal(Memory::L0B, 4) == about(10));
    CHECK(per_fractal(Memory::L0A, 3) == about(16));
    CHECK(per_fractal(Memory::L0B, 16) == about(18));

    isa::Shape windows = transfer(Mte1, Memory::L1, Memory::L0A, {fractal_bytes, 10});
    windows.transfer.reformat = isa::Reformat::Im2Col;
    CHECK(cycles(cube_trace().add(windows), {"transfer.window_setup=25"}) == 25 + 20 + 10);

    isa::Shape quantize = transfer(Fixpipe, Memory::L0C, Memory::L1, {6400});
    CHECK(cycles(cube_trace().add(quantize)) == 50 + 10);
    quantize.regions[1].run_bytes *= 4;
    CHECK(cycles(cube_trace().add(quantize)) == 100 + 10);
}

TEST_CASE("With the unit flag, FixPipe and the Cube follow each other through a tile") {
    isa::Shape product = mmad(128, 256, 64);
    product.mmad.unit_flag = isa::UnitFlag::Last;
    const auto drain = [](uint64_t length) {
        isa::Shape shape = transfer(Fixpipe, Memory::L0C, Memory::L1, {length * 128});
        shape.transfer.unit_flag = isa::UnitFlag::Last;
        return shape;
    };
    // A short drain ends with the product, and a long one starts with its first result.
    CHECK(cycles(cube_trace().add(product).add(drain(100))) == 572 + 10);
    CHECK(cycles(cube_trace().add(product).add(drain(1000))) == 60 + 1000 + 10);
    // The next product must not overtake the drain, unless it goes elsewhere.
    CHECK(cycles(cube_trace().add(product).add(drain(1000)).add(product)) == 1070 + 60);
    CHECK(cycles(cube_trace().add(product).add(drain(1000)).add(product, {1000 * 128})) == 1024 + 60);
}

TEST_CASE("A rendezvous opens after its last arrival") {
    TraceBuilder trace(1, KernelKind::Mixed1To2);
    trace.launch.rendezvous_arrivals = {2};
    trace.on(0).add(plain(Opcode::Await)).add(mmad(16, 16, 16));
    trace.on(1).add(vector_op(180)).add(plain(Opcode::Arrive, Vector));
    trace.on(2).add(vector_op(80)).add(plain(Opcode::Arrive, Vector));
    const timing::LaunchTiming timing = timed(trace.launch);
    CHECK(timing::cycles_of(timing.duration) == 200 + 50 + 61);
    CHECK(timing.cores[0].kind == CoreKind::Cube);
    CHECK(stalled(timing.cores[0], Scalar, Stall::OtherCore) == 250);
}

TEST_CASE("A dependency waits for one instruction, not for its pipe") {
    CHECK(cycles(TraceBuilder()
                     .add(vector_op(80))
                     .add(vector_op(80))
                     .add(plain(Opcode::Depend), {0, 0})
                     .basic_blocks(500)) == 600);

    TraceBuilder poll(2);
    poll.on(0).add(plain(Opcode::Depend), {1, 1}).basic_blocks(7);
    poll.on(1).basic_blocks(1000).add(store({512}));
    CHECK(cycles(poll) == about(1000 + 100 + 100 + 7));
}

TEST_CASE("Blocks go in order to the first core that is free") {
    TraceBuilder trace(4);
    trace.on(0).basic_blocks(1000).on(1).basic_blocks(100).on(2).basic_blocks(200).on(3).basic_blocks(300);
    const timing::LaunchTiming timing = timed(trace.launch, {"cores.count=1", "launch.block_start=10ns"});
    REQUIRE(timing.cores.size() == 2);
    CHECK(timing::cycles_of(timing.cores[0].running) == 1010);
    CHECK(timing::cycles_of(timing.cores[1].running) == 630);

    // A mixed block holds its AI Core until its slowest part ends.
    TraceBuilder mixed(2, KernelKind::Mixed1To1);
    mixed.on(0).basic_blocks(10).on(1).basic_blocks(100).on(2).basic_blocks(100).on(3).basic_blocks(10);
    CHECK(cycles(mixed, {"cores.count=1"}) == 200);
    CHECK(cycles(mixed, {"cores.count=2"}) == 100);
}

TEST_CASE("On a unified core, Cube and Vector code share the scalar unit and MTE2, and nothing else") {
    const std::vector<std::string> unified{"cores.vectors_per_cube=1", "cores.layout=unified"};
    TraceBuilder scalar(1, KernelKind::Mixed1To1);
    scalar.on(0).basic_blocks(300).on(1).basic_blocks(200);
    CHECK(cycles(scalar) == 300);
    CHECK(cycles(scalar, unified) == 500);

    TraceBuilder loads(1, KernelKind::Mixed1To1);
    loads.on(0).add(transfer(Mte2, Memory::Global, Memory::L1, {256 * 1024}));
    loads.on(1).add(load({128 * 1024}), {0, 1 << 20});
    CHECK(cycles(loads) == Approx(1024 + 300).margin(5));
    CHECK(cycles(loads, unified) == Approx(2048 + 300).margin(5));

    TraceBuilder arithmetic(1, KernelKind::Mixed1To1);
    arithmetic.on(0).add(mmad(128, 128, 128)).on(1).add(vector_op(200));
    CHECK(cycles(arithmetic, unified) == cycles(arithmetic));
}

TEST_CASE("A dispatcher starts its cores in turn, and a larger chip has several") {
    const auto last_start = [](uint32_t blocks) {
        return cycles(TraceBuilder(blocks), {"cores.count=128", "launch.per_core=10ns", "launch.dispatch_blocks=48"});
    };
    CHECK(last_start(1) == 0);
    CHECK(last_start(20) == 190);
    CHECK(last_start(48) == 470);
    CHECK(last_start(256) == 470);
    CHECK(timing::cycles_of(timed(TraceBuilder(48).launch, {"launch.overhead=500ns"}).overhead) == 500);
}

TEST_CASE("Every moment of the scalar unit is work or a stall with a reason") {
    const timing::LaunchTiming timing = timing::Chip(config::load_hardware()).run(tiled_add(50, 20, 4096, 2));
    for (const timing::CoreTiming& core : timing.cores) {
        const timing::PipeTiming& scalar = core.pipes[index_of(Scalar)];
        timing::Tick total = scalar.busy;
        for (const timing::Tick stall : scalar.stalls) {
            total += stall;
        }
        CHECK(total == core.running);
    }
}

TEST_CASE("A launch that hangs or does not fit is refused with its cause") {
    TraceBuilder hang = TraceBuilder().wait(Mte2, Vector);
    hang.launch.sites = {{"add.asc", 12}};
    CHECK_THROWS_AS(cycles(hang), InputError);
    CHECK_THROWS_WITH(cycles(hang), ContainsSubstring("waits for a flag that nothing sets at add.asc:12"));

    TraceBuilder crowd(3);
    crowd.launch.rendezvous_arrivals = {3};
    for (uint32_t block = 0; block < 3; ++block) {
        crowd.on(block).add(plain(Opcode::Arrive)).add(plain(Opcode::Await));
    }
    CHECK(cycles(crowd, {"cores.count=2"}) == 50);
    CHECK_THROWS_WITH(cycles(crowd, {"cores.count=1"}), ContainsSubstring("a core that never arrives"));
    crowd.launch.needs_all_resident = true;
    CHECK_THROWS_WITH(cycles(crowd, {"cores.count=1"}), ContainsSubstring("runs only 2 at once"));

    CHECK_THROWS_WITH(cycles(TraceBuilder(1, KernelKind::Mixed1To2), {"cores.vectors_per_cube=1"}),
                      ContainsSubstring("needs 2 Vector cores"));
    CHECK_THROWS_WITH(timed(tiled_add(1, 1, 32768, 2), {"ub.size=128KiB"}), ContainsSubstring("192 KiB of UB"));
    CHECK_THROWS_WITH(cycles(TraceBuilder().add(plain(Opcode::Depend), {0, 5})), ContainsSubstring("does not hold"));
    TraceBuilder faulted;
    faulted.launch.completed = false;
    CHECK_THROWS_WITH(cycles(faulted), ContainsSubstring("a fault stopped it"));
}

TEST_CASE("Progress can stop a launch, and the chip still works") {
    timing::Chip chip(round_chip());
    const auto stop = [](double done) {
        CHECK((0 < done && done < 1));
        throw std::range_error("stop");
    };
    CHECK_THROWS_AS(chip.run(tiled_add(8, 2000, 2048, 2), stop), std::range_error);
    CHECK(timing::cycles_of(chip.run(TraceBuilder().add(vector_op(80)).launch).duration) == 100);
}

} // namespace
} // namespace davsim::test
