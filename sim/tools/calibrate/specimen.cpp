// Slopes come from adaptive group testing, since a case depends on few of the keys. All keys of a group take their
// step at once, each the way that slows kernels, so that their effects do not cancel. A group without effect is
// dropped, and any other is halved. The second half's effect is taken to be what the first leaves unexplained, so only
// first halves and single keys cost a re-timing.
#include "tools/calibrate/specimen.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "tools/validate/accuracy.h"

namespace davsim::calibrate {
namespace {

/// Of a pipe's or core's time, where the task's has 1.
constexpr double pipe_weight = 0.2;
/// This share of the task is added to both sides of a pipe's error, so that one that hardly works hardly counts.
constexpr double pipe_floor_share = 0.05;

/// By row.
using Changes = std::vector<double>;

struct GroupTest {
    std::function<Changes(std::span<const size_t>)> changes_of;
    std::function<bool(const Changes&)> matters;
    std::function<void(size_t key, const Changes&)> found;

    void search(std::span<const size_t> group, Changes changes, bool is_measured) const {
        if (!matters(changes)) {
            return;
        }
        if (group.size() == 1) {
            is_measured ? found(group.front(), changes) : search(group, changes_of(group), true);
            return;
        }
        const std::span first_half = group.first(group.size() / 2);
        const Changes of_first = changes_of(first_half);
        search(first_half, of_first, true);
        std::ranges::transform(changes, of_first, changes.begin(), std::minus{});
        const bool is_idle = std::ranges::all_of(of_first, [](double change) { return change == 0; });
        search(group.subspan(first_half.size()), changes, is_measured && is_idle);
    }
};

} // namespace

Specimen::Specimen(validate::Case of, std::filesystem::path trace, config::Hardware hardware,
                   const std::vector<FitKey>& keys)
    : of_(std::move(of)), trace_(std::move(trace)), hardware_(std::move(hardware)), keys_(&keys) {
    const config::KeyTable table = config::keys_of(hardware_);
    for (const FitKey& key : keys) {
        shares_.push_back(key.start != 0 && table.find(key.name)->number() == key.start);
    }
}

config::Hardware Specimen::hardware_at(const Point& point) const {
    config::Hardware hardware = hardware_;
    const config::KeyTable table = config::keys_of(hardware);
    for (size_t key = 0; key < point.size(); ++key) {
        if (shares_[key]) {
            table.find((*keys_)[key].name)->set_number((*keys_)[key].value_at(point[key]));
        }
    }
    return hardware;
}

std::vector<ErrorRow> Specimen::rows_of(const validate::Figures& predicted) const {
    std::vector<ErrorRow> rows;
    const std::optional<double> task_us = of_.measured.time_us;
    if (task_us) {
        rows.push_back({std::log(*predicted.time_us / *task_us), of_.weight});
    }
    const std::vector<validate::PipePair> pipes = validate::pipe_pairs(predicted, of_.measured);
    double longest_us = task_us.value_or(0);
    for (const validate::PipePair& pipe : pipes) {
        longest_us = std::max(longest_us, pipe.us.measured.value_or(0));
    }
    const double floor_us = pipe_floor_share * longest_us;
    for (const validate::PipePair& pipe : pipes) {
        if (pipe.us.measured && floor_us > 0) {
            const bool stands_for_task = !task_us && pipe.us.measured == longest_us;
            rows.push_back({std::log((*pipe.us.predicted + floor_us) / (*pipe.us.measured + floor_us)),
                            of_.weight * (stands_for_task ? 1 : pipe_weight)});
        }
    }
    return rows;
}

Slopes Specimen::slopes_at(const Point& point, const validate::Figures& figures, const std::vector<size_t>& candidates,
                           double step, double least_change) const {
    Slopes slopes(point.size());
    if (candidates.empty()) {
        return slopes;
    }
    const validate::Retimer timer = retimer();
    const std::vector<ErrorRow> before = rows_of(figures);
    const auto probe_of = [&](size_t key) { return (*keys_)[key].probe_from(point[key], step); };
    const auto changes_of = [&](std::span<const size_t> group) {
        Point probed = point;
        for (const size_t key : group) {
            probed[key] = probe_of(key);
        }
        Changes changes(before.size());
        std::ranges::transform(rows_of(timer.time(hardware_at(probed)).figures), before, changes.begin(), std::minus{},
                               &ErrorRow::error, &ErrorRow::error);
        return changes;
    };
    const auto matters = [&](const Changes& changes) {
        return !std::ranges::equal(changes, before, [&](double change, const ErrorRow& row) {
            return std::abs(change) * std::sqrt(row.weight) < least_change;
        });
    };
    const auto found = [&](size_t key, const Changes& changes) {
        for (const double change : probe_of(key) != point[key] ? changes : Changes{}) {
            slopes[key].push_back(change / (probe_of(key) - point[key]));
        }
    };
    GroupTest{changes_of, matters, found}.search(candidates, changes_of(candidates), true);
    return slopes;
}

} // namespace davsim::calibrate
