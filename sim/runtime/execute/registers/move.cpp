// Loads and stores of registers. Each rearranges the bytes, and then in the same way the marks of those that are
// undefined, if there are any.
#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/registers/function.h"

namespace davsim::reg {
namespace {

using isa::Access;
using isa::RegisterCost;

/// The AR register, which counts the bytes that Squeeze has kept.
struct ByteCount {
    int64_t bytes = 0;
    bool is_undefined = false;
};

/// A load or store that has been recorded.
struct Movement {
    Movement(Site caller, std::string_view name, const void* result, const isa::RegisterInstruction& instruction)
        : function(running_function(caller)), place(function.record(caller, result, instruction)) {
        place.name = name;
    }
    /// A store of `source`.
    Movement(Site caller, std::string_view name, const isa::RegisterInstruction& instruction, const void* source)
        : Movement(caller, name, nullptr, instruction) {
        place.stored_variable = function.variable_of(source);
    }

    int64_t offset(Pointer pointer, unsigned alignment_bytes, Access access) const {
        return function.offset_of(place, pointer, alignment_bytes, access);
    }

    /// `spread(from, to)` fills a register from the staged bytes.
    template <typename Spread>
    void deliver(Register& d, Spread&& spread) const {
        spread(staged.bytes.data(), d.bytes);
        d.undefined = {};
        d.maker = place.value;
        if (staged.has_undefined) {
            std::array<uint8_t, register_bytes> marks;
            spread(staged.marks.data(), marks.data());
            d.undefined = set_of(marks.data());
        }
    }
    void deliver(Register& d) const {
        deliver(d, [](const uint8_t* from, uint8_t* to) { std::memcpy(to, from, register_bytes); });
    }
    void deliver_alternately(Register& even, Register& odd, size_t element_bytes) const {
        for (const size_t start : {size_t{0}, element_bytes}) {
            deliver(start == 0 ? even : odd, [=](const uint8_t* from, uint8_t* to) {
                copy_elements(to, element_bytes, from + start, 2 * element_bytes, element_bytes,
                              register_bytes / element_bytes);
            });
        }
    }

    /// Puts the low `element_bytes` of each lane `step` bytes apart, from `position` on.
    void stage(const Register& a, const ByteSet& also_undefined, unsigned lane_bytes, unsigned element_bytes,
               unsigned position, unsigned step) {
        const auto collect = [&](const uint8_t* from, uint8_t* to) {
            if (lane_bytes == element_bytes && step == element_bytes) {
                std::memcpy(to + position, from, register_bytes);
            } else {
                copy_elements(to + position, step, from, lane_bytes, element_bytes, register_bytes / lane_bytes);
            }
        };
        collect(a.bytes, staged.bytes.data());
        if (const ByteSet undefined = a.undefined | also_undefined; !is_empty(undefined)) {
            std::array<uint8_t, register_bytes> marks;
            expand(undefined, marks.data());
            staged.use_marks();
            collect(marks.data(), staged.marks.data());
        }
    }
    void stage(Form form, const Register* a, unsigned position, const ByteSet& also_undefined = {}) {
        for (unsigned half = 0; half < registers_of(form); ++half) {
            stage(a[half], also_undefined, 4, 4, position + 4 * half, 4 * registers_of(form));
        }
    }
    /// Every `step`th bit of the mask.
    unsigned stage(const Mask& a, unsigned step, unsigned position) {
        const unsigned bytes = register_bytes / step / 8;
        std::memset(&staged.bytes[position], 0, bytes);
        for (unsigned bit = 0; bit < 8 * bytes; ++bit) {
            staged.bytes[position + bit / 8] |= has(a.bits, bit * step) ? 1 << bit % 8 : 0;
            if (has(a.undefined, bit * step)) {
                mark(position + bit / 8, 1);
            }
        }
        return bytes;
    }
    void mark(unsigned position, unsigned bytes) {
        staged.use_marks();
        std::memset(&staged.marks[position], 1, bytes);
    }

    /// The bytes of the lanes that a store writes. In a run for timing alone, a lane whose mask was skipped counts as
    /// written.
    ByteSet written(const Mask* mask, unsigned lane_bytes) const {
        return !mask
                   ? ~ByteSet{}
                   : lanes_from_starts(mask->bits | (function.skips_values ? mask->undefined : ByteSet{}), lane_bytes);
    }

    void store_after(Remainder& remainder, int64_t offset, unsigned bytes);

