#include "tools/grade/marks.h"

#include <algorithm>
#include <mutex>

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/grade/parallel.h"
#include "tools/report/csv.h"
#include "tools/report/style.h"

namespace davsim::grade {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_reason_bytes = 1000;

std::string reason_of(const lesson::Grading& grading) {
    std::vector<std::string> parts;
    if (!grading.fault.empty()) {
        parts.push_back((grading.compiles ? "" : "It does not compile: ") + grading.fault);
    }
    for (const lesson::Verdict& goal : grading.goals) {
        if (!goal.holds) {
            parts.push_back(fmt::format("It misses the goal '{}'. {}", goal.says, goal.explanation));
        }
    }
    parts.insert(parts.end(), grading.notes.begin(), grading.notes.end());
    return join(parts, "\n");
}

Mark mark_of(const lesson::Lesson& lesson, const Exam& exam, const fs::path& file) try {
    if (fs::is_symlink(file)) {
        return {file, false, "It is a link to another file"};
    }
    const lesson::Grading grading = exam.mark(read_answer(lesson, file, has_own_folder(lesson, file)));
    return {file, grading.passed(), grading.passed() ? "" : reason_of(grading)};
} catch (const std::exception& error) {
    return {file, false, error.what()};
}

/// On one line, with each run of white space as one space.
std::string in_short(const std::string& reason) {
    const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; };
    std::string line = reason;
    std::ranges::replace_if(line, is_space, ' ');
    line.erase(std::unique(line.begin(), line.end(), [](char a, char b) { return a == ' ' && b == ' '; }), line.end());
    return line.size() <= most_reason_bytes ? line : std::string(report::clipped(line, most_reason_bytes)) + "...";
}

} // namespace

std::vector<Mark> mark_all(const lesson::Lesson& lesson, const Exam& exam, const std::vector<fs::path>& answers,
                           const std::function<void()>& on_mark) {
    std::vector<Mark> marks(answers.size());
    std::mutex telling;
    in_parallel(answers.size(), [&](size_t i) {
        marks[i] = mark_of(lesson, exam, answers[i]);
        marks[i].reason = inert_line(in_short(marks[i].reason));
        const std::scoped_lock lock(telling);
        on_mark();
    });
    return marks;
}

std::string inert_line(std::string_view text) {
    std::string line;
    while (!text.empty()) {
        auto next = text.begin();
        const auto code = boost::locale::utf::utf_traits<char>::decode(next, text.end());
        const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        const bool is_text = boost::locale::utf::is_valid_codepoint(code) && !is_control;
        line += is_text ? std::string(text.begin(), next) : fmt::format("\\x{:02X}", static_cast<uint8_t>(text[0]));
        text.remove_prefix(is_text ? next - text.begin() : 1);
    }
    return line;
}

std::string marks_csv(const std::vector<Mark>& marks) {
    std::string csv = "file,passed,reason\n";
    for (const auto& [file, passed, reason] : marks) {
        csv +=
            fmt::format("{},{:d},{}\n", report::csv_cell(inert_line(file.string())), passed, report::csv_cell(reason));
    }
    return csv;
}

} // namespace davsim::grade
