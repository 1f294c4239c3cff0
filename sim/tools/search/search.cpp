// Each parameter's awkward values are tried in turn, with the others as the file has them, and between those come
// seeded combinations of them all. A failure is then shrunk, as in QuickCheck: one parameter at a time goes down while
// the same kind of finding stays, first to a smaller awkward value and then by bisection.
#include "tools/search/search.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include "common/base/file_ledger.h"
#include "common/base/text.h"
#include "tools/launch_file/launch_file.h"
#include "tools/search/ranges.h"

namespace davsim::search {
namespace {

constexpr uint32_t most_shrinking_runs = 100;

/// By range, a position in it; none for the file's own value.
using Point = std::vector<std::optional<uint64_t>>;

bool compares(const launch_file::Node& node) {
    return node.key == "reference" || node.key == "expect" || std::ranges::any_of(node.children, compares);
}

class Searcher {
public:
    explicit Searcher(const SearchOptions& options)
        : options_(options), root_(launch_file::read_tree(options.run.inputs.front())),
          ranges_(read_ranges(root_, options.run.parameters)) {}

    SearchOutcome search() {
        const Point own(ranges_.size());
        const results::Run first = run(own);
        ++outcome_.runs;
        outcome_.compares = compares(root_);
        // A kernel that leaves an output partly unwritten as the file stands is taken to mean it, unless
        // this is the one run that repeats a failure.
        tolerated_ = options_.most_runs > 1 ? first.findings : std::vector<results::Finding>();
        const Boundaries boundaries = boundaries_of(root_, first);
        for (const Range& range : ranges_) {
            awkward_.push_back(awkward_positions(range, boundaries));
        }
        std::optional<Point> failed;
        if (const std::vector<results::Finding>& faults = tried_[own] = faults_of(own, first); !faults.empty()) {
            failed = own;
        }
        for (const Point& point : failed ? std::vector<Point>() : candidates()) {
            if (outcome_.runs < options_.most_runs && !tried_.contains(point) &&
                !faults_at(point, outcome_.runs).empty()) {
                failed = point;
                break;
            }
        }
        if (failed) {
            outcome_.first_failure = trial_at(*failed);
            outcome_.smallest_failure = trial_at(shrunk(*failed));
        }
        return outcome_;
    }

private:
    std::vector<std::string> parameters_at(const Point& point) const {
        std::vector<std::string> parameters;
        for (size_t index = 0; index < point.size(); ++index) {
            if (const std::optional<uint64_t>& position = point[index]) {
                parameters.push_back(ranges_[index].name + '=' + ranges_[index].text(*position));
            }
        }
        return parameters;
    }

    Trial trial_at(const Point& point) const { return {parameters_at(point), tried_.at(point)}; }

    results::Run run(const Point& point) const {
        driver::RunOptions options = options_.run;
        std::ranges::copy(parameters_at(point), std::back_inserter(options.parameters));
        options.progress = nullptr;
        options.advice = options.saves_outputs = false;
        options.is_trial = true;
        options_.run.announce(fmt::format("run {}: {}", tried_.size() + 1, join(parameters_at(point), " ")));
        const FileLedger ledger;
        return driver::run(options);
    }

    bool is_tolerated(const results::Finding& finding) const {
        const auto source = &results::FindingLocation::source;
        return finding.severity == Severity::Warning &&
               std::ranges::any_of(tolerated_, [&](const results::Finding& known) {
                   return known.kind == finding.kind &&
                          std::ranges::equal(known.locations, finding.locations, {}, source, source);
               });
    }

    /// Errors, and outputs that are partly unwritten. Other warnings are noted, and the search goes on.
    std::vector<results::Finding> faults_of(const Point& point, const results::Run& run) {
        std::vector<results::Finding> faults = run.findings;
        std::erase_if(faults, [&](const results::Finding& finding) { return is_tolerated(finding); });
        if (!faults.empty() && !outcome_.first_warning) {
            outcome_.first_warning = {parameters_at(point), faults};
        }
        std::erase_if(faults, [](const results::Finding& finding) {
            return finding.severity == Severity::Warning && finding.kind != Fault::Uninitialized;
        });
        std::ranges::stable_partition(faults, [](const auto& finding) { return finding.severity == Severity::Error; });
        if (faults.empty() && run.failed()) {
            faults.push_back(
                {.message = fmt::format("the program ends with status {}", run.program_status.value_or(-1))});
        }
        return faults;
    }

