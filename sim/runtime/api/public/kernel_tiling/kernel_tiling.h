// The tilings of the high-level functions, as plain structs that both a kernel and its host may hold.
#pragma once

#include "ascendc/cube_tiling.h"
#include "ascendc/rows/tilings.h"
