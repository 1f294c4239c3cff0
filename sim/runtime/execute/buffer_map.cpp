#include "runtime/execute/buffer_map.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

/// A kernel that makes static tensors in a loop has more; the first ones are enough to draw and to name.
constexpr size_t most_buffers = 256;

} // namespace

void BufferMap::declare(const DeclaredBuffer& buffer) {
    if (!core_has(core_.info, buffer.memory) || buffer.memory == Memory::Global ||
        std::ranges::find(buffers_, buffer) != buffers_.end()) {
        return;
    }
    const uint64_t end_bytes = std::min(buffer.offset_bytes + buffer.bytes, device().bytes_of(buffer.memory));
    if (buffer.offset_bytes + buffer.bytes > end_bytes) {
        add_excess(buffer);
    } else if (const uint64_t given_bytes = device().given_bytes_of(buffer.memory); end_bytes > given_bytes) {
        device().report({Fault::Capacity,
                         Severity::Warning,
                         fmt::format("a buffer reaches into the last {} of UB, where the chip's compiler spills "
                                     "registers and some calls on tensors keep scratch",
                                     format_bytes(device().bytes_of(buffer.memory) - given_bytes)),
                         fmt::format("stay within {}, or build for the chip with --cce-disable-vf-stack-reserved-ubuf "
                                     "and --cce-disable-asc-reserved-ubuf",
                                     format_bytes(given_bytes)),
                         {{buffer.site}}});
    }
    if (buffer.offset_bytes >= end_bytes) {
        return;
    }
    core_.launch.note_use(buffer.memory, end_bytes);
    add_if_outermost(buffer);
    if (buffers_.size() < most_buffers) {
        buffers_.push_back(buffer);
        DeclaredBuffer inside = buffer;
        inside.bytes = end_bytes - buffer.offset_bytes;
        if (const std::optional<uint32_t> index = core_.launch.add_buffer(inside)) {
            traced_.insert(*index);
        }
    }
}

void BufferMap::add_if_outermost(const DeclaredBuffer& buffer) {
    const DeclaredBuffer* before = last_before({buffer.offset_bytes, buffer.memory});
    if (before && before->range().end >= buffer.range().end) {
        return;
    }
    Outermost& buffers = outermost_[index_of(buffer.memory)];
    auto next = buffers.lower_bound(buffer.offset_bytes);
    while (next != buffers.end() && next->second.range().end <= buffer.range().end) {
        next = buffers.erase(next);
    }
    buffers.emplace(buffer.offset_bytes, buffer);
}

void BufferMap::add_excess(const DeclaredBuffer& buffer) {
    // The length was negative. The offsets after it wrap, so later buffers would lie over earlier ones.
    if (buffer.range().end > INT32_MAX) {
        device().stop(capacity_problem(buffer));
    }
    const auto known = std::ranges::find_if(excesses_, [&](const Excess& excess) {
        return excess.memory == buffer.memory &&
               (excess.bytes.end == buffer.range().begin || excess.problem.lines.front().site == buffer.site);
    });
    if (known == excesses_.end()) {
        excesses_.push_back({buffer.memory, buffer.range(), capacity_problem(buffer)});
    } else {
        known->bytes = {std::min(known->bytes.begin, buffer.range().begin),
                        std::max(known->bytes.end, buffer.range().end)};
    }
}

std::optional<Problem> BufferMap::take_excess(Memory memory, isa::ByteRange access) {
    const auto cause = std::ranges::find_if(excesses_, [&](const Excess& excess) {
        return excess.memory == memory && access.begin >= 0 && excess.bytes.overlaps(access);
    });
    if (cause == excesses_.end()) {
        return std::nullopt;
    }
    Problem problem = std::move(cause->problem);
    excesses_.erase(cause);
    return problem;
}

void BufferMap::finish() {
    for (Excess& excess : std::exchange(excesses_, {})) {
        if (is_accessed_[index_of(excess.memory)]) {
            excess.problem.severity = Severity::Warning;
            excess.problem.message += ", though nothing has touched the part beyond";
            device().report(std::move(excess.problem));
        }
    }
}

const DeclaredBuffer* BufferMap::holding(const Address& address) const {
    const auto found = std::ranges::find_if(buffers_, [&](const DeclaredBuffer& buffer) {
        return buffer.memory == address.memory && address.value - buffer.offset_bytes < buffer.bytes;
    });
    return found == buffers_.end() ? nullptr : &*found;
}

const DeclaredBuffer* BufferMap::last_before(const Address& address) const {
    const Outermost& buffers = outermost(address.memory);
    const auto next = buffers.upper_bound(address.value);
    return next == buffers.begin() ? nullptr : &std::prev(next)->second;
}

const DeclaredBuffer* BufferMap::overrun_by(Memory memory, isa::ByteRange span) const {
    const DeclaredBuffer* buffer = last_before({static_cast<uint64_t>(span.begin), memory});
    const int64_t end = buffer ? buffer->range().end : 0;
    // Nothing else can start in a buffer's last block.
    return span.begin >= 0 && span.begin < end && span.end > round_up<int64_t>(end, block_bytes) ? buffer : nullptr;
}

Problem BufferMap::capacity_problem(const DeclaredBuffer& buffer) const {
    const uint64_t size_bytes = device().bytes_of(buffer.memory);
    const uint64_t end_bytes = buffer.offset_bytes + buffer.bytes;
    Problem problem{Fault::Capacity,
                    Severity::Error,
                    fmt::format("a buffer of {} at offset {} does not fit in {}: it needs {} more than the {} there is",
                                format_bytes(buffer.bytes), buffer.offset_bytes, name_of(buffer.memory),
                                format_bytes(end_bytes - size_bytes), format_bytes(size_bytes)),
                    "use smaller tiles or fewer buffers",
                    {{buffer.site}}};
    // List what fills the memory, with one note for each run of equal buffers that a line has set aside.
    for (auto first = buffers_.begin(); first != buffers_.end();) {
        const auto end = std::find_if(first, buffers_.end(), [&](const DeclaredBuffer& next) {
            return next.site != first->site || next.bytes != first->bytes || next.memory != first->memory;
        });
        if (first->memory == buffer.memory) {
            problem.lines.push_back({first->site, fmt::format("bytes {} to {} hold {} x {}", first->offset_bytes,
                                                              (end - 1)->offset_bytes + first->bytes, end - first,
                                                              format_bytes(first->bytes))});
        }
        first = end;
    }
    return problem;
}

} // namespace davsim::execute
