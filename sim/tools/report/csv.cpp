#include "tools/report/csv.h"

#include "common/base/text.h"

namespace davsim::report {
namespace {

/// A signed number with a suffix, such as -1.5e3f or -2 GB/s, can call nothing.
bool is_signed_number(std::string_view text) {
    return text.find_first_of("+-") == 0 && text.find_first_of("0123456789.") == 1 &&
           text.find_first_not_of("0123456789.+-abcdefxulABCDEFXULkKMGTiHzns/ ") == std::string_view::npos;
}

} // namespace

std::string csv_cell(std::string_view text) {
    // An apostrophe in front keeps a spreadsheet from running it.
    const bool starts_formula = text.find_first_of("=+-@\t\r\n") == 0 && !is_signed_number(text);
    const std::string cell = (starts_formula ? "'" : "") + std::string(text);
    return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + replaced(cell, "\"", "\"\"") + '"';
}

} // namespace davsim::report
