// The host side of the high-level functions.
#pragma once

#include <iostream> // Host code uses it without asking, as the vendor's header brings it in

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/math_tiling.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/row_tiling.h"
