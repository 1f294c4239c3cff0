// Figures that are read from a parsed JSON report, which may be that of an earlier davsim.
#pragma once

#include <algorithm>

#include <nlohmann/json.hpp>

namespace davsim::report {

/// Null if the report has no launch.
template <typename AnyJson>
const AnyJson* longest_launch(const AnyJson& report) {
    const AnyJson& launches = report.at("launches");
    const auto is_shorter = [](const AnyJson& a, const AnyJson& b) { return a.at("time_us") < b.at("time_us"); };
    const auto longest = std::max_element(launches.begin(), launches.end(), is_shorter);
    return longest == launches.end() ? nullptr : &*longest;
}

/// The share of a launch in which the chip's Cube units or its Vector units work, whichever is larger. Cores that got
/// no block count as idle. A unified core that uses both of its units has them both under "aic".
inline double compute_use_of(const nlohmann::json& launch) {
    double most = 0;
    for (const auto& [kind, unit] : {std::pair("aic", "cube"), {"aic", "vector"}, {"aiv", "vector"}}) {
        if (const nlohmann::json& cores = launch.at("cores").at(kind); !cores.is_null()) {
            const double busy_us =
                launch.at("pipes").at(kind).value(unit, nlohmann::json::object()).value("busy_us", 0.0);
            const double share_of_cores = cores.at("used").get<double>() / cores.at("available").get<double>();
            most = std::max(most, share_of_cores * busy_us / launch.at("time_us").get<double>());
        }
    }
    return most;
}

} // namespace davsim::report
