// One of the vendor's other names for a part of Ascend C.
#pragma once

#include "lib/matmul_intf.h"
