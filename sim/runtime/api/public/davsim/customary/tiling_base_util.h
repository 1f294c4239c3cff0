// The functions of opbase's op_host/tiling_base_util.h, for a build that is not given that library.
#pragma once

#include "register/op_impl_registry.h"

namespace Ops::Base {

/// Whether the Vector unit works on registers.
inline bool IsRegbaseSocVersion(const gert::ExtendedKernelContext* /*context*/) {
    return platform_ascendc::PlatformAscendC(nullptr).GetVecRegLen() != 0;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one_element{1};
    return shape.IsScalar() ? one_element : shape;
}

} // namespace Ops::Base
