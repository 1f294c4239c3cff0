// The mini instruction set, as the trace records it: all that timing and checking need, and no values.
// An instruction is 32 bytes: its addresses, and the index of a shape that holds what repeats from call to call.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/isa/region.h"
#include "common/isa/vector_function.h"
#include "davsim/machine.h"

namespace davsim::isa {

enum class Opcode : uint8_t {
    /// Scalar unit: `addresses[0]` times path `addresses[2]` of the launch's `code`, and `addresses[1]` times the
    /// shape's `cost`.
    ScalarWork,
    /// Scalar unit: `addresses[1]` loads or stores like the one region, the first at `addresses[0]`, each
    /// `addresses[2]` bytes (signed) after the last. See `region_of`.
    ScalarAccess,
    /// Scalar unit: writes back and drops the data cache line at `addresses[0]`, or every line (`whole_cache`).
    CacheFlush,
    /// A copy, fractal load, fill or FixPipe transfer, described by `transfer`. Operand 0 is written, 1 is read.
    Transfer,
    /// Described by `vector`. Operand 0 is the destination.
    Vector,
    /// Described by `mmad`. Operands: C, A, B.
    Mmad,
    /// `pipe` (the flag's `from`) raises the flag once its earlier work has ended.
    SetFlag,
    /// `pipe` (the flag's `to`) stalls until the flag is up, and clears it.
    WaitFlag,
    /// Later work on `pipe` starts after its earlier work has ended. On the scalar pipe: all pipes drain.
    Barrier,
    /// `pipe` arrives at rendezvous `addresses[0]` once its earlier work has ended. Cross-core flags lower to this.
    Arrive,
    /// `pipe` stalls until rendezvous `addresses[0]` has all its arrivals. With a `cost` it polls for them.
    Await,
    /// The scalar unit stalls until instruction `addresses[1]` of stream `addresses[0]` has ended: an order that
    /// the vendor's compiler adds (same stream), or the write that a poll saw (another stream).
    Depend,
    /// The Vector pipe runs thread block `addresses[0]` of the launch's `simt`.
    Simt,
};

enum class Reformat : uint8_t {
    None,
    Padded,    ///< Bursts that need not be whole blocks
    NdToNz,    ///< Rows are scattered to fractals on the way
    NzToNd,    ///< Fractals are gathered to rows on the way
    Transpose, ///< Each fractal is transposed
    Im2Col,    ///< A convolution window is unrolled
    Fill,      ///< A constant is written; nothing is read
};

/// With the unit flag, Mmad and FixPipe order themselves by L0C fractal, without a flag between the pipes.
enum class UnitFlag : uint8_t { Off, More, Last };

struct TransferShape {
    Memory from = Memory::Global;
    Memory to = Memory::Ub;
    Reformat reformat = Reformat::None;
    Atomic atomic = Atomic::None;
    UnitFlag unit_flag = UnitFlag::Off;
    bool bypass_l2 = false;
    uint8_t window_stride = 1; ///< Im2Col: the convolution's stride along a row
    uint8_t sub_block = 0;     ///< From a Cube core to UB: which Vector core's
    uint32_t bursts = 1;       ///< As programmed. A region in global memory also keeps one run for each burst.
    uint64_t bytes = 0;        ///< Delivered to the destination
};

/// Operations that the Vector unit runs at one rate and with one latency.
enum class VectorCost : uint8_t {
    Add,                ///< add, subtract
    Multiply,           ///< multiply, axpy, leaky relu
    Compare,            ///< max, min, relu, abs, compare, select
    Logic,              ///< and, or, not, shifts
    Move,               ///< fill, copy, broadcast, gather of blocks
    Reciprocal,         ///< reciprocal, rsqrt
    Exp,                ///< exp
    Ln,                 ///< ln
    Sqrt,               ///< sqrt
    Divide,             ///< divide
    MultiplyAccumulate, ///< multiply-add that reads the destination
    Cast,               ///< `type` is the wider side
    ReduceRepeat,
    ReduceBlock,
    ReducePair,
    GatherMask,
    Gather,    ///< paced by `elements`
    Transpose, ///< one repeat is 16 blocks
    Sort,      ///< sort and merge, paced by `elements`
};
constexpr unsigned vector_cost_count = 19;

/// How one operand walks through UB, which decides its bank conflicts.
struct VectorOperand {
    uint8_t block_mask = 0;     ///< The blocks of a repeat that are touched. 0: no such operand, or no regular walk.
    uint16_t block_stride = 1;  ///< In blocks, start to start
    uint16_t repeat_stride = 8; ///< Likewise
};

struct VectorShape {
    VectorCost cost = VectorCost::Add;
    DataType type = DataType::None;
    bool counted = false;      ///< The mask is a total element count
    bool partial_tail = false; ///< Counted, and the last repeat is not full
    uint8_t flops_per_element = 0;
    uint32_t repeats = 0;
    uint64_t elements = 0;
    std::array<VectorOperand, 3> operands{};
};

struct MmadShape {
    DataType type = DataType::None; ///< Of A and B
    bool hf32 = false;
    bool sparse = false; ///< B holds two of every four values along k
    UnitFlag unit_flag = UnitFlag::Off;
    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
};

struct FlagShape {
    Pipe from = Pipe::Scalar;
    Pipe to = Pipe::Scalar;
    uint8_t id = 0;
    bool releases_buffer = false; ///< A queue's flag from FreeTensor to AllocTensor, not from EnQue to DeQue
    uint16_t queue = 0;           ///< As in `Buffer::queue`; 0 for a flag that the user set

