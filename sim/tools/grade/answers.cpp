// A class's answers come as an export of folders, with whatever students and their systems put there. Each source is an
// answer, known litter is passed over, and any other file is reported, so that no student is silently left out.
#include "tools/grade/answers.h"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "common/base/files.h"
#include "common/base/text.h"

namespace davsim::grade {
namespace {

namespace fs = std::filesystem;

bool ends_in(const fs::path& file, std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, lower_case(file.extension().string())) != 0;
}

bool is_source(const fs::path& file) { return ends_in(file, {".asc", ".cpp", ".cc", ".cxx", ".cce"}); }
bool is_header(const fs::path& file) { return ends_in(file, {".h", ".hpp"}); }

/// Apart from white space, since an editor may change the layout and the line ends.
bool reads_the_same(std::string one, std::string other) {
    for (std::string* text : {&one, &other}) {
        std::erase_if(*text, [](unsigned char c) { return std::isgraph(c) == 0; });
    }
    return one == other;
}

/// A regular file within the limit for a source. A link is none, since it could lead to the teacher's files.
bool is_small_file(const fs::path& file) {
    std::error_code error;
    return fs::is_regular_file(fs::symlink_status(file, error)) &&
           fs::file_size(file, error) <= compile::most_source_bytes;
}

/// What systems, editors and `--copy` leave beside an answer.
bool is_litter(const lesson::Lesson& lesson, const fs::path& file) {
    const std::string name = file.filename();
    if (name == "solution.asc" && !lesson.exercise.solution.empty() && is_small_file(file) &&
        fs::exists(file.parent_path() / "exercise.asc")) {
        return reads_the_same(read_file(file), lesson::flattened(lesson, read_file(lesson.exercise.solution)));
    }
    return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini";
}

std::set<fs::path> entries_of(const lesson::Lesson& lesson, const fs::path& folder) {
    std::error_code error;
    std::set<fs::path> entries{fs::directory_iterator(folder, error), {}};
    if (error) {
        throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
    }
    std::erase_if(entries, [&](const fs::path& entry) { return is_litter(lesson, entry); });
    return entries;
}

void add_folder(const lesson::Lesson& lesson, const fs::path& folder, HandedIn& found) {
    for (const fs::path& entry : entries_of(lesson, folder)) {
        if (fs::is_directory(fs::symlink_status(entry))) {
            add_folder(lesson, entry, found);
        } else if (is_source(entry)) {
            found.answers.push_back(entry);
        } else if (!is_header(entry) && entry.filename() != "README.md" && entry.filename() != "check") {
            found.unread.push_back(entry);
        }
    }
}

/// What errors call the answer: its own name, if compilers and terminals take that as it is.
std::string name_for(const fs::path& file) {
    const std::string name = file.filename();
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
    return is_source(file) && std::ranges::all_of(name, is_plain) && name[0] != '-' ? name : "exercise.asc";
}

} // namespace

HandedIn find_answers(const lesson::Lesson& lesson, const std::vector<std::string>& paths) {
    HandedIn found;
    for (const std::string& path : paths) {
        if (std::error_code error; fs::is_directory(path, error)) {
            if (fs::path(path).filename() != "__MACOSX") {
                add_folder(lesson, path, found);
            }
        } else if (fs::exists(fs::symlink_status(path, error))) {
            found.answers.emplace_back(path);
        } else {
            throw InputError(fmt::format("there is no file or folder {}", path));
        }
    }
    std::set<fs::path> seen;
    std::erase_if(found.answers,
                  [&](const fs::path& file) { return !seen.insert(fs::absolute(file).lexically_normal()).second; });
    std::ranges::for_each(found.answers, note_input);
    return found;
}

bool has_own_folder(const lesson::Lesson& lesson, const fs::path& answer) {
    return std::ranges::count_if(entries_of(lesson, fs::absolute(answer).parent_path()), is_source) == 1;
}

Answer read_answer(const lesson::Lesson& lesson, const fs::path& file, bool with_own_headers) {
    compile::check_source_file(file);
    Answer answer{{{name_for(file), lesson::flattened(lesson, read_file(file))}}};
    const fs::path folder = fs::absolute(file).parent_path();
    const lesson::Sources headers = lesson::headers_of(lesson);

    // Without them it may still compile, so a folder that cannot be listed is no fault.
    std::error_code error;
    std::set<fs::path> unused{with_own_headers ? fs::directory_iterator(folder, error) : fs::directory_iterator(), {}};
    std::erase_if(unused, [&](const fs::path& entry) {
        return !is_header(entry) || headers.contains(entry.filename()) || !is_small_file(entry);
    });
    // Takes each header that a source names in quotes. The list grows, so the headers of headers are taken too.
    for (size_t i = 0; i < answer.sources.size(); ++i) {
        std::erase_if(unused, [&](const fs::path& header) {
            if (answer.sources[i].contents.find('"' + header.filename().string() + '"') == std::string::npos) {
                return false;
            }
            answer.sources.push_back({header.filename(), lesson::flattened(lesson, read_file(header))});
            return true;
        });
    }

    for (const auto& [name, contents] : headers) {
        answer.sources.push_back({name, contents});
        if (is_small_file(folder / name) &&
            !reads_the_same(lesson::flattened(lesson, read_file(folder / name)), contents)) {
            answer.notes.push_back(fmt::format("{} belongs to the check, which uses the lesson's own. The one beside "
                                               "the answer is different",
                                               name));
        }
    }
    return answer;
}

} // namespace davsim::grade
