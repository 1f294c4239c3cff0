#pragma once

#include <map>
#include <sstream>

#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {

using Words = std::vector<std::string>;
using Row = std::map<std::string, std::string>;

inline std::string steered() { return source_dir() / "tests/tools/sweep/fixtures/steered.asc"; }

inline Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

inline double number(const Row& row, const std::string& column) { return std::stod(row.at(column)); }

/// With one space between words, wherever its lines broke.
inline std::string flowed(const std::string& text) {
    std::istringstream words(text);
    std::string line;
    for (std::string word; words >> word;) {
        line += word + " ";
    }
    return line;
}

inline Words cells_of(const std::string& line) {
    Words cells(1);
    bool quoted = false;
    for (size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '"' && !(quoted && line[i + 1] == '"')) {
            quoted = !quoted;
        } else if (line[i] == ',' && !quoted) {
            cells.emplace_back();
        } else {
            cells.back() += line[line[i] == '"' ? ++i : i];
        }
    }
    return cells;
}

inline std::vector<Row> rows_in(const std::string& directory = "out") {
    std::istringstream lines(read_file(directory + "/results.csv"));
    std::string line;
    std::getline(lines, line);
    const Words names = cells_of(line);
    std::vector<Row> rows;
    while (std::getline(lines, line)) {
        const Words cells = cells_of(line);
        REQUIRE(cells.size() == names.size());
        Row& row = rows.emplace_back();
        for (size_t i = 0; i < cells.size(); ++i) {
            row[names[i]] = cells[i];
        }
    }
    return rows;
}

} // namespace davsim::test
