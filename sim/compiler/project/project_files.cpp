#include "compiler/project/project_files.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/choices.h"
#include "compiler/compile/toolchain.h"
#include "compiler/project/toolkit_headers.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_candidates_shown = 4;

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

/// Whether `file` has the name that an `#include` gives, if directories called `dropped` are left out of its path.
bool answers_to(const fs::path& file, const fs::path& name, std::string_view dropped) {
    auto part = file.end();
    for (auto wanted = name.end(); wanted != name.begin() && *--wanted != "..";) {
        do {
            if (part == file.begin()) {
                return false;
            }
        } while (*--part != *wanted && part->native() == dropped);
        if (*part != *wanted) {
            return false;
        }
    }
    return true;
}

bool is_systems(const std::string& name) {
    return !fs::path(name).has_extension() || name.starts_with("sys/") || is_file("/usr/include/" + name) ||
           compile::is_one_of(name, {"float.h", "stdarg.h", "stdbool.h", "stddef.h"});
}

const char* description_of(Owner owner) {
    switch (owner) {
    case Owner::Operator: return "";
    case Owner::Shared: return "found by name among the repository's shared files";
    case Owner::Library: return "from DAVSIM_LIBRARIES";
    default: return "found by name in another operator";
    }
}

} // namespace

ProjectFiles::ProjectFiles(std::vector<std::string> include_dirs)
    : include_dirs_(std::move(include_dirs)), repository_(std::in_place) {}

ProjectFiles::ProjectFiles(const Operator& op, Side side, std::vector<std::string> include_dirs)
    : side_(side), own_dir_(side == Side::Kernel ? op.kernel_dir : op.host_dir),
      operator_dir_(fs::weakly_canonical(op.dir)), cmake_(op.cmake), include_dirs_(std::move(include_dirs)) {}

const SourceText& ProjectFiles::read(const fs::path& file) {
    return texts_.try_emplace(fs::weakly_canonical(file), file).first->second;
}

const std::vector<OwnedFile>& ProjectFiles::repository() {
    if (!repository_) {
        repository_ = files_around(operator_dir_);
    }
    return *repository_;
}

std::string ProjectFiles::library_hint() const {
    std::vector<std::string> urls = cmake_.downloads;
    std::ranges::sort(urls);
    urls.erase(std::ranges::unique(urls).begin(), urls.end());
    return fmt::format("If it is in a library{}, clone that and add its folder to DAVSIM_LIBRARIES",
                       urls.empty() ? "" : " that the project's build downloads (" + join(urls, ", ") + ")");
}

std::optional<fs::path> ProjectFiles::on_include_path(const SourceText& from, const compile::Include& include) const {
    std::vector<fs::path> dirs(include_dirs_.begin(), include_dirs_.end());
    if (include.quoted) {
        dirs.insert(dirs.begin(), from.path().parent_path());
    }
    const auto found = std::ranges::find_if(dirs, [&](const fs::path& dir) { return is_file(dir / include.name); });
    return found == dirs.end() ? std::nullopt : std::optional(*found / include.name);
}

std::vector<fs::path> ProjectFiles::nearest(Owner owner, const SourceText& from, const std::string& name) {
    const fs::path includer = fs::weakly_canonical(from.path());
    const fs::path wanted = fs::path(name).lexically_normal();
    // The vendor installs kernels without their op_kernel/, and they include each other as they lie there:
    // "../other/tool.h" is other/op_kernel/tool.h.
    const char* dropped = side_ == Side::Kernel ? "op_kernel" : name.starts_with("..") ? "op_host" : "";
    const auto is_other_sides = [&](const fs::path& path) {
        return side_ == Side::Kernel ? has_part(path, {"op_host", "ophost"}) : has_part(path, {"op_kernel"});
    };
    const auto is_below = [dir = (includer.parent_path() / "").string()](const OwnedFile& file) {
        return file.path.native().starts_with(dir);
    };
    std::vector<fs::path> best;
    std::tuple<bool, bool, size_t> best_rank;
    const std::string file_name = wanted.filename();
    for (const OwnedFile& file : repository()) {
        // What lies below the including file comes as early as the operator's own.
        const bool counts = file.owner == owner || (owner == Owner::Operator && is_below(file));
        if (!counts || !file.path.native().ends_with(file_name) || file.path == includer ||
            !answers_to(file.path, wanted, dropped)) {
            continue;
        }
        // A library's users see what it has under include/. A shared header means its own neighbours.
        const std::tuple rank(!is_other_sides(file.path), owner == Owner::Library && has_part(file.path, {"include"}),
                              shared_parts(file.path, includer));
        if (best.empty() || rank > best_rank) {
            best = {file.path};
            best_rank = rank;
        } else if (rank == best_rank && read_file(file.path) != read_file(best.front())) {
            best.push_back(file.path);
        }
    }
    return best;
}

