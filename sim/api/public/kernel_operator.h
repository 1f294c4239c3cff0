#pragma once

#include "ascendc/tensor.h"
#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_cast.h"
#include "davsim/intrinsics.h"
