// The profiler has two layouts. A table of `msprof op` has a row for each block's core, so a pipe's time is the sum of
// its column, which is later divided by the cores. Any other table has a row for each call, so a time is the column's
// median. Columns are found by name, whatever their case, spaces and underscores.
#include "tools/validate/profile.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include <boost/token_functions.hpp>
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/quantity.h"

namespace davsim::validate {
namespace {

constexpr uint64_t largest_table_bytes = 256 * MiB;
constexpr std::string_view block_column = "block_id";
constexpr std::string_view task_column = "Task Duration(us)";

struct TimeColumn {
    std::string_view name;
    const char* core;
    const char* pipe;
};

/// `msprof` says aicore and mac, where `msprof op` says aic and cube.
constexpr TimeColumn time_columns[] = {
    {"aic_time(us)", "aic", whole_core},        {"aicore_time(us)", "aic", whole_core},
    {"aic_cube_time(us)", "aic", "cube"},       {"aic_mac_time(us)", "aic", "cube"},
    {"aic_scalar_time(us)", "aic", "scalar"},   {"aic_mte1_time(us)", "aic", "mte1"},
    {"aic_mte2_time(us)", "aic", "mte2"},       {"aic_mte3_time(us)", "aic", "mte3"},
    {"aic_fixpipe_time(us)", "aic", "fixpipe"}, {"aiv_time(us)", "aiv", whole_core},
    {"aiv_vec_time(us)", "aiv", "vector"},      {"aiv_scalar_time(us)", "aiv", "scalar"},
    {"aiv_mte2_time(us)", "aiv", "mte2"},       {"aiv_mte3_time(us)", "aiv", "mte3"},
};

class CsvTable {
public:
    explicit CsvTable(const std::filesystem::path& path) : name_(path.string()) {
        if (std::error_code error; std::filesystem::file_size(path, error) > largest_table_bytes && !error) {
            throw InputError(
                fmt::format("{}: a profiler's table is limited to {}", name_, format_bytes(largest_table_bytes)));
        }
        std::istringstream lines(replaced(replaced(replaced(read_file(path), "\uFEFF", ""), "\r\n", "\n"), "\r", "\n"));
        size_t number = 0;
        for (std::string line; std::getline(lines, line);) {
            Row row{++number, cells_of(line)};
            if (row.cells.empty()) {
                continue;
            }
            if (header_.empty()) {
                header_ = std::move(row.cells);
                std::ranges::transform(header_, header_.begin(), plain_name);
                if (!has(block_column) && !has(task_column)) {
                    throw InputError(
                        fmt::format("{}:{}: expected the profiler's header, with '{}' or '{}' between commas", name_,
                                    number, task_column, block_column));
                }
            } else if (row.cells.size() > header_.size()) {
                throw InputError(fmt::format(
                    "{}:{}: the row has {} cells, and the header {}; cells are parted by commas, and numbers have none",
                    name_, number, row.cells.size(), header_.size()));
            } else {
                row.cells.resize(header_.size());
                rows_.push_back(std::move(row));
            }
        }
    }

    bool has(std::string_view column) const { return index_of_column(column) < header_.size(); }

    /// Refuses rows of several operators.
    void keep_operator(const std::string& op) {
        if (!has("Op Name")) {
            return;
        }
        const size_t column = index_of_column("Op Name");
        std::set<std::string> all;
        for (const Row& row : rows_) {
            all.insert(row.cells[column]);
        }
        std::set<std::string> chosen = all;
        std::erase_if(chosen, [&](const std::string& name) {
            return all.contains(op) ? name != op : name.find(op) == std::string::npos;
        });
        if (chosen.size() != 1 && !all.empty()) {
            throw InputError(fmt::format("{}: `op` must choose one of its operators: {:.300}", name_,
                                         join({all.begin(), all.end()}, ", ")));
        }
        std::erase_if(rows_, [&](const Row& row) { return !chosen.contains(row.cells[column]); });
    }

    /// Those that are over 0, sorted. `msprof` writes 0 for a core that took no part.
    std::vector<double> numbers(std::string_view name) const {
        std::vector<double> values;
        const size_t column = index_of_column(name);
        for (const Row& row : rows_) {
            const std::string cell = column < header_.size() ? row.cells[column] : "NA";
            try {
                if (cell.empty()) {
                    throw InputError("the cell is empty; the profiler writes NA where it has no figure");
                }
                const double value =
                    cell == "NA" || cell == "N/A" ? 0 : config::parse_quantity(cell, config::Unit::None);
                if (value < 0) {
                    throw InputError(cell + " is negative");
                }
                if (value > 0) {
                    values.push_back(value);
                }
            } catch (const InputError& error) {
                throw InputError(fmt::format("{}:{}: {}: {}", name_, row.line, name, error.what()));
            }
        }
        std::ranges::sort(values);
        return values;
    }

