// The log that --verbose shows.
#pragma once

namespace davsim::cli {

/// Sends the log to stderr, and shows only warnings.
void start_logging();
void log_verbosely();

} // namespace davsim::cli
