// The vendor's C API: the raw intrinsics under other names, with forms that take a count and forms that wait.
#pragma once

#include "c_api/scalar.h"
#ifdef DAVSIM_SIMT
#include "c_api/ascend950.h"
#include "c_api/cube_950.h"
#include "c_api/register_casts.h"
#else
#include "c_api/copy.h"
#include "c_api/cube.h"
#include "c_api/vector.h"
#endif
