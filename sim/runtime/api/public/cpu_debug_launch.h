// The vendor's CPU build needs this for `<<<>>>`.
#pragma once

#include "tikicpulib.h"
