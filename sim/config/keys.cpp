// Every key of a hardware file, one row each. A new key also needs a value in hwconfigs/base/a2.yaml.
#include "base/names.h"
#include "base/units.h"
#include "config/key.h"

namespace davsim::config {

KeyTable keys_of(Hardware& chip) {
    using enum Unit;
    const auto size_of = [&](Memory memory) { return &chip.memory_bytes[index_of(memory)]; };
    constexpr Limits buffer{KiB, 16 * MiB, block_bytes};
    constexpr Limits fractal_buffer{KiB, 16 * MiB, fractal_bytes};
    constexpr Limits bandwidth{100e6, 1000e12};
    constexpr Limits latency{0, 1e-3};

    KeyTable keys;
    // clang-format off
    keys.add("name", &chip.name, "What reports call the chip; by default the name of its file");
    keys.add("description", &chip.description, "One line about the chip");
    keys.add("soc", &chip.soc, "What the vendor's software calls the chip");
    keys.add("clock", &chip.clock_hz, Frequency, {10e6, 20e9}, "Clock of the cores");

    keys.add("cores.count", &chip.cores.count, None, {1, 1024}, "AI Cores, each with one Cube core");
    keys.add("cores.vectors_per_cube", &chip.cores.vectors_per_cube, None, {1, 2}, "Vector cores in each AI Core");

    keys.add("ub.size", size_of(Memory::Ub), Bytes, buffer, "Unified Buffer of each Vector core");
    keys.add("l1.size", size_of(Memory::L1), Bytes, buffer, "L1 buffer of each Cube core");
    keys.add("l0a.size", size_of(Memory::L0A), Bytes, fractal_buffer, "Buffer for the Cube's left operand");
    keys.add("l0b.size", size_of(Memory::L0B), Bytes, fractal_buffer, "Buffer for the Cube's right operand");
    keys.add("l0c.size", size_of(Memory::L0C), Bytes, fractal_buffer, "Buffer for the Cube's accumulators");
    keys.add("bias_table.size", size_of(Memory::Bias), Bytes, buffer, "Buffer for the Cube's bias");
    keys.add("fixpipe_buffer.size", size_of(Memory::FixBuffer), Bytes, buffer, "Buffer for FixPipe's scales");

    keys.add("l2.size", &chip.l2.size_bytes, Bytes, {16 * KiB, 4 * GiB}, "Shared L2 cache, rounded down to whole sets");
    keys.add("l2.line", &chip.l2.line_bytes, Bytes, {.low = 32, .high = 4 * KiB, .power_of_two = true}, "Line of L2");
    keys.add("l2.ways", &chip.l2.ways, None, {1, 256}, "Lines in each set of L2");
    keys.add("l2.bandwidth", &chip.l2.bytes_per_second, Bandwidth, bandwidth, "Reads and writes of all cores together");

    keys.add("dram.size", size_of(Memory::Global), Bytes, {MiB, 1024 * GiB}, "Global memory");
    keys.add("dram.bandwidth", &chip.dram.bytes_per_second, Bandwidth, bandwidth, "Reads and writes together");
    keys.add("dram.latency", &chip.dram.latency_seconds, Time, latency, "What a miss in L2 adds to an access");

    keys.add("host.bandwidth", &chip.host.bytes_per_second, Bandwidth, bandwidth, "Copies between host and device");
    // clang-format on
    return keys;
}

std::vector<Conflict> conflicts_in(const Hardware& chip) {
    constexpr uint64_t most_l2_lines = 32 * MiB;
    std::vector<Conflict> conflicts;
    if (chip.l2.size_bytes < chip.l2.line_bytes * chip.l2.ways) {
        conflicts.push_back({{"l2.size", "l2.line", "l2.ways"}, "L2 is smaller than one set"});
    }
    if (chip.l2.size_bytes > chip.l2.line_bytes * most_l2_lines) {
        conflicts.push_back({{"l2.size", "l2.line"}, "L2 has more than the limit of 2^25 lines"});
    }
    return conflicts;
}

} // namespace davsim::config
