// Lets `transfer_bytes` take a launch.
#pragma once

#include "common/base/bytes.h"
#include "common/isa/trace.h"

namespace davsim::isa {

inline auto members_of(Shape& v) { return std::tie(static_cast<ShapeFields&>(v), v.name, v.regions, v.function); }
inline auto members_of(const Shape& v) {
    return std::tie(static_cast<const ShapeFields&>(v), v.name, v.regions, v.function);
}

} // namespace davsim::isa
