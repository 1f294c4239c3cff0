// The tensor API of the Ascend 950, AscendC::Te: tensors that carry their layouts, and copies that follow from those.
#pragma once

#if DAVSIM_ARCH != 3510
#error "The tensor API is for the Ascend 950: pass --hw ascend950pr"
#endif

#include "kernel_operator.h"
#include "tensor_api/atoms.h"
