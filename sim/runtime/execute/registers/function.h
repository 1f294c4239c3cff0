// The vector function that is running: the instructions that it has run, and the bytes of UB that they have touched.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "common/isa/instruction.h"
#include "runtime/execute/defined_bytes.h"
#include "runtime/execute/registers/lanes.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
struct InternedShape;
}

namespace davsim::reg {

/// One instruction in the kernel's code, together with the variable that it writes. A register's `maker` is the `value`
/// of the place that wrote it last, so makers are the edges of the function's data-flow graph.
struct Place {
    Site site = nullptr;
    int64_t variable = 0; ///< From the function's frame, so that it is the same on every core
    uint32_t value = 0;   ///< Names its result
    isa::RegisterInstruction last{.value = 0};
    uint32_t last_number = 0;

    // For a place that loads or stores.
    std::string_view name;
    bool is_scalar = false;
    int64_t stored_variable = 0;
    struct Touched {
        isa::ByteRange open;    ///< The run that is growing
        int64_t last_start = 0; ///< Of the access that ends it
        std::vector<isa::ByteRange> closed;
        size_t most_closed = 1024;
        isa::Access access = isa::Access::Read;
    } touched;

    // For tails.cpp.
    uint32_t leading_bytes = register_bytes; ///< Of the mask that it made last
    bool loads_lanes_in_order = false;
    /// What the instructions after some point in a function do.
    struct Later {
        uint64_t function_clock = 0;
        bool runs = false;
        std::optional<uint32_t> used_bytes{}; ///< Of its result
    } later{};
};

/// Bytes on their way between UB and registers.
struct Staged {
    std::array<uint8_t, 2 * register_bytes + block_bytes> bytes;
    /// Not 0 for each that is undefined. They mean nothing unless `has_undefined`.
    std::array<uint8_t, 2 * register_bytes + block_bytes> marks;
    bool has_undefined = false;

    void use_marks() {
        if (!std::exchange(has_undefined, true)) {
            marks.fill(0);
        }
    }
};

/// One object serves a whole launch, since a core never gives way within a vector function.
class Function {
public:
    void enter(execute::Core& core, Modes modes, const void* frame);
    void leave();

    /// Adds an instruction, whose `needs` are makers. The maker of its result is the place's `value`.
    [[gnu::always_inline]] Place& record(Site caller, const void* result, isa::RegisterInstruction instruction) {
        const Site site = execute::running.site = execute::site_of(caller);
        const int64_t variable = result ? variable_of(result) : 0;
        Place*& recent = recent_[(reinterpret_cast<uint64_t>(site) + variable / 8) % recent_.size()];
        if (!recent || recent->site != site || recent->variable != variable) {
            recent = &place_at(site, variable);
        }
        Place& place = *recent;
        instruction.value = place.value;
        instruction.starts_block = std::exchange(starts_block_, false);
        // Compared field by field. They have just been stored singly, and one wide load of them would stall the host's
        // processor.
        const auto fields = [](const isa::RegisterInstruction& one) {
            return std::tie(one.value, one.needs[0], one.needs[1], one.needs[2], one.needs[3], one.starts_block,
                            one.block_stride, one.cost, one.before, one.after);
        };
        if (fields(instruction) != fields(place.last)) {
            number(place, isa::RegisterInstruction(instruction));
        }
        sequence_.push_back(place.last_number);
        ++clock_;
        if (sequence_.size() == most_unfolded) {
            fold();
        }
        return place;
    }
    void start_block() { starts_block_ = true; }
    void count_arithmetic(Form form, const Mask* mask) {
        elements_ += (mask ? mask->leading_bytes : register_bytes) >> std::countr_zero(lane_bytes_of(form));
        lanes_ += register_bytes >> std::countr_zero(lane_bytes_of(form));
        type_ = form.type;
    }
    void note_mask(const Mask& mask) {
        places_[mask.maker - 1].leading_bytes = mask.leading_bytes;
        has_short_mask_ |= mask.leading_bytes < register_bytes;
    }
    int64_t variable_of(const void* variable) const { return static_cast<const std::byte*>(variable) - frame_; }

    // access.cpp
    /// Where in UB it points. Reports a pointer that is off its boundary.
    int64_t offset_of(const Place& place, Pointer pointer, unsigned alignment_bytes, isa::Access access) const;
    /// To or from `position` in the staged bytes.
    void read(Place& place, int64_t offset, unsigned bytes, Staged& staged, unsigned position = 0);
    void write(Place& place, int64_t offset, unsigned bytes, const Staged& staged, unsigned position = 0);
    void scalar_access(Site caller, const void* pointer, size_t bytes, isa::Access access);
    // order.cpp
    void order(Accesses before, Accesses after);