    Function& function;
    Place& place;
    Staged staged;
};

/// An unaligned store writes only up to the last boundary of a block, and keeps the rest in the remainder for the next.
/// The new bytes have been staged one block in, so that those of the remainder fit before them.
void Movement::store_after(Remainder& remainder, int64_t offset, unsigned bytes) {
    // If the run does not go on from the remainder, that stays open, and is reported as lost.
    const unsigned held = remainder.address + int64_t{remainder.count} == offset ? remainder.count : 0;
    function.open_remainders -= held != 0 ? 1 : 0;
    const unsigned first = block_bytes - held;
    std::memcpy(&staged.bytes[first], remainder.bytes, held);
    for (unsigned byte = 0; byte < held; ++byte) {
        if ((remainder.undefined >> byte & 1) != 0) {
            mark(first + byte, 1);
        }
    }
    const int64_t end = offset + bytes;
    const unsigned kept = std::min<unsigned>(end & (block_bytes - 1), held + bytes);
    if (kept < held + bytes) {
        function.write(place, offset - held, held + bytes - kept, staged, first);
    }
    remainder = {.address = static_cast<int32_t>(end - kept), .count = kept, .maker = place.value};
    const unsigned rest = block_bytes + bytes - kept;
    std::memcpy(remainder.bytes, &staged.bytes[rest], kept);
    for (unsigned byte = 0; staged.has_undefined && byte < kept; ++byte) {
        remainder.undefined |= uint32_t{staged.marks[rest + byte]} << byte;
    }
    if (kept != 0) {
        ++function.open_remainders;
        function.last_remainder = place.site;
    }
}

ByteSet undefined_lanes(const Mask* mask, unsigned lane_bytes) {
    return mask ? lanes_from_starts(mask->undefined, lane_bytes) : ByteSet{};
}

/// How many times wider a lane is than its element in UB.
unsigned widening_of(Layout layout) { return layout == Layout::Halves ? 2 : layout == Layout::Quarters ? 4 : 1; }

unsigned loaded_bytes(Distribution distribution) {
    switch (distribution.layout) {
    case Layout::Plain: return register_bytes;
    case Layout::Single: return distribution.element_bytes;
    case Layout::Doubled:
    case Layout::Halves: return register_bytes / 2;
    case Layout::Quarters: return register_bytes / 4;
    case Layout::Blocks: return blocks_per_repeat * distribution.element_bytes;
    default: return 2 * register_bytes;
    }
}

void distribute(Distribution distribution, const uint8_t* from, uint8_t* to) {
    const size_t size = distribution.element_bytes;
    const size_t lanes = register_bytes / size;
    const size_t widening = widening_of(distribution.layout);
    switch (distribution.layout) {
    case Layout::Single: return copy_elements(to, size, from, 0, size, lanes);
    case Layout::EveryOther: return copy_elements(to, size, from, 2 * size, size, lanes);
    case Layout::Doubled:
        copy_elements(to, 2 * size, from, size, size, lanes / 2);
        return copy_elements(to + size, 2 * size, from, size, size, lanes / 2);
    case Layout::Blocks:
        for (size_t block = 0; block < blocks_per_repeat; ++block) {
            copy_elements(to + block * block_bytes, size, from + block * size, 0, size, block_bytes / size);
        }
        return;
    default: std::memset(to, 0, register_bytes); copy_elements(to, widening * size, from, size, size, lanes / widening);
    }
}

uint16_t traced_stride(uint32_t stride) { return static_cast<uint16_t>(stride); }

isa::Emulation emulation_of(const Indexing& how) {
    return how.element_bytes == 8 ? isa::Emulation::Wide : isa::Emulation::None;
}

/// Calls `visit(lane, offset in bytes, is_undefined)` for each active lane.
template <typename Visit>
void for_each_index(const Indexing& how, const Register* indices, const Mask* mask, Visit&& visit) {
    // Indices have no sign, whatever their register is declared as.
    const unsigned bits = bits_of(how.indices.type);
    const DataType type = bits == 16 ? DataType::U16 : bits == 32 ? DataType::U32 : DataType::U64;
    const Form form{type, how.indices.is_pair};
    if (bits < 16 || lanes_of(form) < lanes_of(how.lanes)) {
        refuse("a gather or scatter with these indices", "use uint16_t for 8 and 16 bits, and uint32_t for more");
    }
    LaneArray lanes;
    split(form, indices, lanes);
    for (unsigned lane = 0; lane < lanes_of(how.lanes); ++lane) {
        if (const Lane active = activity(mask, how.lanes, lane); active.bits != 0 || active.is_undefined) {
            visit(lane, static_cast<int64_t>(static_cast<uint32_t>(lanes[lane].bits)) * how.element_bytes,
                  active.is_undefined || lanes[lane].is_undefined);
        }
    }
}

} // namespace

void load(Distribution distribution, Register* d, Register* second, Pointer from) {
    const unsigned bytes = loaded_bytes(distribution);
    Movement move(__builtin_return_address(0), "LoadAlign", d,
                  {.cost = bytes > register_bytes ? RegisterCost::DoubleLoad : RegisterCost::Load,
                   .vectors = static_cast<uint8_t>(second ? 2 : 1)});
    move.function.read(move.place, move.offset(from, std::min(bytes, block_bytes), Access::Read), bytes, move.staged);
    if (second) {
        move.deliver_alternately(*d, *second, distribution.element_bytes);
    } else if (distribution.layout == Layout::Plain) {
        move.place.loads_lanes_in_order = true;
        move.deliver(*d);
    } else {
        move.deliver(*d, [=](const uint8_t* staged, uint8_t* to) { distribute(distribution, staged, to); });
    }
}

void store(Distribution distribution, Pointer to, const Register* a, const Register* second, const Mask* mask) {
    Movement move(__builtin_return_address(0), "StoreAlign",
                  {.cost = second ? RegisterCost::DoubleStore : RegisterCost::Store,
                   .needs = {second ? 0 : a->maker, maker_of(mask), maker_of(second), second ? a->maker : 0}},
                  a);
    const auto [layout, size] = distribution;
    const unsigned lane_bytes = size * widening_of(layout);
    const unsigned step = second ? 2 * size : size;
    const Mask* heeded = layout == Layout::Single || layout == Layout::Interleaved ? nullptr : mask;
    const ByteSet undefined = undefined_lanes(heeded, lane_bytes);
    move.stage(*a, undefined, lane_bytes, size, 0, step);
    if (second) {
        move.stage(*second, undefined, lane_bytes, size, size, step);
    }
    const int64_t offset = move.offset(to, layout == Layout::Single ? size : block_bytes, Access::Write);
    for_each_stretch_of(layout == Layout::Single ? first_bytes(size) : move.written(heeded, lane_bytes),
                        [&](unsigned begin, unsigned end) {
                            const unsigned position = begin / lane_bytes * step;
                            move.function.write(move.place, offset + position, (end - begin) / lane_bytes * step,
                                                move.staged, position);
                        });
}

void load_blocks(Form form, Register* d, Pointer from, uint32_t stride, const Mask* mask) {
    Movement move(__builtin_return_address(0), "LoadAlign", d,
                  {.cost = RegisterCost::ScatteredLoad,
                   .vectors = 1,
                   .block_stride = traced_stride(stride),
                   .needs = {mask->maker}});
    const int64_t offset = move.offset(from, block_bytes, Access::Read);
    const ByteSet active = mask->bits & lane_starts(lane_bytes_of(form));
    std::memset(move.staged.bytes.data(), 0, register_bytes);
    for (unsigned position = 0; position < register_bytes; position += block_bytes) {
        if (static_cast<uint32_t>(active.words[position / 64] >> position % 64) != 0) {
            move.function.read(move.place, offset + int64_t{position} * traced_stride(stride), block_bytes, move.staged,
                               position);
        }
    }
    move.deliver(*d);
    d->undefined = d->undefined | undefined_lanes(mask, lane_bytes_of(form));
}

void store_blocks(Form form, Pointer to, const Register* a, uint32_t stride, const Mask* mask) {
    Movement move(
        __builtin_return_address(0), "StoreAlign",
        {.cost = RegisterCost::ScatteredStore, .block_stride = traced_stride(stride), .needs = {a->maker, mask->maker}},
        a);
    const int64_t offset = move.offset(to, block_bytes, Access::Write);
    move.stage(form, a, 0, undefined_lanes(mask, lane_bytes_of(form)));
    for_each_stretch_of(move.written(mask, lane_bytes_of(form)), [&](unsigned begin, unsigned end) {
        while (begin < end) {
            const unsigned block = begin / block_bytes * block_bytes;
            const unsigned bytes = std::min(end, block + block_bytes) - begin;
            move.function.write(move.place, offset + int64_t{block} * traced_stride(stride) + begin - block, bytes,
                                move.staged, begin);
            begin += bytes;
        }
    });
}

void load_mask(Layout layout, Mask* d, Pointer from) {
    Movement move(__builtin_return_address(0), "LoadAlign", d, {.cost = RegisterCost::Load, .masks = 1});
    const auto source_of = [=](unsigned bit) {
        return layout == Layout::Doubled ? bit / 2 : layout == Layout::EveryOther ? 2 * bit : bit;
    };
    const unsigned bytes = source_of(register_bytes) / 8;
    move.function.read(move.place, move.offset(from, std::min(bytes, block_bytes), Access::Read), bytes, move.staged);
    *d = {{}, {}, move.place.value};
    for (unsigned bit = 0; bit < register_bytes; ++bit) {
        const unsigned source = source_of(bit);
        add(d->bits, bit, move.staged.bytes[source / 8] >> source % 8 & 1);
        add(d->undefined, bit, move.staged.has_undefined ? move.staged.marks[source / 8] : 0);
    }
}

void store_mask(Layout layout, Pointer to, const Mask* a) {
    Movement move(__builtin_return_address(0), "StoreAlign", {.cost = RegisterCost::Store, .needs = {a->maker}}, a);
    const unsigned bytes = move.stage(*a, layout == Layout::EveryOther ? 2 : 1, 0);
    move.function.write(move.place, move.offset(to, bytes, Access::Write), bytes, move.staged);
}

void gather(Indexing how, Register* d, Pointer base, const Register* indices, const Mask* mask) {
    Movement move(__builtin_return_address(0), "Gather", d,
                  {.cost = RegisterCost::ScatteredLoad,
                   .emulation = emulation_of(how),
                   .vectors = static_cast<uint8_t>(registers_of(how.lanes)),
                   .needs = {indices->maker, mask->maker}});
    const int64_t offset = move.offset(base, how.element_bytes, Access::Read);
    const unsigned step = bytes_of(how.lanes.type);
    move.staged.bytes.fill(0);
    for_each_index(how, indices, mask, [&](unsigned lane, int64_t distance, bool is_undefined) {
        if (is_undefined) {
            move.mark(lane * step, step);
        } else {
            move.function.read(move.place, offset + distance, how.element_bytes, move.staged, lane * step);
        }
    });
    how.lanes.is_pair ? move.deliver_alternately(d[0], d[1], 4) : move.deliver(*d);
}

void scatter(Indexing how, Pointer base, const Register* a, const Register* indices, const Mask* mask) {
    Movement move(__builtin_return_address(0), "Scatter",
                  {.cost = RegisterCost::ScatteredStore,
                   .emulation = emulation_of(how),
                   .needs = {a->maker, indices->maker, mask->maker}},
                  a);
    const int64_t offset = move.offset(base, how.element_bytes, Access::Write);
    move.stage(how.lanes, a, 0);
    for_each_index(how, indices, mask, [&](unsigned lane, int64_t distance, bool is_undefined) {
        if (!is_undefined) {
            move.function.write(move.place, offset + distance, how.element_bytes, move.staged,
                                lane * bytes_of(how.lanes.type));
        } else if (move.function.skips_values) {
            execute::stop_for_values("Scatter", move.place.site);
        } else {
            report({Fault::Uninitialized, Severity::Error, "Scatter has an active lane whose index is undefined",
                    "write every index that the mask selects", move.place.site});
        }
    });
}

void gather_blocks(Register* d, Pointer base, const Register* offsets, const Mask* mask) {
    Movement move(__builtin_return_address(0), "GatherB", d,
                  {.cost = RegisterCost::ScatteredLoad, .vectors = 1, .needs = {offsets->maker, maker_of(mask)}});
    constexpr Form words{DataType::U32};
    std::memset(move.staged.bytes.data(), 0, register_bytes);
    for_each_index({words, words, 1}, offsets, mask, [&](unsigned block, int64_t distance, bool is_undefined) {
        if (block < blocks_per_repeat && is_undefined) {
            move.mark(block * block_bytes, block_bytes);
        } else if (block < blocks_per_repeat) {
            const Pointer from = static_cast<const volatile std::byte*>(base) + distance;
            move.function.read(move.place, move.offset(from, block_bytes, Access::Read), block_bytes, move.staged,
                               block * block_bytes);
        }
    });
    move.deliver(*d);
}

// The load itself reads all its bytes, so the remainder only has to say which block it would hold.
void start_unaligned(Remainder* remainder, Pointer from) {
    const Movement move(__builtin_return_address(0), "LoadUnAlignPre", remainder, {.cost = RegisterCost::Load});
    remainder->address = static_cast<int32_t>(move.offset(from, 1, Access::Read) & -int64_t{block_bytes});
    remainder->maker = move.place.value;
}

void load_unaligned(Form form, Register* d, Remainder* remainder, Pointer from, int64_t step_bytes) {
    Movement move(__builtin_return_address(0), "LoadUnAlign", d,
                  {.cost = form.is_pair ? RegisterCost::DoubleLoad : RegisterCost::Load,
                   .vectors = static_cast<uint8_t>(registers_of(form))});
    const int64_t offset = move.offset(from, 1, Access::Read);
    move.place.loads_lanes_in_order = !form.is_pair;
    move.function.read(move.place, offset, registers_of(form) * register_bytes, move.staged);
    if (const int64_t past = offset % block_bytes; past != 0 && remainder->address != offset - past) {
        move.mark(0, block_bytes - past);
        move.function.blame(move.place, "took bytes here from a register that no LoadUnAlignPre had filled for them");
    }
    remainder->address = static_cast<int32_t>((offset + step_bytes) & -int64_t{block_bytes});
    form.is_pair ? move.deliver_alternately(d[0], d[1], 4) : move.deliver(*d);
}

void store_unaligned(Form form, Pointer to, const Register* a, Remainder* remainder, uint64_t bytes) {
    Movement move(__builtin_return_address(0), "StoreUnAlign",
                  {.cost = form.is_pair ? RegisterCost::DoubleStore : RegisterCost::Store, .needs = {a->maker}}, a);
    if (const uint64_t most = uint64_t{registers_of(form)} * register_bytes; bytes > most) {
        stop({Fault::OutOfBounds, Severity::Error,
              fmt::format("StoreUnAlign is asked for {} B of a register of {} B", bytes, most).c_str(),
              "store at most a register's elements in one call", move.place.site});
    }
    move.stage(form, a, block_bytes);
    move.store_after(*remainder, move.offset(to, 1, Access::Write), bytes);
}

void store_mask_unaligned(unsigned lane_bytes, Pointer to, const Mask* a, Remainder* remainder) {
    Movement move(__builtin_return_address(0), "StoreUnAlign", {.cost = RegisterCost::Store, .needs = {a->maker}}, a);
    const unsigned bytes = move.stage(*a, lane_bytes, block_bytes);
    move.store_after(*remainder, move.offset(to, bytes, Access::Write), bytes);
}

void store_counted(Pointer base, const Register* a, Remainder* remainder, bool advances) {
    Movement move(__builtin_return_address(0), "StoreUnAlign", {.cost = RegisterCost::Store, .needs = {a->maker}}, a);
    auto& count = core_state<ByteCount>();
    count.is_undefined |= move.function.is_squeeze_undefined;
    if (count.is_undefined && move.function.skips_values) {
        execute::stop_for_values("Squeeze", move.place.site);
    }
    move.stage(Form{}, a, block_bytes);
    move.store_after(*remainder, move.offset(base, 1, Access::Write) + count.bytes, move.function.squeezed_bytes);
    count.bytes += advances ? move.function.squeezed_bytes : 0;
}

void end_unaligned(Remainder* remainder) {
    Movement move(__builtin_return_address(0), "StoreUnAlignPost",
                  {.cost = RegisterCost::Store, .needs = {remainder->maker}}, remainder);
    if (const unsigned bytes = std::exchange(remainder->count, 0); bytes != 0) {
        std::memcpy(move.staged.bytes.data(), remainder->bytes, bytes);
        for (uint32_t undefined = remainder->undefined; undefined != 0; undefined &= undefined - 1) {
            move.mark(std::countr_zero(undefined), 1);
        }
        move.function.write(move.place, remainder->address, bytes, move.staged);
        --move.function.open_remainders;
    }
}

void clear_count() { core_state<ByteCount>() = {}; }

int64_t read_count() {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::wait_for_pipe(Pipe::Vector);
    const auto& count = core_state<ByteCount>();
    if (count.is_undefined) {
        report({Fault::Uninitialized, Severity::Error, "the scalar unit reads a count of lanes whose mask is undefined",
                "compare only the elements that were written"});
    }
    return count.bytes;
}

void barrier(Accesses before, Accesses after) {
    const auto access_of = [](Accesses some) {
        return !some.stores ? Access::Read : some.loads ? Access::ReadWrite : Access::Write;
    };
    const Movement move(__builtin_return_address(0), "LocalMemBar", nullptr,
                        {.cost = RegisterCost::Barrier, .before = access_of(before), .after = access_of(after)});
    move.function.order(before, after);
}

} // namespace davsim::reg
