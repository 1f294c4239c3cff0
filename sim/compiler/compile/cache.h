// Compiled programs, one directory each. A directory never changes once it has its manifest, and whoever uses one
// holds a shared lock on it, so concurrent runs need no other agreement.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "common/base/units.h"
#include "compiler/compile/dependencies.h"
#include "compiler/compile/program.h"

namespace davsim::compile {

/// DAVSIM_CACHE, or davsim in the user's cache directory.
std::filesystem::path default_cache_dir();

class Cache {
public:
    /// Throws InputError if the directory cannot be made, or is another user's.
    explicit Cache(const std::filesystem::path& root, uint64_t limit_bytes = 256 * MiB);

    /// A program that was stored under `key` and whose dependencies are as they were.
    std::optional<Program> find(const std::string& key, const std::string& soc = "") const;

    /// Whether any program is stored under `key`, even one whose dependencies have changed.
    bool has_any(const std::string& key) const;

    /// A directory to build in. It goes again unless it is stored.
    struct Draft {
        Draft(const Cache& cache, const std::string& key);
        ~Draft();
        Draft(const Draft&) = delete;
        Draft& operator=(const Draft&) = delete;

        std::filesystem::path dir;
        Descriptor lease;
    };

    /// Keeps the draft's files, gives `program` the lease, and drops the programs that went unused for longest
    /// until the rest fit the limit.
    void store(Draft& draft, Program& program, const Dependencies& dependencies) const;

    /// The text that is stored under `key`; or else that of `make`, which is then stored.
    std::string recall(const std::string& key, const std::function<std::string()>& make) const;

private:
    void trim() const;

    std::filesystem::path dir_;
    uint64_t limit_bytes_;
};

} // namespace davsim::compile
