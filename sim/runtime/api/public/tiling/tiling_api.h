// The host side of the high-level functions.
#pragma once

#include <iostream> // Host code uses it without asking, as the vendor's header brings it in

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/math_tiling.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/row_tiling.h"

#ifdef DAVSIM_OPERATOR_HOST
// Tiling code counts on getting these from here.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

/// Of a kernel's constants, the vendor's host code has these, with types of their own.
namespace AscendC {
inline namespace davsim_host {
constexpr uint32_t ONE_BLK_SIZE = davsim::block_bytes;
constexpr uint32_t BLOCK_CUBE = 16;
} // namespace davsim_host
} // namespace AscendC
#endif
