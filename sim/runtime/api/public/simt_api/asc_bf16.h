// SIMT's functions of `bfloat16_t`, and of pairs of them.
#pragma once

#include "simt_api/asc_simt.h"
#include "simt_api/narrow_floats.h"

DAVSIM_NARROW_FLOAT(bfloat16, bfloat16_t, bfloat16x2_t)
DAVSIM_FOR_ROUNDINGS(DAVSIM_CONVERSION, __half2bfloat16, half, bfloat16_t)
DAVSIM_INLINE bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
DAVSIM_INLINE bfloat16x2_t __float2bfloat162_rn(float x) { return __bfloat162bfloat162(__float2bfloat16(x)); }
