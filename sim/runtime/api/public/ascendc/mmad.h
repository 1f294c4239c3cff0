// The Cube's product, and the modes that it runs in.
#pragma once

#include "ascendc/accepted_types.h"

namespace davsim::cube {

/// The fields of the same names in Product, of davsim/intrinsics/cube.h.
struct Form {
    bool sparse = false;
    bool scaled = false;
    bool row_in_fractals = false;
};

/// Whether operands of this type always have MX scales, so that Mmad on them is MmadMx.
template <typename T>
inline constexpr bool has_mx_scales = is_small_float(type_of<T>) && bits_of(type_of<T>) == 4;

} // namespace davsim::cube

namespace AscendC {

struct MmadParams {
    DAVSIM_INLINE constexpr MmadParams() {}
    DAVSIM_INLINE constexpr MmadParams(int64_t rows, int64_t columns, int64_t depth, uint8_t unit, bool fromBiasTable,
                                       bool fromZero)
        : m(davsim::narrow<uint16_t>(rows, "m")), n(davsim::narrow<uint16_t>(columns, "n")),
          k(davsim::narrow<uint16_t>(depth, "k")), unitFlag(unit), cmatrixSource(fromBiasTable),
          cmatrixInitVal(fromZero) {}
    DAVSIM_INLINE constexpr MmadParams(int64_t rows, int64_t columns, int64_t depth, bool accumulate, int32_t offset,
                                       bool sparse, bool winogradA, bool winogradB)
        : m(davsim::narrow<uint16_t>(rows, "m")), n(davsim::narrow<uint16_t>(columns, "n")),
          k(davsim::narrow<uint16_t>(depth, "k")), isBias(accumulate), fmOffset(offset), enSsparse(sparse),
          enWinogradA(winogradA), enWinogradB(winogradB) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false; ///< The older way to say `cmatrixInitVal = false`
    // Atlas A2 ignores these four.
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;

    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
#if DAVSIM_ARCH == 3510
    bool disableGemv = false;

    DAVSIM_INLINE constexpr davsim::cube::Form davsim_form(bool scaled) const { return {false, scaled, disableGemv}; }
#else
    DAVSIM_INLINE static constexpr davsim::cube::Form davsim_form(bool /*scaled*/) { return {}; }
#endif
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

} // namespace AscendC

namespace davsim::cube {

struct OperandTypes {
    DataType c;
    DataType a;
    DataType b;
};

/// `bias` is null if the call has none.
DAVSIM_EXPORT_AS(Cube)
void ascendc_mmad(Address c, Address a, Address b, const Address* bias, OperandTypes types,
                  const AscendC::MmadParams& params, Form form = {});

} // namespace davsim::cube

namespace davsim::ascendc {

DAVSIM_EXPORT void set_hf32(bool enabled);
DAVSIM_EXPORT void set_hf32_ties_to_zero(bool to_zero);

} // namespace davsim::ascendc

namespace AscendC {

template <typename T, typename U, typename S>
DAVSIM_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                        const MmadParams& params) {
    davsim::cube::ascendc_mmad(dst.davsim_address(), fm.davsim_address(), filter.davsim_address(), nullptr,
                               {DAVSIM_ACCEPTED_FROM(Mmad, T, U), davsim::type_of<U>, davsim::type_of<S>}, params,
                               params.davsim_form(davsim::cube::has_mx_scales<U>));
}

template <typename T, typename U, typename S, typename V>
DAVSIM_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                        const LocalTensor<V>& bias, const MmadParams& params) {
    if constexpr (!std::is_same_v<T, V>) {
        davsim::unsupported("Mmad with a bias of another type than the result's",
                            "DataCopy widens half to float on the way to the bias table");
    }
    const davsim::Address bias_address = bias.davsim_address();
    davsim::cube::ascendc_mmad(dst.davsim_address(), fm.davsim_address(), filter.davsim_address(), &bias_address,
                               {DAVSIM_ACCEPTED_FROM(Mmad, T, U), davsim::type_of<U>, davsim::type_of<S>}, params,
                               params.davsim_form(davsim::cube::has_mx_scales<U>));
}

template <typename T = int32_t, typename U = int8_t>
DAVSIM_INLINE void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                                  const MmadParams& params) {
    davsim::cube::ascendc_mmad(dst.davsim_address(), fm.davsim_address(), filter.davsim_address(), nullptr,
                               {DAVSIM_ACCEPTED_FROM(MmadWithSparse, T, U), davsim::type_of<U>, davsim::type_of<U>},
                               params, {true});
}

DAVSIM_INLINE void SetHF32Mode(bool enabled) { davsim::ascendc::set_hf32(enabled); }
DAVSIM_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
DAVSIM_INLINE void SetHF32TransMode(bool toZero) { davsim::ascendc::set_hf32_ties_to_zero(toZero); }
DAVSIM_INLINE void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

/// The order in which the fractals of C are made changes no value. The timing model takes it to be the FixPipe's.
DAVSIM_INLINE void SetMMLayoutTransform(bool /*columnMajor*/) { davsim::charge(davsim::LibraryCost::Call); }
DAVSIM_INLINE void SetMMRowMajor() { SetMMLayoutTransform(false); }
DAVSIM_INLINE void SetMMColumnMajor() { SetMMLayoutTransform(true); }

} // namespace AscendC
