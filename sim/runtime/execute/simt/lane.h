// A thread of SIMT code. It runs on a stack of its own from one stop to the next, where it says what it wants to do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/isa/simt.h"
#include "common/protocol/device_code.h"
#include "davsim/intrinsics/simt.h"
#include "runtime/execute/running.h"

namespace davsim::execute::simt {

/// Why a lane has stopped. What it stops at has not happened yet.
enum class Stop : uint8_t { BasicBlock, Load, Store, Atomic, Exchange, Barrier, Fence, DropCache, Call, Return, End };

/// Lanes that stop with the same intent at the same point make one instruction.
struct Intent {
    Stop stop = Stop::End;
    uint8_t operation = 0; ///< An Exchange or an AtomicOperation
    DataType type = DataType::None;
    /// The first three are protocol::AccessManner.
    enum Manner : uint8_t { Plain, Unaligned, Volatile, Uncached } manner = Plain;
    uint32_t bytes = 0;

    bool operator==(const Intent& other) const {
        return std::bit_cast<uint64_t>(*this) == std::bit_cast<uint64_t>(other);
    }
};

/// What every thread of a block runs.
struct ThreadBody {
    void (*invoke)(void* function, const void* arguments) = nullptr;
    void* function = nullptr;
    const void* arguments = nullptr;
};

struct Lane {
    void* context = nullptr;
    const protocol::CodePoint* point = nullptr;
    Site site = nullptr;
    Intent intent;
    std::byte* pointer = nullptr;
    uint64_t value = 0; ///< An operand, and then the result
    uint64_t second = 0;
    std::array<uint32_t, 3> index{};
    uint32_t call_depth = 0;
    const std::byte* stack_top = nullptr; ///< Where the kernel's own frames begin
    uint64_t frame_bytes = 0;             ///< What those would take on the chip
    uint64_t stack_bytes = 0;             ///< What the chip would give it
    const ThreadBody* body = nullptr;
    bool* result_is_used = nullptr; ///< Of its last atomic
    uint8_t number = 0;
};

/// The lanes of a warp, with their stacks. Those of a warp that has ended serve the next.
class Lanes {
public:
    static constexpr size_t stack_bytes = size_t{128} << 10;

    Lanes();
    ~Lanes();
    Lanes(const Lanes&) = delete;
    Lanes& operator=(const Lanes&) = delete;

    Lane& operator[](unsigned number) { return lanes_[number]; }

    /// When it is next advanced, the lane begins its body.
    void start(unsigned number);
    /// Runs each lane of the mask, in order, up to its next stop.
    void advance(uint32_t mask);

    bool holds(const void* pointer) const;

private:
    std::array<Lane, isa::warp_lanes> lanes_;
    std::byte* stacks_;
};

/// From the running lane: it goes on once its warp has done what it asks.
void stop_lane(Intent intent, Site site);

inline void stop_at_access(const volatile void* pointer, size_t bytes, bool writes, Intent::Manner manner, Site site) {
    running.lane->pointer = static_cast<std::byte*>(const_cast<void*>(pointer));
    stop_lane({.stop = writes ? Stop::Store : Stop::Load, .manner = manner, .bytes = static_cast<uint32_t>(bytes)},
              site);
}

/// From the hooks at the entry and the exit of the running lane's functions. `entry` is a site in the function.
void enter_function(Site caller, Site entry, uint64_t variable_bytes);
void leave_function(uint64_t variable_bytes);

/// Sets what threads read as blockIdx, blockDim and gridDim.
void show_block(davsim::simt::Extent index, davsim::simt::Extent block, davsim::simt::Extent grid);
bool is_built_in_variable(const void* pointer);

template <typename Visit>
void for_each_lane(uint32_t mask, Visit&& visit) {
    for (; mask != 0; mask &= mask - 1) {
        visit(static_cast<unsigned>(std::countr_zero(mask)));
    }
}

} // namespace davsim::execute::simt
