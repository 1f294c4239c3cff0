// The compiler's own instructions on registers, which the manual leaves out and published kernels mix with
// AscendC::Reg. Each is another spelling of one of those calls. It takes its options as arguments, where the call has
// template arguments. So each option, such as MODE_ZEROING, is an object whose type holds its value.
#pragma once

#include "ascendc/reg/move.h"

namespace davsim::ascendc {

template <auto chosen>
using Option = std::integral_constant<decltype(chosen), chosen>;

/// The value of the option whose type is Kind. If there is none, it is `chosen`.
template <typename... Options, typename Kind>
DAVSIM_INLINE constexpr Kind option_among(Kind chosen) {
    ((chosen = std::is_same_v<typename Options::value_type, Kind> ? static_cast<Kind>(Options::value) : chosen), ...);
    return chosen;
}

template <typename... Options>
inline constexpr AscendC::Reg::CastTrait cast_trait{option_among<Options...>(AscendC::Reg::RegLayout::ZERO),
                                                    option_among<Options...>(AscendC::Reg::SatMode::NO_SAT),
                                                    option_among<Options...>(AscendC::Reg::MaskMergeMode::ZEROING),
                                                    option_among<Options...>(AscendC::RoundMode::UNKNOWN)};

/// The offset of a load or a store: a count of elements, or the bytes in an address register.
struct Offset {
    DAVSIM_INLINE Offset(int32_t elements = 0) : elements(elements) {}
    DAVSIM_INLINE Offset(AscendC::Reg::AddrReg address) : bytes(address.davsim_bytes) {}
    template <typename T>
    friend DAVSIM_INLINE T* operator+(T* pointer, Offset offset) {
        return bytes_on(pointer + offset.elements, offset.bytes);
    }

    int32_t elements = 0;
    int32_t bytes = 0;
};

} // namespace davsim::ascendc

#define DAVSIM_REG AscendC::Reg
#define DAVSIM_ANY AscendC::Reg::DefaultType
#define DAVSIM_OPTION(name, ...) constexpr davsim::ascendc::Option<DAVSIM_REG::__VA_ARGS__> DAVSIM_GIVES_WAY name = {};
#define DAVSIM_LOAD_OPTION(name) DAVSIM_OPTION(name, LoadDist::DIST_##name)
#define DAVSIM_STORE_OPTION(name, dist) DAVSIM_OPTION(name, StoreDist::DIST_##dist)
#define DAVSIM_OF_EACH_WIDTH(define, ...) define(8, __VA_ARGS__) define(16, __VA_ARGS__) define(32, __VA_ARGS__)
#define DAVSIM_LOAD_OF_WIDTH(bits, name) DAVSIM_LOAD_OPTION(name##_B##bits)
#define DAVSIM_STORE_OF_WIDTH(bits, name, dist) DAVSIM_STORE_OPTION(name##_B##bits, dist##_B##bits)
#define DAVSIM_SHORT_NAME(name, T) using vector_##name = DAVSIM_REG::RegTensor<T>;
#define DAVSIM_PATTERN(name) constexpr auto DAVSIM_GIVES_WAY PAT_##name = DAVSIM_REG::MaskPattern::name;
#define DAVSIM_BARRIER(name, before, after)                                                                            \
    constexpr MEM_TYPE DAVSIM_GIVES_WAY name = {DAVSIM_REG::MemType::before, DAVSIM_REG::MemType::after};

// A call on one or two sources, with a mode that may be left out.
#define DAVSIM_RAW_MODE auto mode = DAVSIM_REG::MaskMergeMode::ZEROING
#define DAVSIM_RAW_UNARY(name, ...)                                                                                    \
    template <typename D, typename A, DAVSIM_RAW_MODE, DAVSIM_IF_REGISTERS(D)>                                         \
    DAVSIM_INLINE void name(D& d, const A& a, const vector_bool& mask, davsim::ascendc::Option<mode> = {}) {           \
        DAVSIM_REG::__VA_ARGS__(d, a, mask);                                                                           \
    }
