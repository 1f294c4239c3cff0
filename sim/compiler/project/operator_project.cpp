// Finds operators from the text of their files alone. Each source in op_kernel/ with a `__global__` function gives an
// entry, and each `OP_ADD` in op_host/ gives a name. The two pair up by their names, ignoring case and underscores.
#include "compiler/project/operator_project.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "common/config/architecture.h"
#include "compiler/project/repository.h"
#include "compiler/project/source_text.h"
#include "davsim/operator_call.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;
using operators::plain_name;

struct Layout {
    fs::path dir;
    fs::path kernel_dir;
    fs::path host_dir;
};

bool is_dir(const fs::path& path) {
    std::error_code error;
    return fs::is_directory(path, error);
}

std::vector<std::string> names_defined_by(const fs::path& file) {
    std::vector<std::string> names;
    // Searching is far quicker than reading the tokens.
    if (read_file(file).find("OP_ADD") != std::string::npos) {
        for (const MacroUse& use : SourceText(file).uses("OP_ADD")) {
            names.push_back(use.arguments.front());
        }
    }
    return names;
}

bool has_definition(const fs::path& dir) {
    std::error_code error;
    return std::ranges::any_of(fs::directory_iterator(dir, error), [&](const fs::directory_entry& file) {
        return is_source_file(file) && file.is_regular_file(error) && !names_defined_by(file).empty();
    });
}

/// Older projects keep their kernels beside an ophost/, and small ones have all their files in one directory.
std::optional<Layout> layout_at(const fs::path& project) {
    Layout layout{.dir = project};
    for (const char* name : {"ophost", "op_host"}) {
        layout.host_dir = is_dir(project / name) ? project / name : layout.host_dir;
    }
    if (layout.host_dir.empty() && !is_dir(project / "op_kernel") &&
        !compile::is_one_of(fs::weakly_canonical(project).filename().native(), {"op_host", "ophost", "op_kernel"}) &&
        has_definition(project)) {
        layout.host_dir = project;
    }
    layout.kernel_dir = is_dir(project / "op_kernel") ? project / "op_kernel" : layout.host_dir.empty() ? "" : project;
    return layout.kernel_dir.empty() ? std::nullopt : std::optional(layout);
}

/// Its directories are named from where `path` is, so messages show paths as the user would type them.
std::optional<Layout> layout_of(const fs::path& path) {
    std::error_code error;
    if (!fs::exists(path, error)) {
        return std::nullopt;
    }
    const fs::path start = is_dir(path) ? path : path.has_parent_path() ? path.parent_path() : ".";
    if (auto layout = layout_at(start); layout && (is_dir(path) || layout->kernel_dir == start)) {
        return layout;
    }
    // A kernel may lie in a directory of its own below op_kernel/.
    fs::path dir = fs::weakly_canonical(start);
    for (int depth = 0; depth < 3; ++depth, dir = dir.parent_path()) {
        const bool is_host = compile::is_one_of(dir.filename().native(), {"op_host", "ophost"});
        if (dir.filename() == "op_kernel" || (is_host && is_dir(path))) {
            return layout_at(path.is_absolute() ? dir.parent_path() : fs::proximate(dir.parent_path()));
        }
    }
    return std::nullopt;
}

/// Where a file has several, the one that is named like the file.
std::string entry_in(const SourceText& file) {
    const compile::TranslationUnit& code = file.code();
    const std::string own_name = plain_name(replaced(file.path().stem().native(), "_apt", ""));
    std::string entry;
    for (size_t i = 0; i < code.tokens().size(); ++i) {
        if (code[i] != "__global__") {
            continue;
        }
        while (!code[i].empty() && (code[i + 1] != "(" || code[i].starts_with("__"))) {
            ++i;
        }
        if (compile::is_word(code[i]) && (entry.empty() || plain_name(code[i]) == own_name)) {
            entry = code[i];
        }
    }
    return entry;
}

std::vector<std::string> names_defined_in(const fs::path& host_dir) {
    std::vector<std::string> names;
    for (const fs::path& file : host_dir.empty() ? std::vector<fs::path>() : code_files_in(host_dir)) {
        std::ranges::copy(names_defined_by(file), std::back_inserter(names));
    }
    return names;
}

std::string camel_case(std::string_view entry) {
    std::string name;
    for (size_t i = 0; i < entry.size(); ++i) {
        if (entry[i] != '_') {
            name += i == 0 || entry[i - 1] == '_' ? static_cast<char>(std::toupper(entry[i])) : entry[i];
        }
    }
    return name;
}

