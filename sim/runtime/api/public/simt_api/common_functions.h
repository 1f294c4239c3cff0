// Every header of SIMT includes this. `asc_vf_call` and the built-in variables need none.
#pragma once

#if defined(DAVSIM_COMPILING) && DAVSIM_ARCH != 3510
#error this header is for SIMT, which this chip lacks: use --hw ascend950pr
#endif

#include "davsim/simt.h"
