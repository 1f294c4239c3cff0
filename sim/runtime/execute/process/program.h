#pragma once

#include <string_view>

namespace davsim::execute {

/// Makes the process's device from what davsim sends, and ends the process if davsim did not start it.
void connect_to_davsim();

/// Ends the program for a fault that is davsim's own.
[[noreturn]] void fail(std::string_view cause);

} // namespace davsim::execute
