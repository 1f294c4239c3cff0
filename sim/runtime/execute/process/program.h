// The runtime's start and end in the user's process.
#pragma once

#include <string_view>

#include "common/protocol/host_script.h"
#include "common/protocol/messages.h"

namespace davsim::execute {

/// Makes the process's device from what davsim sends, and ends the process if davsim did not start it.
void connect_to_davsim();

/// What davsim has sent.
const protocol::Setup& program_setup();

/// Ends the program for a fault that is davsim's own.
[[noreturn]] void fail(std::string_view cause);

/// A launch of a script.
void repeat_launch(const protocol::KernelCall& call);

} // namespace davsim::execute
