// How the Ascend 950's calls on tensors reach the runtime.
#pragma once

#include "ascendc/vector_cast.h"
#include "davsim/complex.h"
#include "davsim/intrinsics/lane_map.h"

namespace davsim::ascendc {

/// `run_lane_map` under the core's mask and saturation flags.
DAVSIM_EXPORT_AS(Vector)
void lane_call(LaneMap map, const LaneRequest& request, const LaneOperand& d, const LaneSources& sources);
/// As `vector_call`, for the functions that otherwise take subnormal numbers for zero.
DAVSIM_EXPORT_AS(Vector)
void subnormal_call(Arithmetic arithmetic, const LaneRequest& request, const Strided& d, const Strided& a,
                    const Strided& b = {});
/// Stops the program for a mode that is none of the six that round.
DAVSIM_EXPORT_AS(Query) Rounding rounding_of(AscendC::RoundMode mode);

template <typename T>
inline constexpr bool is_tensor = false;
template <typename T>
inline constexpr bool is_tensor<AscendC::LocalTensor<T>> = true;

/// The element type of whichever is a tensor.
template <typename A, typename B>
using ElementOf = typename std::conditional_t<is_tensor<A>, A, B>::PrimType;

template <typename T>
DAVSIM_INLINE constexpr DataType lane_type() {
    if constexpr (is_held_as_bits<T>) {
        return lane_type_of<T>;
    } else {
        return element_type<T>();
    }
}

template <typename T>
DAVSIM_INLINE LaneOperand lanes_of(const AscendC::LocalTensor<T>& tensor, Strides strides = {}) {
    return in_lanes({tensor.davsim_address(), strides}, lane_type<T>());
}

/// A tensor's lanes, or a scalar as a T.
template <typename T, typename Given>
DAVSIM_INLINE LaneOperand source_of(const Given& given, Strides strides = {}) {
    if constexpr (is_tensor<Given>) {
        return lanes_of(given, strides);
    } else {
        return in_all_lanes(bits_of_value(static_cast<T>(given)), lane_type<T>());
    }
}

/// Two sources, of which one is a scalar. If both are given as tensors, the scalar is the first element of the one at
/// `scalar_index`.
template <typename A, typename B>
DAVSIM_INLINE LaneSources with_scalar(const A& a, const B& b, int scalar_index, Strides a_strides = {},
                                      Strides b_strides = {}) {
    LaneSources sources{source_of<ElementOf<A, B>>(a, a_strides), source_of<ElementOf<A, B>>(b, b_strides)};
    if constexpr (is_tensor<A> && is_tensor<B>) {
        LaneOperand& scalar = scalar_index == 0 ? sources.a : sources.b;
        scalar = in_one_element(scalar.place.address, scalar.type);
    }
    return sources;
}

} // namespace davsim::ascendc

#define DAVSIM_INTEGERS DAVSIM_8_BITS, int16_t, int32_t, DAVSIM_UNSIGNED, DAVSIM_64_BITS
#define DAVSIM_ANY_NUMBER DAVSIM_FLOATS, DAVSIM_NOT_FLOATS
/// The call's name and what it computes, as a LaneMap.
#define DAVSIM_MAP(Name, op)                                                                                           \
    davsim::LaneMap { #Name, davsim::LaneOp::op }
