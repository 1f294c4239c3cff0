#pragma once

#include "ascendc/tensor.h"
#include "davsim/intrinsics.h"
