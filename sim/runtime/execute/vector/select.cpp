// Compare, Select and the compare register. A comparison gives a bit for each lane, in UB or in that register, and
// Select takes each lane from one of two sources by such bits.
#include "davsim/intrinsics/select.h"

#include <functional>

#include "common/base/names.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/scalar_in_ub.h"
#include "davsim/rules.h"
#include "runtime/execute/core.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/rules/overlap_check.h"
#include "runtime/execute/vector/formats.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

constexpr unsigned compare_register_bytes = sizeof(LaneMask::words);

/// Where the second source and the bits are.
enum class Form : uint8_t { Tensors, Scalar, Register, ScalarInRegister };

template <typename Holds, typename T>
LaneMask lanes_where(const std::byte* a, const std::byte* b, unsigned lanes) {
    std::array<uint8_t, max_lanes_per_repeat> flags;
    LaneMask mask;
    for (unsigned first = 0; first < lanes; first += 64) {
        for (unsigned i = 0; i < 64; ++i) {
            flags[i] = Holds()(value_at<T>(a, size_t{first} + i), value_at<T>(b, size_t{first} + i));
        }
        for (unsigned byte = 0; byte < 8; ++byte) {
            // The product gathers the low bits of eight bytes in its top byte.
            const auto eight = value_at<uint64_t>(reinterpret_cast<const std::byte*>(flags.data()), byte);
            mask.words[first / 64] |= eight * 0x0102040810204080 >> 56 << 8 * byte;
        }
    }
    return mask;
}

constexpr std::array float_comparisons{
    lanes_where<std::less<>, float>,          lanes_where<std::greater<>, float>,
    lanes_where<std::equal_to<>, float>,      lanes_where<std::less_equal<>, float>,
    lanes_where<std::greater_equal<>, float>, lanes_where<std::not_equal_to<>, float>};

RepeatBuffer filled_with(uint64_t scalar, unsigned bits) {
    RepeatBuffer buffer;
    const auto word = static_cast<uint32_t>(bits == 16 ? (scalar & 0xffff) * 0x10001 : scalar);
    for (unsigned i = 0; i < repeat_bytes / sizeof word; ++i) {
        set_value_at(buffer.data(), i, word);
    }
    return buffer;
}

/// Operands: the bits, a, b.
struct CompareLanes {
    Lanes lanes;
    std::array<Strides, 2> strides;
    DataType type;
    Comparison comparison;
    Form form;
    std::array<uint8_t, 5> unused{};

    std::string_view name() const { return form == Form::Scalar ? "CompareScalar" : "Compare"; }

    isa::Shape describe() const {
        if (index_of(comparison) >= float_comparisons.size()) {
            unsupported("This CMPMODE", "Use LT, GT, EQ, LE, GE or NE");
        }
        if (type != DataType::I32) {
            require_float(type, name());
        } else if (comparison != Comparison::Equal) {
            unsupported("A comparison of int32_t other than EQ", "Cast to float first, or compare with EQ");
        }
        const Walk walk(lanes, bits_of(type));
        isa::Shape shape = walk.shape(name(), isa::VectorCost::Compare, type, 1);
        if (form != Form::Register) {
            shape.regions.push_back(
                {Memory::Ub, isa::Access::Write, 0, 0, uint64_t{walk.repeats()} * walk.lanes_per_repeat() / 8});
        }
        for (unsigned source = 1; source <= (form == Form::Scalar ? 1 : 2); ++source) {
            OperandWalk(walk, {bits_of(type), strides[source - 1]}).describe(shape, source, isa::Access::Read);
        }
        return shape;
    }

    LaneMask compared(const RepeatBuffer& a, const RepeatBuffer& b) const {
        if (type == DataType::I32) {
            return lanes_where<std::equal_to<>, int32_t>(a.data(), b.data(), 64);
        }
        if (type == DataType::F32) {
            return float_comparisons[index_of(comparison)](a.data(), b.data(), 64);
        }
        std::array<float, max_lanes_per_repeat> wide_a;
        std::array<float, max_lanes_per_repeat> wide_b;
        half_to_float(a.data(), wide_a.data(), wide_a.size());
        half_to_float(b.data(), wide_b.data(), wide_b.size());
        return float_comparisons[index_of(comparison)](reinterpret_cast<const std::byte*>(wide_a.data()),
                                                       reinterpret_cast<const std::byte*>(wide_b.data()),
                                                       max_lanes_per_repeat);
    }

