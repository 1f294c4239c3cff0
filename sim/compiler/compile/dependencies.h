// The files that a compiled program depends on, and those whose absence it depends on.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// Changes when the file does, appears or goes. It reads only the file's status.
std::string status_stamp(const std::filesystem::path& path);

/// What "native" means to a compiler on this machine. It is in the cache's keys, since a cluster's nodes share a cache.
std::string processor_features();

struct Dependencies {
    /// By path.
    std::map<std::string, std::string> stamps;
    /// The value of SOC_VERSION if the program may hold it. Otherwise one build serves every chip.
    std::string soc;

    /// Adds the files that `unit` read, and each place where a new file would be found in place of one of them.
    /// A file that was changed after `started` counts as changed for ever.
    void add(const TranslationUnit& unit, const std::vector<std::string>& search_dirs,
             std::filesystem::file_time_type started);

    /// Adds those of the files on the lines of `linked` that are one of the libraries, and each place in `dirs` where
    /// one could be.
    void add_libraries(const std::vector<std::string>& names, const std::vector<std::string>& dirs,
                       const std::string& linked);

    bool are_unchanged() const;
};

} // namespace davsim::compile
