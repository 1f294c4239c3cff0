// A folder of answers to the vectorize exercise, and their grading.
#pragma once

#include <map>
#include <sstream>

#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {

inline std::string edited(std::string text, const std::string& from, const std::string& to) {
    const size_t at = text.find(from);
    REQUIRE(at != std::string::npos);
    return text.replace(at, from.size(), to);
}

inline std::filesystem::path lesson_file(const std::string& name) {
    return binary_dir() / "share/davsim/kernels/lessons" / name;
}

inline std::string solution() { return read_file(lesson_file("vectorize/solution.asc")); }

struct Row {
    bool passed = false;
    std::string reason;
};

/// By the file's cell as it is written.
inline std::map<std::string, Row> rows_of(const std::string& csv) {
    std::istringstream lines(csv);
    std::string line;
    std::getline(lines, line);
    REQUIRE(line == "file,passed,reason");
    std::map<std::string, Row> rows;
    while (std::getline(lines, line)) {
        const size_t end = line.starts_with('"') ? line.find("\",") + 1 : line.find(',');
        REQUIRE(rows.emplace(line.substr(0, end), Row{line.at(end + 1) == '1', line.substr(end + 3)}).second);
    }
    return rows;
}

class Classroom : public Shell {
public:
    /// The answer must fail, for a reason that holds these words. With none it must pass.
    void expect(const std::string& name, const std::string& source, const std::string& words) {
        expected_[write("class/" + name + ".asc", source)] = words;
    }

    /// Grades the answers since the last call.
    void grade(const std::string& lesson = "vectorize", std::vector<std::string> options = {}) {
        options.insert(options.begin(), {"grade", lesson, "class", "--csv", "marks.csv"});
        const Reply reply = davsim(options);
        INFO(reply.errors);
        REQUIRE(reply.status == 0);
        check_rows();
    }

    void check_rows(const std::string& csv = "marks.csv") {
        const std::map<std::string, Row> rows = rows_of(read_file(csv));
        REQUIRE(rows.size() == expected_.size());
        bool as_expected = true;
        for (const auto& [file, words] : std::exchange(expected_, {})) {
            const Row& row = rows.at(file);
            const bool fits = row.passed == words.empty() && row.reason.find(words) != std::string::npos;
            INFO(file << " should say: " << words << "\nIt says: " << row.reason);
            CHECK(fits);
            as_expected = as_expected && fits;
        }
        // What follows may count on a limit that has just been tried.
        REQUIRE(as_expected);
        std::filesystem::remove_all("class");
    }

private:
    std::map<std::string, std::string> expected_;
};

} // namespace davsim::test