    void apply(const Operands& at, uint64_t scalar = 0) const {
        const Walk walk(lanes, bits_of(type));
        const OperandWalk first(walk, {bits_of(type), strides[0]});
        const OperandWalk second(walk, {bits_of(type), strides[1]});
        const size_t bytes = walk.lanes_per_repeat() / 8;
        RepeatBuffer a{};
        RepeatBuffer b = filled_with(scalar, bits_of(type));
        for (uint32_t repeat = 0; repeat < walk.repeats(); ++repeat) {
            first.gather(repeat, at[1], a);
            if (form != Form::Scalar) {
                second.gather(repeat, at[2], b);
            }
            LaneMask result = compared(a, b);
            result.words[0] &= walk.mask_of(repeat).words[0];
            result.words[1] &= walk.mask_of(repeat).words[1];
            if (form == Form::Register) {
                vector_registers().compare = result;
            } else {
                std::memcpy(at[0] + repeat * bytes, result.words.data(), bytes);
            }
        }
    }
};

/// Operands: d, a, b. The bits are a fourth, so they are placed from d.
struct SelectLanes {
    Lanes lanes;
    std::array<Strides, 3> strides;
    int32_t bits_offset_bytes;
    DataType type;
    Form form;
    std::array<uint8_t, 6> unused{};

    bool has_scalar() const { return form == Form::Scalar || form == Form::ScalarInRegister; }
    static size_t bytes_of_bits(const Walk& walk, uint32_t repeat) { return (walk.mask_of(repeat).end() + 7) / 8; }

    isa::Shape describe() const {
        require_width(type, 16, 32, "Select");
        const Walk walk(lanes, bits_of(type));
        isa::Shape shape = walk.shape("Select", isa::VectorCost::Compare, type, 0);
        for (unsigned operand = 0; operand <= (has_scalar() ? 1 : 2); ++operand) {
            OperandWalk(walk, {bits_of(type), strides[operand]})
                .describe(shape, operand, operand == 0 ? isa::Access::Write : isa::Access::Read);
        }
        const int64_t step_bytes = walk.lanes_per_repeat() / 8;
        if (form == Form::Register) {
            return shape;
        }
        for_each_stretch(walk, [&](uint32_t first, uint32_t like_repeats) {
            isa::Region bits{Memory::Ub, isa::Access::Read, 0, bits_offset_bytes + first * step_bytes,
                             bytes_of_bits(walk, first)};
            bits.dimensions[0] = {like_repeats, step_bytes};
            shape.regions.push_back(isa::simplified(bits));
        });
        if (!shape.regions.empty()) {
            check_select_bits(shape, {bits_offset_bytes, isa::span_of(shape.regions.back(), 0).end}, step_bytes);
        }
        return shape;
    }

    void apply(const Operands& at, uint64_t scalar = 0) const {
        const Walk walk(lanes, bits_of(type));
        const OperandWalk destination(walk, {bits_of(type), strides[0]});
        const OperandWalk first(walk, {bits_of(type), strides[1]});
        const OperandWalk second(walk, {bits_of(type), strides[2]});
        RepeatBuffer a{};
        RepeatBuffer b =
            filled_with(form == Form::ScalarInRegister ? vector_registers().compare.words[0] : scalar, bits_of(type));
        LaneMask bits = form == Form::Register ? vector_registers().compare : LaneMask{};
        for (uint32_t repeat = 0; repeat < walk.repeats(); ++repeat) {
            first.gather(repeat, at[1], a);
            if (!has_scalar()) {
                second.gather(repeat, at[2], b);
            }
            if (form != Form::Register) {
                std::memcpy(bits.words.data(), at[0] + bits_offset_bytes + size_t{repeat} * walk.lanes_per_repeat() / 8,
                            bytes_of_bits(walk, repeat));
            }
            with_word(bits_of(type), [&]<typename Word>(Word) {
                for (unsigned lane = 0; lane < walk.lanes_per_repeat(); ++lane) {
                    const auto from_a = static_cast<Word>(0 - static_cast<unsigned>(bits.has(lane)));
                    set_value_at<Word>(a.data(), lane,
                                       (value_at<Word>(a.data(), lane) & from_a) |
                                           (value_at<Word>(b.data(), lane) & ~from_a));
                }
            });
            destination.scatter(repeat, a, at[0]);
        }
    }
};

