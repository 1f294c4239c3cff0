// The framework's part in running an operator. A kernel is compiled for one tiling key, so the operator's host code is
// a program of its own, which runs first.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim::operators {

/// That program's `main`. It reads a Request (davsim/operator_call.h) from one file, checks the call against the OpDef,
/// runs the operator's own functions to infer and to tile, and writes the Answer to another.
DAVSIM_EXPORT int answer_request(const char* request_file, const char* answer_file);

/// For the program that launches the kernel, with a Plan's `questions`. It asks the chip what the tiling function
/// asked, so that the trace is re-timed only for hardware that would get the same tiling.
DAVSIM_EXPORT void ask_chip(uint32_t questions);

} // namespace davsim::operators