    /// Values that the file or the operator's tiling refuses are no fault.
    const std::vector<results::Finding>& faults_at(const Point& point, uint32_t& runs) {
        if (!tried_.contains(point)) {
            ++runs;
            try {
                tried_[point] = faults_of(point, run(point));
            } catch (const InputError& refusal) {
                if (!outcome_.first_failure && outcome_.refusals++ == 0) {
                    outcome_.first_refusal = fmt::format("{}: {}", join(parameters_at(point), " "), refusal.what());
                }
            }
        }
        return tried_[point];
    }

    std::vector<Point> candidates() const {
        std::mt19937_64 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): a search must repeat
        std::vector<Point> points;
        if (ranges_.size() > 1) {
            points.emplace_back(ranges_.size(), 0);
        }
        for (size_t turn = 0; turn < options_.most_runs; ++turn) {
            Point mixed;
            for (size_t index = 0; index < ranges_.size(); ++index) {
                if (turn < awkward_[index].size()) {
                    points.emplace_back(ranges_.size())[index] = awkward_[index][turn];
                }
                mixed.emplace_back(awkward_[index][random() % awkward_[index].size()]);
            }
            points.push_back(mixed);
        }
        return points;
    }

    Point shrunk(Point point) {
        const Fault kind = tried_.at(point).front().kind;
        const auto still_fails = [&](size_t index, uint64_t position) {
            Point smaller = point;
            smaller[index] = position;
            const bool fails =
                (outcome_.shrinking_runs < most_shrinking_runs || tried_.contains(smaller)) &&
                std::ranges::count(faults_at(smaller, outcome_.shrinking_runs), kind, &results::Finding::kind) != 0;
            point = fails ? smaller : point;
            return fails;
        };
        for (Point before; before != point;) {
            before = point;
            for (size_t index = 0; index < ranges_.size(); ++index) {
                std::vector<uint64_t> rising = awkward_[index];
                std::ranges::sort(rising);
                uint64_t passes_below = 0;
                for (const uint64_t position : rising) {
                    if (position >= point[index].value_or(own_position(index)) || still_fails(index, position)) {
                        break;
                    }
                    passes_below = position + 1;
                }
                while (passes_below < point[index].value_or(0)) {
                    const uint64_t middle = std::midpoint(passes_below, point[index].value_or(0));
                    passes_below = still_fails(index, middle) ? passes_below : middle + 1;
                }
            }
        }
        return point;
    }

    /// Where the file's own value lies in the range. One that is no plain number counts as above all, and among
    /// choices it counts as the first.
    uint64_t own_position(size_t index) const {
        const Range& range = ranges_[index];
        const std::string& text = root_["params"][range.name].scalar;
        if (!range.choices.empty()) {
            return 0;
        }
        const bool is_plain =
            !text.empty() && text.size() < 18 && text.find_first_not_of("0123456789") == std::string::npos;
        return is_plain ? std::max<int64_t>(0, std::stoll(text) - range.low) / range.step : UINT64_MAX;
    }

    const SearchOptions& options_;
    launch_file::Node root_;
    std::vector<Range> ranges_;
    std::vector<std::vector<uint64_t>> awkward_; ///< By range
    std::vector<results::Finding> tolerated_;
    std::map<Point, std::vector<results::Finding>> tried_;
    SearchOutcome outcome_;
};

} // namespace

SearchOutcome search(const SearchOptions& options) {
    if (options.run.inputs.size() != 1 || !launch_file::is_launch_file(options.run.inputs.front())) {
        throw InputError(
            "a search takes one launch file, whose 'ranges' say what to try. `davsim init PATH` writes one");
    }
    return Searcher(options).search();
}

} // namespace davsim::search
