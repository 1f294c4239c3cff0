#include "compiler/project/project_files.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "common/base/file_ledger.h"
#include "compiler/compile/toolchain.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;

/// A search stops here, in case a project lies loose in a home directory that is a repository.
constexpr size_t search_limit_entries = 200'000;

struct Alias {
    std::string_view start; ///< Of the name in the `#include`
    std::string_view header;
};

/// The vendor's many names for parts of the host API.
constexpr Alias toolkit_headers[] = {{"exe_graph/runtime/", "register/op_impl_registry.h"},
                                     {"external/exe_graph/", "register/op_impl_registry.h"},
                                     {"runtime/tiling_context.h", "register/op_impl_registry.h"},
                                     {"runtime/infer_shape_context.h", "register/op_impl_registry.h"},
                                     {"runtime/storage_shape.h", "register/op_impl_registry.h"},
                                     {"register/op_ct_impl_registry.h", "register/op_impl_registry.h"},
                                     {"register/device_op_impl_registry.h", "register/op_impl_registry.h"},
                                     {"register/op_def", "register/op_def_registry.h"},
                                     {"register/op_config_registry.h", "register/op_def_registry.h"},
                                     {"graph/ge_error_codes.h", "graph/types.h"},
                                     {"graph/ascend_string.h", "graph/utils/type_utils.h"},
                                     {"external/graph/", "register/op_def_registry.h"},
                                     {"platform/platform_info", "tiling/platform/platform_info.h"},
                                     {"platform/platform_ascendc.h", "tiling/platform/platform_ascendc.h"},
                                     {"platform/soc_spec.h", "tiling/platform/platform_ascendc.h"},
                                     {"base/alog_pub.h", "davsim/host_log.h"},
                                     {"base/err_msg.h", "davsim/host_log.h"},
                                     {"utils/log/asc_cpu_log.h", "davsim/host_log.h"}};

/// Many projects have their own copy of these, which then wins. Others take them from the toolkit.
constexpr Alias customary_headers[] = {{"log/log.h", "davsim/operator_support.h"},
                                       {"log/ops_log.h", "davsim/operator_support.h"},
                                       {"error/ops_error.h", "davsim/operator_support.h"},
                                       {"op_log.h", "davsim/operator_support.h"},
                                       {"error_log.h", "davsim/operator_support.h"},
                                       {"err/ops_err.h", "davsim/operator_support.h"},
                                       {"util/math_util.h", "davsim/operator_support.h"},
                                       {"util/shape_util.h", "davsim/operator_support.h"},
                                       {"util/platform_util.h", "davsim/operator_support.h"},
                                       {"op_common/log/log.h", "davsim/operator_support.h"},
                                       {"op_common/op_host/util/", "davsim/operator_support.h"},
                                       {"toolchain/slog.h", "davsim/older_log.h"},
                                       {"slog.h", "davsim/older_log.h"},
                                       {"dlog_pub.h", "davsim/older_log.h"}};

std::optional<fs::path> alias_of(std::span<const Alias> aliases, std::string_view name) {
    const auto found = std::ranges::find_if(aliases, [&](const Alias& one) { return name.starts_with(one.start); });
    return found == aliases.end() ? std::nullopt : std::optional(compile::header_dir() / found->header);
}

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

bool has_entry(const fs::path& dir, const char* name) {
    std::error_code error;
    return fs::exists(dir / name, error);
}

bool has_part(const fs::path& path, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(path, [&](const fs::path& part) { return compile::is_one_of(part.native(), parts); });
}

/// The top of the git checkout, or else of the directories that have a CMake file or a `common`.
fs::path repository_root(const fs::path& own_dir) {
    fs::path top = own_dir.parent_path();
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

size_t shared_parts(const fs::path& one, const fs::path& other) {
    return std::distance(one.begin(), std::ranges::mismatch(one, other).in1);
}

bool lies_in(const fs::path& file, const fs::path& dir) { return file.native().starts_with((dir / "").native()); }

/// Whether `file` has the name that an `#include` gives. The vendor installs kernels without their op_kernel/, and
/// they include each other as they lie there: "../other/tool.h" is other/op_kernel/tool.h.
bool answers_to(const fs::path& file, const fs::path& name) {
    auto part = file.end();
    for (auto wanted = name.end(); wanted != name.begin() && *--wanted != "..";) {
        do {
            if (part == file.begin()) {
                return false;
            }
        } while (*--part != *wanted && compile::is_one_of(part->native(), {"op_kernel", "op_host"}));
        if (*part != *wanted) {
            return false;
        }
    }
    return true;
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
        } else if ((is_source_file(path) || compile::is_one_of(path.extension().native(), {".h", ".hpp", ".inc"})) &&
                   is_file(path)) {
            files.push_back(path);
        }
    }
    std::ranges::sort(files);
    return files;
}

