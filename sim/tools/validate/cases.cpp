#include "tools/validate/cases.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <regex.h>

#include "common/base/file_ledger.h"
#include "common/base/paths.h"
#include "common/config/load.h"
#include "common/config/quantity.h"
#include "tools/driver/recording.h"
#include "tools/launch_file/node.h"
#include "tools/report/labels.h"
#include "tools/validate/profile.h"

namespace davsim::validate {
namespace {

namespace fs = std::filesystem;
using launch_file::Node;
using Words = std::vector<std::string>;

constexpr double usual_fit_limit = 0.15;
constexpr double usual_blind_limit = 0.20;
constexpr double usual_simt_limit = 0.30;
constexpr double largest_figure = 1e15;
constexpr double most_launches = 1e6;

/// The file, a source or a case may give these. The innermost counts, but the first four add up.
const Words shared_fields{"set",    "defines",   "include",   "params",      "chip",  "l2",     "mode",
                          "family", "role",      "origin",    "credit",      "limit", "weight", "program",
                          "launch", "arguments", "directory", "run_seconds", "group"};
const Words case_fields{"id", "twin", "time_us", "aic", "aiv", "aic_cycles", "aiv_cycles", "l2_reads", "msprof", "op"};

Words with_shared_fields(Words own) {
    own.insert(own.end(), shared_fields.begin(), shared_fields.end());
    return own;
}

double number_in(const Node& node) {
    const double value = node.blame([&] { return config::parse_quantity(node.text(), config::Unit::None); });
    if (value < 0 || value > largest_figure) {
        node.refuse(fmt::format("{}: {} is outside the limits, 0 to {:g}", node.key, node.text(), largest_figure));
    }
    return value;
}

/// One word, a list of them, or a map that stands for KEY=VALUE.
Words words_in(const Node& node) {
    if (node.kind == Node::Kind::Scalar) {
        return {node.text()};
    }
    Words words;
    for (const Node& child : node.children) {
        words.push_back((node.kind == Node::Kind::Map ? child.key + "=" : "") + child.text());
    }
    return words;
}

class CaseReader {
public:
    /// `scopes` are the file, perhaps a source, and the case.
    CaseReader(std::vector<const Node*> scopes, fs::path folder)
        : scopes_(std::move(scopes)), row_(*scopes_.back()), folder_(std::move(folder)) {}

    const std::string& id() const { return row_.need("id", "reports name a case by it").text(); }

    Case read() const {
        row_.allow(with_shared_fields(case_fields), "a case");
        Case one{.id = id(),
                 .family = text("family", id()),
                 .group = text("group"),
                 .chip = chip(),
                 .overrides = gathered("set"),
                 .origin = text("origin"),
                 .credit = text("credit"),
                 .blind = choice("role", {"fit", "blind"}) == 1,
                 .is_simt = choice("mode", {"simd", "simt"}) == 1,
                 .weight = number("weight", 1),
                 .launch = launch(),
                 .l2 = static_cast<L2Start>(choice("l2", {"inherited", "empty", "warm"})),
                 .run_seconds = number("run_seconds", 0)};
        one.limit = number("limit", one.is_simt ? usual_simt_limit : one.blind ? usual_blind_limit : usual_fit_limit);
        read_program(one);
        if (const Node* profile = row_.find("msprof")) {
            read_profile_into(one, *profile);
        }
        read_typed_figures(one);
        return one;
    }

private:
    const Node* find(std::string_view name) const {
        const Node* innermost = nullptr;
        for (const Node* scope : scopes_) {
            innermost = scope->find(name) != nullptr ? scope->find(name) : innermost;
        }
        return innermost;
    }

    std::string text(std::string_view name, const std::string& usual = "") const {
        return find(name) != nullptr ? find(name)->text() : usual;
    }

    double number(std::string_view name, double usual) const {
        return find(name) != nullptr ? number_in(*find(name)) : usual;
    }

    /// The first is the usual one.
    size_t choice(std::string_view name, const Words& words) const {
        const auto found = std::ranges::find(words, text(name, words.front()));
        if (found == words.end()) {
            find(name)->refuse(fmt::format("{}: '{}' is not one of: {}", name, text(name), join(words, ", ")));
        }
        return found - words.begin();
    }

    Words gathered(std::string_view name) const {
        Words all;
        for (const Node* scope : scopes_) {
            std::ranges::move(words_in((*scope)[name]), std::back_inserter(all));
        }
        return all;
    }

    fs::path existing(const std::string& name) const {
        fs::path path = folder_ / name;
        if (std::error_code error; !fs::exists(path, error)) {
            row_.refuse(fmt::format("{}: there is no {}", id(), path.string()));
        }
        return path;
    }

    std::string chip() const {
        const std::string name =
            (find("chip") != nullptr ? *find("chip") : row_.need("chip", "the one that was measured")).text();
        std::error_code error;
        return fs::is_regular_file(folder_ / name, error) ? (folder_ / name).string() : name;
    }

    unsigned launch() const {
        const double launch = number("launch", 1);
        if (launch < 1 || launch > most_launches || launch != static_cast<unsigned>(launch)) {
            find("launch")->refuse("launch: expected a whole number from 1 to 1000000");
        }
        return static_cast<unsigned>(launch);
    }

