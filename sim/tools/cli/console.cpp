#include "tools/cli/console.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "common/base/error.h"

namespace davsim::cli {
namespace {

using namespace std::chrono_literals;

bool is_terminal(std::FILE* stream) {
    const char* kind = std::getenv("TERM");
    return isatty(fileno(stream)) != 0 && (!kind || std::string_view(kind) != "dumb");
}

} // namespace

report::Style style_for(std::FILE* stream) {
    const char* refused = std::getenv("NO_COLOR");
    return {is_terminal(stream) && (!refused || *refused == '\0')};
}

void print(std::FILE* stream, std::string_view text) {
    // A report that a full disk has cut short must not end with status 0. A failure on stderr has nowhere to be told.
    std::fwrite(text.data(), 1, text.size(), stream);
    if ((std::fflush(stream) != 0 || std::ferror(stream) != 0) && stream == stdout) {
        throw InputError(fmt::format("cannot write to the standard output: {}", std::strerror(errno)));
    }
}

void Progress::show(std::string_view activity) {
    constexpr std::string_view clear_line = "\r\x1b[K";
    if (activity.empty()) {
        last_shown_ = Clock::now();
        print(stderr, std::exchange(on_screen_, false) ? clear_line : "");
        return;
    }
    const bool in_place = is_terminal(stderr);
    if (Clock::now() - last_shown_ >= (in_place ? 200ms : 5s)) {
        last_shown_ = Clock::now();
        on_screen_ = in_place;
        print(stderr, fmt::format("{}davsim: {}{}", in_place ? clear_line : "", report::printable(activity),
                                  in_place ? "" : "\n"));
    }
}

} // namespace davsim::cli
