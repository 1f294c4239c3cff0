// What the vendor's compiler knows with no header: its types and its raw intrinsics. davsim includes this before a
// source that has device code ahead of any header of Ascend C.
#pragma once

#include "ascendc/cce_copy.h"
#include "ascendc/cce_cube.h"
#include "ascendc/cce_scalar.h"
#include "ascendc/cce_vector.h"
#include "ascendc/control_register.h"
#include "ascendc/cross_core.h"
#include "ascendc/utilities.h"

using float16_t = half;
using float32_t = float;
