#pragma once

namespace davsim::execute {

/// Makes the process's device from what davsim sends, and ends the process if davsim did not start it.
void connect_to_davsim();

} // namespace davsim::execute
