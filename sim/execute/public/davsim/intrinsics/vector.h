// Operations of the Vector unit.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {}