    /// Among the flags of a core.
    size_t index() const { return (size_t(from) * pipe_count + size_t(to)) * event_id_count + id; }
};
constexpr size_t flags_per_core = size_t{pipe_count} * pipe_count * event_id_count;

struct ScalarShape {
    /// The vendor's compiler orders this access against the other pipes (tensor access, not a raw pointer).
    bool ordered = false;
    bool bypass_cache = false;
    bool atomic = false;
    bool whole_cache = false;
    /// It is an operation of the kernel's `code`, which says who needs its value. Otherwise the scalar unit waits for
    /// it.
    bool in_code = false;
};

/// The part of a shape that has a fixed size. Only the member that belongs to the opcode has a meaning.
struct ShapeFields {
    Opcode opcode = Opcode::ScalarWork;
    Pipe pipe = Pipe::Scalar;
    LibraryCost cost = LibraryCost::None;
    uint32_t site = 0; ///< Index into `Launch::sites`
    TransferShape transfer;
    VectorShape vector;
    MmadShape mmad;
    FlagShape flag;
    ScalarShape scalar;
};

struct Shape : ShapeFields {
    std::string name; ///< For people: "Add", "DataCopy"
    std::vector<Region> regions;
    /// Of a Vector instruction that is a vector function. It runs `vector.repeats` times.
    VectorFunction function{};
};

/// The scalar work between the instruction before and this one. More than fits here is a ScalarWork instruction.
struct Preamble {
    uint16_t path = 0;       ///< Of the launch's `code`
    uint8_t calls = 0;       ///< LibraryCost::Call
    uint8_t queue_calls = 0; ///< LibraryCost::QueueCall
};

/// Offsets within each operand's memory; for global memory, within the device's arena.
using Addresses = std::array<uint64_t, 3>;

struct Instruction {
    uint32_t shape = 0;
    Preamble preamble;
    Addresses addresses{};
};
static_assert(sizeof(Instruction) == 32);

/// Everything that a ScalarAccess instruction touches, placed by `addresses[0]`.
inline Region region_of(const Shape& access, const Instruction& instruction) {
    Region region = access.regions.front();
    region.dimensions[0] = {instruction.addresses[1], static_cast<int64_t>(instruction.addresses[2])};
    return region;
}

} // namespace davsim::isa
