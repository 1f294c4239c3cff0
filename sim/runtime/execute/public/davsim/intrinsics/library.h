// For a library that is built on the intrinsics, as Ascend C is: its costs, its state and its complaints.
#pragma once

#include "davsim/decision.h"
#include "davsim/intrinsics/core.h"

namespace davsim {

/// Each exported function of a prebuilt library starts by making one of these. Until the outermost one ends, all
/// instructions and findings belong to the line that called it. Each charges its `cost` to the scalar unit. An
/// intrinsic that issues an instruction charges a LibraryCost::Call itself, unless it is a flag or a barrier.
class LibraryCall {
public:
    DAVSIM_EXPORT explicit LibraryCall(LibraryCost cost = LibraryCost::None,
                                       const void* caller = __builtin_return_address(0));
    DAVSIM_EXPORT ~LibraryCall();
    LibraryCall(const LibraryCall&) = delete;
    LibraryCall& operator=(const LibraryCall&) = delete;
};

DAVSIM_EXPORT void charge(LibraryCost cost, uint32_t times = 1);

/// A line of the user's source, kept for a later finding.
using Site = const void*;
/// The line that made the current library call.
DAVSIM_EXPORT Site current_site();

struct RelatedLine {
    Site site = nullptr;
    const char* note = "";
};

struct Complaint {
    Fault kind = Fault::Unsupported;
    Severity severity = Severity::Error;
    const char* message = ""; ///< The cause in one sentence, with no full stop
    const char* fix = "";
    Site site = nullptr; ///< The current line if null
    const RelatedLine* related = nullptr;
    unsigned related_count = 0;
};

/// Records a finding and carries on. Repeats at the same lines are counted. Works in kernels and on the host.
DAVSIM_EXPORT void report(const Complaint& complaint);
/// Records a finding and ends the program, where the chip would hang or fault.
[[noreturn]] DAVSIM_EXPORT void stop(const Complaint& complaint);
/// Stops with an `unsupported` finding: "<what> is not supported".
[[noreturn]] DAVSIM_EXPORT void unsupported(const char* what, const char* fix = "");

/// Reports a `truncated` finding if `value` does not fit an unsigned field of `bits` bits. See `narrow`.
DAVSIM_EXPORT_AS(Query) void check_field(int64_t value, unsigned bits, const char* field);

/// Wraps a count or stride into its instruction field as the chip's compiler does, and reports what is lost.
template <typename Field>
DAVSIM_INLINE constexpr Field narrow(int64_t value, const char* field) {
    const auto wrapped = static_cast<Field>(value);
    // A constant that fits is never checked, so a `const` global that holds one needs no code to initialise it.
    if (!(__builtin_constant_p(value) && wrapped == value) && !__builtin_is_constant_evaluated()) {
        check_field(value, 8 * sizeof(Field), field);
    }
    return wrapped;
}

/// Records a piece of local memory for the buffer map and for findings. `queue` counts a core's queues from 1.
/// One that does not fit its memory gives a `capacity` finding, which is an error once the part beyond is touched.
DAVSIM_EXPORT void declare_buffer(Address start, uint64_t bytes, uint16_t queue = 0);
/// Forgets the running core's buffers.
DAVSIM_EXPORT void forget_buffers();

/// Records that the current line makes this decision, perhaps about a tensor in global memory. It takes no time.
DAVSIM_EXPORT void note_decision(Decision decision, const void* tensor = nullptr);

// These two serve `core_state`, which takes one slot for each type.
DAVSIM_EXPORT unsigned new_core_state_slot();
DAVSIM_EXPORT void* core_state_in(unsigned slot, void* (*create)(), void (*destroy)(void*));

/// The running core's own T, made at its first use in a block and destroyed, on that core, when the block ends.
/// For prebuilt code only: in a kernel's module each core would count its own slots.
template <typename T>
T& core_state() {
    static const unsigned slot = new_core_state_slot();
    return *static_cast<T*>(
        core_state_in(slot, []() -> void* { return new T(); }, [](void* state) { delete static_cast<T*>(state); }));
}

/// Copies out of any memory without time, a record or a check, after what was issued so far: for debugging output.
/// False if the bytes are outside the memory.
DAVSIM_EXPORT_AS(Query) bool peek(Address address, void* destination, uint64_t bytes);

/// A count that rises as the core issues instructions. It is not a time: time comes from the trace, afterwards.
DAVSIM_EXPORT uint64_t instructions_issued();

} // namespace davsim
