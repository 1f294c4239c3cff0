// The host's memory and streams: davsim/runtime.h, bar launches, and davsim/host_order.h.
#include "davsim/runtime.h"

#include <cmath>

#include <fmt/core.h>

#include "davsim/host_order.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/host/host_check.h"
#include "runtime/execute/host/script_tap.h"
#include "runtime/execute/host_values.h"
#include "runtime/execute/running.h"

namespace davsim {
namespace {

/// One side of a host copy.
struct HostOperand {
    bool valid = true;
    bool on_device = false;
    bool pinned = false;
    uint64_t address = 0;
};

HostOperand host_operand(const void* pointer, uint64_t bytes, std::string_view verb) {
    const execute::GlobalMemory& memory = execute::device().memory();
    if (!memory.in_arena(pointer)) {
        return {};
    }
    const execute::Allocation* allocation = memory.nearest(pointer);
    const uint64_t offset = allocation ? static_cast<const std::byte*>(pointer) - allocation->data : 0;
    if (allocation && offset <= allocation->bytes && bytes <= allocation->bytes - offset) {
        const bool on_device = allocation->placement == Placement::Device;
        return {true, on_device, !on_device, allocation->address + offset};
    }
    execute::Problem problem{Fault::OutOfBounds, Severity::Error};
    problem.lines.push_back({execute::running.site});
    if (allocation) {
        problem.message = fmt::format("the host {} {} B at offset {} of an allocation of {} B", verb, bytes,
                                      static_cast<int64_t>(offset), allocation->bytes);
        problem.fix = "give the size in bytes, and no more than was allocated";
        problem.lines.push_back({allocation->site, "it was allocated here"});
    } else {
        problem.message = fmt::format("the host {} device memory that is not allocated, or has been freed", verb);
    }
    execute::device().report(std::move(problem));
    return {.valid = false};
}

/// The engine that copies reaches only device memory and pinned memory. With any other, an asynchronous call takes its
/// turn on the stream and returns when it has ended.
void transfer(const char* name, HostQueue queue, uint64_t bytes,
              std::initializer_list<std::pair<execute::ByteUse, HostOperand>> operands,
              const std::function<void()>& move) {
    std::vector<execute::UsedBytes> used;
    for (const auto& [use, operand] : operands) {
        if (operand.on_device || operand.pinned) {
            used.push_back({use, execute::range_at(operand.address, bytes)});
        }
    }
    execute::HostCheck& check = execute::device().host_check();
    check.transfer(name, queue.asynchronous ? std::optional(queue.stream) : std::nullopt, used, move);
    if (queue.asynchronous && used.size() < operands.size()) {
        check.note({.opcode = isa::HostOpcode::Synchronize, .stream = queue.stream});
    }
}

bool is_placed(const void* pointer, Placement placement) {
    const auto lock = execute::device().lock();
    const execute::Allocation* allocation = execute::device().memory().nearest(pointer);
    return allocation && allocation->placement == placement;
}

/// Empty where nobody answers.
std::optional<double> ask_for_time(const isa::HostEvent& read) {
    execute::Device& device = execute::device();
    const auto lock = device.lock();
    device.record(read);
    return device.receive_seconds ? device.receive_seconds() : std::nullopt;
}

} // namespace

using execute::ByteUse;
using execute::device;
using execute::InlineLibraryCall;
using execute::running;
using isa::HostOpcode;

const char* chip_soc() {
    device().queried(isa::Queried::Soc, 0);
    return device().machine().soc.c_str();
}

uint32_t chip_cores(CoreKind kind) {
    return kind == CoreKind::Cube ? device().queried(isa::Queried::CubeCores, device().machine().cube_cores)
                                  : device().queried(isa::Queried::VectorCores, device().machine().vector_cores);
}

uint64_t chip_l2_bytes() { return device().queried(isa::Queried::L2Bytes, device().machine().l2_bytes); }

uint64_t chip_l2_bytes_per_core_cycle() {
    return device().queried(isa::Queried::L2Rate, device().machine().l2_bytes_per_core_cycle);
}

uint64_t chip_dram_bytes_per_core_cycle() {
    return device().queried(isa::Queried::DramRate, device().machine().dram_bytes_per_core_cycle);
}

void* allocate(uint64_t bytes, Placement placement) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    const auto lock = device().lock();
    const execute::Allocation* allocation = device().memory().allocate(bytes, placement, running.site);
    if (!allocation) {
        return nullptr;
    }
    device().host_check().after_allocation(*allocation);
    device().record({.opcode = HostOpcode::Allocate,
                     .pinned = placement == Placement::PinnedHost,
                     .address = allocation->address,
                     .bytes = bytes});
    return allocation->data;
}

uint64_t allocated_device_bytes() {
    const auto lock = device().lock();
    return device().memory().used_bytes();
}

