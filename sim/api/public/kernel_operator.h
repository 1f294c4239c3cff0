#pragma once

#include "davsim/intrinsics.h"
