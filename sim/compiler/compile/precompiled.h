// Precompiled headers. The cache keeps them by their text, so every program that starts with the same ones shares them.
#pragma once

#include <functional>

#include "common/base/process.h"
#include "compiler/compile/cache.h"

namespace davsim::compile {

class Precompiled {
public:
    /// Gives the command, whose first word is the compiler.
    using Precompile = std::function<Command(const std::string& headers, const std::string& output)>;

    /// Looks for the headers in the cache. `work` is the build's own directory, where davsim generates some of them.
    Precompiled(const Cache& cache, std::filesystem::path work, std::string headers, Precompile precompile);

    bool exists() const { return entry_.has_value(); }
    /// Makes them first if need be. The file stays for as long as this does.
    std::filesystem::path file();

private:
    const Cache& cache_;
    std::filesystem::path work_;
    std::string headers_;
    Precompile precompile_;
    std::string key_;
    std::optional<Program> entry_;
};

} // namespace davsim::compile