/// The first of these that has the name wins: the operator's own directory, the system's and davsim's headers, the
/// include directories of the CMake files, and then the repository's files by `Owner`. A tie is left to the user.
std::optional<ProjectFiles::Choice> ProjectFiles::choose(const SourceText& from, const std::string& name) {
    const bool is_host = side_ == Side::Host;
    // Some kernels include these two of the host's, for no use.
    const bool has_aliases = is_host || name.starts_with("platform/") || name.ends_with("slog.h");
    const std::optional<fs::path> customary = has_aliases ? customary_header(name) : std::nullopt;
    if (!own_dir_.empty() && is_file(own_dir_ / name)) {
        return Choice{own_dir_ / name};
    }
    if (is_systems(name) || (!customary && is_file(compile::header_dir() / name))) {
        return std::nullopt;
    }
    if (const auto alias = has_aliases ? toolkit_header(name) : std::nullopt) {
        return Choice{alias};
    }
    if (const auto files = is_librarys_first(name) ? nearest(Owner::Library, from, name) : std::vector<fs::path>();
        files.size() == 1) {
        return Choice{files.front(), description_of(Owner::Library)};
    }
    for (const fs::path& dir : is_host ? cmake_.host_include_dirs : cmake_.kernel_include_dirs) {
        const fs::path file = (dir / name).lexically_normal();
        // The CMake files of tests have stubs of many headers, and those are not in the list.
        if (is_file(file) && std::ranges::count(repository(), file, &OwnedFile::path) > 0) {
            return Choice{file, "in an include directory of the project's CMake files"};
        }
    }
    for (const Owner owner : {Owner::Operator, Owner::Shared, Owner::Library, Owner::OtherOperator}) {
        if (owner == Owner::OtherOperator && customary) {
            return Choice{customary};
        }
        const std::vector<fs::path> files = nearest(owner, from, name);
        if (files.size() == 1) {
            return Choice{files.front(), description_of(owner)};
        }
        if (!files.empty()) {
            std::vector<std::string> names;
            std::ranges::transform(files, std::back_inserter(names), compile::shown);
            names.resize(std::min(names.size(), most_candidates_shown));
            return Choice{.reason = fmt::format("{} files could be {}, such as {}. Choose one with -I", files.size(),
                                                name, join(names, ", "))};
        }
    }
    return Choice{.reason = fmt::format("{} is neither the repository's nor davsim's. {}", name, library_hint())};
}

ProjectFiles::Closure ProjectFiles::closure_of(const fs::path& source) {
    Closure closure{.files = {&read(source)}};
    for (size_t next = 0; next < closure.files.size(); ++next) {
        const SourceText& from = *closure.files[next];
        for (const compile::Include& include : from.code().includes()) {
            const std::string name(include.name);
            std::optional<fs::path> file = on_include_path(from, include);
            if (!file && !choices_.contains(name)) {
                choices_[name] = choose(from, name);
            }
            if (const std::optional<Choice>& choice = file ? std::nullopt : choices_[name]) {
                file = choice->file;
                (file ? closure.found : closure.missing).push_back(name);
            }
            if (file && !lies_in(*file, compile::header_dir()) &&
                std::ranges::count(closure.files, &read(*file)) == 0) {
                closure.files.push_back(&read(*file));
            }
        }
    }
    return closure;
}

void ProjectFiles::add_headers(const Closure& closure, compile::BuildOptions& options) const {
    for (const auto& [name, choice] : choices_) {
        if (choice && choice->file && std::ranges::count(closure.found, name) > 0) {
            options.headers.try_emplace(name, compile::ChosenHeader{*choice->file, choice->reason});
        } else if (choice && std::ranges::count(closure.missing, name) > 0) {
            options.hints.try_emplace("cannot find " + name, choice->reason);
        }
    }
}

} // namespace davsim::project
