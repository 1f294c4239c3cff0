// The calls of AscendC::Reg that compute on registers and masks. A macro defines each family of calls. It takes the
// name as an argument, because many calls also have an older name.
#pragma once

#include "ascendc/ascend950/vector.h"
#include "ascendc/reg/types.h"

namespace AscendC {

enum class LogAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

} // namespace AscendC

namespace AscendC::Reg {

enum class IndexOrder : uint8_t { INCREASE_ORDER, DECREASE_ORDER };
enum class GatherMaskMode : uint8_t { NO_STORE_REG, STORE_REG };
enum class PairReduce : uint8_t { SUM };
enum class HistogramsBinType : uint8_t { BIN0, BIN1 };
enum class HistogramsType : uint8_t { FREQUENCY, ACCUMULATE };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait DAVSIM_GIVES_WAY defaultCastTrait{};

#define DAVSIM_SPECIFIC_MODE(Name)                                                                                     \
    using AscendC::Name##Algo;                                                                                         \
    struct Name##SpecificMode {                                                                                        \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING;                                                                \
        Name##Algo algo = Name##Algo::INTRINSIC;                                                                       \
        DAVSIM_INLINE constexpr bool davsim_subnormals() const {                                                       \
            return algo == Name##Algo::PRECISION_1ULP_FTZ_FALSE;                                                       \
        }                                                                                                              \
        DAVSIM_INLINE constexpr bool davsim_is_exact() const { return false; }                                         \
    };
#define DAVSIM_REFINED_MODE(Name)                                                                                      \
    using AscendC::Name##Algo;                                                                                         \
    struct Name##SpecificMode {                                                                                        \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING;                                                                \
        bool precisionMode = false;                                                                                    \
        Name##Algo algo = Name##Algo::INTRINSIC;                                                                       \
        DAVSIM_INLINE constexpr bool davsim_subnormals() const {                                                       \
            return algo == Name##Algo::PRECISION_1ULP_FTZ_FALSE || algo == Name##Algo::PRECISION_0ULP_FTZ_FALSE;       \
        }                                                                                                              \
        DAVSIM_INLINE constexpr bool davsim_is_exact() const {                                                         \
            return precisionMode || (algo != Name##Algo::INTRINSIC && algo != Name##Algo::PRECISION_1ULP_FTZ_TRUE);    \
        }                                                                                                              \
    };
// clang-format off
DAVSIM_SPECIFIC_MODE(Exp) DAVSIM_SPECIFIC_MODE(Ln) DAVSIM_SPECIFIC_MODE(Log) DAVSIM_SPECIFIC_MODE(Log2)
DAVSIM_SPECIFIC_MODE(Log10) DAVSIM_REFINED_MODE(Sqrt) DAVSIM_REFINED_MODE(Div)
#undef DAVSIM_SPECIFIC_MODE
#undef DAVSIM_REFINED_MODE

} // namespace AscendC::Reg

