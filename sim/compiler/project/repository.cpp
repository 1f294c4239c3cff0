#include "compiler/project/repository.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/base/environment.h"
#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "compiler/compile/syntax.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;

/// A search stops here, in case a project lies loose in a home directory that is a repository.
constexpr size_t search_limit_entries = 200'000;

bool has_entry(const fs::path& dir, const char* name) {
    std::error_code error;
    return fs::exists(dir / name, error);
}

/// Those that hold an op_kernel/ or an op_host/, unless their names say that they are for all.
std::set<fs::path> operator_dirs_among(const std::vector<fs::path>& files, const fs::path& root) {
    std::set<fs::path> dirs;
    for (const fs::path& file : files) {
        const std::string& name = file.native();
        const size_t end = std::min({name.rfind("/op_kernel/"), name.rfind("/op_host/"), name.rfind("/ophost/")});
        if (end != std::string::npos && end > root.native().size()) {
            dirs.emplace(name.substr(0, end));
        }
    }
    std::erase_if(dirs, [&](const fs::path& dir) {
        return has_part(dir.lexically_relative(root), {"common", "utils", "include", "inc", "third_party"}) ||
               dir.native().ends_with("_common");
    });
    return dirs;
}

/// The folders in DAVSIM_LIBRARIES. Throws InputError if one is not there.
std::vector<fs::path> library_roots() {
    std::vector<fs::path> roots;
    for (const std::string& dir : listed_in("DAVSIM_LIBRARIES")) {
        if (std::error_code error; fs::is_directory(dir, error)) {
            roots.push_back(fs::canonical(dir));
        } else if (!dir.empty()) {
            throw InputError(fmt::format("DAVSIM_LIBRARIES names {}, which is not a directory", dir));
        }
    }
    return roots;
}

} // namespace

bool is_source_file(const fs::path& file) {
    return compile::is_one_of(file.extension().native(), {".cpp", ".cc", ".cxx", ".asc", ".cce"});
}

std::vector<fs::path> code_files_in(const fs::path& dir) {
    note_input(dir / code_files_name);
    std::vector<fs::path> files;
    std::error_code error;
    fs::recursive_directory_iterator entry(dir, fs::directory_options::skip_permission_denied, error);
    for (size_t seen = 0; !error && entry != end(entry) && seen < search_limit_entries;
         entry.increment(error), ++seen) {
        const fs::path& path = entry->path();
        const std::string name = path.filename();
        if (name.starts_with('.') ||
            compile::is_one_of(name, {"build", "build_out", "test", "tests", "examples", "docs"})) {
            entry.disable_recursion_pending();
        } else if (std::error_code unreadable;
                   (is_source_file(path) || compile::is_one_of(path.extension().native(), {".h", ".hpp", ".inc"})) &&
                   entry->is_regular_file(unreadable)) {
            files.push_back(path);
        }
    }
    std::ranges::sort(files);
    return files;
}

fs::path repository_root(const fs::path& operator_dir) {
    fs::path top = operator_dir;
    int gap = 0;
    for (fs::path dir = top; dir.has_relative_path(); dir = dir.parent_path()) {
        if (has_entry(dir, ".git")) {
            return dir;
        }
        const bool belongs = has_entry(dir, "CMakeLists.txt") || has_entry(dir, "common");
        if (gap < 3 && belongs) {
            top = dir;
            gap = 0;
        } else {
            ++gap;
        }
    }
    return top;
}

bool lies_in(const fs::path& file, const fs::path& dir) { return file.native().starts_with((dir / "").native()); }

bool has_part(const fs::path& path, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(path, [&](const fs::path& part) { return compile::is_one_of(part.native(), parts); });
}

size_t shared_parts(const fs::path& one, const fs::path& other) {
    return std::distance(one.begin(), std::ranges::mismatch(one, other).in1);
}

std::vector<OwnedFile> files_around(const fs::path& operator_dir) {
    const fs::path root = repository_root(operator_dir);
    std::vector<fs::path> paths = code_files_in(root);
    // The operator itself may be one of the examples.
    if (std::ranges::none_of(paths, [&](const fs::path& path) { return lies_in(path, operator_dir); })) {
        std::ranges::copy(code_files_in(operator_dir), std::back_inserter(paths));
    }
    const std::set<fs::path> operators = operator_dirs_among(paths, root);
    std::vector<std::pair<ptrdiff_t, OwnedFile>> ranked;
    for (fs::path& path : paths) {
        Owner owner = lies_in(path, operator_dir) ? Owner::Operator : Owner::Shared;
        for (fs::path dir = path.parent_path(); owner == Owner::Shared && lies_in(dir, root); dir = dir.parent_path()) {
            owner = operators.contains(dir) ? Owner::OtherOperator : owner;
        }
        const auto nearness = static_cast<ptrdiff_t>(shared_parts(path, operator_dir));
        ranked.emplace_back(nearness, OwnedFile{std::move(path), owner});
    }
    for (const fs::path& library : library_roots()) {
        for (fs::path& path : code_files_in(library)) {
            ranked.emplace_back(0, OwnedFile{std::move(path), Owner::Library});
        }
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& one) { return std::pair(one.second.owner, -one.first); });
    std::vector<OwnedFile> files;
    files.reserve(ranked.size());
    for (auto& [nearness, file] : ranked) {
        files.push_back(std::move(file));
    }
    return files;
}

} // namespace davsim::project
