// Every key of a hardware file, one row each. A new key also needs a value in hwconfigs/base/a2.yaml, and a row in
// docs/hardware.md, which a test holds to the words here.
#include <algorithm>

#include "common/base/names.h"
#include "common/base/units.h"
#include "common/config/architecture.h"
#include "common/config/key.h"

namespace davsim::config {

KeyTable keys_of(Hardware& chip) {
    using enum Unit;
    const auto size_of = [&](Memory memory) { return &chip.memory_bytes[index_of(memory)]; };
    const auto cost_of = [&](LibraryCost cost) { return &chip.scalar.library_cycles[index_of(cost)]; };
    constexpr Limits buffer{KiB, 16 * MiB, block_bytes};
    constexpr Limits fractal_buffer{KiB, 16 * MiB, fractal_bytes};
    constexpr Limits bandwidth{100e6, 1000e12};
    constexpr Limits latency{0, 1e-3};
    constexpr Limits cycles{0, 1e6};
    constexpr Limits width{1, 65536};

    std::vector<std::string_view> architectures;
    for (const ArchitectureRow& row : architecture_table::rows) {
        architectures.push_back(row.number);
    }

    KeyTable keys;
    // clang-format off
    keys.add("name", &chip.name, "What reports call the chip. The default is the file's name");
    keys.add("description", &chip.description, "One line about the chip");
    keys.add("soc", &chip.soc, "What the vendor's software calls the chip");
    keys.add("calibrated", &chip.calibrated, "true for the chips that davsim validate compares with measurements. You cannot set it, and changing any key but name, description or those of energy and area turns it off. Only the JSON shows it");
    keys.add("clock", &chip.clock_hz, Frequency, {10e6, 20e9}, "Clock of the cores");
    keys.add("architecture", Choice(&chip.architecture, architectures), "What kernels see as __NPU_ARCH__. It decides their paths, types and instructions");

    keys.add("cores.count", &chip.cores.count, None, {1, 1024}, "AI Cores, each with one Cube core");
    keys.add("cores.vectors_per_cube", &chip.cores.vectors_per_cube, None, {1, 2}, "Vector cores in each AI Core");
    keys.add("cores.layout", Choice(&chip.cores.layout, {"split", "unified"}), "Whether an AI Core's Cube and Vector units have their own scalar unit and MTE2, or share them");

    keys.add("ub.size", size_of(Memory::Ub), Bytes, buffer, "Unified Buffer of each Vector core");
    keys.add("l1.size", size_of(Memory::L1), Bytes, buffer, "L1 buffer of each Cube core");
    keys.add("l0a.size", size_of(Memory::L0A), Bytes, fractal_buffer, "Buffer for the Cube's left operand");
    keys.add("l0b.size", size_of(Memory::L0B), Bytes, fractal_buffer, "Buffer for the Cube's right operand");
    keys.add("l0c.size", size_of(Memory::L0C), Bytes, fractal_buffer, "Buffer for the Cube's accumulators");
    keys.add("bias_table.size", size_of(Memory::Bias), Bytes, buffer, "Buffer for the Cube's bias");
    keys.add("fixpipe_buffer.size", size_of(Memory::FixBuffer), Bytes, buffer, "Buffer for FixPipe's scales");

    keys.add("launch.overhead", &chip.launch.overhead_seconds, Time, latency, "Dispatching and ending a launch");
    keys.add("launch.per_core", &chip.launch.per_core_seconds, Time, latency, "The delay from the start of one block to the start of the next, on another core");
    keys.add("launch.dispatch_blocks", &chip.launch.dispatch_blocks, None, {1, 4096}, "Cores that one dispatcher starts in turn. A larger chip has several dispatchers");
    keys.add("launch.block_start", &chip.launch.block_start_seconds, Time, latency, "Setting a core up for a block, and reading its arguments");

    keys.add("sync.queue_depth", &chip.sync.queue_depth, None, {1, 4096}, "Instructions that can wait for one pipe");
    keys.add("sync.flag", &chip.sync.flag_cycles, Cycles, cycles, "The delay from setting a flag until it reaches the other pipe");
    keys.add("sync.cross_core", &chip.sync.cross_core_seconds, Time, latency, "The same for a flag between cores");

    auto& scalar = chip.scalar;
    keys.add("scalar.issue", &scalar.issue_cycles, Cycles, cycles, "Issuing an instruction, flag or barrier");
    keys.add("scalar.basic_block", &scalar.basic_block_cycles, Cycles, cycles, "A jump, as at the end of a loop's round");
    keys.add("scalar.width", &scalar.width, None, {1, 64}, "Operations that start in one cycle");
    keys.add("scalar.latency.simple", &scalar.latency.simple, Cycles, cycles, "Integer addition, logic or a comparison");
    keys.add("scalar.latency.multiply", &scalar.latency.multiply, Cycles, cycles, "Integer multiplication, and division by a constant");
    keys.add("scalar.latency.divide", &scalar.latency.divide, Cycles, cycles, "Any other division, or a root");
    keys.add("scalar.latency.float", &scalar.latency.floating, Cycles, cycles, "Other arithmetic on floats, or a conversion");
    keys.add("scalar.latency.load", &scalar.latency.load, Cycles, cycles, "Reading a variable, or an element in the data cache");
    keys.add("scalar.latency.ub_load", &scalar.latency.ub_load, Cycles, cycles, "Reading an element in UB");
    keys.add("scalar.access", &scalar.access_cycles, Cycles, cycles, "The delay from the store of an element to the next load or store");
    keys.add("scalar.library.call", cost_of(LibraryCost::Call), Cycles, cycles, "Setting up one instruction in the vendor's library");
    keys.add("scalar.library.count_call", &scalar.count_call_cycles, Cycles, cycles, "What a Vector call adds to that if it is given a count");
    keys.add("scalar.library.pipe", cost_of(LibraryCost::Pipe), Cycles, cycles, "Constructing a TPipe");
    keys.add("scalar.library.queue_call", cost_of(LibraryCost::QueueCall), Cycles, cycles, "AllocTensor, EnQue, DeQue, FreeTensor or InitBuffer");
    keys.add("scalar.library.matmul_step", cost_of(LibraryCost::MatmulStep), Cycles, cycles, "The Matmul class's own work for each Mmad");
    keys.add("scalar.library.matmul_step_mdl", cost_of(LibraryCost::MatmulStepMdl), Cycles, cycles, "The same in the MDL configuration");
    keys.add("scalar.library.matmul_step_static", cost_of(LibraryCost::MatmulStepStatic), Cycles, cycles, "The same with a tiling known at compile time");
    keys.add("scalar.library.matmul_message", cost_of(LibraryCost::MatmulMessage), Cycles, cycles, "Each 64 B that a core reads or flushes to pass a Matmul call to the Cube core");
    keys.add("scalar.cache.size", &scalar.cache_bytes, Bytes, buffer, "Data cache of each scalar unit");
    keys.add("scalar.cache.line", &scalar.cache_line_bytes, Bytes, {.low = 32, .high = 128, .power_of_two = true}, "A line of that cache");
    keys.add("scalar.cache.ways", &scalar.cache_ways, None, {1, 8}, "Lines in each of its sets");

    auto& code = chip.instruction_cache;
    keys.add("instruction_cache.size", &code.size_bytes, Bytes, {2 * KiB, 124 * KiB, 2 * KiB}, "Instruction cache of each core");
    keys.add("instruction_cache.operation", &code.operation_bytes, Bytes, {1, 256}, "The estimated size of the code for each operation that runs, with the unused code in between");
    keys.add("instruction_cache.miss", &code.miss_seconds, Time, latency, "Fetching 2 KiB of code from L2");
    keys.add("instruction_cache.cold_miss", &code.cold_miss_seconds, Time, latency, "The same in a kernel's first launch");
    keys.add("instruction_cache.cold_gap", &code.cold_gap_seconds, Time, latency, "The least gap between two such fetches, among all the cores of one dispatcher");

    auto& vector = chip.vector;
    keys.add("vector.throughput", &vector.bytes_per_cycle, BytesPerCycle, width, "Bytes of a simple operation in a cycle. It changes only the speed: a repeat stays 256 B");
    keys.add("vector.count_mode", &vector.count_mode_cycles, Cycles, cycles, "Setting the mask for a call with a count");
    keys.add("vector.partial_tail", &vector.partial_tail_cycles, Cycles, cycles, "The extra cost of a count that ends within a repeat");
    keys.add("vector.gather_rate", &vector.gather_elements_per_cycle, None, {0.01, 1024}, "Elements gathered in a cycle");
    keys.add("vector.sort_rate", &vector.sort_elements_per_cycle, None, {0.01, 1024}, "Elements sorted or merged in a cycle");
    keys.add("vector.fusion", &vector.fuses_calls, "true if consecutive calls become one loop on registers");
    keys.add("vector.startup.basic", &vector.startup.basic, Cycles, cycles, "Fixed cost of add and any operation not below");
    keys.add("vector.startup.multiply", &vector.startup.multiply, Cycles, cycles, "Fixed cost of multiplications");
    keys.add("vector.startup.compare", &vector.startup.compare, Cycles, cycles, "Fixed cost of max, min, compare and select");
    keys.add("vector.startup.logic", &vector.startup.logic, Cycles, cycles, "Fixed cost of logic, shifts, fills and moves");
    keys.add("vector.startup.iterative", &vector.startup.iterative, Cycles, cycles, "Fixed cost of exp, sqrt and divide");
    keys.add("vector.startup.logarithm", &vector.startup.logarithm, Cycles, cycles, "Fixed cost of ln");
    keys.add("vector.repeat.iterative_16bit", &vector.repeat.iterative_16bit, Cycles, cycles, "One repeat of exp, ln, sqrt or divide on 16-bit elements");
    keys.add("vector.repeat.iterative_32bit", &vector.repeat.iterative_32bit, Cycles, cycles, "The same on 32-bit elements");
    keys.add("vector.repeat.two_pass", &vector.repeat.two_pass, Cycles, cycles, "A repeat of multiply-accumulate or gather-mask");
    keys.add("vector.repeat.reduce", &vector.repeat.reduce, Cycles, cycles, "Reducing a repeat, or its blocks of 16-bit elements");
    keys.add("vector.repeat.transpose", &vector.repeat.transpose, Cycles, cycles, "Transposing 16 blocks");

    auto& simt = chip.simt;
    keys.add("simt.schedulers", &simt.schedulers, None, {1, 64}, "Warp schedulers of each Vector core");
    keys.add("simt.start", &simt.start_cycles, Cycles, cycles, "Starting a thread block");
    keys.add("simt.issue", &simt.issue_cycles, Cycles, cycles, "A scheduler's time for one instruction of a warp");
    keys.add("simt.divide", &simt.divide_cycles, Cycles, cycles, "The same for a division, root or exponential");
    keys.add("simt.routine", &simt.routine_cycles, Cycles, cycles, "The same for a function such as sinf or logf");
    keys.add("simt.exchange", &simt.exchange_cycles, Cycles, cycles, "Latency of a shuffle, vote or reduction");
    keys.add("simt.barrier", &simt.barrier_cycles, Cycles, cycles, "From the last warp's arrival at a barrier to its opening");
    keys.add("simt.request", &simt.request_cycles, Cycles, cycles, "The load-store unit's time for each 128 B sector that an access touches");
    keys.add("simt.load", &simt.load_cycles, Cycles, cycles, "Gap between a core's reads of sectors from L2");
    keys.add("simt.store", &simt.store_cycles, Cycles, cycles, "Gap between its writes of sectors");
    keys.add("simt.requests", &simt.requests, None, {1, 4096}, "Requests that a core's warps keep in flight");
    keys.add("simt.cache.size", &simt.cache_bytes, Bytes, {8 * KiB, 16 * MiB}, "The most of UB that serves as data cache");
    keys.add("simt.cache.ways", &simt.cache_ways, None, {1, 64}, "Sectors in each of its sets");
    keys.add("simt.cache.latency", &simt.cache_latency_cycles, Cycles, cycles, "Latency of a load that hits that cache");
    keys.add("simt.shared.banks", &simt.shared_banks, None, {.low = 1, .high = 64, .power_of_two = true}, "Banks of shared memory. Consecutive words of 8 B go to them in turn");
    keys.add("simt.shared.way", &simt.shared_way_cycles, Cycles, cycles, "The time for each word that the busiest bank serves in an access");
    keys.add("simt.shared.latency", &simt.shared_latency_cycles, Cycles, cycles, "What a load from UB takes beyond that");
    keys.add("simt.atomic.shared", &simt.shared_atomic_cycles, Cycles, cycles, "The time for each lane of an atomic in UB");
    keys.add("simt.atomic.fetch", &simt.atomic_fetch_seconds, Time, latency, "How long each lane of an atomic in global memory holds its sector");
    keys.add("simt.atomic.line", &simt.atomic_line_seconds, Time, latency, "How long it also holds the 512 B around that sector");
    keys.add("simt.atomic.add", &simt.atomic_add_seconds, Time, latency, "How long a warp's 32-bit integer addition holds a sector, if its result is unused");
    keys.add("simt.atomic.replay", &simt.atomic_replay_seconds, Time, latency, "The time to send such an addition again, for each further lane on the same address");

    auto& registers = chip.registers;
    keys.add("registers.vectors", &registers.vectors, None, {1, 1024}, "Vector registers, beyond which results spill to UB");
    keys.add("registers.masks", &registers.masks, None, {1, 1024}, "Mask registers, beyond which masks spill to UB");
    keys.add("registers.width", &registers.width, None, {1, 16}, "Arithmetic instructions that start in a cycle, and registers that are written");
    keys.add("registers.ports", &registers.ports, None, {1, 16}, "Loads and stores in a cycle, of which one can be a store");
    keys.add("registers.dispatch", &registers.dispatch, None, {1, 64}, "Instructions that enter the queue in a cycle");
    keys.add("registers.queue", &registers.queue, None, {1, 256}, "Instructions that can wait in the queue, from which they start in any order");
    keys.add("registers.start", &registers.start_cycles, Cycles, {0, 10000}, "Starting a vector function, or an innermost loop in it");
    keys.add("registers.busy.two_pass", &registers.busy.two_pass, Cycles, {1, 64}, "How long a sum or product of integers, or most conversions, holds its unit");
    keys.add("registers.busy.iterative", &registers.busy.iterative, Cycles, {1, 64}, "The same for exp, ln, sqrt or divide of 64 lanes");
    keys.add("registers.busy.scattered", &registers.busy.scattered, Cycles, {1, 64}, "The same for a gather, a scatter, or an access to blocks at a stride");
    keys.add("registers.busy.permute", &registers.busy.permute, Cycles, {1, 64}, "The same for a gather within a register, or Unsqueeze");
    keys.add("registers.busy.squeeze", &registers.busy.squeeze, Cycles, {1, 64}, "The same for a Squeeze");
    keys.add("registers.busy.histogram", &registers.busy.histogram, Cycles, {1, 64}, "The same for a histogram instruction");
    keys.add("registers.latency.mask", &registers.latency.mask, Cycles, {1, 256}, "Latency of making or combining masks");
    keys.add("registers.latency.simple", &registers.latency.simple, Cycles, {1, 256}, "Latency of any arithmetic that is not listed below");
    keys.add("registers.latency.iterative", &registers.latency.iterative, Cycles, {1, 256}, "Latency of exp, ln, sqrt and divide");
    keys.add("registers.latency.reduce", &registers.latency.reduce, Cycles, {1, 256}, "Latency of a reduction");
    keys.add("registers.latency.load", &registers.latency.load, Cycles, {1, 256}, "Latency of a load from UB");
    keys.add("registers.latency.store", &registers.latency.store, Cycles, {1, 256}, "Latency of a store, until a barrier sees that it has ended");
    keys.add("registers.emulated.wide", &registers.emulated.wide, None, {1, 64}, "Instructions that stand for one operation on 64-bit integers");
    keys.add("registers.emulated.divide", &registers.emulated.divide, None, {1, 64}, "The same for a division of integers");
    keys.add("registers.emulated.precise", &registers.emulated.precise, None, {1, 64}, "The same for a function that keeps subnormal numbers or rounds exactly");

    keys.add("ub.bank_groups", &chip.ub_banks.groups, None, {.low = 1, .high = 64, .power_of_two = true}, "Groups of banks in UB. Consecutive blocks of 32 B go to them in turn");
    keys.add("ub.bank_rows", &chip.ub_banks.rows, None, {.low = 1, .high = 65536, .power_of_two = true}, "Blocks of 32 B in each bank");
    keys.add("ub.interleaved_banks", &chip.ub_banks.interleaved, None, {.low = 1, .high = 64, .power_of_two = true}, "Banks that the consecutive blocks of a group go to in turn");
    keys.add("ub.group_reads", &chip.ub_banks.group_reads, None, {1, 2}, "Banks of a group that can be read in one cycle");
    keys.add("ub.write_delay", &chip.ub_banks.write_delay_cycles, Cycles, {1, 63}, "The delay from a repeat's last read to its write");
    keys.add("l1.banks", &chip.l1_banks.per_group, None, {1, 32}, "Equal ranges of addresses in L1. A range cannot be read and written in the same cycle");
    keys.add("l1.width", &chip.l1_banks.bytes_per_cycle, BytesPerCycle, width, "Width of each of those ranges");
    keys.add("l1.read_share", &chip.l1_banks.read_share, None, {0, 1}, "The read's share of the time that is lost when a read and a write meet in one range");

    keys.add("cube.throughput", &chip.cube.macs_per_cycle, None, {1, 1 << 20}, "fp16 multiply-adds in a cycle. It changes only the speed: a fractal stays 512 B");
    keys.add("cube.float_passes", &chip.cube.float_passes, None, {1, 64}, "Passes over a fractal of fp32, without HF32");
    keys.add("cube.issue", &chip.cube.issue_cycles, Cycles, cycles, "Gap between two Mmads");
    keys.add("cube.latency", &chip.cube.latency_cycles, Cycles, cycles, "The delay from an Mmad's last step to its result");

    auto& paths = chip.paths;
    keys.add("paths.gm_to_ub", &paths.gm_to_ub, BytesPerCycle, width, "Loads of one Vector core");
    keys.add("paths.ub_to_gm", &paths.ub_to_gm, BytesPerCycle, width, "Stores of one Vector core");
    keys.add("paths.ub_to_ub", &paths.ub_to_ub, BytesPerCycle, width, "Copies within UB");
    keys.add("paths.gm_to_l1", &paths.gm_to_l1, BytesPerCycle, width, "Loads of one Cube core");
    keys.add("paths.l1_to_gm", &paths.l1_to_gm, BytesPerCycle, width, "Stores from L1");
    keys.add("paths.ub_to_l1", &paths.ub_to_l1, BytesPerCycle, width, "From a Vector core to its Cube core's L1, where the architecture has that path");
    keys.add("paths.l1_to_ub", &paths.l1_to_ub, BytesPerCycle, width, "From L1 to a Vector core, likewise");
    keys.add("paths.l0c_to_ub", &paths.l0c_to_ub, BytesPerCycle, width, "From FixPipe to a Vector core, likewise");
    keys.add("paths.l1_to_l0a", &paths.l1_to_l0a, BytesPerCycle, width, "Loads of the Cube's left operand");
    keys.add("paths.l1_to_l0b", &paths.l1_to_l0b, BytesPerCycle, width, "Loads of the Cube's right operand");
    keys.add("paths.l1_to_tables", &paths.l1_to_tables, BytesPerCycle, width, "Loads of bias and FixPipe's scales");
    keys.add("paths.l0c_read", &paths.l0c_read, BytesPerCycle, width, "FixPipe's reads of L0C");
    keys.add("paths.fixpipe_write", &paths.fixpipe_write, BytesPerCycle, width, "FixPipe's writes");
    keys.add("paths.reformat", &paths.reformat, BytesPerCycle, width, "The most for a transfer that converts between ND and NZ");

    auto& transfer = chip.transfer;
    keys.add("transfer.issue", &transfer.issue_cycles, Cycles, cycles, "Setting up a transfer to or from global memory");
    keys.add("transfer.burst", &transfer.burst_cycles, Cycles, cycles, "Starting each of its bursts");
    keys.add("transfer.vector_core_requests", &transfer.vector_core_requests, None, {1, 4096}, "Requests that a Vector core's pipe keeps in flight");
    keys.add("transfer.cube_core_requests", &transfer.cube_core_requests, None, {1, 4096}, "Requests that a Cube core's pipe keeps in flight");
    keys.add("transfer.turn", &transfer.turn_bytes, Bytes, {128, MiB}, "Bytes that a pipe may queue at L2 and DRAM before other pipes get a turn");
    keys.add("transfer.atomic_slowdown", &transfer.atomic_slowdown, None, {1, 100}, "How many times as long an atomic store takes as a plain one");
    keys.add("transfer.ub_port_sharing", &transfer.ub_port_sharing, None, {0, 1}, "The share of its time for which a load into UB keeps stores out, and a store keeps loads out");
    keys.add("transfer.local_issue", &transfer.local_issue_cycles, Cycles, cycles, "Gap between two transfers within a core");
    keys.add("transfer.local_latency", &transfer.local_latency_cycles, Cycles, cycles, "The delay from such a transfer's last read to its end");
    keys.add("transfer.window_setup", &transfer.window_setup_cycles, Cycles, cycles, "Fixed cost of a convolution load");
    keys.add("transfer.window_step", &transfer.window_step_cycles, Cycles, cycles, "What each step of a convolution's stride adds to a fractal");

    keys.add("l2.size", &chip.l2.size_bytes, Bytes, {16 * KiB, 4 * GiB}, "Shared L2 cache, rounded down to whole sets");
    keys.add("l2.line", &chip.l2.line_bytes, Bytes, {.low = 32, .high = 4 * KiB, .power_of_two = true}, "Line of L2");
    keys.add("l2.ways", &chip.l2.ways, None, {1, 256}, "Lines in each set of L2");
    keys.add("l2.replacement", Choice(&chip.l2.replacement, {"lru", "fifo", "random"}), "Which line of a full set is evicted");
    keys.add("l2.bandwidth", &chip.l2.bytes_per_second, Bandwidth, bandwidth, "Reads and writes of all cores together");
    keys.add("l2.latency", &chip.l2.latency_seconds, Time, latency, "Round trip of a request that hits");
    keys.add("l2.request", &chip.l2.request_bytes, Bytes, {0, 512}, "A copy's request takes as much of L2's bandwidth as if it had at least this size");
    keys.add("l2.whole_lines", &chip.l2.fetches_lines, "true if a copy that misses fetches its whole line, and false if only its sectors of 128 B");
    keys.add("l2.same_address", &chip.l2.same_address_seconds, Time, latency, "Gap between two cores' reads of the same 512 B");
    keys.add("l2.same_address_write", &chip.l2.same_address_write_seconds, Time, latency, "The same for writes");

    keys.add("dram.size", size_of(Memory::Global), Bytes, {MiB, 1024 * GiB}, "Global memory");
    keys.add("dram.bandwidth", &chip.dram.bytes_per_second, Bandwidth, bandwidth, "Reads and writes together");
    keys.add("dram.channels", &chip.dram.channels, None, {1, 1024}, "Queues that share the bandwidth equally");
    keys.add("dram.latency", &chip.dram.latency_seconds, Time, latency, "What a miss in L2 adds to an access");
    keys.add("dram.row_miss", &chip.dram.row_miss_seconds, Time, latency, "What a miss adds to that at the start of a burst");
    keys.add("dram.turnaround", &chip.dram.turnaround, None, {0, 100}, "What a write after a read costs a channel, as a share of the write's own time");
    keys.add("dram.efficiency", &chip.dram.efficiency, None, {0.01, 1}, "Share of its bandwidth that a busy channel reaches");
    keys.add("dram.same_address", &chip.dram.same_address_seconds, Time, latency, "Like l2.same_address, for requests that bypass L2");
    keys.add("dram.bypass_request", &chip.dram.bypass_request_bytes, Bytes, {0, 4 * KiB}, "Like l2.request, for the share of DRAM's bandwidth that such a request takes");

    keys.add("host.shares_memory", &chip.host.shares_memory, "true if the host is on the chip and uses its DRAM. The next three keys then do nothing");
    keys.add("host.bandwidth", &chip.host.bytes_per_second, Bandwidth, bandwidth, "The link between host and device, in each direction");
    keys.add("host.latency", &chip.host.latency_seconds, Time, latency, "Round trip over the link. Each copy waits this long, and so does a kernel's access to the host's memory");
    keys.add("host.staging", &chip.host.staging_bytes_per_second, Bandwidth, bandwidth, "The host's copy between pageable memory and a pinned buffer");
    keys.add("host.call", &chip.host.call_seconds, Time, latency, "The host's time to queue a copy or a launch");
    keys.add("host.allocate", &chip.host.allocate_seconds, Time, {0, 1}, "Each allocation, and each free");
    keys.add("host.pinning", &chip.host.pin_bytes_per_second, Bandwidth, bandwidth, "Locking the pages of a pinned allocation");

    constexpr Limits action{0, 1e-6};
    auto& energy = chip.energy;
    keys.add("energy.cube_8bit", &energy.cube_8bit_j, Energy, action, "A multiply-add of 8-bit numbers. One of 4-bit numbers takes half");
    keys.add("energy.cube_16bit", &energy.cube_16bit_j, Energy, action, "The same of 16-bit numbers or HF32");
    keys.add("energy.cube_32bit", &energy.cube_32bit_j, Energy, action, "The same of fp32");
    keys.add("energy.vector", &energy.vector_j, Energy, action, "A byte through one pass of the Vector unit");
    keys.add("energy.scalar", &energy.scalar_j, Energy, action, "A busy cycle of a scalar unit");
    keys.add("energy.sram", &energy.sram_j, Energy, action, "Reading or writing a byte of any memory on the chip");
    keys.add("energy.sram_root", &energy.sram_root_j, Energy, action, "What is added to that, times the square root of the memory's size in MiB");
    keys.add("energy.wire", &energy.wire_j, Energy, action, "Moving a byte by a millimetre");
    keys.add("energy.dram", &energy.dram_j, Energy, action, "A byte to or from DRAM");
    keys.add("energy.host_link", &energy.host_link_j, Energy, action, "A byte over the link to the host");

    constexpr Limits supply{0.1, 5};
    keys.add("voltage.nominal", &chip.voltage.nominal_v, Voltage, supply, "The voltage at which the cores' energies and leakage are given");
    keys.add("voltage.floor", &chip.voltage.floor_v, Voltage, supply, "The lowest voltage that the cores run at");
    keys.add("voltage.knee", &chip.voltage.knee_hz, Frequency, {0, 20e9}, "The highest clock at that voltage");
    keys.add("voltage.per_ghz", &chip.voltage.per_ghz_v, Voltage, {0, 5}, "The voltage that each further GHz adds");

    constexpr Limits watts{0, 1e5};
    keys.add("power.leakage", &chip.power.leakage_w, Power, watts, "Static power of each mm2");
    keys.add("power.dram", &chip.power.dram_w, Power, watts, "Static power for each TB/s of DRAM");
    keys.add("power.rest", &chip.power.rest_w, Power, watts, "Static power of all else that the chip's meter sees");
    keys.add("power.cap", &chip.power.cap_w, Power, watts, "The power beyond which the chip lowers its clock, or 0 W for no cap");

    constexpr Limits silicon{0, 1e5};
    auto& area = chip.area;
    keys.add("area.cube", &area.cube_mm2, Area, silicon, "A Cube of 4096 multiply-adds a cycle");
    keys.add("area.vector", &area.vector_mm2, Area, silicon, "A Vector unit of 256 B a cycle");
    keys.add("area.scalar", &area.scalar_mm2, Area, silicon, "A scalar unit, for each operation that it starts in a cycle");
    keys.add("area.sram", &area.sram_mib_mm2, Area, silicon, "A MiB of any memory on the chip");
    keys.add("area.path", &area.path_mm2, Area, silicon, "A path of 256 B a cycle within a core");
    keys.add("area.network", &area.network_mm2, Area, silicon, "The network between the cores and L2, for each TB/s");
    keys.add("area.dram", &area.dram_mm2, Area, silicon, "The interface to DRAM, for each TB/s");
    keys.add("area.host_link", &area.host_link_mm2, Area, silicon, "The interface to the host, for each TB/s");
    keys.add("area.rest", &area.rest_mm2, Area, silicon, "All else on the die, such as CPUs and video engines");
    // clang-format on

    // Last, so that in a list of all settings the ranges follow the values that they are for.
    for (size_t kind = 0; kind < launch_kind_names.size(); ++kind) {
        const std::string name = std::string(time_range_section) + launch_kind_names[kind];
        keys.add(name + ".low", &chip.time_ranges[kind].low, None, {0, 1},
                 std::string("The lower factor on davsim's time for ") + launch_kind_names[kind] +
                     " launches, or 0 without measurements");
        keys.add(name + ".high", &chip.time_ranges[kind].high, None, {0, 1e6}, "The upper factor");
    }
    return keys;
}

bool is_about_energy_or_area(std::string_view key) {
    return key.starts_with("energy.") || key.starts_with("voltage.") || key.starts_with("power.") ||
           key.starts_with("area.");
}

bool ranges_survive(const Key& measured, const Key& now) {
    const std::string& key = now.name;
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(
            names, [&](std::string_view name) { return name.ends_with('.') ? key.starts_with(name) : key == name; });
    };
    // These do not bear on a kernel's time.
    if (is_one_of({"name", "description", "soc", "calibrated", "dram.size", "host.", time_range_section}) ||
        is_about_energy_or_area(key)) {
        return true;
    }
    // Parts of one design differ in these.
    if (is_one_of({"clock", "cores.count"})) {
        return *now.number() <= 2 * *measured.number() && *measured.number() <= 2 * *now.number();
    }
    return now.number() ? now.number() == measured.number() : now.setting().value == measured.setting().value;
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
    if (chip.cores.layout == CoreLayout::Unified && chip.cores.vectors_per_cube != 1) {
        conflicts.push_back({{"cores.layout", "cores.vectors_per_cube"}, "a unified core has one Vector unit"});
    }
    if (has(chip.architecture, Feature::OneBuild) && chip.cores.layout != CoreLayout::Unified) {
        conflicts.push_back({{"architecture", "cores.layout"}, "this architecture's cores are unified"});
    }
    for (size_t kind = 0; kind < launch_kind_names.size(); ++kind) {
        if (const auto [low, high] = chip.time_ranges[kind]; (low != 0 || high != 0) && high < 1) {
            const std::string name = std::string(time_range_section) + launch_kind_names[kind];
            conflicts.push_back({{name + ".low", name + ".high"}, "a range must hold 1, which is davsim's own time"});
        }
    }
    return conflicts;
}

} // namespace davsim::config
