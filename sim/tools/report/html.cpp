// The data of a run's page: `RunData` in web/run/data.d.ts. It is the JSON report of some of the launches, with their
// schedules, the host's calls and the sources that they name. Each of those has a limit, so a run of any length gives
// a page that a browser opens quickly.
#include "tools/report/html.h"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/report/json.h"
#include "tools/report/labels.h"
#include "tools/report/page.h"
#include "tools/report/schedule_budget.h"
#include "tools/report/schedule_json.h"
#include "tools/report/style.h"

namespace davsim::report {
namespace {

using results::LaunchFigures;

// Together these keep a page under 10 MB. An item takes about 12 B.
constexpr size_t most_page_launches = 32;
constexpr uint64_t most_page_items = 400'000;
constexpr uint64_t most_page_slices = 400'000;
constexpr size_t most_host_spans = 5'000;
constexpr uint64_t most_source_bytes = MiB;

/// The longest launch of each kernel, then the earliest of the rest. In the order of the run.
std::vector<size_t> chosen_launches(const std::vector<LaunchFigures>& launches) {
    std::vector<size_t> by_time(launches.size());
    std::iota(by_time.begin(), by_time.end(), 0);
    std::ranges::stable_sort(by_time, std::greater(), [&](size_t index) { return launches[index].time_us; });
    std::set<size_t> chosen;
    std::set<std::string_view> kernels;
    for (const size_t index : by_time) {
        if (chosen.size() < most_page_launches && kernels.insert(launches[index].kernel).second) {
            chosen.insert(index);
        }
    }
    for (size_t index = 0; index < launches.size() && chosen.size() < most_page_launches; ++index) {
        chosen.insert(index);
    }
    return {chosen.begin(), chosen.end()};
}

/// Max-min fair shares: from the smallest schedule up, each may take an equal part of the room that is left.
std::string schedule_list(const results::Run& run) {
    const auto clock = std::ranges::find(run.hardware, "clock", &results::Setting::key);
    std::vector<std::pair<uint64_t, size_t>> by_size;
    for (size_t index = 0; index < run.launches.size(); ++index) {
        if (run.launches[index].schedule) {
            by_size.emplace_back(item_count(*run.launches[index].schedule), index);
        }
    }
    std::ranges::sort(by_size);
    std::vector<std::string> schedules(run.launches.size(), "null");
    uint64_t room = most_page_items;
    size_t left = by_size.size();
    for (const auto& [items, index] : by_size) {
        const uint64_t share = room / left--;
        schedules[index] = schedule_json(*run.launches[index].schedule, std::get<double>(clock->value), share,
                                         most_page_slices / by_size.size());
        room -= std::min(items, share);
    }
    return join(schedules, ",");
}

std::string host_span_list(const std::vector<results::HostSpan>& spans) {
    std::vector<std::string> list;
    for (size_t index = 0; index < std::min(spans.size(), most_host_spans); ++index) {
        const auto& [lane, name, stream, bytes, begin_us, end_us, source] = spans[index];
        list.push_back(fmt::format(R"({{"lane":{},"name":{},"stream":{},"bytes":{},"begin":{:.4f},"end":{:.4f},{}}})",
                                   index_of(lane), json_string(name), stream, bytes, begin_us, end_us,
                                   location_members(source)));
    }
    return join(list, ",");
}

/// As text, since a script's numbers have only 53 bits.
std::string tiling_texts(const std::optional<results::Tiling>& tiling) {
    if (!tiling) {
        return "null";
    }
    std::vector<std::string> fields;
    for (const results::TilingField& field : tiling->fields) {
        fields.push_back(fmt::format("[{},{}]", json_string(field.name), json_string(text_of(field))));
    }
    return fmt::format(R"({{"key":"{}","fields":[{}]}})", tiling->key, join(fields, ","));
}

/// The files that the page links to, those of findings first, and the user's before a library's.
std::vector<std::string> files_named_in(const results::Run& run) {
    std::vector<std::string> files;
    std::vector<std::string> library_files;
    const auto add_once = [](std::vector<std::string>& list, const std::string& file) {
        if (!file.empty() && std::ranges::find(list, file) == list.end()) {
            list.push_back(file);
        }
    };
    const auto add = [&](const SourceLocation& source) {
        add_once(files, source.file);
        for (const LibraryLine& call : source.calls) {
            add_once(library_files, call.file);
        }
    };
    for (const results::Finding& finding : run.findings) {
        std::ranges::for_each(finding.locations, add, &results::FindingLocation::source);
    }
    for (const LaunchFigures& launch : run.launches) {
        std::ranges::for_each(launch.explanation.critical_path.lines, add, &results::LineTime::source);
        for (const results::Advice& advice : launch.explanation.advice) {
            std::ranges::for_each(advice.locations, add);
        }
        for (const results::BufferUse& buffer : launch.buffers) {
            std::ranges::for_each(buffer.pieces, add, &results::BufferPiece::source);
        }
        if (launch.schedule) {
            std::ranges::for_each(launch.schedule->operations, add, &results::Operation::source);
        }
    }
    std::ranges::for_each(run.host.spans, add, &results::HostSpan::source);
    for (const std::string& file : library_files) {
        add_once(files, file);
    }
    return files;
}

/// A trace may name any file, and a page is made to be passed on, so only sources and launch files go in. Throws
/// InputError with the reason, which the page shows in place of the text.
std::string source_text(const std::filesystem::path& file, uint64_t room, bool is_input) {
    constexpr std::array extensions{".asc", ".c",   ".cc",  ".cce", ".cpp", ".cxx", ".h",
                                    ".hh",  ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp"};
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(file, error);
    if (error) {
        throw InputError("it was not there when the page was written");
    }
    const std::string extension = lower_case(file.extension().string());
    const bool is_launch_file = is_input && (extension == ".yaml" || extension == ".yml");
    if (!is_launch_file && std::ranges::count(extensions, extension) == 0) {
        throw InputError("its name is not that of a C++ source");
    }
    if (size > room) {
        throw InputError(fmt::format("a page holds at most {} of source", format_bytes(most_source_bytes)));
    }
    return replaced(std::string(without_bom(read_file(file))), "\r", "");
}

std::string source_list(const results::Run& run) {
    std::vector<std::string> list;
    uint64_t room = most_source_bytes;
    for (const std::string& file : files_named_in(run)) {
        try {
            const std::string text = source_text(file, room, std::ranges::count(run.invocation.inputs, file) != 0);
            room -= std::min<uint64_t>(room, text.size());
            list.push_back(fmt::format(R"({{"file":{},"text":{}}})", json_string(file), json_string(text)));
        } catch (const InputError& refusal) {
            list.push_back(
                fmt::format(R"({{"file":{},"missing":{}}})", json_string(file), json_string(refusal.what())));
        }
    }
    return join(list, ",");
}

} // namespace

std::string html_text(const results::Run& run) {
    results::Run shown = run;
    shown.launches.clear();
    std::vector<std::string> numbers;
    for (const size_t index : chosen_launches(run.launches)) {
        shown.launches.push_back(run.launches[index]);
        numbers.push_back(std::to_string(index + 1));
    }
    std::vector<std::string> settings;
    settings.reserve(run.hardware.size());
    for (const results::Setting& setting : run.hardware) {
        settings.push_back(fmt::format("[{},{}]", json_string(setting.key), json_string(setting.text)));
    }
    std::vector<std::string> words = run.invocation.inputs;
    words.insert(words.end(), run.invocation.options.begin(), run.invocation.options.end());
    std::ranges::transform(words, words.begin(), json_string);
    const auto longest = std::ranges::max_element(run.launches, {}, &LaunchFigures::time_us);
    return page_text(
        fmt::format("{} on {}: davsim", run.launches.empty() ? "A program" : longest->kernel, run.chip), "run",
        fmt::format(
            R"({{"report":{},"failed":{},"advice_sought":{},"launch_count":{},"launch_numbers":[{}],"schedules":[{}],)"
            R"("host_span_count":{},"host_spans":[{}],"sources":[{}],"settings":[{}],"invocation":[{}],)"
            R"("tiling_texts":{}}})",
            compact_json_text(shown), run.failed(), run.advice_sought, run.launches.size(), join(numbers, ","),
            schedule_list(shown), run.host.spans.size(), host_span_list(run.host.spans), source_list(shown),
            join(settings, ","), join(words, ","), tiling_texts(run.tiling)));
}

} // namespace davsim::report
