#include "runtime/execute/repeated_writes.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "common/base/hash.h"

namespace davsim::execute {
namespace {

constexpr uint64_t most_mapped_runs = 16;
/// The map is cleared at this size. That can make a harmless race an error, but can hide none.
constexpr size_t most_extents = 1 << 16;

void for_each_written_run(const RepeatedWrites::Write& write, const auto& visit) {
    for (const isa::Region& region : write.shape.regions) {
        if (region.operand == 0) {
            isa::for_each_run(region, write.address,
                              [&](int64_t begin, int64_t bytes) { visit(isa::ByteRange{begin, begin + bytes}); });
        }
    }
}

void for_each_written_piece(const RepeatedWrites::Write& write, isa::ByteRange within, const auto& visit) {
    const auto at = [&](int64_t address) { return write.data + (address - static_cast<int64_t>(write.address)); };
    for_each_written_run(write, [&](isa::ByteRange run) {
        if (run.overlaps(within)) {
            visit(std::span(at(std::max(run.begin, within.begin)), at(std::min(run.end, within.end))));
        }
    });
}

} // namespace

void RepeatedWrites::assign(isa::ByteRange bytes, isa::InstructionId writer, bool lists_meetings) {
    auto next = extents_.lower_bound(bytes.begin);
    next = next != extents_.begin() && std::prev(next)->second.end > bytes.begin ? std::prev(next) : next;
    while (next != extents_.end() && next->first < bytes.end) {
        const auto [begin, old] = *next;
        if (lists_meetings && old.writer.stream != writer.stream) {
            meetings_.push_back({{std::max(begin, bytes.begin), std::min(old.end, bytes.end)}, old.writer});
        }
        next = extents_.erase(next);
        if (begin < bytes.begin) {
            extents_.emplace_hint(next, begin, Extent{bytes.begin, old.writer});
        }
        if (old.end > bytes.end) {
            next = extents_.emplace_hint(next, bytes.end, old);
        }
    }
    Extent* before = next != extents_.begin() ? &std::prev(next)->second : nullptr;
    if (before != nullptr && before->end == bytes.begin && before->writer.stream == writer.stream) {
        *before = {bytes.end, std::max(before->writer, writer)};
    } else {
        extents_.emplace_hint(next, bytes.begin, Extent{bytes.end, writer});
    }
}

bool RepeatedWrites::meets_another(const Write& write) {
    meetings_.clear();
    if (write.shape.transfer.atomic != Atomic::None) {
        if (write.shape.pipe == Pipe::Mte3 && write.shape.transfer.bursts == 1) {
            const auto begin = static_cast<int64_t>(write.address);
            const int64_t end = begin + static_cast<int64_t>(write.shape.transfer.bytes);
            const int64_t edge_bytes = std::min<int64_t>(block_bytes - 1, end - begin);
            meetings_ = {{{begin, begin + edge_bytes}, write.id}, {{end - edge_bytes, end}, write.id}};
        }
        return !meetings_.empty();
    }
    if (write.shape.pipe != Pipe::Fixpipe && write.shape.transfer.bursts <= most_mapped_runs) {
        if (extents_.size() > most_extents) {
            extents_.clear();
        }
        for_each_written_run(write, [&](isa::ByteRange bytes) { assign(bytes, write.id, true); });
        return !meetings_.empty();
    }
    starts_.resize(size_t{1} << start_bits);
    Start& first = starts_[spread(write.address) >> (64 - start_bits)];
    if (first.address != write.address) {
        first = {write.address, write.id};
    } else if (first.writer.stream != write.id.stream || write.may_race_own_stream) {
        meetings_.push_back({isa::RepeatedWrite().bytes, first.writer});
    }
    return !meetings_.empty();
}

std::vector<std::byte> RepeatedWrites::contents(const Write& write, isa::ByteRange within) const {
    size_t bytes = 0;
    for_each_written_piece(write, within, [&](std::span<const std::byte> piece) { bytes += piece.size(); });
    std::vector<std::byte> values;
    values.reserve(bytes);
    for_each_written_piece(write, within, [&](std::span<const std::byte> piece) {
        values.insert(values.end(), piece.begin(), piece.end());
    });
    return values;
}

bool RepeatedWrites::holds(const Write& write, isa::ByteRange within, const std::vector<std::byte>& values) const {
    bool is_same = true;
    const std::byte* next = values.data();
    for_each_written_piece(write, within, [&](std::span<const std::byte> piece) {
        is_same = is_same && std::memcmp(piece.data(), next, piece.size()) == 0;
        next += piece.size();
    });
    return is_same;
}

void RepeatedWrites::keep_old_values(const Write& write) {
    old_values_.clear();
    for (const Meeting& meeting : meetings_) {
        old_values_.push_back(contents(write, meeting.bytes));
    }
}

void RepeatedWrites::note_repeats(const Write& write, std::vector<isa::RepeatedWrite>& repeats) {
    if (write.shape.transfer.atomic != Atomic::None) {
        const std::vector<std::byte> head = contents(write, meetings_[0].bytes);
        const std::vector<std::byte> tail = contents(write, meetings_[1].bytes);
        const int64_t head_bytes = std::ranges::mismatch(head, old_values_[0]).in1 - head.begin();
        const int64_t tail_bytes =
            std::mismatch(tail.rbegin(), tail.rend(), old_values_[1].rbegin()).first - tail.rbegin();
        const isa::ByteRange all{meetings_[0].bytes.begin, meetings_[1].bytes.end};
        repeats.push_back({write.id.stream, write.id.index, {all.begin, all.begin + head_bytes}, write.id});
        repeats.push_back({write.id.stream, write.id.index, {all.end - tail_bytes, all.end}, write.id});
        return;
    }
    int64_t changed_bytes = 0;
    for_each_written_run(write, [&](isa::ByteRange run) { changed_bytes += run.end - run.begin; });
    const size_t first = repeats.size();
    for (size_t i = 0; i < meetings_.size(); ++i) {
        const auto [bytes, original] = meetings_[i];
        if (!holds(write, bytes, old_values_[i])) {
            continue;
        }
        repeats.push_back({write.id.stream, write.id.index, bytes, original});
        if (bytes.end != isa::RepeatedWrite().bytes.end) {
            assign(bytes, original, false);
            changed_bytes -= bytes.end - bytes.begin;
        }
    }
    // If nothing has changed, one entry for all bytes takes their place, because the race check asks about ranges that
    // span the gaps between runs.
    if (changed_bytes == 0 && repeats.size() > first) {
        repeats.resize(first + 1);
        repeats.back().bytes = isa::RepeatedWrite().bytes;
    }
}

} // namespace davsim::execute
