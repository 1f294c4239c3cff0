#include "compiler/compile/dependencies.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/digest.h"
#include "common/base/text.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

/// The user's files go by their contents, so that saving one unchanged or undoing an edit costs no compilation.
constexpr std::string_view contents_tag = "contents:";

constexpr const char* absent_stamp = "absent";

std::string text_of(const fs::path& path) {
    std::ostringstream text;
    if (std::error_code error; fs::is_regular_file(path, error)) {
        text << std::ifstream(path).rdbuf();
    }
    return text.str();
}

std::string contents_stamp(const fs::path& path) {
    std::error_code error;
    return fmt::format("{}{}:{}", contents_tag, fs::exists(path, error), digest_of(text_of(path)));
}

/// The file named in quotes or angle brackets after each `keyword`, on its line.
std::vector<std::string> names_after(const std::string& text, std::string_view keyword) {
    std::vector<std::string> names;
    for (size_t at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1)) {
        const size_t open = text.find_first_of("\"<\n", at);
        if (open != std::string::npos && text[open] != '\n') {
            names.push_back(text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1));
        }
    }
    return names;
}

/// The user's string literals, one after another, which is how the assembler gets them.
std::string strings_in(const TranslationUnit& unit) {
    std::string text;
    for (const Token& token : unit.tokens()) {
        if (token.text.size() > 1 && token.text.ends_with('"') && unit.files()[token.file].is_users) {
            const size_t open = token.text.find('"') + 1;
            text += token.text.substr(open, token.text.size() - open - 1);
        }
    }
    return replaced(text, "\\\"", "\"");
}

} // namespace

std::string status_stamp(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) {
        return absent_stamp;
    }
    return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string processor_features() {
    std::ifstream description("/proc/cpuinfo");
    std::string line;
    while (std::getline(description, line) && !line.starts_with("flags") && !line.starts_with("Features")) {
    }
    return line;
}

void Dependencies::add(const TranslationUnit& unit, const std::vector<std::string>& search_dirs,
                       fs::file_time_type started) {
    const auto record = [&](const std::string& path, bool by_contents) {
        if (!stamps.contains(path)) {
            stamps[path] = by_contents ? contents_stamp(path) : status_stamp(path);
            std::error_code error;
            const auto written = fs::last_write_time(path, error);
            if (!error && written >= started && written <= fs::file_time_type::clock::now()) {
                stamps[path] = "changing";
            }
        }
    };
    const auto record_candidates = [&](const SourceFile& from, std::string_view name, bool quoted) {
        if (quoted) {
            record(fs::path(from.name).parent_path() / name, from.is_users);
        }
        for (const std::string& dir : search_dirs) {
            record(fs::path(dir) / name, false);
        }
    };
    for (const SourceFile& file : unit.files()) {
        record(file.name, file.is_users);
    }
    for (const Include& include : unit.includes()) {
        record_candidates(unit.files()[include.from_file], include.name, include.quoted);
    }
    // The preprocessor's output does not show the files that these directives look at.
    for (const SourceFile& file : unit.files()) {
        const std::string text = file.is_users ? text_of(file.name) : "";
        for (const char* keyword : {"__has_include", "#embed"}) {
            for (const std::string& name : names_after(text, keyword)) {
                record_candidates(file, name, true);
            }
        }
    }
    const std::string strings = strings_in(unit);
    for (const char* directive : {".incbin", ".include"}) {
        for (const std::string& name : names_after(strings, directive)) {
            record(name, true);
        }
    }
}

void Dependencies::add_libraries(const std::vector<std::string>& names, const std::vector<std::string>& dirs,
                                 const std::string& linked) {
    const auto record = [&](const fs::path& path) { stamps[path] = status_stamp(path); };
    for (const std::string& name : names) {
        for (const char* extension : {".so", ".a"}) {
            const std::string file = name.starts_with(':') ? name.substr(1) : fmt::format("lib{}{}", name, extension);
            for (const std::string& dir : dirs) {
                record(fs::path(dir) / file);
            }
            std::istringstream lines(linked);
            for (std::string path; std::getline(lines, path);) {
                if (fs::path(path).filename() == file) {
                    record(path);
                }
            }
        }
    }
}

bool Dependencies::are_unchanged() const {
    // Most stamps are of places where no header is, in a few folders that are not there either.
    std::string folder;
    bool has_folder = true;
    return std::ranges::all_of(stamps, [&](const auto& entry) {
        const auto& [path, stamp] = entry;
        if (const std::string_view own = std::string_view(path).substr(0, path.rfind('/') + 1); own != folder) {
            folder = own;
            has_folder = folder.empty() || ::access(folder.c_str(), F_OK) == 0;
        }
        if (!has_folder && stamp == absent_stamp) {
            return true;
        }
        return stamp == (stamp.starts_with(contents_tag) ? contents_stamp(path) : status_stamp(path));
    });
}

} // namespace davsim::compile
