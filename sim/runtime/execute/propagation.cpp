// Differential execution. An instruction that reads undefined bytes is applied three times: with each of two fillers in
// those bytes, and then as it is. Each element of the result that is not the same in all three is undefined.
//
// Two common cases need no trials. A plain copy carries the marks of its source along, and arithmetic on nothing but
// undefined floats gives an undefined result.
#include "runtime/execute/propagation.h"

#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

/// Bytes of 0xFF are a NaN in every float type, and -1. Those of 0x54 are a large, ordinary number in every type.
constexpr std::array<uint8_t, 2> fillers{0xFF, 0x54};

/// Stretches of memory, whose bytes can be put aside and brought back.
struct Stretches {
    std::vector<std::span<std::byte>> all;

    void add(const Storage& storage, isa::ByteRange range) {
        all.emplace_back(storage.data + range.begin, storage.data + range.end);
    }
    void save(std::vector<std::byte>& bytes) const {
        bytes.clear();
        for (const std::span<std::byte> stretch : all) {
            bytes.insert(bytes.end(), stretch.begin(), stretch.end());
        }
    }
    void restore(const std::vector<std::byte>& bytes) const {
        const std::byte* from = bytes.data();
        for (const std::span<std::byte> stretch : all) {
            std::copy_n(from, stretch.size(), stretch.data());
            from += stretch.size();
        }
    }
};

bool is_reduction(const isa::Shape& shape) {
    using enum isa::VectorCost;
    const isa::VectorCost cost = shape.vector.cost;
    return shape.opcode == isa::Opcode::Vector && (cost == ReduceRepeat || cost == ReduceBlock || cost == ReducePair);
}

bool only_moves_bits(const isa::Shape& shape) {
    using enum isa::VectorCost;
    if (shape.opcode == isa::Opcode::Vector) {
        const isa::VectorCost cost = shape.vector.cost;
        return cost == Move || cost == Logic || cost == Gather || cost == GatherMask || cost == Transpose ||
               cost == Sort;
    }
    return shape.opcode == isa::Opcode::Transfer && shape.transfer.from != Memory::L0C;
}

/// Eight lanes share each byte of its result.
bool writes_bit_mask(const isa::Shape& shape) {
    return shape.opcode == isa::Opcode::Vector && (shape.name.starts_with("Compare") || shape.name == "GetCmpMask");
}

/// The unit in which results are compared. A number is undefined as a whole, even if some of its bytes come out the
/// same in each trial.
uint64_t result_element_bytes(const isa::Shape& shape) {
    constexpr uint64_t accumulator_bytes = 4;
    if (only_moves_bits(shape)) {
        return 1;
    }
    uint64_t widest = accumulator_bytes;
    uint64_t written_bytes = 0;
    uint64_t elements = 0;
    for (const isa::Region& region : shape.regions) {
        written_bytes += region.writes() ? region.bytes() : 0;
        elements += region.memory == Memory::L0C ? region.bytes() / accumulator_bytes : 0;
    }
    if (shape.opcode == isa::Opcode::Vector) {
        widest = std::max(1U, bits_of(shape.vector.type) / 8U);
        elements = shape.vector.elements;
    }
    return is_reduction(shape) || elements == 0
               ? widest
               : std::bit_floor(std::clamp<uint64_t>(written_bytes / elements, 1, widest));
}

/// Whether each run of the source goes unchanged to the run of the same number in the destination.
bool is_plain_copy(const isa::Shape& shape) {
    const isa::TransferShape& transfer = shape.transfer;
    return shape.opcode == isa::Opcode::Transfer && only_moves_bits(shape) && transfer.atomic == Atomic::None &&
           (transfer.reformat == isa::Reformat::None || transfer.reformat == isa::Reformat::Padded) &&
           shape.regions.size() == 2 && shape.regions[0].writes() &&
           shape.regions[0].run_bytes == shape.regions[1].run_bytes &&
           shape.regions[0].runs() == shape.regions[1].runs();
}

