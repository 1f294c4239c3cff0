#include "compiler/compile/cache.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/base/digest.h"
#include "common/base/error.h"
#include "common/base/files.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "manifest";

/// A random ending follows it, so one key can have several versions.
std::string prefix_for(const std::string& key) { return digest_of(key) + '-'; }

/// Not open if the lock cannot be had.
Descriptor lock_directory(const fs::path& dir, int operation) {
    Descriptor lock(::open(dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    // Some network file systems have no locks: only somebody else's lock is a refusal.
    return lock && (::flock(lock.number(), operation | LOCK_NB) == 0 || errno != EWOULDBLOCK) ? std::move(lock)
                                                                                              : Descriptor();
}

std::vector<fs::path> children_of(const fs::path& dir) {
    std::error_code error;
    return {fs::directory_iterator(dir, error), {}};
}

std::string manifest_of(const Program& program, const Dependencies& dependencies) {
    std::ostringstream out;
    out << program.executable.filename() << ' ' << fs::path(program.modules[0]).filename() << ' '
        << fs::path(program.modules[1]).filename() << '\n';
    for (const protocol::KernelEntry& kernel : program.kernels) {
        out << "kernel " << std::quoted(kernel.name) << ' ' << int(kernel.kind) << ' ' << std::quoted(kernel.place)
            << ' ' << kernel.row[0] << ' ' << kernel.row[1] << ' ' << kernel.needs_threads << ' ' << kernel.passes_flags
            << '\n';
    }
    for (const Warning& warning : program.warnings) {
        out << "warning " << std::quoted(warning.line.file) << ' ' << warning.line.line << ' '
            << std::quoted(warning.message) << ' ' << std::quoted(warning.fix) << '\n';
    }
    out << "compiler " << std::quoted(program.device_compiler) << '\n';
    for (const std::string& file : program.user_files) {
        out << "user " << std::quoted(file) << '\n';
    }
    for (const std::string& file : program.library_headers) {
        out << "library " << std::quoted(file) << '\n';
    }
    for (const auto& [path, stamp] : dependencies.stamps) {
        out << "depends " << std::quoted(path) << ' ' << stamp << '\n';
    }
    if (!dependencies.soc.empty()) {
        out << "soc " << std::quoted(dependencies.soc) << '\n';
    }
    out << "end \"\"\n";
    return out.str();
}

std::optional<Program> read_if_current(const fs::path& dir, const std::string& soc) {
    std::ifstream in(dir / manifest_name);
    std::array<std::string, 3> files;
    for (std::string& file : files) {
        in >> std::quoted(file);
        file = file.empty() ? fs::path() : dir / file;
        if (!file.empty() && !fs::exists(file)) {
            return std::nullopt;
        }
    }
    Program program{.dir = dir, .executable = files[0], .modules = {files[1], files[2]}};
    Dependencies dependencies;
    for (std::string record, name; in >> record >> std::quoted(name);) {
        if (record == "kernel") {
            protocol::KernelEntry& kernel = program.kernels.emplace_back(protocol::KernelEntry{.name = name});
            int kind = 0;
            in >> kind >> std::quoted(kernel.place) >> kernel.row[0] >> kernel.row[1] >> kernel.needs_threads >>
                kernel.passes_flags;
            kernel.kind = static_cast<KernelKind>(kind);
        } else if (record == "warning") {
            Warning& warning = program.warnings.emplace_back(Warning{.line = {name}});
            in >> warning.line.line >> std::quoted(warning.message) >> std::quoted(warning.fix);
        } else if (record == "compiler") {
            program.device_compiler = name;
        } else if (record == "user") {
            program.user_files.push_back(name);
        } else if (record == "library") {
            program.library_headers.push_back(name);
        } else if (record == "depends") {
            in >> dependencies.stamps[name];
            program.consulted_files.push_back(name);
        } else if (record == "soc" && name != soc) {
            return std::nullopt;
        } else if (record == "end" && dependencies.are_unchanged()) {
            return program;
        }
    }
    return std::nullopt;
}

[[noreturn]] void refuse_cache(const fs::path& dir, std::string_view cause) {
    throw InputError(
        fmt::format("cannot use the cache {}: {}. Set DAVSIM_CACHE to a directory of your own", dir.string(), cause));
}

} // namespace

fs::path default_cache_dir() {
    for (const auto& [variable, below] :
         {std::pair{"DAVSIM_CACHE", ""}, {"XDG_CACHE_HOME", "davsim"}, {"HOME", ".cache/davsim"}}) {
        if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
            return fs::path(value) / below;
        }
    }
    throw InputError("there is no place for compiled programs: set HOME or DAVSIM_CACHE");
}

