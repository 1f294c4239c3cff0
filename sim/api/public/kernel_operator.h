// Ascend C, as it is on Atlas A2.
#pragma once

#include "ascendc/cross_core.h"
#include "ascendc/data_copy.h"
#include "ascendc/data_copy_layout.h"
#include "ascendc/debug.h"
#include "ascendc/load_data.h"
#include "ascendc/pipe.h"
#include "ascendc/queue.h"
#include "ascendc/sync.h"
#include "ascendc/system.h"
#include "ascendc/tensor.h"
#include "ascendc/tiling.h"
#include "ascendc/utilities.h"
#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_cast.h"
#include "davsim/intrinsics.h"
#include "davsim/language.h"