namespace davsim::ascendc {
// clang-format on

/// Complex numbers and doubles are held as integers. Add, Sub, Mul and Div of complex numbers become their own
/// operations, and those that only move bits stay as they are. Any other would compute on the bits as on an integer, so
/// its source is given no type, and the runtime refuses it.
template <typename To, typename From = To>
DAVSIM_INLINE constexpr reg::Call plain_call(reg::Op op) {
    using reg::Op;
    using T = typename From::ActualT;
    if (is_complex<T> && op <= Op::Div) {
        op = static_cast<Op>(static_cast<int>(Op::ComplexAdd) + static_cast<int>(op));
    } else if (is_held_as_bits<T> && (op < Op::Move || op > Op::SpreadLast) && op != Op::Interleave &&
               op != Op::Deinterleave) {
        return {op, To::davsim_form, {}};
    }
    return {op, To::davsim_form, From::davsim_form};
}

/// `mode` is a MaskMergeMode, or points to one of the structs above.
template <auto mode, typename To, typename From = To>
DAVSIM_INLINE constexpr reg::Call register_call(reg::Op op) {
    using AscendC::Reg::MaskMergeMode;
    reg::Call call = plain_call<To, From>(op);
    if constexpr (std::is_pointer_v<decltype(mode)>) {
        constexpr auto chosen = *mode;
        call.merges = chosen.mrgMode == MaskMergeMode::MERGING;
        call.subnormals = chosen.davsim_subnormals();
        call.is_exact = chosen.davsim_is_exact();
    } else {
        call.merges = mode == MaskMergeMode::MERGING;
    }
    return call;
}

/// For a comparison or a conversion.
template <typename Registers>
DAVSIM_INLINE constexpr reg::Form number_form() {
    static_assert(!is_held_as_bits<typename Registers::ActualT>,
                  "Compare and Cast on registers of complex numbers or doubles are not supported by davsim");
    return Registers::davsim_form;
}

template <typename Registers, typename Scalar>
DAVSIM_INLINE uint64_t lane_bits(Scalar value) {
    return bits_of_value(static_cast<typename Registers::ActualT>(value));
}

/// A count has 16 bits even where the lanes have 8, and any from 8 on shifts all their bits out.
template <typename Registers, typename Scalar>
DAVSIM_INLINE uint64_t shift_count(Scalar count) {
    if constexpr (sizeof(typename Registers::ActualT) == 1) {
        return static_cast<uint16_t>(count) < 8 ? static_cast<uint16_t>(count) : 8;
    } else {
        return lane_bits<Registers>(count);
    }
}

DAVSIM_INLINE constexpr uint8_t place_of(AscendC::Reg::RegLayout layout) {
    return layout == AscendC::Reg::RegLayout::UNKNOWN ? 0 : static_cast<uint8_t>(layout);
}

DAVSIM_INLINE constexpr Rounding register_rounding(AscendC::RoundMode mode, DataType to) {
    using AscendC::RoundMode;
    return mode == RoundMode::CAST_FLOOR   ? Rounding::Floor
           : mode == RoundMode::CAST_CEIL  ? Rounding::Ceil
           : mode == RoundMode::CAST_ROUND ? Rounding::NearestAway
           : mode == RoundMode::CAST_TRUNC ? Rounding::Trunc
           : mode == RoundMode::CAST_ODD   ? Rounding::Odd
           : to == DataType::F8E8M0        ? Rounding::Trunc
                                           : usual_rounding(to);
}

} // namespace davsim::ascendc

namespace AscendC::Reg {

#define DAVSIM_REG_OP(op) davsim::reg::Op::op
#define DAVSIM_IF_REGISTERS(U) davsim::ascendc::IfRegisters<U> = 0
#define DAVSIM_PLAIN(op, ...) davsim::ascendc::plain_call<__VA_ARGS__>(op)
#define DAVSIM_MODAL(op, ...) davsim::ascendc::register_call<mode, __VA_ARGS__>(op)
#define DAVSIM_MODE auto mode = MaskMergeMode::ZEROING

#define DAVSIM_REG_UNARY(name, op)                                                                                     \
    template <typename T = DefaultType, DAVSIM_MODE, typename U, DAVSIM_IF_REGISTERS(U)>                               \
    DAVSIM_INLINE void name(U& dstReg, const U& srcReg, const MaskReg& mask) {                                         \
        davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(op), U), dstReg.reg, srcReg.reg, nullptr, &mask);              \
    }
#define DAVSIM_REG_BINARY(name, op)                                                                                    \
    template <typename T = DefaultType, DAVSIM_MODE, typename U, DAVSIM_IF_REGISTERS(U)>                               \
    DAVSIM_INLINE void name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {                      \
        davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(op), U), dstReg.reg, srcReg0.reg, srcReg1.reg, &mask);         \
    }
#define DAVSIM_REG_WITH_SCALAR(name, op)                                                                               \
    template <typename T = DefaultType, typename U, DAVSIM_MODE, typename S, DAVSIM_IF_REGISTERS(S)>                   \
    DAVSIM_INLINE void name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {                          \
        davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(op), S), dstReg.reg, srcReg.reg, nullptr, &mask,               \
                             davsim::ascendc::lane_bits<S>(scalarValue));                                              \
    }
