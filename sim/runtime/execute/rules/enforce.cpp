// Holds a value or a condition to its row in table.cpp, and words the finding.

#include <fmt/args.h>
#include <fmt/core.h>

#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/rules/table.h"

namespace davsim::execute {
namespace {

std::string breach_message(const RuleRow& row, uint64_t value) {
    if (!row.bounds) {
        return std::string(row.subject);
    }
    const auto [least, most, multiple] = *row.bounds;
    const std::string given = fmt::format("{} is {}", row.subject, static_cast<int64_t>(value));
    if (row.breach == Breach::Wraps) {
        return fmt::format("{}, but its field holds 0 to {}, so the chip takes it as {}", given, most, value & most);
    }
    return value % multiple != 0 ? fmt::format("{}, but must be a multiple of {}", given, multiple)
                                 : fmt::format("{}, but must be {} to {}", given, least, most);
}

[[gnu::cold]] void report_row(const RuleRow& row, std::string message) {
    if (row.core && running.core && !running.core->info.has(*row.core)) {
        return;
    }
    Problem problem{row.kind,
                    row.breach == Breach::Tolerated ? Severity::Warning : Severity::Error,
                    std::move(message),
                    fmt::format("{} (the vendor's page: {})", row.fix, row.page),
                    {{running.site}}};
    if (row.breach == Breach::Stops) {
        device().stop(std::move(problem));
    }
    device().report(std::move(problem));
}

} // namespace
} // namespace davsim::execute

namespace davsim {

uint64_t checked(Rule rule, uint64_t value) {
    const execute::RuleRow& row = execute::rule_rows()[index_of(rule)];
    const auto& bounds = row.bounds;
    if (bounds && value >= bounds->least && value <= bounds->most &&
        (bounds->multiple == 1 || value % bounds->multiple == 0)) {
        return value;
    }
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::report_row(row, execute::breach_message(row, value));
    return row.breach == execute::Breach::Wraps ? value & bounds->most : value;
}

void report_breach(Rule rule, std::initializer_list<std::string_view> particulars) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const execute::RuleRow& row = execute::rule_rows()[index_of(rule)];
    fmt::dynamic_format_arg_store<fmt::format_context> blanks;
    for (const std::string_view particular : particulars) {
        blanks.push_back(particular);
    }
    execute::report_row(row, fmt::vformat(row.subject, blanks));
}

} // namespace davsim
