// What other pages take from the page of a run: its report, and a launch to play.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davsim::report {

struct NamedPage {
    std::string name;
    std::string html; ///< From `html_text`, of this or any other version of davsim
};

/// As JSON. Throws InputError if it is not the page of a run, or has left launches out.
std::string report_in(const NamedPage& page);

/// The JSON object `data` with the member "playbacks": a `Playback` of web/play/data.d.ts for each page that has one.
/// That is the longest launch, on the cores with most of its critical path, for as long as there is room.
std::string with_playbacks(std::string_view data, const std::vector<NamedPage>& pages);

} // namespace davsim::report
