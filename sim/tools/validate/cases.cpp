#include "tools/validate/cases.h"

#include <fmt/core.h>
#include <regex.h>
#include <yaml-cpp/yaml.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/paths.h"

namespace davsim::validate {
namespace {

constexpr double usual_fit_limit = 0.15;
constexpr double usual_blind_limit = 0.20;
constexpr double usual_simt_limit = 0.30;

/// Whether the word is `yes`.
bool either(const YAML::Node& node, const char* no, const char* yes) {
    const auto word = node.as<std::string>();
    if (word != no && word != yes) {
        throw YAML::Exception(node.Mark(), fmt::format("'{}' is neither {} nor {}", word, no, yes));
    }
    return word == yes;
}

Figures measured_in(const YAML::Node& row) {
    Figures figures;
    if (row["time_us"]) {
        figures.time_us = row["time_us"].as<double>();
    }
    for (const char* core : {"aic", "aiv"}) {
        for (const auto& entry : row[core]) {
            figures.pipes.push_back({core, entry.first.as<std::string>(), entry.second.as<double>()});
        }
    }
    if (const YAML::Node reads = row["l2_reads"]) {
        const auto hits = reads["hits"].as<double>();
        figures.l2_read_hit_rate = hits / (hits + reads["misses"].as<double>());
    }
    return figures;
}

Case case_in(const YAML::Node& row, const YAML::Node& source, const std::filesystem::path& folder) {
    const auto twin = row["twin"].as<std::vector<std::string>>();
    const bool blind = either(row["role"], "fit", "blind");
    const bool is_simt = source["mode"] && either(source["mode"], "simd", "simt");
    return {.id = row["id"].as<std::string>(),
            .family = row["family"].as<std::string>(),
            .chip = source["chip"].as<std::string>(),
            .origin = source["origin"].as<std::string>(),
            .credit = source["credit"].as<std::string>(),
            .blind = blind,
            .is_simt = is_simt,
            .limit = row["limit"].as<double>(is_simt ? usual_simt_limit
                                             : blind ? usual_blind_limit
                                                     : usual_fit_limit),
            .twin = folder / twin.at(0),
            .defines = {twin.begin() + 1, twin.end()},
            .arguments = row["arguments"].as<std::vector<std::string>>(std::vector<std::string>{}),
            .warm = either(source["l2"], "empty", "warm"),
            .run_seconds = row["run_seconds"].as<double>(0),
            .measured = measured_in(row)};
}

void keep_matches(std::vector<Case>& cases, const std::string& pattern) {
    regex_t expression;
    if (const int fault = ::regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
        char cause[128];
        ::regerror(fault, &expression, cause, sizeof cause);
        throw InputError(fmt::format("--only {}: {}", pattern, cause));
    }
    std::erase_if(cases, [&](const Case& one) { return ::regexec(&expression, one.id.c_str(), 0, nullptr, 0) != 0; });
    ::regfree(&expression);
}

} // namespace

std::filesystem::path installed_cases() { return data_dir() / "kernels/silicon/cases.yaml"; }

std::vector<Case> load_cases(const std::filesystem::path& file, const std::string& only) {
    std::vector<Case> cases;
    try {
        const YAML::Node table = YAML::Load(read_file(file));
        for (const YAML::Node& source : table["sources"]) {
            for (const YAML::Node& row : source["cases"]) {
                cases.push_back(case_in(row, source, file.parent_path()));
            }
        }
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
    keep_matches(cases, only);
    if (cases.empty()) {
        throw InputError(fmt::format("no case's id matches '{}'; they are in {}", only, file.string()));
    }
    return cases;
}

} // namespace davsim::validate