ProjectFiles::ProjectFiles(Side side, fs::path own_dir, std::vector<std::string> include_dirs)
    : side_(side), own_dir_(std::move(own_dir)), include_dirs_(std::move(include_dirs)) {}

const SourceText& ProjectFiles::read(const fs::path& file) {
    return texts_.try_emplace(fs::weakly_canonical(file), file).first->second;
}

const std::vector<fs::path>& ProjectFiles::repository() {
    if (!repository_ && own_dir_.empty()) {
        repository_.emplace();
    } else if (!repository_) {
        const fs::path own = fs::weakly_canonical(own_dir_);
        const fs::path root = repository_root(own);
        std::vector<std::tuple<int, ptrdiff_t, fs::path>> ranked;
        for (fs::path& file : code_files_in(root)) {
            const fs::path inside = file.lexically_relative(root);
            const bool is_kernels = has_part(inside, {"op_kernel", "kernel"});
            const bool is_hosts = has_part(inside, {"op_host", "ophost"});
            const bool is_shared = has_part(inside, {"common", "utils"}) || (!is_kernels && !is_hosts);
            const int rank = lies_in(file, own)                                ? 0
                             : (side_ == Side::Kernel ? is_hosts : is_kernels) ? 3
                             : is_shared                                       ? 1
                                                                               : 2;
            ranked.emplace_back(rank, -static_cast<ptrdiff_t>(shared_parts(file, own)), std::move(file));
        }
        std::ranges::sort(ranked);
        repository_.emplace();
        for (auto& one : ranked) {
            repository_->push_back(std::move(std::get<fs::path>(one)));
        }
    }
    return *repository_;
}

std::optional<fs::path> ProjectFiles::on_include_path(const SourceText& from, const compile::Include& include) const {
    std::vector<fs::path> dirs(include_dirs_.begin(), include_dirs_.end());
    if (include.quoted) {
        dirs.insert(dirs.begin(), from.path().parent_path());
    }
    const auto found = std::ranges::find_if(dirs, [&](const fs::path& dir) { return is_file(dir / include.name); });
    return found == dirs.end() ? std::nullopt : std::optional(*found / include.name);
}

std::optional<fs::path> ProjectFiles::elsewhere(const SourceText& from, std::string_view name) {
    if (const auto alias = side_ == Side::Host ? alias_of(toolkit_headers, name) : std::nullopt) {
        return alias;
    }
    // A shared header means its own neighbours, so the nearest to it goes first.
    const fs::path includer = fs::weakly_canonical(from.path());
    const fs::path wanted = fs::path(name).lexically_normal();
    const bool from_own = !own_dir_.empty() && lies_in(includer, fs::weakly_canonical(own_dir_));
    std::optional<fs::path> best;
    for (const fs::path& file : repository()) {
        if (file.native().ends_with(wanted.filename().native()) && file != includer && answers_to(file, wanted) &&
            (!best || (!from_own && shared_parts(file, includer) > shared_parts(*best, includer)))) {
            best = file;
        }
    }
    return best || side_ == Side::Kernel ? best : alias_of(customary_headers, name);
}

ProjectFiles::Closure ProjectFiles::closure_of(const fs::path& source) {
    Closure closure{.files = {&read(source)}};
    for (size_t next = 0; next < closure.files.size(); ++next) {
        const SourceText& from = *closure.files[next];
        for (const compile::Include& include : from.code().includes()) {
            const std::string name(include.name);
            std::optional<fs::path> file = on_include_path(from, include);
            if (!file && !own_dir_.empty() && include.quoted && is_file(own_dir_ / name)) {
                file = closure.headers.try_emplace(name, own_dir_ / name).first->second;
            }
            const bool is_provided = !fs::path(name).has_extension() || name.starts_with("sys/") ||
                                     is_file(compile::header_dir() / name) || is_file("/usr/include/" + name) ||
                                     compile::is_one_of(name, {"float.h", "stdarg.h", "stdbool.h", "stddef.h"});
            if (!file && !is_provided) {
                file = elsewhere(from, name);
                if (file) {
                    closure.headers.try_emplace(name, *file);
                } else {
                    closure.missing.push_back(name);
                }
            }
            if (file && !lies_in(*file, compile::header_dir()) &&
                std::ranges::count(closure.files, &read(*file)) == 0) {
                closure.files.push_back(&read(*file));
            }
        }
    }
    return closure;
}

} // namespace davsim::project