    void read_program(Case& one) const {
        one.defines = gathered("defines");
        one.parameters = gathered("params");
        Words inputs = find("program") != nullptr ? words_in(*find("program")) : Words{};
        if (const Words twin = words_in(row_["twin"]); !twin.empty()) {
            inputs = {twin.front()};
            one.defines.insert(one.defines.end(), twin.begin() + 1, twin.end());
        }
        if (inputs.empty()) {
            row_.refuse("'program' is missing: the sources, launch file or trace of what was measured");
        }
        for (const std::string& name : inputs) {
            note_input(one.inputs.emplace_back(existing(name)));
        }
        for (const std::string& name : gathered("include")) {
            one.include_dirs.push_back(existing(name));
        }
        one.arguments = find("arguments") != nullptr ? words_in(*find("arguments")) : Words{};
        one.directory = find("directory") != nullptr ? existing(text("directory")) : "";
        if (one.is_trace() &&
            (inputs.size() > 1 || one.defines.size() + one.parameters.size() + one.arguments.size() > 0)) {
            row_.refuse(
                id() +
                ": the program of a trace has already run, so it takes no other input, defines, params or arguments");
        }
    }

    void read_profile_into(Case& one, const Node& node) const {
        const fs::path path = existing(node.text());
        const Profile profile = node.blame([&] { return read_profile(path, one.launch, text("op")); });
        one.measured = profile.figures;
        if (profile.clock_mhz) {
            one.overrides.insert(one.overrides.begin(), fmt::format("clock={}MHz", *profile.clock_mhz));
        }
    }

    /// A figure that the case types in replaces the profiler's.
    void read_typed_figures(Case& one) const {
        Figures& figures = one.measured;
        if (const Node* time = row_.find("time_us")) {
            figures.time_us = number_in(*time);
            if (figures.time_us == 0) {
                time->refuse("time_us: a task takes more than 0; leave out what was not measured");
            }
        }
        Words pipes{whole_core};
        for (size_t pipe = 0; pipe < pipe_count; ++pipe) {
            pipes.push_back(report::key_of(static_cast<Pipe>(pipe)));
        }
        for (const std::string field : {"aic", "aiv", "aic_cycles", "aiv_cycles"}) {
            row_[field].allow(pipes, field);
            const bool is_sum = field.ends_with("cycles");
            const double per_us =
                is_sum && row_.find(field) != nullptr
                    ? row_.blame([&] { return config::load_hardware(one.chip, one.overrides).clock_hz / 1e6; })
                    : 1;
            for (const Node& entry : row_[field].entries()) {
                const PipeTime time{field.substr(0, 3), entry.key, number_in(entry) / per_us, is_sum};
                std::erase_if(figures.pipes, [&](const PipeTime& known) {
                    return known.core == time.core && known.pipe == time.pipe;
                });
                figures.pipes.push_back(time);
            }
        }
        if (const Node* reads = row_.find("l2_reads")) {
            const double hits = number_in(reads->need("hits", "the requests that found their line"));
            const double misses = number_in(reads->need("misses", "the requests that did not"));
            figures.l2_read_hit_rate = hits > 0 ? hits / (hits + misses) : 0;
        }
    }

    std::vector<const Node*> scopes_;
    const Node& row_;
    fs::path folder_;
};

} // namespace

bool Case::is_trace() const { return driver::is_trace_file(inputs.front()); }

fs::path installed_cases() { return data_dir() / "kernels/silicon/cases.yaml"; }

Words matching(Words names, const std::string& pattern, std::string_view option) {
    regex_t expression;
    if (const int fault = ::regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
        char cause[128];
        ::regerror(fault, &expression, cause, sizeof cause);
        throw InputError(fmt::format("{} {}: {}", option, pattern, cause));
    }
    std::erase_if(names,
                  [&](const std::string& name) { return ::regexec(&expression, name.c_str(), 0, nullptr, 0) != 0; });
    ::regfree(&expression);
    return names;
}

std::vector<Case> load_cases(const fs::path& file, const std::string& only) {
    const Node root = launch_file::read_tree(file, "a cases file");
    root.allow(with_shared_fields({"sources", "cases"}), "a cases file");
    std::map<std::string, CaseReader> readers;
    Words ids;
    const auto add_rows_of = [&](const std::vector<const Node*>& scopes) {
        for (const Node& row : (*scopes.back())["cases"].items()) {
            std::vector<const Node*> with_row = scopes;
            with_row.push_back(&row);
            const CaseReader reader(with_row, fs::absolute(file).parent_path());
            if (!readers.emplace(ids.emplace_back(reader.id()), reader).second) {
                row.refuse(fmt::format("two cases have the id '{}'", reader.id()));
            }
        }
    };
    add_rows_of({&root});
    for (const Node& source : root["sources"].items()) {
        source.allow(with_shared_fields({"cases"}), "a source");
        add_rows_of({&root, &source});
    }
    if (ids.empty()) {
        root.refuse("'cases' is missing: a list of programs with their measured times");
    }
    std::vector<Case> cases;
    for (const std::string& id : matching(ids, only, "--only")) {
        cases.push_back(readers.at(id).read());
    }
    if (cases.empty()) {
        throw InputError(fmt::format("no case's id matches '{}'; they are in {}", only, file.string()));
    }
    return cases;
}

} // namespace davsim::validate
