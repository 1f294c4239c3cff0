// The Chrome Trace Event format knows processes and their threads, so each core is a process here and each pipe a
// thread. An instruction is a slice ("ph":"X"), a flag is a flow from one slice to another ("s" and "f"), and bandwidth
// is a counter ("C"). Events go straight into the text, with no JSON tree between.
#include "tools/report/perfetto.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "common/base/units.h"
#include "common/results/schedule.h"
#include "tools/report/json.h"
#include "tools/report/labels.h"

namespace davsim::report {
namespace {

/// Viewers keep whole nanoseconds, and slices that only touch must not overlap once they are rounded.
int64_t nanoseconds(double time_us) { return std::llround(time_us * 1e3); }
std::string timestamp(int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

std::string source_argument(const SourceLocation& source) {
    std::string chain = fmt::format("{}:{}", source.file, source.line);
    for (const auto& [file, line] : source.calls) {
        chain += fmt::format(" > {}:{}", file, line);
    }
    return source.file.empty() ? "" : R"(,"source":)" + json_string(chain);
}

/// A row of the viewer: a thread of a process.
struct TraceRow {
    uint32_t process = 0;
    uint32_t thread = 0;
};

constexpr uint32_t host_process = 1;
constexpr uint32_t memory_process = 2;
constexpr uint32_t critical_process = 3;
constexpr uint32_t first_core_process = 10;
/// Viewers want no two threads to have one number, even in different processes.
constexpr uint32_t threads_per_process = 10;
constexpr uint32_t first_host_thread = 1'000'000;
constexpr uint32_t first_critical_thread = 2'000'000;

class TraceWriter {
public:
    void add_host(const std::vector<results::HostSpan>& spans) {
        name_process(host_process, "Host");
        std::map<std::pair<results::HostLane, uint32_t>, uint32_t> threads;
        for (const results::HostSpan& span : spans) {
            const auto next_thread = static_cast<uint32_t>(first_host_thread + threads.size());
            const TraceRow row{host_process, threads.try_emplace({span.lane, span.stream}, next_thread).first->second};
            name_row(row, fmt::format("{}{}", label_of(span.lane),
                                      span.stream == 0 ? "" : fmt::format(", stream {}", span.stream)));
            add_slice(row, "host", json_string(span.name), nanoseconds(span.begin_us), nanoseconds(span.end_us),
                      fmt::format(R"("bytes":{}{})", span.bytes, source_argument(span.source)));
        }
    }

    void add_launch(const results::LaunchFigures& launch) {
        schedule_ = launch.schedule.get();
        origin_us_ = launch.start_us + launch.overhead_us;
        add_work();
        add_flows();
        // Launches that overlap cannot share a row, and those of one stream never do.
        const TraceRow path_row{critical_process, launch.beside.empty() ? critical_process * threads_per_process
                                                                        : first_critical_thread + launch.stream};
        const std::string suffix = launch.beside.empty() ? "" : fmt::format(", stream {}", launch.stream);
        add_critical_path(path_row, suffix);
        add_counters(suffix);
        if (schedule_->left_out != 0) {
            add_event(fmt::format(
                R"("ph":"i","s":"g","name":"{} instructions of this launch are left out","ts":{},"pid":{},"tid":{})",
                format_count(schedule_->left_out), timestamp(at(0)), host_process, first_host_thread));
        }
    }

    std::string finish() { return std::move(text_ += "\n]}\n"); }

private:
    int64_t at(double time_us) const { return nanoseconds(origin_us_ + time_us); }

    void add_event(std::string_view members) {
        text_.append(text_.ends_with('[') ? "\n{" : ",\n{").append(members) += '}';
    }

    void add_slice(TraceRow row, std::string_view category, std::string_view name, int64_t begin, int64_t end,
                   std::string_view arguments) {
        add_event(fmt::format(R"("ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}})",
                              category, name, row.process, row.thread, timestamp(begin), timestamp(end - begin),
                              arguments));
    }

