#include "tools/cli/logging.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace davsim::cli {

void start_logging() {
    spdlog::set_default_logger(spdlog::stderr_color_mt("davsim"));
    spdlog::set_pattern("[%T.%e] %^%l%$: %v");
    spdlog::set_level(spdlog::level::warn);
}

void log_verbosely() { spdlog::set_level(spdlog::level::debug); }

} // namespace davsim::cli
