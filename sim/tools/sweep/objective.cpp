#include "tools/sweep/objective.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::sweep {
namespace {

constexpr auto columns = std::to_array<Column>({
    {"time_us", "time", &PointFigures::time_us, config::Unit::Time, "250 us"},
    {"total_us", "time with host copies", &PointFigures::total_us, config::Unit::Time, "2 ms"},
    {"energy_j", "energy", &PointFigures::energy_j, config::Unit::Energy, "1.5 mJ"},
    {"power_w", "power", &PointFigures::power_w, config::Unit::Power, "8 W"},
    {"area_mm2", "area", &PointFigures::area_mm2, config::Unit::Area, "100 mm2"},
    {"dram_utilization", "DRAM utilization", &PointFigures::dram_utilization, config::Unit::None, "0.8"},
});

/// Empty if it is neither a quantity of the column's kind nor a bare number.
std::optional<double> amount_in(const Column& column, std::string_view text) {
    for (const config::Unit unit : {config::Unit::None, column.unit}) {
        try {
            const double amount = config::parse_quantity(text, unit);
            return unit == config::Unit::None   ? std::strtod(std::string(text).c_str(), nullptr) // With every digit
                   : unit == config::Unit::Time ? amount * 1e6
                                                : amount;
        } catch (const InputError&) {
            continue;
        }
    }
    return std::nullopt;
}

} // namespace

std::string area_text(double mm2) { return fmt::format("{:.{}f} mm2", mm2, mm2 < 9.995 ? 2 : mm2 < 99.95 ? 1 : 0); }

std::string Column::text(double value) const {
    switch (unit) {
    case config::Unit::Time: return format_time(value);
    case config::Unit::Energy: return format_si(value, "J");
    case config::Unit::Power: return format_si(value, "W");
    case config::Unit::Area: return area_text(value);
    default: return format_percent(value);
    }
}

const Column& column_named(std::string_view name) {
    const auto* found = std::ranges::find(columns, name, &Column::name);
    if (found == columns.end()) {
        std::vector<std::string> names;
        std::ranges::transform(columns, std::back_inserter(names), [](const Column& one) { return one.name.data(); });
        throw InputError(
            fmt::format("'{}' cannot be minimised or limited; the columns that can are {}", name, join(names, ", ")));
    }
    return *found;
}

void Objective::add_limit(std::string_view column, std::string_view most) {
    const Column& limited = column_named(column);
    const double amount = amount_in(limited, most).value_or(0);
    if (amount <= 0) {
        throw InputError(fmt::format("'{}' is no limit for {}: expected an amount above 0, such as {}", most, column,
                                     limited.example));
    }
    std::erase_if(limits, [&](const Limit& limit) { return limit.column == &limited; });
    limits.push_back({&limited, amount});
}

double Objective::load_of(const PointFigures& point) const {
    double load = 0;
    for (const Limit& limit : limits) {
        load = std::max(load, point.*limit.column->figure / limit.most);
    }
    return load;
}

bool Objective::prefers(const PointFigures& one, const PointFigures& other) const {
    const auto rank = [&](const PointFigures& point) {
        return std::tuple(point.*minimized->figure, point.time_us, point.energy_j, point.area_mm2);
    };
    return rank(one) < rank(other);
}

std::string Objective::text() const {
    std::vector<std::string> parts;
    parts.reserve(limits.size());
    for (const auto& [column, most] : limits) {
        parts.push_back(fmt::format("{} at most {}", column->title, column->text(most)));
    }
    return fmt::format("the least {}{}{}", minimized->title, parts.empty() ? "" : ", with ", join(parts, " and "));
}

} // namespace davsim::sweep