#define DAVSIM_RAW_BINARY(name, ...)                                                                                   \
    template <typename D, typename A, typename B, DAVSIM_RAW_MODE, DAVSIM_IF_REGISTERS(D)>                             \
    DAVSIM_INLINE void name(D& d, const A& a, const B& b, const vector_bool& mask,                                     \
                            davsim::ascendc::Option<mode> = {}) {                                                      \
        DAVSIM_REG::__VA_ARGS__(d, a, b, mask);                                                                        \
    }
#define DAVSIM_RAW_OF_ONE(name, Call) DAVSIM_RAW_UNARY(name, Call<DAVSIM_ANY, mode>)
#define DAVSIM_RAW_OF_TWO(name, Call) DAVSIM_RAW_BINARY(name, Call<DAVSIM_ANY, mode>)
#define DAVSIM_RAW_WITH_SCALAR(name, Call) DAVSIM_RAW_BINARY(name, Call<DAVSIM_ANY, B, mode>)
// It takes whatever the call that follows its name takes.
#define DAVSIM_REG_ALIAS(name, ...)                                                                                    \
    template <typename... Arguments>                                                                                   \
    DAVSIM_INLINE auto name(Arguments&&... arguments) -> decltype(DAVSIM_REG::__VA_ARGS__(arguments...)) {             \
        return DAVSIM_REG::__VA_ARGS__(arguments...);                                                                  \
    }
#define DAVSIM_RAW_COMPARE(name, relation)                                                                             \
    DAVSIM_REG_ALIAS(vcmp_##name, Compare<DAVSIM_ANY, AscendC::CMPMODE::relation>)                                     \
    DAVSIM_REG_ALIAS(vcmps_##name, Compares<DAVSIM_ANY, AscendC::CMPMODE::relation>)
#define DAVSIM_RAW_MASKS(bits, ...)                                                                                    \
    DAVSIM_INLINE vector_bool pset_b##bits(DAVSIM_REG::MaskPattern pattern) {                                          \
        return davsim::ascendc::patterned_mask(pattern, (bits) / 8);                                                   \
    }                                                                                                                  \
    DAVSIM_INLINE vector_bool plt_b##bits(uint32_t& count, DAVSIM_POSTS) {                                             \
        return DAVSIM_REG::UpdateMask<uint##bits##_t>(count);                                                          \
    }
#define DAVSIM_POSTS davsim::ascendc::Option<DAVSIM_REG::PostLiteral::POST_MODE_UPDATE>

using vector_bool = DAVSIM_REG::MaskReg;
using vector_align = DAVSIM_REG::UnalignReg;
using vector_address = DAVSIM_REG::AddrReg;
struct MEM_TYPE {
    DAVSIM_REG::MemType before, after;
};

// clang-format off
DAVSIM_SHORT_NAME(s8, int8_t) DAVSIM_SHORT_NAME(u8, uint8_t) DAVSIM_SHORT_NAME(s16, int16_t) DAVSIM_SHORT_NAME(u16, uint16_t)
DAVSIM_SHORT_NAME(s32, int32_t) DAVSIM_SHORT_NAME(u32, uint32_t) DAVSIM_SHORT_NAME(s64, int64_t) DAVSIM_SHORT_NAME(u64, uint64_t)
DAVSIM_SHORT_NAME(f16, half) DAVSIM_SHORT_NAME(bf16, bfloat16_t) DAVSIM_SHORT_NAME(f32, float)

