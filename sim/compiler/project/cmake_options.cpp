// Only the vendor's toolkit can run these files. So this splits them into commands as cmake-language(7) does, follows
// plain variables, and takes every command as run, a function's where it is defined. The vendor's commands for options
// have these forms:
//     add_ops_compile_options([OP_NAME] NAME [COMPUTE_UNIT CHIP...] OPTIONS OPTION...)
//     npu_op_kernel_options(TARGET NAME [COMPUTE_UNIT CHIP...] OPTIONS OPTION...)
#include "compiler/project/cmake_options.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/syntax.h"
#include "compiler/project/repository.h"
#include "davsim/operator_call.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct CMakeCommand {
    std::string name;
    Words arguments;
};

/// The length of the comment, quoted argument, bracket, space or plain word that `text` starts with.
size_t cmake_token_length(std::string_view text) {
    const auto through = [&](const std::string& end) { return std::min(text.find(end), text.size()) + end.size(); };
    if (text.starts_with('#')) {
        const size_t open = text.find_first_not_of('=', 2);
        const bool is_bracketed = text.starts_with("#[") && open != std::string_view::npos && text[open] == '[';
        return through(is_bracketed ? ']' + std::string(open - 2, '=') + ']' : "\n");
    }
    if (text.starts_with('"')) {
        size_t at = 1;
        while (at < text.size() && text[at] != '"') {
            at += text[at] == '\\' ? 2 : 1;
        }
        return at + 1;
    }
    return std::max<size_t>(text.find_first_of(" \t\r\n()#\""), 1);
}

std::vector<CMakeCommand> commands_in(std::string_view text) {
    std::vector<CMakeCommand> commands(1);
    for (int depth = 0; !text.empty();) {
        const std::string_view token = text.substr(0, cmake_token_length(text));
        text.remove_prefix(token.size());
        if (token == "(") {
            ++depth;
        } else if (token == ")") {
            depth = std::max(depth - 1, 0);
            commands.resize(commands.size() + (depth == 0 ? 1 : 0));
        } else if (!token.starts_with('#') && !trim(token).empty()) {
            if (depth == 0) {
                commands.back().name = lower_case(token);
            } else {
                commands.back().arguments.push_back(replaced(std::string(token), "\"", ""));
            }
        }
    }
    return commands;
}

/// The words that follow each keyword. Those before the first count as OP_NAME's.
std::map<std::string, Words> by_keyword(const Words& words) {
    std::map<std::string, Words> groups;
    std::string keyword = "OP_NAME";
    for (const std::string& word : words) {
        if (compile::is_one_of(word, {"OP_NAME", "COMPUTE_UNIT", "OPTIONS"})) {
            keyword = word;
        } else {
            groups[keyword].push_back(word);
        }
    }
    return groups;
}

bool includes_unit(const Words& chips, std::string_view unit) {
    return chips.empty() ||
           std::ranges::any_of(chips, [&](const std::string& chip) { return lower_case(chip).starts_with(unit); });
}

class CMakeReader {
public:
    CMakeReader(const std::string& operator_name, std::string_view compute_unit)
        : name_(operators::plain_name(operator_name)), compute_unit_(compute_unit) {}

    void read_directory(const fs::path& dir, bool is_own) {
        variables_["CMAKE_CURRENT_SOURCE_DIR"] = dir;
        is_own_ = is_own;
        read_file_once(dir / "CMakeLists.txt");
    }

    /// A function may use variables that are set after it, so a second reading starts with those of the first.
    void start_again() {
        seen_.clear();
        auto_sync_.clear();
        options_ = {};
    }

    CMakeOptions options() {
        const auto own = auto_sync_.find(name_);
        options_.auto_sync = own != auto_sync_.end() ? own->second : auto_sync_.try_emplace("ALL", true).first->second;
        return options_;
    }

private:
    static constexpr size_t most_variable_bytes = 64 * 1024;

    void read_file_once(const fs::path& file) {
        if (std::error_code error; !fs::is_regular_file(file, error) || !seen_.insert(fs::canonical(file)).second) {
            return;
        }
        std::vector<std::optional<bool>> conditions; // Of the enclosing `if`s, where they are known
        for (const CMakeCommand& command : commands_in(read_file(file))) {
            variables_["CMAKE_CURRENT_LIST_DIR"] = file.parent_path();
            const Words words = expanded(command.arguments);
            if (command.name == "if") {
                conditions.push_back(value_of_condition(words));
            } else if (command.name == "endif" && !conditions.empty()) {
                conditions.pop_back();
            } else if (command.name.starts_with("else") && !conditions.empty()) {
                const bool is_last_left = command.name == "else" && conditions.back() == false;
                conditions.back() = is_last_left ? std::optional(true) : std::nullopt;
            } else if (!words.empty()) {
                follow(command.name, words);
                note_options(by_keyword(words), std::ranges::all_of(conditions, [](auto one) { return one == true; }));
            }
        }
    }

    /// With known variables replaced, and lists split.
    Words expanded(const Words& arguments) const {
        Words words;
        for (std::string text : arguments) {
            for (size_t at = text.rfind("${"); at != std::string::npos && text.size() < most_variable_bytes;
                 at = at == 0 ? std::string::npos : text.rfind("${", at - 1)) {
                const size_t length = text.find('}', at) - at;
                if (const auto variable = variables_.find(text.substr(at + 2, length - 2));
                    variable != variables_.end()) {
                    text.replace(at, length + 1, variable->second);
                }
            }
            std::istringstream list(text.size() < most_variable_bytes ? text : "");
            for (std::string word; std::getline(list, word, ';');) {
                words.push_back(word);
            }
        }
        return words;
    }

