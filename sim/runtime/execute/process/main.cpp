// Only in the shared runtime, so that a test can link the rest and make a device of its own.
#include "runtime/execute/process/program.h"

namespace {

[[gnu::constructor]] void start_runtime() { davsim::execute::connect_to_davsim(); }

} // namespace
