// The registers of vector functions, their options, and the calls that make masks and addresses.
#pragma once

#include "ascendc/vector_cast.h"
#include "ascendc/vector_reduce.h"
#include "ascendc/vector_select.h"
#include "davsim/complex.h"
#include "davsim/intrinsics/registers.h"
#include "davsim/small_floats.h"
#include "davsim/vector_function.h"

namespace davsim::ascendc {
/// As SetVectorMask has left it.
DAVSIM_EXPORT_AS(Query) uint64_t vector_mask_word(bool high);
} // namespace davsim::ascendc

using int4x2_t = davsim::int4b_t;

namespace AscendC {

constexpr uint32_t DAVSIM_GIVES_WAY VECTOR_REG_WIDTH = davsim::reg::register_bytes;
constexpr uint32_t DAVSIM_GIVES_WAY VECTOR_REG_WIDTH_2XVL = 2 * davsim::reg::register_bytes;
DAVSIM_INLINE constexpr uint32_t GetVecLen() { return davsim::reg::register_bytes; }

enum class SpecialPurposeReg : uint8_t { AR = 74 };

template <SpecialPurposeReg>
DAVSIM_INLINE void ClearSpr() {
    davsim::reg::clear_count();
}
template <SpecialPurposeReg>
DAVSIM_INLINE int64_t GetSpr() {
    return davsim::reg::read_count();
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;
using AscendC::ReduceType;
using AscendC::RoundMode;

/// Stands for the type of the registers that a call is given.
struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    static_assert(regTrait.REG_NUM == 1 || sizeof(T) == 8, "davsim has RegTraitNumTwo for types of 64 bits");

    using ActualT = T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    static constexpr davsim::reg::Form davsim_form{davsim::lane_type_of<T>, REG_NUM == 2};

    DAVSIM_INLINE RegTensor() {} // NOLINT(modernize-use-equals-default): it must be inlined
    /// The same bits as another type.
    template <typename Other>
    DAVSIM_INLINE explicit RegTensor(const RegTensor<Other>& other) : reg{other.reg[0]} {}

    davsim::reg::Register reg[REG_NUM];
};

struct MaskReg : davsim::reg::Mask {};
struct UnalignReg : davsim::reg::Remainder {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct AddrReg {
    int32_t davsim_bytes = 0;
};

enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern : uint8_t { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class HighLowPart : uint8_t { LOWEST, HIGHEST };
enum class RegLayout : int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode : int8_t { UNKNOWN = -1, NO_SAT, SAT };

} // namespace Reg

namespace MicroAPI = Reg;

} // namespace AscendC

namespace davsim::ascendc {

/// Keeps a call on registers apart from the one on masks that has its name.
template <typename Registers>
using IfRegisters = std::enable_if_t<Registers::REG_NUM != 0, int>;

template <typename T, const AscendC::Reg::RegTrait& trait>
constexpr uint32_t mask_lane_bytes = sizeof(T) / trait.REG_NUM;

/// VLn has the first n lanes, H the first half, Q the first quarter, M3 and M4 every third or fourth, and ALLF none.
DAVSIM_INLINE AscendC::Reg::MaskReg patterned_mask(AscendC::Reg::MaskPattern pattern, uint32_t lane_bytes) {
    using Pattern = AscendC::Reg::MaskPattern;
    const uint32_t lanes = reg::register_bytes / lane_bytes;
    const auto number = static_cast<uint32_t>(pattern);
    const uint32_t count = pattern == Pattern::ALLF                            ? 0
                           : pattern == Pattern::H                             ? lanes / 2
                           : pattern == Pattern::Q                             ? lanes / 4
                           : pattern == Pattern::ALL || pattern >= Pattern::M3 ? lanes
                           : pattern <= Pattern::VL4                           ? number
                                                                               : 1U << (number - 2);
    AscendC::Reg::MaskReg mask;
    reg::make_mask(&mask, lane_bytes, count, pattern == Pattern::M3 ? 3 : pattern == Pattern::M4 ? 4 : 1);
    return mask;
}

} // namespace davsim::ascendc

namespace AscendC::Reg {

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
DAVSIM_INLINE MaskReg CreateMask() {
    return davsim::ascendc::patterned_mask(mode, davsim::ascendc::mask_lane_bytes<T, regTrait>);
}

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
DAVSIM_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
    constexpr uint32_t lane_bytes = davsim::ascendc::mask_lane_bytes<T, regTrait>;
    constexpr uint32_t lanes = GetVecLen() / lane_bytes;
    MaskReg mask;
    davsim::reg::make_mask(&mask, lane_bytes, scalarValue);
    scalarValue = scalarValue < lanes ? 0 : scalarValue - lanes;
    return mask;
}

template <typename T>
DAVSIM_INLINE MaskReg MoveMask() {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask is for types of 16 and 32 bits");
    MaskReg mask;
    davsim::reg::spread_mask(&mask, sizeof(T), davsim::ascendc::vector_mask_word(false),
                             davsim::ascendc::vector_mask_word(true));
    return mask;
}

template <typename T = DefaultType, int16_t offset, typename U>
DAVSIM_INLINE void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg) {
    constexpr int lane_bytes = sizeof(typename U::ActualT);
    static_assert((lane_bytes == 2 || lane_bytes == 4) && offset >= 0 && offset < 8 * lane_bytes,
                  "MaskGenWithRegTensor takes an offset below 16 for 16 bits, and below 32 for 32 bits");
    davsim::reg::extract_mask(&dst, lane_bytes, srcReg.reg, offset);
}

template <typename T>
DAVSIM_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                    uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                                    uint32_t stride3 = 0) {
    return {
        static_cast<int32_t>((index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * sizeof(T))};
}

} // namespace AscendC::Reg