void carry_marks(const isa::Shape& shape, const PlacedRegion& to, const PlacedRegion& from,
                 const UndefinedSource* origin) {
    std::vector<int64_t> sources;
    isa::for_each_run(shape.regions[1], from.offset,
                      [&](uint64_t begin, uint64_t) { sources.push_back(static_cast<int64_t>(begin)); });
    auto source = sources.begin();
    isa::for_each_run(shape.regions[0], to.offset, [&](uint64_t begin, uint64_t bytes) {
        const isa::ByteRange run{*source, *source + static_cast<int64_t>(bytes)};
        const int64_t shift = static_cast<int64_t>(begin) - *source++;
        to.storage.defined->set(shifted(run, shift), true);
        from.storage.defined->for_each_stretch(
            run, false, [&](isa::ByteRange gap) { to.storage.defined->undefine(shifted(gap, shift), origin); });
        for (const auto& [at, byte] : from.storage.defined->mixed_in(run)) {
            to.storage.defined->mark_mixed(at + shift, byte);
        }
    });
}

/// Integers are left out: `x - x` and `x * 0` are ways to clear them.
bool computes_only_on_undefined(const isa::Shape& shape, const Footprint& footprint) {
    const bool on_floats = shape.vector.type == DataType::F16 || shape.vector.type == DataType::F32;
    bool undefined = !only_moves_bits(shape) && (shape.opcode != isa::Opcode::Vector || on_floats);
    for (const PlacedRegion& placed : footprint.regions) {
        if (undefined && placed.region->reads()) {
            placed.for_each_range(
                [&](isa::ByteRange range) { undefined = undefined && placed.storage.defined->none(range); });
        }
    }
    return undefined;
}

using Trials = std::array<std::vector<std::byte>, fillers.size()>;

/// `position` is where the range's bytes are in each trial.
void mark_different_bits(const Storage& storage, isa::ByteRange range, const Trials& trials, size_t position,
                         const UndefinedSource* origin) {
    for (int64_t at = range.begin; at < range.end; ++at, ++position) {
        const std::byte changed = (storage.data[at] ^ trials[0][position]) | (storage.data[at] ^ trials[1][position]);
        if (changed == std::byte{0xFF}) {
            storage.defined->undefine({at, at + 1}, origin);
        } else if (changed != std::byte{}) {
            storage.defined->mark_mixed(at, {changed, origin});
        }
    }
}

void mark_differences(const Storage& storage, isa::ByteRange range, const Trials& trials, size_t position,
                      int64_t element_bytes, const UndefinedSource* origin) {
    const auto differs = [&](int64_t at, int64_t bytes) {
        const size_t place = position + (at - range.begin);
        std::byte changed{};
        for (int64_t i = 0; i < std::min(bytes, range.end - at); ++i) {
            changed |= (storage.data[at + i] ^ trials[0][place + i]) | (storage.data[at + i] ^ trials[1][place + i]);
        }
        return changed != std::byte{};
    };
    const auto block_is_same = [&](int64_t at) {
        return at + block_bytes <= range.end && std::ranges::all_of(trials, [&](const std::vector<std::byte>& trial) {
                   return std::memcmp(storage.data + at, &trial[position + (at - range.begin)], block_bytes) == 0;
               });
    };
    for (int64_t at = range.begin; at < range.end;) {
        if (block_is_same(at)) {
            at += block_bytes;
            continue;
        }
        const int64_t first = at;
        while (at < range.end && differs(at, element_bytes)) {
            at += element_bytes;
        }
        if (at > first) {
            storage.defined->undefine({first, std::min(at, range.end)}, origin);
        }
        at += element_bytes;
    }
}