#define DAVSIM_REG_SHIFT(name)                                                                                         \
    template <typename T = DefaultType, typename U = DefaultType, DAVSIM_MODE, typename S, typename V,                 \
              DAVSIM_IF_REGISTERS(V)>                                                                                  \
    DAVSIM_INLINE void name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask) {                      \
        static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT) && S::REG_NUM == V::REG_NUM,          \
                      "a shift takes counts as wide as its lanes");                                                    \
        davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(name), S), dstReg.reg, srcReg0.reg, srcReg1.reg, &mask);       \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, DAVSIM_MODE, typename S, DAVSIM_IF_REGISTERS(S)>                   \
    DAVSIM_INLINE void name##s(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {                       \
        davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(name), S), dstReg.reg, srcReg.reg, nullptr, &mask,             \
                             davsim::ascendc::shift_count<S>(scalarValue));                                            \
    }
#define DAVSIM_REG_CARRY(name)                                                                                         \
    template <typename T = DefaultType, typename U>                                                                    \
    DAVSIM_INLINE void name##C(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& carrySrc, \
                               const MaskReg& mask) {                                                                  \
        static_assert(std::is_integral_v<typename U::ActualT> && sizeof(typename U::ActualT) == 4,                     \
                      "a carry is for 32-bit integers");                                                               \
        davsim::reg::add_with_carry(DAVSIM_PLAIN(DAVSIM_REG_OP(name), U), &carry, dstReg.reg, srcReg0.reg,             \
                                    srcReg1.reg, &carrySrc, &mask);                                                    \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>                                            \
    DAVSIM_INLINE void name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {      \
        static_assert(std::is_integral_v<typename U::ActualT> && sizeof(typename U::ActualT) == 4,                     \
                      "a carry is for 32-bit integers");                                                               \
        davsim::reg::add_with_carry(DAVSIM_PLAIN(DAVSIM_REG_OP(name), U), &carry, dstReg.reg, srcReg0.reg,             \
                                    srcReg1.reg, nullptr, &mask);                                                      \
    }
#define DAVSIM_REG_MOVE(name)                                                                                          \
    template <typename T = DefaultType, auto mode = MaskMergeMode::MERGING, typename U, DAVSIM_IF_REGISTERS(U)>        \
    DAVSIM_INLINE void name(U& dstReg, const U& srcReg, const MaskReg& mask) {                                         \
        davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(Move), U), dstReg.reg, srcReg.reg, nullptr, &mask);            \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>                                            \
    DAVSIM_INLINE void name(U& dstReg, const U& srcReg) {                                                              \
        davsim::reg::compute(DAVSIM_PLAIN(DAVSIM_REG_OP(Move), U), dstReg.reg, srcReg.reg, nullptr, nullptr);          \
    }
#define DAVSIM_REG_COMPARE_SCALAR(name)                                                                                \
    template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S, DAVSIM_IF_REGISTERS(U)>    \
    DAVSIM_INLINE void name(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask) {                       \
        davsim::reg::compare(static_cast<davsim::reg::Relation>(mode), davsim::ascendc::number_form<U>(), &dst,        \
                             srcReg.reg, nullptr, &mask, davsim::ascendc::lane_bits<U>(scalarValue));                  \
    }
#define DAVSIM_REG_SQUEEZE(name)                                                                                       \
    template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U,               \
              DAVSIM_IF_REGISTERS(U)>                                                                                  \
    DAVSIM_INLINE void name(U& dstReg, const U& srcReg, const MaskReg& mask) {                                         \
        constexpr auto op =                                                                                            \
            store == GatherMaskMode::STORE_REG ? DAVSIM_REG_OP(SqueezeCounted) : DAVSIM_REG_OP(Squeeze);               \
        davsim::reg::compute(DAVSIM_PLAIN(op, U), dstReg.reg, srcReg.reg, nullptr, &mask);                             \
    }
