// The vendor's header for `assert` in device code.
#pragma once

#include "ascendc/debug.h"
