#pragma once

#include "ascendc/cube_tiling.h"
#include "ascendc/rows/tilings.h"
