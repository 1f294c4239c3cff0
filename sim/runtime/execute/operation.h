// How an intrinsic hands an instruction to the running core.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "common/isa/instruction.h"
#include "davsim/intrinsics/core.h"

namespace davsim::execute {

/// The operands of an instruction as host pointers. Its regions have been checked against their memories.
using Operands = std::array<std::byte*, 3>;

/// All that a call gives besides addresses. The trace interns instructions by these bytes, so they have no padding.
///
/// - `describe()` gives the shape, bar its site. It runs once for each distinct value, so it may be slow, and is the
///   place to refuse bad parameters. Its regions hold every byte that `apply` touches, and no others where that can be
///   known without values. A shape with no regions is an instruction that does nothing.
/// - `apply(operands)` computes the values. It may run later than the call, if the pipe is behind a wait. It depends
///   on nothing but the regions' bytes and keeps no state, so that it can be run again or left out.
/// - A scalar operand may differ in every call, so it is no member. `issue` passes it on as the second argument of
///   `apply(operands, immediate = 0)`.
template <typename T>
concept Operation = std::has_unique_object_representations_v<T> && requires(const T& operation, const Operands& at) {
    { operation.describe() } -> std::same_as<isa::Shape>;
    operation.apply(at);
};

/// The boundary that each operand must start on, in bytes. With 0, a local operand starts on a block, on a fractal in
/// L0A and L0B, or on 64 B in L0C and the bias table, and a global one anywhere.
using Alignment = std::array<uint32_t, 3>;

/// An Operation's functions with its type erased, so that `issue` is compiled only once.
struct OperationType {
    size_t bytes;
    isa::Shape (*describe)(const void*);
    void (*apply)(const void*, const Operands&, uint64_t immediate);
    Alignment (*alignment)(const void*);
    std::vector<isa::Region> (*garbage)(const void*);
};

template <Operation T>
inline constexpr OperationType operation_type{
    sizeof(T),
    [](const void* self) { return static_cast<const T*>(self)->describe(); },
    [](const void* self, const Operands& at, [[maybe_unused]] uint64_t immediate) {
        if constexpr (requires(const T& operation) { operation.apply(at, immediate); }) {
            static_cast<const T*>(self)->apply(at, immediate);
        } else {
            static_cast<const T*>(self)->apply(at);
        }
    },
    []([[maybe_unused]] const void* self) -> Alignment {
        if constexpr (requires(const T& operation) { operation.alignment(); }) {
            return static_cast<const T*>(self)->alignment();
        } else {
            return {};
        }
    },
    []([[maybe_unused]] const void* self) -> std::vector<isa::Region> {
        if constexpr (requires(const T& operation) { operation.garbage(); }) {
            return static_cast<const T*>(self)->garbage();
        } else {
            return {};
        }
    },
};

void issue(const OperationType& type, const void* operation, const std::array<Address, 3>& addresses,
           uint64_t immediate = 0);

/// Records the instruction, and applies it when its pipe reaches it. Call it inside a LibraryCall. An operation may
/// have `Alignment alignment() const`, where 0 keeps the default, and `garbage()`: the regions of UB that it
/// leaves undefined. If its pipe is not on this kind of core, it does nothing, as on the chip.
template <Operation T>
void issue(const T& operation, Address first, Address second = {}, Address third = {}, uint64_t immediate = 0) {
    issue(operation_type<T>, &operation, {first, second, third}, immediate);
}

/// For an instruction whose result the scalar unit reads from a register: the scalar unit waits for everything
/// issued to `pipe` so far.
void wait_for_pipe(Pipe pipe);

/// For an instruction whose extent depends on values: everything issued to `pipe` has been applied when this
/// returns. It leaves no record.
void settle(Pipe pipe);

} // namespace davsim::execute
