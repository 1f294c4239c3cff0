// Only the vendor's toolkit can run these files. So this splits them into commands as cmake-language(7) does, follows
// plain variables, and takes every command as run. The vendor's commands for options have these forms:
//     add_ops_compile_options([OP_NAME] NAME [COMPUTE_UNIT CHIP...] OPTIONS OPTION...)
//     npu_op_kernel_options(TARGET NAME [COMPUTE_UNIT CHIP...] OPTIONS OPTION...)
#include "compiler/project/cmake_options.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/syntax.h"
#include "davsim/operator_call.h"

namespace davsim::project {
namespace {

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

/// With lists split, and each argument that is one known variable replaced by its words.
Words expanded(const Words& arguments, const std::map<std::string, Words>& variables) {
    Words words;
    for (const std::string& argument : arguments) {
        std::istringstream list(argument);
        for (std::string word; std::getline(list, word, ';');) {
            const auto variable = variables.find(word);
            std::ranges::copy(variable == variables.end() ? Words{word} : variable->second, std::back_inserter(words));
        }
    }
    return words;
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

bool includes_a2(const Words& chips) {
    return chips.empty() || std::ranges::any_of(chips, [](const std::string& chip) {
               return lower_case(chip).starts_with("ascend910b");
           });
}

} // namespace

bool has_auto_sync(const std::vector<std::filesystem::path>& cmake_files, const std::string& operator_name) {
    std::map<std::string, Words> variables; // By "${NAME}"
    std::map<std::string, bool> settings;   // By the operator's plain name, or "ALL"
    for (const std::filesystem::path& file : cmake_files) {
        for (const CMakeCommand& command : commands_in(read_file(file))) {
            const Words words = expanded(command.arguments, variables);
            if (command.name == "set" && !words.empty()) {
                variables["${" + words[0] + '}'].assign(words.begin() + 1, words.end());
            } else if (command.name == "list" && words.size() > 1 && words[0] == "APPEND") {
                std::copy(words.begin() + 2, words.end(), std::back_inserter(variables["${" + words[1] + '}']));
            } else if (auto groups = by_keyword(words);
                       !groups["OP_NAME"].empty() && includes_a2(groups["COMPUTE_UNIT"])) {
                const std::string& name = groups["OP_NAME"].back();
                for (const std::string& option : groups["OPTIONS"]) {
                    if (option == "--cce-auto-sync" || option.starts_with("--cce-auto-sync=")) {
                        settings[name == "ALL" ? name : operators::plain_name(name)] = !option.ends_with("=off");
                    }
                }
            }
        }
    }
    const auto own = settings.find(operators::plain_name(operator_name));
    return own != settings.end() ? own->second : settings.try_emplace("ALL", true).first->second;
}

} // namespace davsim::project
