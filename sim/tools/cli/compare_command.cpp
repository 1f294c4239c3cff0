#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/units.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/report/comparison_output.h"
#include "tools/report/page.h"

namespace davsim::cli {

int compare_command(const CompareCommand& command) {
    constexpr uint64_t most_report_bytes = GiB;
    std::vector<report::NamedReport> reports;
    std::vector<report::NamedPage> pages;
    for (const std::string& file : command.reports) {
        if (std::error_code error; std::filesystem::file_size(file, error) > most_report_bytes && !error) {
            throw InputError(
                fmt::format("{} is larger than the limit of {} for a report", file, format_bytes(most_report_bytes)));
        }
        reports.push_back({file, read_file(file)});
        // A web page serves as the report that it holds.
        if (std::string& text = reports.back().json; report::data_of_page(text)) {
            pages.push_back({file, std::move(text)});
            text = report::report_in(pages.back());
        }
    }
    reserve_output_files({command.json_file, command.html_file});
    const report::Comparison comparison = report::compare(reports, command.max_slowdown_percent);
    if (!command.json_file.empty()) {
        write_file(command.json_file, report::comparison_json(comparison));
    }
    if (!command.html_file.empty()) {
        write_file(command.html_file, report::comparison_page(comparison, pages));
    }
    print(stdout, report::comparison_text(comparison, style_for(stdout)));
    return comparison.passes() ? Fine : ProgramIsWrong;
}

} // namespace davsim::cli
