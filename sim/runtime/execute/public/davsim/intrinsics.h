// The mini intrinsic API: the machine itself, and enough to write a kernel. Ascend C is built on it.
// docs/intrinsics.md is its manual.
#pragma once

#include "davsim/intrinsics/copy.h"
#include "davsim/intrinsics/core.h"
#include "davsim/intrinsics/cube.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/meeting.h"
#include "davsim/intrinsics/rearrange.h"
#include "davsim/intrinsics/reduce.h"
#include "davsim/intrinsics/select.h"
#include "davsim/intrinsics/sync.h"
#include "davsim/intrinsics/vector.h"
