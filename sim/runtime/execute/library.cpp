// The intrinsics of davsim/intrinsics/library.h, and what a core knows of itself.
#include "davsim/intrinsics/library.h"

#include <atomic>
#include <cstring>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim {
namespace {

execute::Problem problem_of(const Complaint& complaint) {
    execute::Problem problem{complaint.kind, complaint.severity, complaint.message, complaint.fix};
    problem.lines.push_back({complaint.site ? complaint.site : execute::running.site});
    for (const RelatedLine& related : std::span(complaint.related, complaint.related_count)) {
        problem.lines.push_back({related.site, related.note});
    }
    return problem;
}

} // namespace

using execute::device;
using execute::InlineLibraryCall;
using execute::running;
using execute::running_core;

LibraryCall::LibraryCall(LibraryCost cost, const void* caller) {
    if (running.call_depth++ == 0) {
        running.site = execute::site_of(caller);
    }
    if (cost != LibraryCost::None && running.core) {
        running.core->recorder.charge(cost, 1);
    }
}

LibraryCall::~LibraryCall() { --running.call_depth; }

void charge(LibraryCost cost, uint32_t times) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    running_core().recorder.charge(cost, times);
}

Site current_site() { return running.call_depth > 0 ? running.site : execute::site_of(__builtin_return_address(0)); }

CoreInfo this_core() {
    const InlineLibraryCall entry(__builtin_return_address(0));
    return running_core().info;
}

uint64_t memory_bytes(Memory memory) {
    return device().queried(static_cast<isa::Queried>(memory), device().given_bytes_of(memory));
}

void report(const Complaint& complaint) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    device().report(problem_of(complaint));
}

void stop(const Complaint& complaint) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    device().stop(problem_of(complaint));
}

void unsupported(const char* what, const char* fix) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    device().stop(
        {Fault::Unsupported, Severity::Error, fmt::format("{} is not supported", what), fix, {{running.site}}});
}

void check_field(int64_t value, unsigned bits, const char* field) {
    const uint64_t most = bits < 64 ? (uint64_t{1} << bits) - 1 : UINT64_MAX;
    if (static_cast<uint64_t>(value) <= most) {
        return;
    }
    const InlineLibraryCall entry(__builtin_return_address(0));
    device().report({Fault::Truncated,
                     Severity::Error,
                     fmt::format("{} is {}, but its field holds 0 to {}, so the chip takes it as {}", field, value,
                                 most, value & most),
                     "split the work into several calls",
                     {{running.site}}});
}

void declare_buffer(Address start, uint64_t bytes, uint16_t queue) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    running_core().buffers.declare({start.memory, queue, start.value, bytes, running.site});
}

void forget_buffers() { running_core().buffers.clear(); }

void note_decision(Decision decision, const void* tensor) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    const execute::Allocation* allocation = tensor != nullptr ? device().memory().nearest(tensor) : nullptr;
    running_core().launch.add_decision(decision, running.site,
                                       allocation ? allocation->address : isa::DecisionSite::no_allocation);
}

unsigned new_core_state_slot() {
    static std::atomic<unsigned> slots = 0;
    return slots++;
}

void* core_state_in(unsigned slot, void* (*create)(), void (*destroy)(void*)) {
    return running_core().state_in(slot, create, destroy);
}

bool peek(Address address, void* destination, uint64_t bytes) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    uint64_t offset = address.value;
    uint64_t size_bytes = device().bytes_of(address.memory);
    if (address.memory == Memory::Global) {
        const execute::Allocation* allocation = device().memory().nearest(pointer_to(address));
        offset -= allocation ? reinterpret_cast<uint64_t>(allocation->data) : 0;
        size_bytes = allocation ? allocation->bytes : 0;
    }
    if (offset > size_bytes || bytes > size_bytes - offset) {
        return false;
    }
    // Not by `pointer_to`, which would take UB to be exposed.
    const auto* data = address.memory == Memory::Global
                           ? reinterpret_cast<const std::byte*>(address.value)
                           : running_core().resources.memory[index_of(address.memory)] + offset;
    if (running.core) {
        running.core->launch.backlog.before_access(address.memory, data, bytes, false);
    }
    std::memcpy(destination, data, bytes);
    return true;
}

uint64_t instructions_issued() { return running_core().recorder.instructions().size(); }

} // namespace davsim