    /// Says why undefined bytes have come into a register.
    void blame(const Place& place, std::string_view reason) { cause_ = {&place, reason}; }

    Modes modes;
    bool skips_values = false;
    unsigned depth = 0;
    /// The bytes that the last counting Squeeze kept.
    uint32_t squeezed_bytes = 0;
    bool is_squeeze_undefined = false;
    /// Remainders that hold bytes to be stored, and the last line that left some.
    int64_t open_remainders = 0;
    Site last_remainder = nullptr;

private:
    static constexpr size_t most_unfolded = size_t{1} << 20;

    /// The last store to a block of UB, or the last load that began there. The sets have a bit for each byte.
    struct LastAccess {
        uint64_t clock = 0;
        const Place* place = nullptr;
        uint32_t own_bytes = 0;
        uint32_t bytes = 0; ///< With those of the stores before it that no barrier has ordered
    };
    struct Cause {
        const Place* place = nullptr;
        std::string_view reason;
        const execute::UndefinedSource* origin = nullptr;
    };

    Place& place_at(Site site, int64_t variable);
    void number(Place& place, const isa::RegisterInstruction& instruction);
    void fold();
    isa::VectorFunction folded_function() const;
    const execute::InternedShape& intern(std::vector<isa::Region> regions);
    void report_lost_remainder() const;
    void trim_unused_tails();

    // access.cpp
    void touch(Place& place, isa::ByteRange bytes, isa::Access access);
    void close_run(Place::Touched& touched) const;
    void check_bounds(const Place& place, isa::ByteRange bytes, isa::Access access) const;
    const execute::UndefinedSource* origin();
    std::vector<isa::Region> take_regions();

    // order.cpp
    void start_in_order();
    void check_store(const Place& place, isa::ByteRange bytes);
    void check_load(const Place& place, isa::ByteRange bytes, Staged& staged, unsigned position);
    bool may_overtake(const Place& store, const LastAccess& earlier, bool earlier_stores) const;
    template <typename Wanted>
    bool needs_load_since(uint64_t clock, Wanted&& wanted) const;

    execute::Core* core_ = nullptr;
    Site site_ = nullptr;
    const std::byte* frame_ = nullptr;
    bool starts_block_ = false;
    bool has_short_mask_ = false;
    uint64_t elements_ = 0;
    uint64_t lanes_ = 0;
    DataType type_ = DataType::None;

    std::deque<Place> places_;
    std::map<std::pair<Site, int64_t>, Place*> places_by_key_;
    std::array<Place*, 4096> recent_{};
    /// The distinct instructions of the launch, by their numbers. The `value` of each is that of its place.
    std::vector<isa::RegisterInstruction> instructions_;
    std::multimap<uint32_t, uint32_t> numbers_by_value_;
    std::vector<uint32_t> sequence_; ///< The numbers of those that have run since the last fold
    /// A sequence that has been folded once is known by its digest.
    std::unordered_map<std::string, std::vector<isa::RegisterStep>> folded_;
    std::vector<const std::vector<isa::RegisterStep>*> parts_;
    std::unordered_map<std::string, const execute::InternedShape*> shapes_;

    uint8_t* ub_ = nullptr;
    int64_t ub_bytes_ = 0;
    execute::DefinedBytes* defined_ = nullptr; ///< Null if nothing keeps them
    bool checks_ = false;
    std::vector<Place*> touching_;
    Cause cause_;
    uint64_t clock_ = 0; ///< Counts instructions
    std::vector<LastAccess> stored_;
    std::vector<LastAccess> loaded_;
    /// Accesses up to this value of the clock are in order with later ones. The indices are the kind of the earlier
    /// access, and then that of the later.
    std::array<std::array<uint64_t, 4>, 4> ordered_until_{};
};

/// Stops with an `unsupported` finding at the instruction that was recorded last.
[[noreturn]] void refuse(std::string_view what, std::string fix);
[[noreturn]] void stop_outside_function(Site caller);

inline Function& running_function(Site caller) {
    if (!execute::running.function) {
        stop_outside_function(caller);
    }
    return *execute::running.function;
}

template <typename Operand>
uint32_t maker_of(const Operand* operand) {
    return operand ? operand->maker : 0;
}

} // namespace davsim::reg