    std::optional<double> median(std::string_view column) const {
        const std::vector<double> values = numbers(column);
        const size_t count = values.size();
        return count == 0 ? std::nullopt : std::optional((values[(count - 1) / 2] + values[count / 2]) / 2);
    }

private:
    struct Row {
        size_t line = 0;
        std::vector<std::string> cells;
    };

    static std::string plain_name(std::string_view column) {
        return replaced(replaced(lower_case(column), " ", ""), "_", "");
    }

    /// Without the empty ones at the end: `msprof op` ends each line in a comma.
    static std::vector<std::string> cells_of(const std::string& line) {
        boost::escaped_list_separator<char> next_cell(std::string(), ",", "\"");
        std::vector<std::string> cells;
        auto position = line.begin();
        for (std::string cell; next_cell(position, line.end(), cell);) {
            cells.emplace_back(trim(cell));
        }
        while (!cells.empty() && cells.back().empty()) {
            cells.pop_back();
        }
        return cells;
    }

    size_t index_of_column(std::string_view name) const {
        return std::ranges::find(header_, plain_name(name)) - header_.begin();
    }

    std::string name_;
    std::vector<std::string> header_;
    std::vector<Row> rows_;
};

void add_table(Profile& profile, const std::filesystem::path& path, const std::string& op) {
    CsvTable table(path);
    const bool is_by_block = table.has(block_column);
    table.numbers(block_column); // Refuses a row of totals
    table.keep_operator(op);
    if (!is_by_block) {
        profile.figures.time_us = table.median(task_column);
        profile.clock_mhz = table.median("Current Freq");
    }
    for (const auto& [name, core, pipe] : time_columns) {
        if (const std::vector<double> times = table.numbers(name); !times.empty()) {
            const double us = is_by_block ? std::accumulate(times.begin(), times.end(), 0.0) : *table.median(name);
            profile.figures.pipes.push_back({core, pipe, us, is_by_block});
        }
    }
}

/// The one table whose name starts so.
template <typename Walk>
std::optional<std::filesystem::path> table_in(const std::filesystem::path& folder, std::string_view stem) {
    std::vector<std::string> found;
    std::error_code error;
    for (Walk walk(folder, error); !error && walk != Walk(); walk.increment(error)) {
        if (const std::filesystem::path& path = walk->path();
            path.filename().string().starts_with(stem) && path.extension() == ".csv") {
            found.push_back(path);
        }
    }
    if (found.size() > 1) {
        std::ranges::sort(found);
        throw InputError(
            fmt::format("{} holds several runs, such as {} and {}: name one", folder.string(), found[0], found[1]));
    }
    return found.empty() ? std::nullopt : std::optional(found.front());
}

template <typename Walk>
std::vector<std::filesystem::path> tables_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> tables;
    for (const std::string_view stem : {"OpBasicInfo", "PipeUtilization", "op_summary"}) {
        if (const auto table = stem != "op_summary" || tables.empty() ? table_in<Walk>(folder, stem) : std::nullopt) {
            tables.push_back(*table);
        }
    }
    return tables;
}

} // namespace

Profile read_profile(const std::filesystem::path& path, unsigned launch, const std::string& op) {
    std::vector tables{path};
    if (std::error_code error; std::filesystem::is_directory(path, error)) {
        tables = tables_in<std::filesystem::directory_iterator>(path / fmt::format("launch-{}", launch));
        tables = tables.empty() ? tables_in<std::filesystem::directory_iterator>(path) : tables;
        tables = tables.empty() ? tables_in<std::filesystem::recursive_directory_iterator>(path) : tables;
    }
    Profile profile;
    for (const std::filesystem::path& table : tables) {
        add_table(profile, table, op);
    }
    if (!profile.figures.time_us && profile.figures.pipes.empty()) {
        throw InputError(
            path.string() +
            " has no times: expected OpBasicInfo.csv and PipeUtilization.csv, or op_summary_*.csv, with rows");
    }
    return profile;
}

} // namespace davsim::validate
