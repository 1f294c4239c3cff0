// An edit moves the lines below it, and a report holds no source. So the lines of two versions are paired by sequence
// alignment (Needleman and Wunsch): lines that keep the same pipes busy may pair, and those most alike do.
#include "tools/report/line_changes.h"

#include <algorithm>

#include <fmt/core.h>

namespace davsim::report {
namespace {

/// The table of scores has a cell for each pair of lines.
constexpr size_t most_pairs = 25'000'000;

/// 0 if they cannot be the same line. The same number counts least, since that is what an edit changes.
uint32_t likeness(const VersionLine& a, const VersionLine& b) {
    const bool is_in_place = a.file == b.file && a.line == b.line;
    return a.pipes != b.pipes
               ? 0
               : 2U + (a.file == b.file ? 2 : 0) + (a.instructions == b.instructions ? 2 : 0) + (is_in_place ? 1 : 0);
}

std::string place_of(const VersionLine& line) { return fmt::format("{}:{}", line.file, line.line); }

Change paired(const VersionLine& before, const VersionLine& after) {
    const std::string was = before.file != after.file   ? fmt::format(" (was {})", place_of(before))
                            : before.line != after.line ? fmt::format(" (was {})", before.line)
                                                        : "";
    return {place_of(after) + was, before.critical_us, after.critical_us};
}

} // namespace

std::vector<Change> line_changes(const std::vector<VersionLine>& before, const std::vector<VersionLine>& after) {
    if (before.size() * after.size() > most_pairs) {
        return {};
    }
    // The best score for the first i lines of one and the first j of the other.
    std::vector best(before.size() + 1, std::vector<uint32_t>(after.size() + 1));
    for (size_t i = 1; i <= before.size(); ++i) {
        for (size_t j = 1; j <= after.size(); ++j) {
            best[i][j] =
                std::max({best[i - 1][j], best[i][j - 1], best[i - 1][j - 1] + likeness(before[i - 1], after[j - 1])});
        }
    }
    // Walks back from the last cell. Where leaving a line out costs nothing, it has no partner.
    std::vector<Change> changes;
    for (size_t i = before.size(), j = after.size(); i > 0 || j > 0;) {
        if (i > 0 && best[i][j] == best[i - 1][j]) {
            --i;
            changes.push_back({place_of(before[i]) + " (gone)", before[i].critical_us, 0});
        } else if (i == 0 || best[i][j] == best[i][j - 1]) {
            --j;
            changes.push_back({place_of(after[j]) + " (new)", 0, after[j].critical_us});
        } else {
            changes.push_back(paired(before[--i], after[--j]));
        }
    }
    return changes;
}

} // namespace davsim::report
