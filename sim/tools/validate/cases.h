// The kernels that were measured on chips, as kernels/silicon/cases.yaml lists them.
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
};
constexpr const char* whole_core = "core"; ///< The running time, where the others are busy times

/// What a chip or davsim gives for a kernel. What it does not give is empty.
struct Figures {
    std::optional<double> time_us;
    std::vector<PipeTime> pipes;
    std::optional<double> l2_read_hit_rate;
};

struct Case {
    std::string id;
    std::string family;
    std::string chip;
    std::string origin;
    std::string credit;
    bool blind = false;
    bool is_simt = false;
    double limit = 0; ///< The error in time that it is allowed

    std::filesystem::path twin;
    std::vector<std::string> defines;
    std::vector<std::string> arguments;
    bool warm = false;      ///< L2 holds what the same launch left there
    double run_seconds = 0; ///< Roughly how long davsim takes

    Figures measured;
};

/// The table that comes with davsim.
std::filesystem::path installed_cases();

/// The cases whose id holds a match of the extended regular expression `only`. Throws InputError if there is none.
std::vector<Case> load_cases(const std::filesystem::path& file, const std::string& only = "");

} // namespace davsim::validate
