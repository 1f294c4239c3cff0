// One of the vendor's other names for a part of rt.h.
#pragma once

#include "rt.h"