DAVSIM_PATTERN(ALL) DAVSIM_PATTERN(VL1) DAVSIM_PATTERN(VL2) DAVSIM_PATTERN(VL3) DAVSIM_PATTERN(VL4) DAVSIM_PATTERN(VL8)
DAVSIM_PATTERN(VL16) DAVSIM_PATTERN(VL32) DAVSIM_PATTERN(VL64) DAVSIM_PATTERN(VL128) DAVSIM_PATTERN(M3)
DAVSIM_PATTERN(M4) DAVSIM_PATTERN(H) DAVSIM_PATTERN(Q) DAVSIM_PATTERN(ALLF)
DAVSIM_BARRIER(VV_ALL, VEC_ALL, VEC_ALL) DAVSIM_BARRIER(VS_ALL, VEC_ALL, SCALAR_ALL) DAVSIM_BARRIER(SV_ALL, SCALAR_ALL, VEC_ALL)
DAVSIM_BARRIER(VST_VLD, VEC_STORE, VEC_LOAD) DAVSIM_BARRIER(VLD_VST, VEC_LOAD, VEC_STORE) DAVSIM_BARRIER(VST_VST, VEC_STORE, VEC_STORE)
DAVSIM_BARRIER(VST_LD, VEC_STORE, SCALAR_LOAD) DAVSIM_BARRIER(VLD_ST, VEC_LOAD, SCALAR_STORE) DAVSIM_BARRIER(VST_ST, VEC_STORE, SCALAR_STORE)
DAVSIM_BARRIER(ST_VLD, SCALAR_STORE, VEC_LOAD) DAVSIM_BARRIER(LD_VST, SCALAR_LOAD, VEC_STORE) DAVSIM_BARRIER(ST_VST, SCALAR_STORE, VEC_STORE)

DAVSIM_OPTION(POST_UPDATE, PostLiteral::POST_MODE_UPDATE)
DAVSIM_OPTION(MODE_ZEROING, MaskMergeMode::ZEROING) DAVSIM_OPTION(MODE_MERGING, MaskMergeMode::MERGING)
DAVSIM_OPTION(PART_EVEN, RegLayout::ZERO) DAVSIM_OPTION(PART_ODD, RegLayout::ONE) DAVSIM_OPTION(PART_P0, RegLayout::ZERO)
DAVSIM_OPTION(PART_P1, RegLayout::ONE) DAVSIM_OPTION(PART_P2, RegLayout::TWO) DAVSIM_OPTION(PART_P3, RegLayout::THREE)
DAVSIM_OPTION(RS_ENABLE, SatMode::SAT) DAVSIM_OPTION(RS_DISABLE, SatMode::NO_SAT)
DAVSIM_OPTION(ROUND_R, RoundMode::CAST_RINT) DAVSIM_OPTION(ROUND_A, RoundMode::CAST_ROUND) DAVSIM_OPTION(ROUND_F, RoundMode::CAST_FLOOR)
DAVSIM_OPTION(ROUND_C, RoundMode::CAST_CEIL) DAVSIM_OPTION(ROUND_Z, RoundMode::CAST_TRUNC) DAVSIM_OPTION(ROUND_O, RoundMode::CAST_ODD)
DAVSIM_OPTION(POS_LOWEST, HighLowPart::LOWEST) DAVSIM_OPTION(POS_HIGHEST, HighLowPart::HIGHEST)
DAVSIM_OPTION(INC_ORDER, IndexOrder::INCREASE_ORDER) DAVSIM_OPTION(DEC_ORDER, IndexOrder::DECREASE_ORDER)
DAVSIM_LOAD_OPTION(NORM) DAVSIM_LOAD_OPTION(E2B_B16) DAVSIM_LOAD_OPTION(E2B_B32) DAVSIM_OPTION(UNPK4_B8, LoadDist::DIST_UNPACK4_B8)
DAVSIM_OPTION(UNPK_B8, LoadDist::DIST_UNPACK_B8) DAVSIM_OPTION(UNPK_B16, LoadDist::DIST_UNPACK_B16) DAVSIM_OPTION(UNPK_B32, LoadDist::DIST_UNPACK_B32)
DAVSIM_OF_EACH_WIDTH(DAVSIM_LOAD_OF_WIDTH, BRC) DAVSIM_OF_EACH_WIDTH(DAVSIM_LOAD_OF_WIDTH, DINTLV)
DAVSIM_OF_EACH_WIDTH(DAVSIM_STORE_OF_WIDTH, NORM, NORM) DAVSIM_OF_EACH_WIDTH(DAVSIM_STORE_OF_WIDTH, INTLV, INTLV)
DAVSIM_OF_EACH_WIDTH(DAVSIM_STORE_OF_WIDTH, ONEPT, FIRST_ELEMENT) DAVSIM_STORE_OPTION(PK4_B32, PACK4_B32)
DAVSIM_STORE_OPTION(PK_B16, PACK_B16) DAVSIM_STORE_OPTION(PK_B32, PACK_B32) DAVSIM_STORE_OPTION(PK_B64, PACK_B64)

