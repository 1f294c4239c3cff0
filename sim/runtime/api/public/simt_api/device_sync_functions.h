// The barrier and the memory fences of a block of threads.
#pragma once

#include "simt_api/common_functions.h"

DAVSIM_INLINE void asc_syncthreads() { davsim::simt::warp::barrier(); }
DAVSIM_INLINE void asc_threadfence() { davsim::simt::warp::fence(); }
DAVSIM_INLINE void asc_threadfence_block() { davsim::simt::warp::fence(); }
