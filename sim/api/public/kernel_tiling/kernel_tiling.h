#pragma once

#include "ascendc/cube_tiling.h"