struct MoveCompareRegister {
    isa::Access access;

    Alignment alignment() const { return {compare_register_bytes}; }

    isa::Shape describe() const {
        isa::Shape shape = Walk(Lanes::leading(compare_register_bytes / 2, 1), 16)
                               .shape(access == isa::Access::Read ? "SetCmpMask" : "GetCmpMask", isa::VectorCost::Move,
                                      DataType::U16, 0);
        shape.regions.push_back({Memory::Ub, access, 0, 0, compare_register_bytes});
        return shape;
    }

    void apply(const Operands& at) const {
        auto& words = vector_registers().compare.words;
        if (access == isa::Access::Read) {
            std::memcpy(words.data(), at[0], compare_register_bytes);
        } else {
            std::memcpy(at[0], words.data(), compare_register_bytes);
        }
    }
};

void issue_compare(Form form, Comparison comparison, DataType type, const Lanes& lanes, Address bits, const Strided& a,
                   const Strided& b, uint64_t scalar = 0) {
    require_all_in_ub("Compare", bits, a.address, b.address);
    issue(CompareLanes{lanes, {a.strides, b.strides}, type, comparison, form}, bits, a.address, b.address, scalar);
}

void issue_select(Form form, DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a,
                  const Strided& b, uint64_t scalar = 0) {
    require_all_in_ub("Select", d.address, bits, a.address, b.address);
    if (form != Form::Register) {
        checked(Rule::SelectBitsAddress, bits.value);
    }
    const auto bits_offset_bytes = static_cast<int32_t>(bits.value - d.address.value);
    issue(SelectLanes{lanes, {d.strides, a.strides, b.strides}, bits_offset_bytes, type, form}, d.address, a.address,
          b.address, scalar);
}

} // namespace
} // namespace davsim::execute

namespace davsim {

void compare(Comparison comparison, DataType type, const Lanes& lanes, Address bits, const Strided& a,
             const Strided& b) {
    const LibraryCall call;
    execute::issue_compare(execute::Form::Tensors, comparison, type, lanes, bits, a, b);
}

void compare_scalar(Comparison comparison, DataType type, const Lanes& lanes, Address bits, const Strided& a,
                    uint64_t scalar) {
    const LibraryCall call;
    execute::issue_compare(execute::Form::Scalar, comparison, type, lanes, bits, a, {}, scalar);
}

void compare_to_register(Comparison comparison, DataType type, const Lanes& lanes, const Strided& a, const Strided& b) {
    const LibraryCall call;
    execute::issue_compare(execute::Form::Register, comparison, type, lanes, {}, a, b);
}

void select(DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a, const Strided& b) {
    const LibraryCall call;
    execute::issue_select(execute::Form::Tensors, type, lanes, d, bits, a, b);
}

void select_scalar(DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a,
                   uint64_t scalar) {
    const LibraryCall call;
    execute::issue_select(execute::Form::Scalar, type, lanes, d, bits, a, {}, scalar);
}

void select_register_scalar(DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a) {
    const LibraryCall call;
    execute::issue_select(execute::Form::ScalarInRegister, type, lanes, d, bits, a, {});
}

void select_by_register(DataType type, const Lanes& lanes, const Strided& d, const Strided& a, const Strided& b) {
    const LibraryCall call;
    execute::issue_select(execute::Form::Register, type, lanes, d, d.address, a, b);
}

void load_compare_register(Address bits) {
    const LibraryCall call;
    execute::require_in_ub(bits, "SetCmpMask");
    execute::issue(execute::MoveCompareRegister{isa::Access::Read}, bits);
}

void store_compare_register(Address bits) {
    const LibraryCall call;
    execute::require_in_ub(bits, "GetCmpMask");
    execute::issue(execute::MoveCompareRegister{isa::Access::Write}, bits);
}

uint64_t compare_register() {
    const LibraryCall call;
    const uint64_t word = execute::settled_compare_register().words[0];
    execute::running_core().undefined.before_compare_address_read();
    return word;
}

} // namespace davsim