/// True if the sum or the extremum in the Vector unit's registers differs between the trials.
bool apply_with_fillers(const Issued& instruction, const Footprint& footprint, const UndefinedSource* origin,
                        CompareBits& undefined_lanes) {
    Stretches gaps;
    Stretches written;
    std::vector<std::byte> mixed_bits; // The undefined ones of each stretch in `mixed`
    Stretches mixed;
    for (const PlacedRegion& placed : footprint.regions) {
        if (placed.region->reads()) {
            placed.for_each_gap([&](isa::ByteRange gap) { gaps.add(placed.storage, gap); });
            placed.for_each_mixed([&](int64_t at, MixedByte byte) {
                mixed.add(placed.storage, {at, at + 1});
                mixed_bits.push_back(byte.undefined_bits);
            });
        }
        if (placed.region->writes()) {
            placed.for_each_range([&](isa::ByteRange range) { written.add(placed.storage, range); });
        }
    }
    // One instruction is applied at a time, and these keep their memory for the next.
    static std::vector<std::byte> gaps_before;
    static std::vector<std::byte> written_before;
    static std::vector<std::byte> mixed_before;
    static Trials trials;
    gaps.save(gaps_before);
    mixed.save(mixed_before);
    written.save(written_before);

    const isa::Shape& shape = instruction.shape->shape;
    // Where a bit mask is moved or combined, each bit must differ between the trials.
    const bool moves_mask = only_moves_bits(shape) && (!mixed_bits.empty() || writes_compare_register(shape));
    const auto reduced = [&] {
        const VectorRegisters registers = is_reduction(shape) ? vector_registers() : VectorRegisters{};
        return std::pair(registers.sum, registers.extremum.bits);
    };
    std::array<decltype(reduced()), fillers.size()> registers;
    const bool uses_compare = writes_compare_register(shape) || may_read_compare_register(shape);
    CompareBits unused{};
    CompareBits& compare = uses_compare ? vector_registers().compare.words : unused;
    const CompareBits compare_before = compare;
    std::array<CompareBits, fillers.size()> compared;
    for (size_t trial = 0; trial < fillers.size(); ++trial) {
        for (size_t word = 0; word < compare.size(); ++word) {
            compare[word] = (compare[word] & ~undefined_lanes[word]) | (trial == 0 ? undefined_lanes[word] : 0);
        }
        const std::byte filler_bits = trial == 0 ? std::byte{0xFF} : std::byte{};
        for (const std::span<std::byte> gap : gaps.all) {
            std::ranges::fill(gap, moves_mask ? filler_bits : std::byte{fillers[trial]});
        }
        for (size_t i = 0; i < mixed_bits.size(); ++i) {
            mixed.all[i][0] = (mixed_before[i] & ~mixed_bits[i]) | (filler_bits & mixed_bits[i]);
        }
        instruction.compute();
        registers[trial] = reduced();
        compared[trial] = std::exchange(compare, compare_before);
        written.save(trials[trial]);
        written.restore(written_before);
        gaps.restore(gaps_before);
        mixed.restore(mixed_before);
    }
    instruction.compute();
    for (size_t word = 0; writes_compare_register(shape) && word < compare.size(); ++word) {
        undefined_lanes[word] = (compare[word] ^ compared[0][word]) | (compare[word] ^ compared[1][word]);
    }

    footprint.mark_written(true);
    const auto element_bytes = static_cast<int64_t>(result_element_bytes(shape));
    size_t position = 0;
    for (const PlacedRegion& placed : footprint.regions) {
        if (placed.region->writes()) {
            placed.for_each_range([&](isa::ByteRange range) {
                if (moves_mask || writes_bit_mask(shape)) {
                    mark_different_bits(placed.storage, range, trials, position, origin);
                } else {
                    mark_differences(placed.storage, range, trials, position, element_bytes, origin);
                }
                position += range.end - range.begin;
            });
        }
    }
    return registers[0] != reduced() || registers[1] != reduced();
}

} // namespace

bool writes_compare_register(const isa::Shape& shape) {
    return shape.name == "SetCmpMask" ||
           (shape.name == "Compare" && std::ranges::none_of(shape.regions, &isa::Region::writes));
}

bool may_read_compare_register(const isa::Shape& shape) { return shape.name == "Select" || shape.name == "GetCmpMask"; }

bool apply_to_undefined(const Issued& instruction, const Footprint& footprint, const UndefinedSource* origin,
                        CompareBits& undefined_lanes) {
    const isa::Shape& shape = instruction.shape->shape;
    if (is_plain_copy(shape)) {
        instruction.compute();
        carry_marks(shape, footprint.regions[0], footprint.regions[1], origin);
        return false;
    }
    if (writes_compare_register(shape) || footprint.reads_are_defined() ||
        !computes_only_on_undefined(shape, footprint)) {
        return apply_with_fillers(instruction, footprint, origin, undefined_lanes);
    }
    instruction.compute();
    for (const PlacedRegion& placed : footprint.regions) {
        if (placed.region->writes()) {
            placed.for_each_range([&](isa::ByteRange range) { placed.storage.defined->undefine(range, origin); });
        }
    }
    return is_reduction(shape);
}

} // namespace davsim::execute