DAVSIM_RAW_OF_ONE(vabs, Abs) DAVSIM_RAW_OF_ONE(vneg, Neg) DAVSIM_RAW_OF_ONE(vexp, Exp) DAVSIM_RAW_OF_ONE(vln, Ln)
DAVSIM_RAW_OF_ONE(vsqrt, Sqrt) DAVSIM_RAW_OF_ONE(vrelu, Relu) DAVSIM_RAW_OF_ONE(vnot, Not)
DAVSIM_RAW_OF_TWO(vadd, Add) DAVSIM_RAW_OF_TWO(vsub, Sub) DAVSIM_RAW_OF_TWO(vmul, Mul) DAVSIM_RAW_OF_TWO(vdiv, Div)
DAVSIM_RAW_OF_TWO(vmax, Max) DAVSIM_RAW_OF_TWO(vmin, Min) DAVSIM_RAW_OF_TWO(vand, And) DAVSIM_RAW_OF_TWO(vor, Or)
DAVSIM_RAW_OF_TWO(vxor, Xor) DAVSIM_RAW_OF_TWO(vsel, Select) DAVSIM_RAW_OF_TWO(vmula, MulAddDst) DAVSIM_RAW_OF_TWO(vmadd, MulDstAdd)
DAVSIM_RAW_WITH_SCALAR(vadds, Adds) DAVSIM_RAW_WITH_SCALAR(vmuls, Muls) DAVSIM_RAW_WITH_SCALAR(vmaxs, Maxs)
DAVSIM_RAW_WITH_SCALAR(vmins, Mins) DAVSIM_RAW_WITH_SCALAR(vshls, ShiftLefts) DAVSIM_RAW_WITH_SCALAR(vshrs, ShiftRights)
DAVSIM_RAW_UNARY(vdup, Duplicate<DAVSIM_ANY, mode>) DAVSIM_RAW_UNARY(vcadd, ReduceSum) DAVSIM_RAW_UNARY(vcmax, ReduceMax)
DAVSIM_RAW_UNARY(vcmin, ReduceMin) DAVSIM_RAW_UNARY(vcgadd, ReduceSumWithDataBlock)
DAVSIM_RAW_UNARY(vcgmax, ReduceMaxWithDataBlock) DAVSIM_RAW_UNARY(vcgmin, ReduceMinWithDataBlock)
DAVSIM_REG_ALIAS(vbr, Duplicate) DAVSIM_REG_ALIAS(vintlv, Interleave) DAVSIM_REG_ALIAS(vdintlv, DeInterleave)
DAVSIM_REG_ALIAS(vgather2, Gather) DAVSIM_REG_ALIAS(vldas, LoadUnAlignPre) DAVSIM_REG_ALIAS(vldus, LoadUnAlign)
DAVSIM_REG_ALIAS(pand, MaskAnd) DAVSIM_REG_ALIAS(por, MaskOr) DAVSIM_REG_ALIAS(pxor, MaskXor) DAVSIM_REG_ALIAS(pnot, MaskNot)
DAVSIM_RAW_COMPARE(eq, EQ) DAVSIM_RAW_COMPARE(ne, NE) DAVSIM_RAW_COMPARE(lt, LT) DAVSIM_RAW_COMPARE(le, LE)
DAVSIM_RAW_COMPARE(gt, GT) DAVSIM_RAW_COMPARE(ge, GE) DAVSIM_OF_EACH_WIDTH(DAVSIM_RAW_MASKS, )

DAVSIM_INLINE void mem_bar(MEM_TYPE type) {
    // clang-format on
    davsim::reg::barrier(davsim::ascendc::accesses_of(type.before), davsim::ascendc::accesses_of(type.after));
}

