// Ascend C: the header that kernels include.
//
// Most calls are thin templates in namespace AscendC, with the vendor's names and parameters. Each checks its element
// types (ascendc/accepted_types.h), turns its tensors into untyped addresses, and calls a function that the prebuilt
// runtime exports. Each header declares those functions itself, mostly in namespace davsim::ascendc.
//
// The templates are inlined into the kernel, and what the optimiser leaves of them is timed as the kernel's own scalar
// work. So a change to them can change cycles. Members whose names start with `davsim_` are not the vendor's.
#pragma once

#include "ascendc/cross_core.h"
#include "ascendc/custom_pool.h"
#include "ascendc/data_copy.h"
#include "ascendc/data_copy_layout.h"
#include "ascendc/debug.h"
#include "ascendc/filter.h"
#include "ascendc/fixpipe.h"
#include "ascendc/internals.h"
#include "ascendc/later_math.h"
#include "ascendc/later_types.h"
#include "ascendc/layout.h"
#include "ascendc/library_constants.h"
#include "ascendc/load_data.h"
#include "ascendc/math.h"
#include "ascendc/matmul.h"
#include "ascendc/mmad.h"
#include "ascendc/pipe.h"
#include "ascendc/quantization.h"
#include "ascendc/queue.h"
#include "ascendc/rows/normalize.h"
#include "ascendc/rows/reduce.h"
#include "ascendc/rows/reshape.h"
#include "ascendc/rows/softmax.h"
#include "ascendc/scalar_bits.h"
#include "ascendc/sync.h"
#include "ascendc/system.h"
#include "ascendc/tensor.h"
#include "ascendc/tensor_list.h"
#include "ascendc/tensor_trait.h"
#include "ascendc/tiling.h"
#include "ascendc/undocumented.h"
#include "ascendc/utilities.h"
#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_cast.h"
#include "ascendc/vector_rearrange.h"
#include "ascendc/vector_reduce.h"
#include "ascendc/vector_select.h"
#include "ascendc/vector_sort.h"
#include "davsim/builtins.h"
#include "davsim/intrinsics.h"
#include "davsim/language.h"

#if DAVSIM_ARCH == 3510
#include "ascendc/ascend950/complex.h"
#include "ascendc/ascend950/copy.h"
#include "ascendc/ascend950/cube.h"
#include "ascendc/ascend950/limits.h"
#include "ascendc/ascend950/math.h"
#include "ascendc/ascend950/scalar.h"
#include "ascendc/ascend950/sort.h"
#include "ascendc/ascend950/threads.h"
#include "ascendc/ascend950/vector.h"
#include "ascendc/reg/intrinsics.h"
#elif DAVSIM_ARCH == 3002
#include "ascendc/scatter.h"
#endif
