// CSV that is safe to open in a spreadsheet.
#pragma once

#include <string>
#include <string_view>

namespace davsim::report {

/// The user's text as one cell: quoted where it has to be, and never a formula to a spreadsheet.
std::string csv_cell(std::string_view text);

} // namespace davsim::report