template <typename D, auto part, DAVSIM_RAW_MODE>
DAVSIM_INLINE void vdup(D& d, const D& a, const vector_bool& mask, davsim::ascendc::Option<part>,
                        davsim::ascendc::Option<mode>) {
    DAVSIM_REG::Duplicate<DAVSIM_ANY, part, mode>(d, a, mask);
}
template <typename D, typename Scalar, auto order = DAVSIM_REG::IndexOrder::INCREASE_ORDER, DAVSIM_IF_REGISTERS(D)>
DAVSIM_INLINE void vci(D& d, Scalar first, davsim::ascendc::Option<order> = {}) {
    DAVSIM_REG::Arange<DAVSIM_ANY, order>(d, first);
}
template <typename D, typename A, typename... Options>
DAVSIM_INLINE void vcvt(D& d, const A& a, const vector_bool& mask, Options...) {
    DAVSIM_REG::Cast<DAVSIM_ANY, DAVSIM_ANY, davsim::ascendc::cast_trait<Options...>>(d, a, mask);
}

// An offset is in elements, or an address register. With POST_UPDATE it moves the pointer after the access.
#define DAVSIM_RAW_ACCESS(name, registers, before, ...)                                                                \
    template <typename D, typename T, auto dist>                                                                       \
    DAVSIM_INLINE void name(DAVSIM_ITEMS registers, __ubuf__ T* base, davsim::ascendc::Offset offset,                  \
                            davsim::ascendc::Option<dist> DAVSIM_ITEMS before) {                                       \
        __ubuf__ T* const at = base + offset;                                                                          \
        __VA_ARGS__;                                                                                                   \
    }                                                                                                                  \
    template <typename D, typename T, auto dist>                                                                       \
    DAVSIM_INLINE void name(DAVSIM_ITEMS registers, __ubuf__ T*& base, int32_t offset,                                 \
                            davsim::ascendc::Option<dist> DAVSIM_ITEMS before, DAVSIM_POSTS) {                         \
        __ubuf__ T* const at = davsim::ascendc::stepped<DAVSIM_POSTS::value>(base, offset * int64_t{sizeof(T)});       \
        __VA_ARGS__;                                                                                                   \
    }
// clang-format off
DAVSIM_RAW_ACCESS(vlds, (D& d), (), DAVSIM_REG::LoadAlign<T, dist>(d, at))
DAVSIM_RAW_ACCESS(vlds, (D& d, D& odd), (), DAVSIM_REG::LoadAlign<T, dist>(d, odd, at))
DAVSIM_RAW_ACCESS(vsts, (const D& a), (, const vector_bool& mask), DAVSIM_REG::StoreAlign<T, dist>(at, a, mask))
DAVSIM_RAW_ACCESS(vsts, (const D& a, const D& odd), (, const vector_bool& mask), DAVSIM_REG::StoreAlign<T, dist>(at, a, odd, mask))

/// `strides` has the blocks' in its high half, and the pointer's in its low half.
template <typename D, typename T>
DAVSIM_INLINE void vsstb(const D& a, __ubuf__ T*& base, uint32_t strides, const vector_bool& mask, DAVSIM_POSTS) {
    // clang-format on
    DAVSIM_REG::StoreAlign<T, DAVSIM_REG::DataCopyMode::DATA_BLOCK_COPY, DAVSIM_POSTS::value>(base, a, strides >> 16,
                                                                                              strides & 0xffff, mask);
}
template <typename D, typename T>
DAVSIM_INLINE void vstus(vector_align& remainder, uint32_t count, const D& a, __ubuf__ T*& base, DAVSIM_POSTS) {
    DAVSIM_REG::StoreUnAlign(base, a, remainder, count);
}
template <typename T>
DAVSIM_INLINE void vstas(vector_align& remainder, __ubuf__ T*& base, int32_t offset, DAVSIM_POSTS) {
    DAVSIM_REG::StoreUnAlignPost(base, remainder, offset);
}
