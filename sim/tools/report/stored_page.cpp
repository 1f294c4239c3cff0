// A page holds its data as JSON, so another command can read it back. A playback is cut out of the packed schedule that
// it finds there (see schedule_json.cpp): it keeps the tracks of one block's cores, and those only up to a time.
#include "tools/report/stored_page.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/base/error.h"
#include "tools/report/json_value.h"
#include "tools/report/page.h"
#include "tools/report/schedule_json.h"
#include "tools/report/stored_report.h"

namespace davsim::report {
namespace {

/// Of work and stalls, over all versions. A span takes about 14 B.
constexpr size_t most_played_spans = 300'000;
constexpr size_t numbers_in_span = 3;

template <typename Read>
auto read_page(const NamedPage& page, Read read) {
    try {
        return read(Json::parse(data_of_page(page.html).value_or("")));
    } catch (const Json::exception&) {
        throw InputError(fmt::format("{} is not a whole page from `davsim run --html`", page.name));
    }
}

/// In cycles, of a packed list of spans.
std::vector<int64_t> begins_of(const Json& spans) {
    std::vector<int64_t> begins;
    int64_t end = 0;
    for (size_t at = 0; at < spans.size(); at += numbers_in_span) {
        begins.push_back(end + spans.at(at).get<int64_t>());
        end = begins.back() + spans.at(at + 1).get<int64_t>();
    }
    return begins;
}

void shorten(Json& list, size_t size) {
    list.erase(list.begin() + static_cast<ptrdiff_t>(std::min(size, list.size())), list.end());
}

/// Keeps the `room` earliest spans of all tracks together, so that they all end at one time.
void cut_to(size_t room, Json& tracks) {
    std::vector<int64_t> all;
    for (const Json& track : tracks) {
        for (const char* kind : {"work", "stalls"}) {
            std::ranges::copy(begins_of(track.at(kind)), std::back_inserter(all));
        }
    }
    if (all.size() <= room) {
        return;
    }
    std::ranges::nth_element(all, all.begin() + static_cast<ptrdiff_t>(room));
    const int64_t until = all[room];
    for (Json& track : tracks) {
        for (const char* kind : {"work", "stalls"}) {
            const auto kept =
                std::ranges::count_if(begins_of(track.at(kind)), [&](int64_t begin) { return begin < until; });
            shorten(track.at(kind), numbers_in_span * kept);
        }
        shorten(track.at("footprints"), track.at("work").size() / numbers_in_span);
        track["until"] = track.at("until").is_null() ? until : std::min(until, track.at("until").get<int64_t>());
    }
}

/// Null if the page has no launch, or is of a davsim that packs schedules otherwise.
Json playback_of(const std::string& name, Json data, size_t room) {
    const Json* longest = longest_launch(data.at("report"));
    if (longest == nullptr) {
        return nullptr;
    }
    const size_t index = longest - &data.at("report").at("launches").at(0);
    Json& schedule = data.at("schedules").at(index);
    if (schedule.is_null() || schedule.value("format", 0) != packed_schedule_format) {
        return nullptr;
    }
    std::set<std::string> cores;
    Json tracks = Json::array();
    for (Json& track : schedule.at("tracks")) {
        cores.insert(track.at("core").get<std::string>());
        if (track.at("rank") == 0) {
            tracks.push_back(std::move(track));
        }
    }
    cut_to(room, tracks);
    schedule["tracks"] = std::move(tracks);
    schedule["dependencies"] = schedule["critical_path"] = Json::array();
    return {{"name", name},
            {"launch_number", data.at("launch_numbers").at(index)},
            {"launch_count", data.at("launch_count")},
            {"core_count", cores.size()},
            {"buffers", longest->at("buffers")},
            {"sources", data.at("sources")},
            {"schedule", std::move(schedule)}};
}

} // namespace

std::string report_in(const NamedPage& page) {
    return read_page(page, [&](const Json& data) {
        const size_t held = data.at("report").at("launches").size();
        if (const size_t count = data.at("launch_count"); held != count) {
            throw InputError(fmt::format("{} holds only {} of its run's {} launches; compare the report from --json",
                                         page.name, held, count));
        }
        return data.at("report").dump();
    });
}

std::string with_playbacks(std::string_view data, const std::vector<NamedPage>& pages) {
    Json playbacks = Json::array();
    for (const NamedPage& page : pages) {
        Json playback = read_page(page, [&](Json whole) {
            return playback_of(page.name, std::move(whole), most_played_spans / pages.size());
        });
        if (!playback.is_null()) {
            playbacks.push_back(std::move(playback));
        }
    }
    Json whole = Json::parse(data);
    whole["playbacks"] = std::move(playbacks);
    return dumped(whole);
}

} // namespace davsim::report