    /// Only `VARIABLE` and `NOT VARIABLE` are understood.
    std::optional<bool> value_of_condition(const Words& words) const {
        const bool is_negated = words.size() == 2 && words[0] == "NOT";
        const auto variable = words.size() == 1 || is_negated ? variables_.find(words.back()) : variables_.end();
        if (variable == variables_.end()) {
            return std::nullopt;
        }
        return compile::is_one_of(lower_case(variable->second), {"", "0", "off", "no", "n", "false"}) == is_negated;
    }

    void follow(const std::string& command, const Words& words) {
        const fs::path here = variables_["CMAKE_CURRENT_SOURCE_DIR"];
        if (command == "set") {
            const auto end = std::ranges::find_first_of(words.begin() + 1, words.end(), scopes.begin(), scopes.end());
            variables_[words[0]] = join({words.begin() + 1, end}, ";");
        } else if (command == "option") {
            variables_.try_emplace(words[0], words.size() > 2 ? words.back() : "OFF");
        } else if (command == "list" && words.size() > 2 && words[0] == "APPEND") {
            std::string& list = variables_[words[1]];
            list += (list.empty() ? "" : ";") + join({words.begin() + 2, words.end()}, ";");
        } else if (command == "get_filename_component" && words.size() > 2) {
            const fs::path path = (here / words[1]).lexically_normal();
            variables_[words[0]] = words[2] == "DIRECTORY" ? path.parent_path()
                                   : words[2] == "NAME"    ? path.filename()
                                                           : path;
        } else if (command == "project") {
            variables_["PROJECT_SOURCE_DIR"] = variables_["CMAKE_SOURCE_DIR"] = here;
        } else if (command == "include") {
            read_file_once(here / words[0]);
        } else if (command.ends_with("include_directories")) {
            for (const std::string& word : words) {
                add_dir(options_.host_include_dirs, replaced(replaced(word, "$<BUILD_INTERFACE:", ""), ">", ""));
            }
        } else if (const auto url = std::ranges::find(words, "GIT_REPOSITORY"); url < words.end() - 1) {
            options_.downloads.push_back(url[1]);
        }
    }

    /// A definition changes what the kernel computes, so it counts only if its command surely runs.
    void note_options(std::map<std::string, Words> groups, bool surely_runs) {
        const std::string name = groups["OP_NAME"].empty() ? "" : groups["OP_NAME"].back();
        if (!is_own_ || !includes_unit(groups["COMPUTE_UNIT"], compute_unit_) ||
            (name != "ALL" && operators::plain_name(name) != name_)) {
            return;
        }
        for (const std::string& option : groups["OPTIONS"]) {
            if (option == "--cce-auto-sync" || option.starts_with("--cce-auto-sync=")) {
                auto_sync_[name == "ALL" ? name : name_] = !option.ends_with("=off");
            } else if (option.starts_with("-I")) {
                add_dir(options_.kernel_include_dirs, option.substr(2));
            } else if (option.starts_with("-D") && surely_runs && option.find('$') == std::string::npos &&
                       compile::is_word(option.substr(2, option.find('=') - 2))) {
                options_.kernel_defines.push_back(option.substr(2));
            }
        }
    }

    void add_dir(std::vector<fs::path>& dirs, const std::string& name) {
        std::error_code error;
        const fs::path dir = fs::canonical(fs::path(variables_["CMAKE_CURRENT_SOURCE_DIR"]) / name, error);
        if (!name.empty() && !error && fs::is_directory(dir, error)) {
            const auto shared =
                std::ranges::find_if(dirs, [&](const fs::path& one) { return !own_dirs_.contains(one); });
            dirs.insert(is_own_ ? shared : dirs.end(), dir);
            if (is_own_) {
                own_dirs_.insert(dir);
            }
        }
    }

    static constexpr std::array<std::string_view, 2> scopes{"CACHE", "PARENT_SCOPE"};

    std::string name_;
    std::string_view compute_unit_;
    bool is_own_ = false; ///< The file is the operator's, and not one above it
    std::map<std::string, std::string> variables_;
    std::set<fs::path> seen_;
    std::set<fs::path> own_dirs_;           ///< Include directories that the operator's own files name
    std::map<std::string, bool> auto_sync_; ///< By the operator's plain name, or "ALL"
    CMakeOptions options_;
};

std::vector<std::string> submodules_of(const fs::path& root) {
    std::error_code error;
    std::istringstream words(fs::is_regular_file(root / ".gitmodules", error) ? read_file(root / ".gitmodules") : "");
    std::vector<std::string> urls;
    for (std::string word; words >> word;) {
        if (word == "url" && words >> word >> word) {
            urls.push_back(word);
        }
    }
    return urls;
}

} // namespace

CMakeOptions read_cmake_options(const std::vector<fs::path>& own_dirs, const std::string& operator_name,
                                std::string_view compute_unit) {
    const fs::path operator_dir = fs::weakly_canonical(own_dirs.front());
    const fs::path root = repository_root(operator_dir);
    CMakeReader reader(operator_name, compute_unit);
    for (int reading = 0; reading < 2; ++reading) {
        reader.start_again();
        fs::path dir = root;
        for (const fs::path& part : operator_dir == root ? fs::path() : operator_dir.lexically_relative(root)) {
            reader.read_directory(dir, false);
            dir /= part;
        }
        for (const fs::path& own : own_dirs) {
            reader.read_directory(fs::weakly_canonical(own), true);
        }
    }
    CMakeOptions options = reader.options();
    std::ranges::copy(submodules_of(root), std::back_inserter(options.downloads));
    return options;
}

} // namespace davsim::project
