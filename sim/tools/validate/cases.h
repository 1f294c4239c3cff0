// Kernels that were measured on chips, as a cases file lists them. docs/validate.md gives the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace davsim::validate {

/// A mean over the cores of one kind.
struct PipeTime {
    std::string core; ///< "aic" or "aiv"
    std::string pipe; ///< As in the JSON report, or `whole_core`
    double us = 0;
    bool is_sum = false; ///< Of a measurement: not yet divided by the number of cores
    unsigned cores = 1;  ///< Of a prediction: that number
};
constexpr const char* whole_core = "core"; ///< The running time, where the others are busy times

/// What a chip or davsim gives for a kernel. What it does not give is empty.
struct Figures {
    std::optional<double> time_us;
    std::vector<PipeTime> pipes;
    std::optional<double> l2_read_hit_rate;
};

/// What L2 holds when the launch starts.
enum class L2Start {
    Inherited, ///< What the program's earlier launches left
    Empty,
    Warm, ///< What the same launch left
};

struct Case {
    std::string id;
    std::string family;
    std::string group; ///< Its errors are summarised apart under this name, if it has one
    std::string chip;
    std::vector<std::string> overrides; ///< KEY=VALUE
    std::string origin;
    std::string credit;
    bool blind = false;
    bool is_simt = false;
    double limit = 0;  ///< The error in time that it is allowed
    double weight = 1; ///< In a fit

    std::vector<std::filesystem::path> inputs; ///< Sources, a launch file or a trace
    std::vector<std::string> defines;
    std::vector<std::filesystem::path> include_dirs;
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::filesystem::path directory; ///< Where the program runs; empty for davsim's own
    unsigned launch = 1;
    L2Start l2 = L2Start::Inherited;
    double run_seconds = 0; ///< Roughly how long davsim takes

    Figures measured;

    bool is_trace() const;
    /// The first launch finds L2 empty in any case.
    bool runs_cold() const { return l2 == L2Start::Empty && launch > 1; }
    unsigned warmup() const { return l2 == L2Start::Warm ? 1 : 0; }
};

/// The table that comes with davsim.
std::filesystem::path installed_cases();

/// The cases whose id holds a match of the extended regular expression `only`. Throws InputError if there is none.
std::vector<Case> load_cases(const std::filesystem::path& file, const std::string& only = "");

/// The names that hold a match of an extended regular expression. Throws an InputError that names the `option`.
std::vector<std::string> matching(std::vector<std::string> names, const std::string& pattern, std::string_view option);

} // namespace davsim::validate