/// One for each entry. Of two files with one entry, the other is for another chip.
std::vector<Operator> kernels_in(const Layout& layout, Architecture architecture) {
    const auto suits = [&](const fs::path& file, const std::string& entry) {
        const std::string_view folder = marked_folder(file);
        return std::tuple(folder == config::row_of(architecture).source_folder, folder.empty(),
                          plain_name(file.stem().native()) == plain_name(entry));
    };
    std::vector<Operator> all;
    for (const fs::path& file : code_files_in(layout.kernel_dir)) {
        const std::string entry = is_source_file(file) ? entry_in(SourceText(file)) : "";
        const auto same = std::ranges::find(all, entry, &Operator::entry);
        if (same != all.end() && suits(file, entry) > suits(same->kernel, entry)) {
            same->kernel = file;
        } else if (same == all.end() && !entry.empty()) {
            all.push_back({.entry = entry, .kernel = file});
        }
    }
    return all;
}

} // namespace

std::string_view marked_folder(const fs::path& file) {
    constexpr std::pair<std::string_view, std::string_view> marks[] = {
        {"arch20", "arch20"}, {"arch22", "arch22"}, {"arch30", "arch30"},  {"arch31", "arch31"}, {"arch32", "arch22"},
        {"arch35", "arch35"}, {"arch38", "arch38"}, {"regbase", "arch35"}, {"_apt", "arch35"}};
    const std::string name = file.parent_path().filename() / file.stem();
    const auto* mark = std::ranges::find_if(marks, [&](const auto& one) { return name.find(one.first) != name.npos; });
    return mark == std::end(marks) ? "" : mark->second;
}

bool is_operator_path(const fs::path& path) { return (is_dir(path) || is_source_file(path)) && layout_of(path); }

std::vector<Operator> find_operators(const fs::path& path, Architecture architecture, std::string_view soc) {
    const std::optional<Layout> layout = layout_of(path);
    if (!layout) {
        std::error_code error;
        throw InputError(fmt::format("{} is not an operator project: {}", path.string(),
                                     fs::exists(path, error) ? "it has no op_kernel/" : "there is no such directory"));
    }
    std::vector<Operator> all = kernels_in(*layout, architecture);
    const std::vector<std::string> names = names_defined_in(layout->host_dir);
    const bool is_alone = all.size() <= 1 && names.size() == 1;
    if (!is_dir(path)) {
        // A macro or a header may hold the entry.
        const std::string entry = entry_in(SourceText(path));
        all = {{.entry = entry.empty() ? path.stem().string() : entry, .kernel = path}};
    }
    for (Operator& op : all) {
        for (const std::string& name : names) {
            if (is_alone || plain_name(name) == plain_name(op.entry) ||
                (op.name.empty() && plain_name(name) == plain_name(op.kernel.stem().native()))) {
                op.name = name;
            }
        }
    }
    // A kernel that no host file defines is there for another's sake.
    if (!std::ranges::all_of(all, &std::string::empty, &Operator::name)) {
        std::erase_if(all, [](const Operator& op) { return op.name.empty(); });
    }
    if (all.empty()) {
        throw InputError(fmt::format("{} has no source with a __global__ function", layout->kernel_dir.string()));
    }
    for (Operator& op : all) {
        op.name = op.name.empty() ? camel_case(op.entry) : op.name;
        op.kernel_dir = layout->kernel_dir;
        op.host_dir = layout->host_dir;
        op.dir = layout->dir;
        op.cmake = read_cmake_options({op.dir, op.host_dir.empty() ? op.dir : op.host_dir, op.kernel_dir}, op.name,
                                      config::compute_unit_of(architecture, soc));
        op.architecture = architecture;
    }
    std::ranges::sort(all, {}, &Operator::name);
    return all;
}

operators::Definition written_ports(const Operator& op) {
    operators::Definition definition;
    for (const fs::path& path : op.host_dir.empty() ? std::vector<fs::path>() : code_files_in(op.host_dir)) {
        if (std::ranges::count(names_defined_by(path), op.name) == 0) {
            continue;
        }
        const SourceText file(path);
        const compile::TranslationUnit& code = file.code();
        bool is_in_port = false;
        for (size_t i = 0; i < code.tokens().size(); ++i) {
            if (compile::is_one_of(code[i], {"Input", "Output"}) && code[i + 2].starts_with('"')) {
                definition.inputs.push_back({.name = replaced(std::string(code[i + 2]), "\"", "")});
                is_in_port = true;
            } else if (code[i] == ";") {
                is_in_port = false;
            } else if (const auto* type =
                           row_with(operators::element_types, &operators::ElementType::constant, code[i]);
                       is_in_port && type != nullptr) {
                definition.inputs.back().types.emplace_back(type->name);
            }
        }
    }
    return definition;
}

Operator find_operator(const fs::path& path, const std::string& name, Architecture architecture, std::string_view soc) {
    std::vector<std::string> names;
    const std::vector<Operator> all = find_operators(path, architecture, soc);
    for (const Operator& op : all) {
        if (name.empty() ? all.size() == 1 : plain_name(name) == plain_name(op.name) || name == op.entry) {
            return op;
        }
        names.push_back(op.name);
    }
    throw InputError(name.empty()
                         ? fmt::format("{} holds several operators: name one of {}", path.string(), join(names, ", "))
                         : fmt::format("{} has no operator {}, only {}", path.string(), name, join(names, ", ")));
}

} // namespace davsim::project
