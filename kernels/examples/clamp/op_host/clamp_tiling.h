#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

// The kernel sees a plain struct with these fields.
BEGIN_TILING_DATA_DEF(ClampTilingData)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, coreLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(float, low);
TILING_DATA_FIELD_DEF(float, high);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Clamp, ClampTilingData)

} // namespace optiling