#define DAVSIM_REG_REPACK(name, op)                                                                                    \
    template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,  \
              typename V, DAVSIM_IF_REGISTERS(S)>                                                                      \
    DAVSIM_INLINE void name(S& dstReg, const V& srcReg) {                                                              \
        constexpr auto chosen = part == HighLowPart::LOWEST ? DAVSIM_REG_OP(op##Low) : DAVSIM_REG_OP(op##High);        \
        static_assert(chosen <= DAVSIM_REG_OP(PackHigh)                                                                \
                          ? 2 * sizeof(typename S::ActualT) == sizeof(typename V::ActualT)                             \
                          : sizeof(typename S::ActualT) == 2 * sizeof(typename V::ActualT),                            \
                      "Pack halves the width of the lanes, and UnPack doubles it");                                    \
        davsim::reg::compute(DAVSIM_PLAIN(chosen, S, V), dstReg.reg, srcReg.reg, nullptr, nullptr);                    \
    }
#define DAVSIM_REG_SHUFFLE(name, op)                                                                                   \
    template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>                                            \
    DAVSIM_INLINE void name(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) {                              \
        davsim::reg::compute_two(DAVSIM_PLAIN(DAVSIM_REG_OP(op), U), dstReg0.reg, dstReg1.reg, srcReg0.reg,            \
                                 srcReg1.reg, nullptr);                                                                \
    }
#define DAVSIM_REG_REDUCE(name, op)                                                                                    \
    template <typename T = DefaultType, typename U = DefaultType, DAVSIM_MODE, typename S, typename V,                 \
              DAVSIM_IF_REGISTERS(S)>                                                                                  \
    DAVSIM_INLINE void name(S& dstReg, const V& srcReg, const MaskReg& mask) {                                         \
        davsim::reg::compute(DAVSIM_PLAIN(DAVSIM_REG_OP(op), S, V), dstReg.reg, srcReg.reg, nullptr, &mask);           \
    }
#define DAVSIM_REG_REDUCE_BY_TYPE(name, first)                                                                         \
    template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType, DAVSIM_MODE,      \
              typename S, typename V, DAVSIM_IF_REGISTERS(S)>                                                          \
    DAVSIM_INLINE void name(S& dstReg, const V& srcReg, const MaskReg& mask) {                                         \
        constexpr auto op = static_cast<davsim::reg::Op>(int(DAVSIM_REG_OP(first)) + int(type));                       \
        davsim::reg::compute(DAVSIM_PLAIN(op, S, V), dstReg.reg, srcReg.reg, nullptr, &mask);                          \
    }
#define DAVSIM_MASK_CALLS(prefix, move, select)                                                                        \
    DAVSIM_MASK_BINARY(prefix##And, And)                                                                               \
    DAVSIM_MASK_BINARY(prefix##Or, Or)                                                                                 \
    DAVSIM_MASK_BINARY(prefix##Xor, Xor)                                                                               \
    DAVSIM_MASK_BINARY(select, Select)                                                                                 \
    DAVSIM_MASK_UNARY(prefix##Not, Not)                                                                                \
    DAVSIM_MASK_UNARY(move, Move)                                                                                      \
    DAVSIM_INLINE void move(MaskReg& dst, const MaskReg& src) {                                                        \
        davsim::reg::combine_masks(DAVSIM_REG_OP(Move), &dst, &src, nullptr, nullptr);                                 \
    }                                                                                                                  \
    DAVSIM_MASK_REPACK(prefix##Pack, Pack)                                                                             \
    DAVSIM_MASK_REPACK(prefix##UnPack, Unpack)                                                                         \
    DAVSIM_MASK_SHUFFLE(prefix##Interleave, Interleave)                                                                \
    DAVSIM_MASK_SHUFFLE(prefix##DeInterleave, Deinterleave)
#define DAVSIM_MASK_BINARY(name, op)                                                                                   \
    DAVSIM_INLINE void name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) {             \
        davsim::reg::combine_masks(DAVSIM_REG_OP(op), &dst, &src0, &src1, &mask);                                      \
    }
#define DAVSIM_MASK_UNARY(name, op)                                                                                    \
    DAVSIM_INLINE void name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {                                   \
        davsim::reg::combine_masks(DAVSIM_REG_OP(op), &dst, &src, nullptr, &mask);                                     \
    }
#define DAVSIM_MASK_REPACK(name, op)                                                                                   \
    template <HighLowPart part = HighLowPart::LOWEST>                                                                  \
    DAVSIM_INLINE void name(MaskReg& dst, const MaskReg& src) {                                                        \
        davsim::reg::combine_masks(part == HighLowPart::LOWEST ? DAVSIM_REG_OP(op##Low) : DAVSIM_REG_OP(op##High),     \
                                   &dst, &src, nullptr, nullptr);                                                      \
    }
#define DAVSIM_MASK_SHUFFLE(name, op)                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {                  \
        davsim::reg::shuffle_masks(DAVSIM_REG_OP(op), sizeof(T), &dst0, &dst1, &src0, &src1);                          \
    }

// clang-format off
DAVSIM_REG_UNARY(Abs, Abs) DAVSIM_REG_UNARY(Neg, Neg) DAVSIM_REG_UNARY(Relu, Relu) DAVSIM_REG_UNARY(Not, Not)
DAVSIM_REG_UNARY(Exp, Exp) DAVSIM_REG_UNARY(Sqrt, Sqrt) DAVSIM_REG_UNARY(Ln, Ln) DAVSIM_REG_UNARY(Log, Ln)
DAVSIM_REG_UNARY(Log2, Log2) DAVSIM_REG_UNARY(Log10, Log10)
DAVSIM_REG_BINARY(Add, Add) DAVSIM_REG_BINARY(Sub, Sub) DAVSIM_REG_BINARY(Mul, Mul) DAVSIM_REG_BINARY(Div, Div)
DAVSIM_REG_BINARY(Max, Max) DAVSIM_REG_BINARY(Min, Min) DAVSIM_REG_BINARY(Prelu, LeakyRelu)
DAVSIM_REG_BINARY(And, And) DAVSIM_REG_BINARY(Or, Or) DAVSIM_REG_BINARY(Xor, Xor) DAVSIM_REG_BINARY(Select, Select)
DAVSIM_REG_BINARY(AbsSub, AbsSub) DAVSIM_REG_BINARY(FusedAbsSub, AbsSub) DAVSIM_REG_BINARY(MulAddDst, MulAddDst)
DAVSIM_REG_BINARY(MulDstAdd, MulDstAdd) DAVSIM_REG_BINARY(FusedMulDstAdd, MulDstAdd)
DAVSIM_REG_WITH_SCALAR(Adds, Add) DAVSIM_REG_WITH_SCALAR(Muls, Mul) DAVSIM_REG_WITH_SCALAR(Maxs, Max)
DAVSIM_REG_WITH_SCALAR(Mins, Min) DAVSIM_REG_WITH_SCALAR(LeakyRelu, LeakyRelu) DAVSIM_REG_WITH_SCALAR(Axpy, MulAddDst)
DAVSIM_REG_SHIFT(ShiftLeft) DAVSIM_REG_SHIFT(ShiftRight) DAVSIM_REG_CARRY(Add) DAVSIM_REG_CARRY(Sub)
DAVSIM_REG_MOVE(Move) DAVSIM_REG_MOVE(Copy) DAVSIM_REG_SQUEEZE(Squeeze) DAVSIM_REG_SQUEEZE(GatherMask)
DAVSIM_REG_COMPARE_SCALAR(Compares) DAVSIM_REG_COMPARE_SCALAR(CompareScalar)
DAVSIM_REG_REPACK(Pack, Pack) DAVSIM_REG_REPACK(UnPack, Unpack)
DAVSIM_REG_SHUFFLE(Interleave, Interleave) DAVSIM_REG_SHUFFLE(DeInterleave, Deinterleave)
DAVSIM_REG_REDUCE_BY_TYPE(Reduce, Sum) DAVSIM_REG_REDUCE_BY_TYPE(ReduceDataBlock, BlockSum)
DAVSIM_REG_REDUCE(ReduceSum, Sum) DAVSIM_REG_REDUCE(ReduceMax, Largest) DAVSIM_REG_REDUCE(ReduceMin, Least)
DAVSIM_REG_REDUCE(ReduceSumWithDataBlock, BlockSum) DAVSIM_REG_REDUCE(ReduceMaxWithDataBlock, BlockLargest)
DAVSIM_REG_REDUCE(ReduceMinWithDataBlock, BlockLeast) DAVSIM_REG_REDUCE(PairReduceSum, PairSum)
DAVSIM_MASK_CALLS(, Move, Select) DAVSIM_MASK_CALLS(Mask, MaskMov, MaskSel)

template <PairReduce type = PairReduce::SUM, typename T = DefaultType, DAVSIM_MODE, typename U>
DAVSIM_INLINE void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
    // clang-format on
    PairReduceSum(dstReg, srcReg, mask);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, DAVSIM_IF_REGISTERS(U)>
DAVSIM_INLINE void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    davsim::reg::compare(static_cast<davsim::reg::Relation>(mode), davsim::ascendc::number_form<U>(), &dst, srcReg0.reg,
                         srcReg1.reg, &mask);
}

template <typename T = DefaultType, typename U>
DAVSIM_INLINE void Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    davsim::reg::compute_two(DAVSIM_PLAIN(DAVSIM_REG_OP(MulWide), U), dstReg0.reg, dstReg1.reg, srcReg0.reg,
                             srcReg1.reg, &mask);
}

#define DAVSIM_REG_FUSED(exp_sub, muls_cast)                                                                           \
    template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO, DAVSIM_MODE,     \
              typename S, typename V>                                                                                  \
    DAVSIM_INLINE void exp_sub(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask) {                   \
        static_assert(std::is_same_v<typename S::ActualT, float>, "ExpSub gives float");                               \
        if constexpr (std::is_same_v<typename V::ActualT, half>) {                                                     \
            davsim::reg::exp_of_difference(layout == RegLayout::ONE, dstReg.reg, srcReg0.reg, srcReg1.reg, &mask);     \
        } else {                                                                                                       \
            davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(ExpSub), S, V), dstReg.reg, srcReg0.reg, srcReg1.reg,      \
                                 &mask);                                                                               \
        }                                                                                                              \
    }                                                                                                                  \
    template <typename = DefaultType, typename = DefaultType, typename U, RegLayout layout = RegLayout::ZERO>          \
    DAVSIM_INLINE void muls_cast(RegTensor<half>& dstReg, const RegTensor<float>& srcReg, U scalarValue,               \
                                 const MaskReg& mask) {                                                                \
        davsim::reg::scale_to_half(layout == RegLayout::ONE, dstReg.reg, srcReg.reg, scalarValue, &mask);              \
    }
DAVSIM_REG_FUSED(ExpSub, MulsCast)
DAVSIM_REG_FUSED(FusedExpSub, FusedMulsCast)

template <typename T = DefaultType, typename U, typename S, DAVSIM_IF_REGISTERS(S)>
DAVSIM_INLINE void Duplicate(S& dstReg, U scalarValue) {
    davsim::reg::compute(DAVSIM_PLAIN(DAVSIM_REG_OP(Fill), S), dstReg.reg, nullptr, nullptr, nullptr,
                         davsim::ascendc::lane_bits<S>(scalarValue));
}
template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, typename S,
          std::enable_if_t<S::REG_NUM != 0 && !std::is_same_v<U, S>, int> = 0>
DAVSIM_INLINE void Duplicate(S& dstReg, U scalarValue, const MaskReg& mask) {
    davsim::reg::compute(DAVSIM_MODAL(DAVSIM_REG_OP(Fill), S), dstReg.reg, nullptr, nullptr, &mask,
                         davsim::ascendc::lane_bits<S>(scalarValue));
}
template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, DAVSIM_MODE, typename S,
          DAVSIM_IF_REGISTERS(S)>
DAVSIM_INLINE void Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    constexpr auto op = pos == HighLowPart::LOWEST ? DAVSIM_REG_OP(SpreadFirst) : DAVSIM_REG_OP(SpreadLast);
    davsim::reg::compute(DAVSIM_MODAL(op, S), dstReg.reg, srcReg.reg, nullptr, &mask);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S,
          DAVSIM_IF_REGISTERS(S)>
DAVSIM_INLINE void Arange(S& dstReg, U scalarValue) {
    constexpr auto op = order == IndexOrder::INCREASE_ORDER ? DAVSIM_REG_OP(CountUp) : DAVSIM_REG_OP(CountDown);
    davsim::reg::compute(DAVSIM_PLAIN(op, S), dstReg.reg, nullptr, nullptr, nullptr,
                         davsim::ascendc::lane_bits<S>(scalarValue));
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V, DAVSIM_IF_REGISTERS(S)>
DAVSIM_INLINE void Gather(S& dstReg, const S& srcReg, const V& indexReg) {
    static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT),
                  "Gather takes indices as wide as its lanes");
    davsim::reg::compute(DAVSIM_PLAIN(DAVSIM_REG_OP(Permute), S), dstReg.reg, srcReg.reg, indexReg.reg, nullptr);
}

template <typename T = DefaultType, typename U>
DAVSIM_INLINE void Unsqueeze(U& dstReg, const MaskReg& mask) {
    davsim::reg::compute(DAVSIM_PLAIN(DAVSIM_REG_OP(Unsqueeze), U), dstReg.reg, nullptr, nullptr, &mask);
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type, typename S>
DAVSIM_INLINE void Histograms(RegTensor<uint16_t>& dstReg, const S& srcReg, const MaskReg& mask) {
    constexpr auto op =
        type == HistogramsType::FREQUENCY ? DAVSIM_REG_OP(Histogram) : DAVSIM_REG_OP(CumulativeHistogram);
    davsim::reg::compute(DAVSIM_PLAIN(op, RegTensor<uint16_t>, S), dstReg.reg, srcReg.reg, nullptr, &mask,
                         mode == HistogramsBinType::BIN0 ? 0 : 128);
}

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = defaultCastTrait, typename S,
          typename V, DAVSIM_IF_REGISTERS(S)>
DAVSIM_INLINE void Cast(S& dstReg, const V& srcReg, const MaskReg& mask) {
    // If the code refers to a trait that is a static variable of a template, Clang 19 crashes.
    constexpr CastTrait chosen = trait;
    constexpr bool is_hybrid = chosen.roundMode == RoundMode::CAST_HYBRID;
    static_assert(!is_hybrid || S::davsim_form.type == davsim::DataType::HiF8, "CAST_HYBRID is for hifloat8_t");
    davsim::reg::convert({davsim::ascendc::number_form<S>(), davsim::ascendc::number_form<V>(),
                          davsim::ascendc::register_rounding(chosen.roundMode, S::davsim_form.type),
                          davsim::ascendc::place_of(chosen.layoutMode), chosen.satMode == SatMode::SAT,
                          chosen.mrgMode == MaskMergeMode::MERGING, is_hybrid},
                         dstReg.reg, srcReg.reg, &mask);
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE, DAVSIM_MODE, typename S,
          DAVSIM_IF_REGISTERS(S)>
DAVSIM_INLINE void Truncate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    davsim::reg::convert({S::davsim_form, S::davsim_form,
                          davsim::ascendc::register_rounding(roundMode, S::davsim_form.type), 0, false,
                          mode == MaskMergeMode::MERGING},
                         dstReg.reg, srcReg.reg, &mask);
}

} // namespace AscendC::Reg

// The manual lacks these, but the vendor's samples use them. Their names spell their values.
namespace AscendC {
inline constexpr Reg::CastTrait DAVSIM_GIVES_WAY layoutZMrgZ{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN,
                                                             Reg::MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
inline constexpr Reg::CastTrait DAVSIM_GIVES_WAY LayoutZMrgZRndRSatNS{
    Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
} // namespace AscendC
