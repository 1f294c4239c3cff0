// The terminal that davsim may be writing to.
#pragma once

#include <chrono>
#include <cstdio>
#include <functional>
#include <string_view>

#include "tools/report/style.h"

namespace davsim::cli {

/// Colour only on a terminal, and not where NO_COLOR is set.
report::Style style_for(std::FILE* stream);

void print(std::FILE* stream, std::string_view text);

/// Says on stderr what a long run is doing: in place on a terminal, and now and then on a line of its own elsewhere.
class Progress {
public:
    Progress() = default;
    ~Progress() { show(""); }
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    /// An empty activity clears the line.
    void show(std::string_view activity);

    /// For the options of a run, which must not outlive this.
    std::function<void(std::string_view)> reporter() {
        return [this](std::string_view activity) { show(activity); };
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point last_shown_ = Clock::now();
    bool on_screen_ = false;
};

} // namespace davsim::cli
