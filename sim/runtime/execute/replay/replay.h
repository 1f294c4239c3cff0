#pragma once

#include "davsim/annotations.h"

namespace davsim::execute {

/// Makes the calls and launches of the script in this file, with the kernels of the program that wrote it.
DAVSIM_HOST_EXPORT void replay_script(const char* file);

} // namespace davsim::execute
