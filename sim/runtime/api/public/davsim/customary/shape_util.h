// The functions of opbase's util/shape_util.h, for a build that is not given that library.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace Ops::Base {

/// A scalar has the axis 0.
template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    const auto signed_rank = static_cast<int64_t>(rank);
    const auto signed_axis = static_cast<int64_t>(axis);
    return signed_axis == 0 || (signed_axis >= -signed_rank && signed_axis < signed_rank);
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
    bool unknown = false;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        unknown |= shape[i] == ge::UNKNOWN_DIM;
    }
    return unknown;
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    for (shape.SetScalar(); rank > 0; --rank) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
}

} // namespace Ops::Base
