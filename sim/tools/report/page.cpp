#include "tools/report/page.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/text.h"

namespace davsim::report {
namespace {

namespace fs = std::filesystem;

/// One element for each file, the shared ones first.
std::string inlined(std::string_view tag, std::string_view extension, std::string_view view) {
    const fs::path web = data_dir() / "web";
    std::string html;
    for (const fs::path& folder : {web, web / "play", web / view}) {
        std::vector<fs::path> files(fs::directory_iterator(folder), {});
        std::ranges::sort(files);
        for (const fs::path& file : files) {
            if (file.extension() == extension) {
                html += fmt::format("<{0}>\n{1}</{0}>\n", tag, read_file(file));
            }
        }
    }
    return html;
}

} // namespace

std::string page_text(std::string_view title, std::string_view view, std::string_view json) {
    // JSON has a '<' only inside a string, where it can be escaped. Then nothing in it can end the script element.
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
{}</head>
<body>
<noscript>This page is drawn by the script inside it. It makes no request to a network.</noscript>
<script type="application/json" id="davsim-data">{}</script>
<script type="text/plain" id="d3-licence">
{}</script>
<script>
{}</script>
{}</body>
</html>
)",
                       replaced(replaced(std::string(title), "&", "&amp;"), "<", "&lt;"),
                       inlined("style", ".css", view), replaced(std::string(json), "<", "\\u003c"),
                       read_file(data_dir() / "d3/LICENSE"), read_file(data_dir() / "d3/d3.min.js"),
                       inlined("script", ".js", view));
}

std::optional<std::string_view> data_of_page(std::string_view text) {
    constexpr std::string_view opening = R"(<script type="application/json" id="davsim-data">)";
    const size_t found = text.find(opening);
    if (found == std::string_view::npos) {
        return std::nullopt;
    }
    text.remove_prefix(found + opening.size());
    return text.substr(0, text.find('<'));
}

} // namespace davsim::report
