// Gives device code the bare name printf, which is the C library's here.
#pragma once

#include "ascendc/debug.h"
#include "ascendc/system.h"
