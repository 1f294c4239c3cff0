// SIMT, as it is on the Ascend 950. docs/simt.md lists what there is.
#pragma once

#include "simt_api/device_atomic_functions.h"
#include "simt_api/device_functions.h"
#include "simt_api/device_sync_functions.h"
#include "simt_api/device_warp_functions.h"
#include "simt_api/math_functions.h"
#include "simt_api/vector_functions.h"
