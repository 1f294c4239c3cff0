// A web page in one file that works offline.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace davsim::report {

/// The page holds the shared style and scripts of `sim/tools/report/web` and `web/play`, then the scripts and styles in
/// its folder `view`, in the order of their names. They find `json` parsed, as `davsim.data`, and draw in `davsim.show`
/// (see web/base.js).
std::string page_text(std::string_view title, std::string_view view, std::string_view json);

/// The JSON that a page was made with. Nothing if the text is not one of davsim's pages.
std::optional<std::string_view> data_of_page(std::string_view text);

} // namespace davsim::report
