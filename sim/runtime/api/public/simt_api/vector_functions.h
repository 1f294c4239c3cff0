// The short vectors and their `make_` functions are in davsim/simt.h.
#pragma once

#include "simt_api/common_functions.h"
