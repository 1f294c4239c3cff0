// Taint tracking for bytes that nothing has written. They are followed through one core's instructions (see
// propagation.h), and reported only when they reach global memory or the scalar unit. To compute on them is no fault,
// since padding lanes do it all the time.
#pragma once

#include <array>
#include <vector>

#include "runtime/execute/finding_log.h"
#include "runtime/execute/footprint.h"

namespace davsim::execute {

class UndefinedCheck {
public:
    explicit UndefinedCheck(Core& core) : core_(core) {}

    void apply(const Issued& instruction, const Footprint& footprint);
    /// After `apply`: undefines the bytes in which the chip leaves arbitrary values.
    void mark_garbage(const Issued& instruction);

    /// `in_struct`: the word is one of many that are copied together, so it may be padding.
    void before_scalar_read(const Storage& storage, isa::ByteRange bytes, bool in_struct) {
        if (!reads_.empty() || !storage.defined->all(bytes) || storage.defined->has_mixed(bytes)) {
            judge_scalar_read(storage, bytes, in_struct);
        }
    }
    /// The scalar unit reads the sum or extremum of the last Vector instruction.
    void before_register_read();
    /// A Select takes the address of its bits from the compare register.
    void before_compare_address_read() const;
    /// The running call has used these bytes of UB as its scratch.
    void destroy(isa::ByteRange bytes, std::string note);

    /// The core gives way in a loop that looks like a poll.
    void note_poll();
    /// Reports the scalar reads that have not turned out to be polls.
    void finish();

private:
    /// A scalar read of undefined bytes, whose finding is held back. It may be the first poll of a flag, which shows
    /// only when the line reads it again.
    struct SuspectRead {
        const std::byte* data = nullptr;
        Problem problem;
        bool gave_way = false;
    };

    const UndefinedSource* origin_of(const Storage& storage, int64_t offset, Site reader, std::string_view name) const;
    const UndefinedSource* origin_of_reads(const InternedShape& reader, const Footprint& footprint) const;
    /// False unless the bytes lie just past what the host has uploaded, or just past a buffer and in no other.
    bool try_over_read(const Storage& storage, isa::ByteRange bytes);
    void judge_scalar_read(const Storage& storage, isa::ByteRange bytes, bool in_struct);

    Core& core_;
    std::vector<SuspectRead> reads_;
    uint32_t undefined_reduction_index_ = 0;
    const UndefinedSource* undefined_reduction_ = nullptr;
    std::array<uint64_t, 2> undefined_compare_lanes_{};
    const UndefinedSource* undefined_compare_ = nullptr; ///< Null while all lanes of that register are defined
};

} // namespace davsim::execute
