// The host side of the high-level functions.
#pragma once

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
