// `davsim search`: runs a launch file at the awkward values of its parameters, and shrinks the first failure.
#pragma once

#include <optional>

#include "tools/driver/run.h"

namespace davsim::search {

struct SearchOptions {
    driver::RunOptions run;
    uint32_t most_runs = 200; ///< Before the first failure
};

struct Trial {
    std::vector<std::string> parameters; ///< NAME=VALUE, for those that it changes
    std::vector<results::Finding> findings;
};

struct SearchOutcome {
    uint32_t runs = 0; ///< Until the first failure
    uint32_t shrinking_runs = 0;
    uint32_t refusals = 0; ///< Among `runs`
    std::string first_refusal;
    bool compares = false; ///< The file has a reference or an `expect`
    std::optional<Trial> first_failure;
    std::optional<Trial> smallest_failure;
    std::optional<Trial> first_warning; ///< With warnings that the file's own values do not give
};

/// Throws InputError if the file is refused as it stands.
SearchOutcome search(const SearchOptions& options);

} // namespace davsim::search
