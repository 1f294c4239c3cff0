#include "tools/calibrate/fit_keys.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/base/error.h"
#include "tools/driver/launch_replay.h"
#include "tools/validate/cases.h"

namespace davsim::calibrate {
namespace {

/// A key stays within this factor of its start.
constexpr double widest_factor = 100;

bool can_be_fitted(const config::Key& key, const config::Hardware& start) {
    if (!key.number() || key.name.starts_with(config::time_range_section) || key.limits.power_of_two ||
        key.limits.multiple_of != 0 || config::is_about_energy_or_area(key.name)) {
        return false;
    }
    config::Hardware changed = start;
    config::keys_of(changed).find(key.name)->set_number(*key.number() + 1);
    return !driver::differ_in_shape(start, changed);
}

} // namespace

double FitKey::value_at(double position) const {
    const double value = start * std::exp(std::clamp(position, bounds.low, bounds.high));
    if (position == 0) {
        return start;
    }
    // A limit is a round number, which rounding must not pass.
    const bool is_at_limit = position <= bounds.low || position >= bounds.high;
    return is_whole ? std::max(1.0, std::round(value)) : std::stod(fmt::format("{:.{}g}", value, is_at_limit ? 12 : 3));
}

double FitKey::snapped(double position) const { return position == 0 ? 0 : std::log(value_at(position) / start); }

double FitKey::probe_from(double position, double step) const {
    const double size = is_whole ? std::max(step, std::log(1 + 1 / value_at(position))) : step;
    const double slower = snapped(position + (is_cost ? size : -size));
    return std::abs(slower - position) > size / 2 ? slower : snapped(position + (is_cost ? -size : size));
}

std::vector<FitKey> fit_keys(const std::string& base, config::Hardware start, const std::string& pattern) {
    std::map<std::string, std::string> sources = config::load_sources(base);
    std::vector<FitKey> keys;
    for (const config::Key& key : config::keys_of(start).rows) {
        const std::string& source = sources[key.name];
        const bool is_whole = !std::holds_alternative<double*>(key.member);
        const bool is_wanted = pattern.empty()
                                   ? !is_whole && (source.starts_with("fitted") || source.starts_with("assumed"))
                                   : !validate::matching({key.name}, pattern, "--keys").empty();
        if (!is_wanted || !can_be_fitted(key, start)) {
            continue;
        }
        const double value = *key.number();
        const Bounds bounds = value == 0 ? Bounds{}
                                         : Bounds{std::log(std::max(key.limits.low / value, 1 / widest_factor)),
                                                  std::log(std::min(key.limits.high / value, widest_factor))};
        keys.push_back({key.name, source, key.unit, value, is_whole, key.is_cost(), bounds});
    }
    if (keys.empty()) {
        throw InputError(fmt::format("--keys {}: no key that matches can be fitted. `davsim hw --keys` lists all; the "
                                     "sizes and counts that a program sees cannot be",
                                     pattern));
    }
    return keys;
}

} // namespace davsim::calibrate
