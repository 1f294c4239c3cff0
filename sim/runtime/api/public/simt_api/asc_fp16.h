// SIMT's functions of `half`, and of pairs of them.
#pragma once

#include "simt_api/asc_simt.h"
#include "simt_api/narrow_floats.h"

DAVSIM_NARROW_FLOAT(half, half, half2)
DAVSIM_FOR_ROUNDINGS(DAVSIM_CONVERSION, __bfloat162half, bfloat16_t, half)
DAVSIM_CONVERSION(__float2half_ro, Odd, float, half)
DAVSIM_PAIR_CONVERSION(__float22half2_ro, Odd, half, half2)
DAVSIM_SATURATING(__float2half_ro, Odd, float)
DAVSIM_SATURATING(__float22half2_ro, Odd, float2)
DAVSIM_FOR_ROUNDINGS(DAVSIM_SATURATING, __bfloat162half, bfloat16_t)
DAVSIM_FOR_ROUNDINGS(DAVSIM_SATURATING, __int2half, int)
DAVSIM_FOR_ROUNDINGS(DAVSIM_SATURATING, __uint2half, unsigned int)
