#pragma once

#include "ascendc/debug.h"