Cache::Cache(const fs::path& root, uint64_t limit_bytes)
    : dir_(fs::absolute(root) / "compiled-programs"), limit_bytes_(limit_bytes) {
    std::error_code error;
    fs::create_directories(root, error);
    struct stat status{};
    if ((::mkdir(dir_.c_str(), S_IRWXU) != 0 && errno != EEXIST) || ::stat(dir_.c_str(), &status) != 0) {
        refuse_cache(dir_, error ? error.message() : std::strerror(errno));
    }
    // What is in it gets run.
    if (status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        refuse_cache(dir_, "other users can write to it");
    }
}

std::optional<Program> Cache::find(const std::string& key, const std::string& soc) const {
    const std::string prefix = prefix_for(key);
    for (const fs::path& dir : children_of(dir_)) {
        if (!dir.filename().string().starts_with(prefix)) {
            continue;
        }
        Descriptor lease = lock_directory(dir, LOCK_SH);
        if (auto program = lease ? read_if_current(dir, soc) : std::nullopt) {
            ::futimens(lease.number(), nullptr);
            program->lease = std::move(lease);
            return program;
        }
    }
    return std::nullopt;
}

bool Cache::has_any(const std::string& key) const {
    const std::string prefix = prefix_for(key);
    return std::ranges::any_of(children_of(dir_), [&](const fs::path& dir) {
        return dir.filename().string().starts_with(prefix) && fs::exists(dir / manifest_name);
    });
}

Cache::Draft::Draft(const Cache& cache, const std::string& key) {
    std::string name = cache.dir_ / (prefix_for(key) + "XXXXXX");
    if (::mkdtemp(name.data()) == nullptr) {
        refuse_cache(cache.dir_, std::strerror(errno));
    }
    dir = name;
    lease = lock_directory(dir, LOCK_SH);
}

Cache::Draft::~Draft() {
    if (std::error_code error; lease) {
        fs::remove_all(dir, error);
    }
}

void Cache::store(Draft& draft, Program& program, const Dependencies& dependencies) const {
    write_file(draft.dir / manifest_name, manifest_of(program, dependencies));
    for (const auto& [path, stamp] : dependencies.stamps) {
        program.consulted_files.push_back(path);
    }
    program.lease = std::move(draft.lease);
    trim();
}

std::string Cache::recall(const std::string& key, const std::function<std::string()>& make) const {
    if (const std::optional<Program> entry = find(key)) {
        return read_file(entry->dir / "text");
    }
    std::string text = make();
    Draft draft(*this, key);
    write_file(draft.dir / "text", text);
    Program entry{.dir = draft.dir};
    store(draft, entry, {});
    return text;
}

void Cache::trim() const {
    std::error_code error;
    std::vector<std::pair<fs::file_time_type, fs::path>> by_use;
    for (const fs::path& dir : children_of(dir_)) {
        by_use.emplace_back(fs::last_write_time(dir, error), dir);
    }
    std::ranges::sort(by_use, std::greater());
    uint64_t total_bytes = 0;
    for (const auto& [used, dir] : by_use) {
        for (const fs::path& file : children_of(dir)) {
            const uint64_t bytes = fs::file_size(file, error);
            total_bytes += error ? 0 : bytes;
        }
        if (total_bytes > limit_bytes_) {
            if (const Descriptor unused = lock_directory(dir, LOCK_EX)) {
                fs::remove_all(dir, error);
            }
        }
    }
}

} // namespace davsim::compile
