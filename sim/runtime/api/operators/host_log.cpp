// The log of an operator's host code. Errors are kept, to explain a call that the operator refuses. Other lines go to
// stderr if ASCEND_GLOBAL_LOG_LEVEL asks for them.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include "common/base/text.h"
#include "davsim/older_log.h"
#include "runtime/api/operators/host_state.h"

namespace davsim::operators {
namespace {

bool last_error_has(std::string_view text) {
    const std::vector<std::string>& errors = host_state().errors;
    return !errors.empty() && errors.back().find(text) != std::string::npos;
}

void write_formatted(int level, const char* format, va_list arguments) {
    char line[MSG_LENGTH];
    std::vsnprintf(line, sizeof(line), format, arguments);
    const std::string text(trim(line));
    if (level != DLOG_ERROR) {
        std::fprintf(stderr, "%s\n", text.c_str());
    } else if (!last_error_has(text)) {
        // Projects log an error, and then report it again in fewer words.
        host_state().errors.push_back(text);
    }
}

} // namespace

bool is_logged(int level) {
    const char* const least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return level == DLOG_ERROR || (least != nullptr && level >= std::strtol(least, nullptr, 10));
}

void write_log(int level, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_formatted(level, format, arguments);
    va_end(arguments);
}

int32_t report_error(const char* code, const std::vector<const char*>& keys, const std::vector<const char*>& values) {
    if (!std::ranges::all_of(values, last_error_has)) {
        std::vector<std::string> parts;
        for (size_t i = 0; i < std::min(keys.size(), values.size()); ++i) {
            parts.push_back(fmt::format("{} = {}", keys[i], values[i]));
        }
        host_state().errors.push_back(fmt::format("{}: {}", code, join(parts, ", ")));
    }
    return 0;
}

} // namespace davsim::operators

int32_t CheckLogLevel(int32_t /*module*/, int32_t level) { return davsim::operators::is_logged(level); }

void DlogRecord(int32_t /*module*/, int32_t level, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (davsim::operators::is_logged(level)) {
        davsim::operators::write_formatted(level, format, arguments);
    }
    va_end(arguments);
}
