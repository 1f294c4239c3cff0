// Runs the built command as a user would.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "common/base/process.h"
#include "support/paths.h"
#include "support/scratch.h"

namespace davsim::test {

struct Reply {
    int status = 0;
    std::string output;
    std::string errors;
    std::string json_text; ///< Empty if davsim wrote no report

    nlohmann::json json() const { return nlohmann::json::parse(json_text); }
};

/// A temporary directory to run davsim in. All share one cache under the build directory, so a source that is named
/// by its absolute path is compiled once for all tests.
class Shell : public Scratch {
public:
    Reply davsim(std::vector<std::string> arguments) const {
        const std::filesystem::path report = dir() / report_name;
        std::filesystem::remove(report);
        arguments.insert(arguments.begin(), binary_dir() / "bin/davsim");
        const Outcome outcome = run_process(
            {.arguments = std::move(arguments),
             .environment = {"DAVSIM_CACHE=" + (binary_dir() / "tests/cache").string(), "TERM=xterm", "NO_COLOR="},
             .directory = dir()});
        return {outcome.status, outcome.output, outcome.errors, exists(report) ? read_file(report) : ""};
    }

    /// `davsim run --json FILE ARGUMENTS...`
    Reply run(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {"run", "--json", report_name});
        return davsim(std::move(arguments));
    }

private:
    static constexpr const char* report_name = "report.json";
};

inline std::string example(const std::string& name) { return source_dir() / "kernels/examples" / name; }

} // namespace davsim::test