bool release(void* pointer, Placement placement) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    const auto lock = device().lock();
    const execute::Allocation* allocation = device().memory().nearest(pointer);
    if (!allocation || allocation->data != pointer || allocation->placement != placement) {
        // The chip's runtime only returns an error.
        device().report(
            {Fault::OutOfBounds,
             Severity::Warning,
             fmt::format("this frees a pointer that is not a live allocation of {} memory",
                         placement == Placement::Device ? "device" : "pinned host"),
             "free each allocation once: aclrtMalloc's with aclrtFree, aclrtMallocHost's with aclrtFreeHost",
             {{running.site}}});
        return false;
    }
    device().record({.opcode = HostOpcode::Free,
                     .pinned = placement == Placement::PinnedHost,
                     .address = allocation->address,
                     .bytes = allocation->bytes});
    device().host_check().before_free(*allocation);
    device().memory().release(*allocation);
    return true;
}

bool host_copy(void* destination, const void* source, uint64_t bytes, HostQueue queue) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    const auto lock = device().lock();
    const HostOperand to = host_operand(destination, bytes, "writes");
    const HostOperand from = host_operand(source, bytes, "reads");
    if (!to.valid || !from.valid) {
        return false;
    }
    if (bytes == 0) {
        return true;
    }
    transfer("a copy", queue, bytes, {{ByteUse::Read, from}, {ByteUse::Write, to}}, [&] {
        execute::copy_host_values(destination, source, bytes);
        if (const std::span copied(static_cast<char*>(destination), bytes); to.on_device && !from.on_device) {
            execute::script_tap().uploaded(copied, from.address);
        } else if (from.on_device && !to.on_device) {
            execute::script_tap().downloaded(copied, to.address);
        }
    });
    if (to.on_device || from.on_device) {
        const bool within = to.on_device && from.on_device;
        device().record({.opcode = within         ? HostOpcode::CopyOnDevice
                                   : to.on_device ? HostOpcode::CopyToDevice
                                                  : HostOpcode::CopyToHost,
                         .pinned = to.pinned || from.pinned,
                         .asynchronous = queue.asynchronous,
                         .stream = queue.stream,
                         .address = to.on_device ? to.address : from.address,
                         .source = within ? from.address : 0,
                         .bytes = bytes});
    }
    return true;
}

bool host_set(void* destination, uint8_t byte, uint64_t bytes, HostQueue queue) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    const auto lock = device().lock();
    const HostOperand to = host_operand(destination, bytes, "writes");
    if (!to.valid) {
        return false;
    }
    if (bytes != 0) {
        transfer("a fill", queue, bytes, {{ByteUse::Write, to}},
                 [&] { execute::set_host_values(destination, byte, bytes); });
    }
    if (to.on_device) {
        execute::script_tap().filled(byte);
        device().record({.opcode = HostOpcode::Set,
                         .asynchronous = queue.asynchronous,
                         .stream = queue.stream,
                         .address = to.address,
                         .bytes = bytes});
    }
    return true;
}

bool is_device_pointer(const void* pointer) { return is_placed(pointer, Placement::Device); }

bool is_pinned_pointer(const void* pointer) { return is_placed(pointer, Placement::PinnedHost); }

void synchronize(uint32_t stream) { device().record({.opcode = HostOpcode::Synchronize, .stream = stream}); }

void synchronize_all() { device().record({.opcode = HostOpcode::SynchronizeAll}); }

void record_event(uint32_t event, uint32_t stream) {
    device().record({.opcode = HostOpcode::RecordEvent, .stream = stream, .event = event});
}

void wait_for_event(uint32_t event, uint32_t stream) {
    device().record({.opcode = HostOpcode::WaitForEvent, .stream = stream, .event = event});
}

void synchronize_event(uint32_t event) { device().record({.opcode = HostOpcode::SynchronizeEvent, .event = event}); }

bool elapsed_seconds(uint32_t first, uint32_t last, double& seconds) {
    const std::optional<double> answer =
        ask_for_time({.opcode = HostOpcode::ReadElapsed, .event = last, .source = first});
    seconds = execute::script_tap().is_judging() ? NAN : answer.value_or(0);
    return answer.has_value();
}

bool has_happened(uint32_t event) {
    const auto lock = device().lock();
    const std::optional<double> seconds_left =
        ask_for_time({.opcode = HostOpcode::ReadElapsed, .asynchronous = true, .event = event});
    if (!seconds_left) {
        synchronize_event(event);
    } else if (*seconds_left <= 0) {
        device().host_check().note({.opcode = HostOpcode::SynchronizeEvent, .event = event});
    }
    return seconds_left.value_or(0) <= 0;
}

void hide_from_host(const void* allocation) {
    const auto lock = device().lock();
    device().host_check().guard().hide(*device().memory().nearest(allocation));
}

void map_for_kernels(const void* start, uint64_t bytes) {
    const auto lock = device().lock();
    device().host_check().map_for_kernels(start, bytes);
}

void reserve_for_requests(const void* start, uint64_t bytes) {
    device().host_check().reserve_for_requests(start, bytes, running.site);
}

void destroy_stream(uint32_t stream) {
    const auto lock = device().lock();
    synchronize(stream);
    device().host_check().destroy_stream(stream, running.site);
}

bool has_waited_for(uint32_t event) {
    const auto lock = device().lock();
    return device().host_check().has_waited_for(event);
}

} // namespace davsim
