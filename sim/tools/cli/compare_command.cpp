#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/units.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/report/compare.h"

namespace davsim::cli {

int compare_command(const std::vector<std::string>& files) {
    constexpr uint64_t most_report_bytes = GiB;
    std::vector<report::NamedReport> reports;
    for (const std::string& file : files) {
        if (std::error_code error; std::filesystem::file_size(file, error) > most_report_bytes && !error) {
            throw InputError(
                fmt::format("{} is larger than the limit of {} for a report", file, format_bytes(most_report_bytes)));
        }
        reports.push_back({file, read_file(file)});
    }
    print(stdout, report::comparison_text(reports, style_for(stdout)));
    return Fine;
}

} // namespace davsim::cli
