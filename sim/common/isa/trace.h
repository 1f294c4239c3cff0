// What a program did: host events and launches, in the order of the host's calls.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/base/source_location.h"
#include "common/isa/instruction.h"
#include "common/isa/scalar_code.h"
#include "common/isa/simt.h"
#include "davsim/decision.h"

namespace davsim::isa {

/// The instructions of one block on one core, in the order that its scalar unit issues them.
struct Stream {
    CoreKind core = CoreKind::Vector;
    uint8_t sub_block = 0; ///< Which Vector core of a mixed block
    uint32_t block = 0;
    std::vector<Instruction> instructions;
};

struct InstructionId {
    uint32_t stream = 0;
    uint32_t index = 0;

    auto operator<=>(const InstructionId&) const = default;
};

/// A write to global memory that changed nothing in a range, since another core had written the same values there,
/// or since it is an atomic copy and this is its padding.
struct RepeatedWrite {
    uint32_t stream = 0;
    uint32_t index = 0;
    ByteRange bytes{0, INT64_MAX}; ///< By default all that it writes
    InstructionId original;
};

/// A piece of local memory that the kernel set aside. Blocks that agree share one entry.
struct Buffer {
    Memory memory = Memory::Ub;
    uint16_t queue = 0; ///< The queues of a core count from 1, in the order of InitBuffer; 0 for any other buffer
    uint32_t site = 0;
    uint32_t offset_bytes = 0;
    uint32_t bytes = 0;
    std::string name{}; ///< The variable that its line names; may be empty
    /// The block that uses most of this memory does not have it.
    bool only_in_smaller_blocks = false;
};

struct DecisionSite {
    static constexpr uint64_t no_allocation = UINT64_MAX;

    Decision decision = Decision::Blocks;
    uint32_t site = 0;
    uint64_t allocation_address = no_allocation; ///< Of the tensor that it is about

    auto operator<=>(const DecisionSite&) const = default;
};

/// A piece of global memory that a launch is given or touches.
struct Allocation {
    uint64_t address = 0;
    uint64_t bytes = 0;
    bool on_host = false; ///< Pinned host memory, which kernels reach over the host link
    std::string name;     ///< The kernel's parameter that points into it; may be empty
};

struct Launch {
    std::string kernel;
    KernelKind kind = KernelKind::VectorOnly;
    uint32_t blocks = 0;
    uint32_t host_stream = 0;
    /// False if a fault stopped it. Its streams then end anywhere, and it cannot be timed.
    bool completed = true;
    /// Blocks wait for one another, so they must all be on the chip at once.
    bool needs_all_resident = false;

    /// By block; within a mixed block the Cube core, then the Vector cores.
    std::vector<Stream> streams;
    std::vector<Shape> shapes;
    std::vector<SourceLocation> sites;
    /// For each rendezvous, the arrivals that complete it.
    std::vector<uint32_t> rendezvous_arrivals;
    /// The sites where a core read global memory again and again until another core changed it.
    std::vector<uint32_t> polling_sites;
    /// The sites of raw intrinsics, which the vendor's compiler does not order. Sorted.
    std::vector<uint32_t> raw_sites;
    std::vector<RepeatedWrite> repeated_writes;

    std::vector<Buffer> buffers;
    std::vector<Allocation> allocations;
    /// For each local memory, the end of the highest byte that any block declared or touched.
    std::array<uint64_t, memory_count> high_water_bytes{};

    SimtTrace simt;
    std::vector<DecisionSite> decisions;
    ScalarCode code;
};

constexpr unsigned streams_per_block(KernelKind kind) {
    return kind == KernelKind::Mixed1To2 ? 3 : kind == KernelKind::Mixed1To1 ? 2 : 1;
}

enum class HostOpcode : uint8_t {
    Allocate,         ///< `bytes` at `address`
    Free,             ///< Likewise
    CopyToDevice,     ///< `bytes` to `address`
    CopyToHost,       ///< `bytes` from `address`
    CopyOnDevice,     ///< `bytes` to `address` from `source`
    Set,              ///< `bytes` at `address`
    Synchronize,      ///< The host waits for `stream`
    SynchronizeAll,   ///< The host waits for the device
    RecordEvent,      ///< `event` happens when `stream` gets this far
    WaitForEvent,     ///< `stream` waits for `event`, as it was last recorded
    SynchronizeEvent, ///< The host waits for `event`
    /// The one way that timing can change a program: it reads the time from `source` (or now) to `event`.
    ReadElapsed,
    Query, ///< The program has learnt that the `Queried` value numbered `address` is `bytes`
};

/// What a program can ask about the chip. The first `memory_count` are the size of each `Memory`.
enum class Queried : uint8_t { CubeCores = memory_count, VectorCores, L2Bytes, Soc, L2Rate, DramRate };

struct HostEvent {
    HostOpcode opcode = HostOpcode::Allocate;
    bool pinned = false;       ///< The host's side is from aclrtMallocHost
    bool asynchronous = false; ///< Queued on `stream`. A ReadElapsed counts from now, and does not wait.
    uint32_t stream = 0;
    uint32_t event = 0;
    uint32_t site = 0; ///< Numbers the lines of the host's calls, which are looked up when the program has ended
    uint64_t address = 0;
    uint64_t source = 0;
    uint64_t bytes = 0;
};

} // namespace davsim::isa
