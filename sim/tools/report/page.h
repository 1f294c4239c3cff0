// A web page in one file that works offline.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace davsim::report {

/// The page holds D3, and the scripts and styles of three folders: web, web/play and web/`view`. Those of a folder come
/// in the order of their names. The scripts find `json` parsed, as `davsim.data` (see web/base.js).
std::string page_text(std::string_view title, std::string_view view, std::string_view json);

/// The JSON that a page was made with. Nothing if the text is not one of davsim's pages.
std::optional<std::string_view> data_of_page(std::string_view text);

} // namespace davsim::report
