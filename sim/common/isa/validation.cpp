// Sizes are added up in doubles here, since the integers of a damaged file could overflow and so pass a limit.
#include "common/isa/validation.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/units.h"
#include "common/isa/crossing.h"

namespace davsim::isa {
namespace {

// These are far above what a chip allows. They keep sums from overflowing, and each instruction's cost to davsim
// small, since the time limit is looked at only between instructions.
constexpr uint64_t arena_bytes = 1024 * GiB;
constexpr uint64_t most_allocated_bytes = 256 * GiB;
constexpr uint64_t most_local_bytes = 16 * MiB;
constexpr uint64_t most_instruction_bytes = GiB;
constexpr uint64_t most_instruction_runs = uint64_t{1} << 24;
constexpr uint64_t most_repeats = uint64_t{1} << 20;
constexpr uint64_t most_scalar_accesses = uint64_t{1} << 32;
constexpr uint64_t most_scalar_work = uint64_t{1} << 40;
constexpr uint64_t most_register_turns = uint64_t{1} << 36;
constexpr uint32_t most_blocks = 65535;

void expect(bool holds, const char* otherwise) {
    if (!holds) {
        refuse_damaged(otherwise);
    }
}

double magnitude(int64_t value) { return std::abs(static_cast<double>(value)); }

/// Counts an empty dimension as one, because loops over the others still run.
double runs_walked(const Region& region) {
    double runs = 1;
    for (const Dimension& dimension : region.dimensions) {
        runs *= static_cast<double>(std::max<uint64_t>(dimension.count, 1));
    }
    return runs;
}

/// Whether `span_of` is safe to call.
bool has_modest_reach(const Region& region) {
    double reach = magnitude(region.offset_bytes) + static_cast<double>(region.run_bytes);
    for (const Dimension& dimension : region.dimensions) {
        reach += static_cast<double>(std::max<uint64_t>(dimension.count, 1)) * magnitude(dimension.stride_bytes);
    }
    return reach <= 4.0 * arena_bytes;
}

void validate_place(Memory memory, ByteRange span, uint64_t address) {
    const auto end = static_cast<int64_t>(memory == Memory::Global ? arena_bytes : most_local_bytes);
    const auto at = static_cast<int64_t>(address);
    expect(address <= arena_bytes && at + span.begin >= 0 && at + span.end <= end, "an access is outside its memory");
}

bool runs_on_its_pipe(const Shape& shape) {
    switch (shape.opcode) {
    case Opcode::ScalarWork:
    case Opcode::ScalarAccess:
    case Opcode::CacheFlush: return shape.pipe == Pipe::Scalar;
    case Opcode::Transfer: return shape.pipe != Pipe::Scalar;
    case Opcode::Vector:
    case Opcode::Simt: return shape.pipe == Pipe::Vector;
    case Opcode::Mmad: return shape.pipe == Pipe::Cube;
    case Opcode::SetFlag: return shape.pipe == shape.flag.from;
    case Opcode::WaitFlag: return shape.pipe == shape.flag.to;
    case Opcode::Barrier:
    case Opcode::Depend:
    case Opcode::Arrive:
    case Opcode::Await: return true;
    }
    return false;
}

/// Returns how many instructions the steps run.
double validate_steps(std::span<const RegisterStep> steps, size_t instructions, unsigned depth) {
    double turns = 0;
    for (size_t at = 0; at < steps.size(); at += 1 + steps[at].body_steps) {
        const RegisterStep& step = steps[at];
        if (step.body_steps == 0) {
            expect(step.instruction < instructions, "a vector function runs an instruction that is not listed");
            ++turns;
        } else {
            expect(step.body_steps < steps.size() - at && step.rounds > 1 && depth < most_nested_loops,
                   "a loop of a vector function is out of range");
            turns += step.rounds * validate_steps(steps.subspan(at + 1, step.body_steps), instructions, depth + 1);
        }
    }
    return turns;
}

void validate_function(const Shape& shape, const Launch& launch) {
    const std::vector<RegisterInstruction>& instructions = shape.function.instructions;
    for (const RegisterInstruction& instruction : instructions) {
        expect(instruction.site < launch.sites.size() &&
                   std::max(instruction.value, std::ranges::max(instruction.needs)) <= instructions.size(),
               "an instruction on registers names a line or a value that is not listed");
    }
    const double turns = validate_steps(shape.function.steps, instructions.size(), 0);
    expect(turns == 0 || (shape.opcode == Opcode::Vector && shape.vector.repeats == 1 && turns <= most_register_turns),
           "a vector function is longer than any run, or no Vector instruction");
}

void validate_shape(const Shape& shape, const Launch& launch) {
    expect(shape.site < launch.sites.size(), "an instruction names a line that is not listed");
    expect(runs_on_its_pipe(shape), "an instruction is on a pipe that cannot run it");
    expect(shape.flag.id < event_id_count, "a flag has a number that the chip lacks");
    expect(shape.opcode != Opcode::ScalarAccess || (shape.regions.size() == 1 && shape.regions[0].operand == 0),
           "a scalar access lacks its one region");
    expect(!crosses_cores(launch.kind, shape) || has_cores_for(launch.kind, shape.transfer),
           "a transfer goes to a core that its block lacks");
    double runs = 0;
    double bytes = 0;
    for (const Region& region : shape.regions) {
        expect(region.operand < Addresses().size() && has_modest_reach(region), "a region is out of range");
        runs += runs_walked(region);
        bytes += runs_walked(region) * static_cast<double>(region.run_bytes);
    }
    expect(runs <= most_instruction_runs && bytes <= most_instruction_bytes &&
               shape.transfer.bytes <= most_instruction_bytes && shape.vector.repeats <= most_repeats &&
               (shape.vector.elements <= most_instruction_bytes || !shape.function.empty()),
           "an instruction is larger than any that a chip runs");
    validate_function(shape, launch);
}

bool holds(const Launch& launch, uint64_t stream, uint64_t index) {
    return stream < launch.streams.size() && index < launch.streams[stream].instructions.size();
}

void validate_scalar_access(const Shape& shape, const Instruction& instruction) {
    const Region region = region_of(shape, instruction);
    expect(has_modest_reach(region) && runs_walked(region) <= most_scalar_accesses && region.run_bytes <= KiB,
           "a run of scalar accesses is out of range");
    validate_place(region.memory, span_of(region, 0), instruction.addresses[0]);
}

/// Returns the number of operations on each path.
std::vector<double> validate_code(const ScalarCode& code) {
    for (const CodeSegment& segment : code.segments) {
        expect(!segment.operations.empty(), "scalar code is out of range");
        for (size_t position = 1; position <= segment.operations.size(); ++position) {
            const ScalarOperation& operation = segment.operations[position - 1];
            expect(std::ranges::max(operation.needs) < position, "a scalar operation needs one that is not there");
        }
    }
    std::vector<double> operations;
    for (const CodePath& path : code.paths) {
        double& sum = operations.emplace_back();
        for (const SegmentRuns& runs : path) {
            expect(runs.segment < code.segments.size(), "a path has scalar code that is not listed");
            sum += double(runs.count) * double(code.segments[runs.segment].operations.size());
        }
        expect(sum <= most_scalar_work, "a block has more scalar work than any run");
    }
    return operations;
}

void validate_instructions(const Stream& stream, const Launch& launch, const std::vector<double>& path_operations) {
    const auto operations_on = [&](uint64_t path) {
        expect(path < path_operations.size(), "an instruction has a path that is not listed");
        return path_operations[path];
    };
    double scalar_work = 0;
    for (const Instruction& instruction : stream.instructions) {
        expect(instruction.shape < launch.shapes.size(), "an instruction has a shape that is not listed");
        const Shape& shape = launch.shapes[instruction.shape];
        const Addresses& operands = instruction.addresses;
        scalar_work += operations_on(instruction.preamble.path);
        switch (shape.opcode) {
        case Opcode::ScalarWork:
            scalar_work += double(operands[0]) * operations_on(operands[2]) + double(operands[1]);
            break;
        case Opcode::ScalarAccess: validate_scalar_access(shape, instruction); continue;
        case Opcode::CacheFlush: expect(operands[0] < arena_bytes, "a flush is outside global memory"); break;
        case Opcode::Arrive:
        case Opcode::Await:
            expect(operands[0] < launch.rendezvous_arrivals.size(), "a rendezvous is not listed");
            break;
        case Opcode::Depend:
            expect(holds(launch, operands[0], operands[1]), "an instruction waits for one that is not there");
            break;
        case Opcode::Simt:
            expect(operands[0] < launch.simt.blocks.size() && stream.core == CoreKind::Vector,
                   "a thread block is not listed, or not on a Vector core");
            break;
        default: break;
        }
        for (const Region& region : shape.regions) {
            validate_place(region.memory, region.bytes() == 0 ? ByteRange{} : span_of(region, 0),
                           operands[region.operand]);
        }
    }
    expect(scalar_work <= most_scalar_work, "a block has more scalar work than any run");
}

void validate_streams(const Launch& launch) {
    const unsigned width = streams_per_block(launch.kind);
    expect(launch.completed && launch.blocks >= 1 && launch.blocks <= most_blocks &&
               launch.streams.size() == size_t{launch.blocks} * width,
           "a launch's streams do not match its blocks");
    const std::vector<double> path_operations = validate_code(launch.code);
    for (size_t i = 0; i < launch.streams.size(); ++i) {
        const Stream& stream = launch.streams[i];
        const size_t place = i % width;
        const bool is_cube = place == 0 && launch.kind != KernelKind::VectorOnly;
        expect(stream.block == i / width && (stream.core == CoreKind::Cube) == is_cube &&
                   stream.sub_block == (place == 0 ? 0 : place - 1),
               "a launch's streams are out of order");
        validate_instructions(stream, launch, path_operations);
    }
}

void validate_memories(const Launch& launch) {
    expect(std::ranges::max(launch.high_water_bytes) <= most_local_bytes, "a local memory is larger than any chip's");
    for (const Buffer& buffer : launch.buffers) {
        expect(buffer.site < launch.sites.size() && uint64_t{buffer.offset_bytes} + buffer.bytes <= most_local_bytes,
               "a buffer is out of range");
    }
    uint64_t end = 0;
    uint64_t total_bytes = 0;
    for (const Allocation& allocation : launch.allocations) {
        expect(allocation.address >= end && allocation.address <= arena_bytes &&
                   allocation.bytes <= arena_bytes - allocation.address,
               "allocations overlap, or are outside global memory");
        end = allocation.address + allocation.bytes;
        total_bytes += allocation.bytes;
    }
    if (total_bytes > most_allocated_bytes) {
        throw InputError("has more than the limit of " + format_bytes(most_allocated_bytes) + " allocated at once");
    }
}

/// Returns the number of its barriers.
size_t validate_warp(std::span<const WarpInstruction> warp, const Launch& launch) {
    const SimtTrace& simt = launch.simt;
    size_t barriers = 0;
    for (const WarpInstruction& instruction : warp) {
        expect(instruction.shape < simt.shapes.size(), "a warp's instruction has a shape that is not listed");
        const WarpShape& shape = simt.shapes[instruction.shape];
        barriers += shape.opcode == WarpOpcode::Barrier ? 1 : 0;
        if (is_access(shape.opcode)) {
            expect(instruction.lanes != 0 &&
                       uint64_t{instruction.offsets} + std::popcount(instruction.lanes) <= simt.offsets.size(),
                   "a warp's access has lanes that are not listed");
            const auto last = static_cast<int64_t>(std::ranges::max(simt.offsets_of(instruction)));
            validate_place(shape.memory, {0, last + shape.lane_bytes}, instruction.address());
            expect(shape.memory != Memory::Ub || instruction.address() + last + shape.lane_bytes <=
                                                     launch.high_water_bytes[static_cast<size_t>(Memory::Ub)],
                   "a warp's access is past what its launch uses of UB");
        }
    }
    return barriers;
}

void validate_threads(const Launch& launch) {
    const SimtTrace& simt = launch.simt;
    expect(simt.shared_bytes <= most_local_bytes &&
               std::ranges::all_of(simt.offsets, [](uint64_t offset) { return offset <= arena_bytes; }),
           "the threads' memory is out of range");
    for (const WarpShape& shape : simt.shapes) {
        expect(shape.site < launch.sites.size(), "a warp's instruction names a line that is not listed");
        expect(!is_access(shape.opcode) || ((shape.memory == Memory::Global || shape.memory == Memory::Ub) &&
                                            std::has_single_bit(shape.lane_bytes) && shape.lane_bytes <= block_bytes),
               "a warp's access is of a kind that no chip has");
    }
    for (const ThreadBlock& block : simt.blocks) {
        expect(block.threads >= 1 && block.threads <= most_block_threads &&
                   block.warp_ends.size() == ceil_div(block.threads, warp_lanes) &&
                   std::ranges::is_sorted(block.warp_ends) && block.warp_ends.back() == block.instructions.size(),
               "a thread block's warps do not match its threads");
        const size_t barriers = validate_warp(block.warp(0), launch);
        for (size_t warp = 1; warp < block.warp_ends.size(); ++warp) {
            expect(validate_warp(block.warp(warp), launch) == barriers,
                   "the warps of a block differ in their barriers");
        }
    }
}

} // namespace

void refuse_damaged(std::string_view cause) { throw InputError("is damaged: " + std::string(cause)); }

void validate(const Launch& launch) {
    for (const Shape& shape : launch.shapes) {
        validate_shape(shape, launch);
    }
    validate_streams(launch);
    validate_memories(launch);
    validate_threads(launch);
    for (const uint32_t site : launch.polling_sites) {
        expect(site < launch.sites.size(), "a poll names a line that is not listed");
    }
    expect(std::ranges::is_sorted(launch.raw_sites), "the lines of raw intrinsics are out of order");
    for (const uint32_t site : launch.raw_sites) {
        expect(site < launch.sites.size(), "a raw intrinsic names a line that is not listed");
    }
    for (const DecisionSite& decision : launch.decisions) {
        expect(decision.site < launch.sites.size(), "a decision names a line that is not listed");
    }
    for (const RepeatedWrite& write : launch.repeated_writes) {
        expect(holds(launch, write.stream, write.index), "a repeated write is not there");
    }
}

void validate(const HostEvent& event) {
    if (event.opcode == HostOpcode::Query) {
        expect(event.address <= static_cast<uint64_t>(Queried::DramRate), "the program asks for something unknown");
    } else {
        expect(event.address <= arena_bytes && event.source <= arena_bytes && event.bytes <= most_allocated_bytes,
               "a call of the host is outside global memory");
    }
}

} // namespace davsim::isa
