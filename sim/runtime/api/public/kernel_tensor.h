// One of the vendor's other names for a part of Ascend C.
#pragma once

#include "kernel_operator.h"
