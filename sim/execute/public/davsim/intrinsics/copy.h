// Copies between memories.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {}