    /// Names a process or a thread, unless it has been named.
    void add_metadata(TraceRow row, std::string_view what, std::string_view name, uint32_t order) {
        if (named_.emplace(row.process, row.thread).second) {
            const std::string start =
                fmt::format(R"("ph":"M","pid":{},"tid":{},"name":"{})", row.process, row.thread, what);
            add_event(fmt::format(R"({}_name","args":{{"name":"{}"}})", start, name));
            add_event(fmt::format(R"({}_sort_index","args":{{"sort_index":{}}})", start, order));
        }
    }
    void name_process(uint32_t process, std::string_view name) { add_metadata({process, 0}, "process", name, process); }
    void name_row(TraceRow row, std::string_view name) { add_metadata(row, "thread", name, row.thread); }

    static TraceRow row_of(const results::Track& track) {
        // By `Pipe`: its row, counted in the order in which data flow through the core.
        constexpr std::array<uint32_t, pipe_count> order_of_data{1, 5, 4, 3, 2, 7, 6};
        const uint32_t process = first_core_process + 2 * track.core + (track.core_kind == CoreKind::Vector ? 1 : 0);
        return {process, process * threads_per_process + order_of_data[index_of(track.pipe)]};
    }

    /// Instructions of a pipe overlap, which a viewer's slices cannot. So a slice ends where the next begins, at the
    /// latest.
    int64_t slice_end(const results::Track& track, size_t index) const {
        const double end_us = track.work[index].end_us;
        return at(index + 1 < track.work.size() ? std::min(end_us, track.work[index + 1].begin_us) : end_us);
    }

    void add_work() {
        std::vector<std::string> names;
        std::vector<std::string> arguments;
        for (const results::Operation& operation : schedule_->operations) {
            names.push_back(json_string(operation.name));
            arguments.push_back(source_argument(operation.source) +
                                (operation.bytes == 0 ? "" : fmt::format(R"(,"bytes":{})", operation.bytes)));
        }
        for (const results::Track& track : schedule_->tracks) {
            if (track.work.empty()) {
                continue;
            }
            const TraceRow row = row_of(track);
            name_process(row.process, core_label(*schedule_, track));
            name_row(row, label_of(track.pipe));
            for (size_t index = 0; index < track.work.size(); ++index) {
                const auto& [begin_us, end_us, operation, critical, footprint] = track.work[index];
                add_slice(
                    row, critical ? "critical" : "work", names[operation], at(begin_us), slice_end(track, index),
                    fmt::format(R"("whole_us":{}{})", timestamp(at(end_us) - at(begin_us)), arguments[operation]));
            }
        }
    }

    /// A flow's ends must lie in slices: it goes from the last work before the flag to the first work after it.
    void add_flows() {
        const auto first_from = [&](const results::TrackPoint& point) -> size_t {
            const std::vector<results::ScheduledWork>& work = schedule_->tracks[point.track].work;
            return std::ranges::lower_bound(work, point.time_us, {}, &results::ScheduledWork::begin_us) - work.begin();
        };
        for (const results::Dependency& dependency : schedule_->dependencies) {
            const results::Track& from = schedule_->tracks[dependency.from.track];
            const results::Track& to = schedule_->tracks[dependency.to.track];
            const size_t after_set = first_from(dependency.from);
            const size_t after_wait = first_from(dependency.to);
            if (after_set == 0 || after_wait == to.work.size()) {
                continue;
            }
            const std::string shared = fmt::format(R"("cat":"flag","name":"{} to {}","id":{})", label_of(from.pipe),
                                                   label_of(to.pipe), ++flows_);
            const auto add_end = [&](std::string_view phase, TraceRow row, int64_t time) {
                add_event(fmt::format(R"({},{},"pid":{},"tid":{},"ts":{})", phase, shared, row.process, row.thread,
                                      timestamp(time)));
            };
            const int64_t last_moment = std::min(at(dependency.from.time_us), slice_end(from, after_set - 1)) - 1;
            add_end(R"("ph":"s")", row_of(from), std::max(last_moment, at(from.work[after_set - 1].begin_us)));
            add_end(R"("ph":"f","bp":"e")", row_of(to), at(to.work[after_wait].begin_us));
        }
    }

    void add_critical_path(TraceRow row, const std::string& suffix) {
        for (const auto& [index, begin_us, end_us] : schedule_->critical_path) {
            const results::Track& track = schedule_->tracks[index];
            name_process(row.process, "Critical path");
            name_row(row, "Pipe" + suffix);
            add_slice(row, "path", fmt::format(R"("{}")", label_of(track.pipe)), at(begin_us), at(end_us),
                      fmt::format(R"("core":"{}")", core_label(*schedule_, track)));
        }
    }

    /// A counter holds its value until the next event, so only changes are written, and a 0 at the end.
    void add_counters(const std::string& suffix) {
        for (const results::BandwidthSeries& series : schedule_->bandwidth) {
            name_process(memory_process, "Bandwidth");
            const std::vector<float>& rates = series.bytes_per_second;
            const double slice_us = schedule_->duration_us / static_cast<double>(std::max<size_t>(rates.size(), 1));
            for (size_t slice = 0; slice <= rates.size(); ++slice) {
                const float rate = slice < rates.size() ? rates[slice] : 0;
                if (slice == 0 || rate != rates[slice - 1]) {
                    add_event(fmt::format(R"("ph":"C","name":{},"pid":{},"ts":{},"args":{{"GB/s":{:.1f}}})",
                                          json_string(series.name + suffix), memory_process,
                                          timestamp(at(static_cast<double>(slice) * slice_us)), rate / 1e9));
                }
            }
        }
    }

    std::string text_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
    std::set<std::pair<uint32_t, uint32_t>> named_;
    uint64_t flows_ = 0;
    const results::Schedule* schedule_ = nullptr;
    double origin_us_ = 0;
};

} // namespace

std::string perfetto_text(const results::Run& run) {
    TraceWriter writer;
    writer.add_host(run.host.spans);
    for (const results::LaunchFigures& launch : run.launches) {
        if (launch.schedule) {
            writer.add_launch(launch);
        }
    }
    return writer.finish();
}

} // namespace davsim::report
