#include "davsim/intrinsics.h"
