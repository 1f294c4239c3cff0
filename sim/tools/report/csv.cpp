#include "tools/report/csv.h"

#include <regex>

#include "common/base/text.h"

namespace davsim::report {
namespace {

/// A signed number, bare or as C++ writes one, such as -1.5e3f or -0x10UL, has nothing to work out.
bool is_signed_number(std::string_view text) {
    static const std::regex number(R"([-+](0[xX][[:xdigit:]]+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)[fFuUlL]{0,3})");
    constexpr size_t longest_number = 64;
    return text.size() <= longest_number && std::regex_match(text.begin(), text.end(), number);
}

} // namespace

std::string csv_cell(std::string_view text) {
    // An apostrophe in front keeps a spreadsheet from running it. Text that looks guarded already gets another, so
    // that a reader can tell the two apart.
    const size_t first = text.find_first_not_of("' ");
    const bool starts_formula =
        first != std::string_view::npos && text.find_first_of("=+-@\t\r\n") == first && !is_signed_number(text);
    const std::string cell = (starts_formula ? "'" : "") + std::string(text);
    return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + replaced(cell, "\"", "\"\"") + '"';
}

} // namespace davsim::report
