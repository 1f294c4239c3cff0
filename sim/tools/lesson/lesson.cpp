// Reads lesson.yaml strictly. Each key, and each name that refers to a figure, version, sweep or chip, is checked here,
// so the code that runs a lesson can look names up without checking. A fault is thrown as a YAML::Exception, which
// carries its line, and `read_lesson` adds the file.
#include "tools/lesson/lesson.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::lesson {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr const char* lesson_file = "lesson.yaml";
constexpr uint64_t most_lesson_bytes = 64 * KiB;
constexpr size_t most_list_items = 32;

[[noreturn]] void refuse_node(const YAML::Node& node, const std::string& cause) {
    throw YAML::Exception(node.Mark(), cause);
}

template <typename T>
Names names_of(const std::vector<T>& items) {
    Names names;
    std::ranges::transform(items, std::back_inserter(names), &T::name);
    return names;
}

/// Returns the name's place among the choices.
size_t choice(const YAML::Node& node, const std::string& name, const char* what, const Names& choices) {
    const auto found = std::ranges::find(choices, name);
    if (found == choices.end()) {
        refuse_node(node, fmt::format("there is no {} '{}'; the choices are: {}", what, name, join(choices, ", ")));
    }
    return found - choices.begin();
}

std::string text_of(const YAML::Node& node) {
    if (!node.IsScalar()) {
        refuse_node(node, "expected one value");
    }
    return node.Scalar();
}

void check_keys(const YAML::Node& node, const Names& required, Names optional) {
    if (!node.IsMap()) {
        refuse_node(node, "expected the keys " + join(required, ", "));
    }
    optional.insert(optional.begin(), required.begin(), required.end());
    std::vector<int> uses(optional.size());
    for (const auto& entry : node) {
        if (++uses[choice(entry.first, text_of(entry.first), "key", optional)] > 1) {
            refuse_node(entry.first, fmt::format("'{}' is given twice", entry.first.Scalar()));
        }
    }
    for (size_t i = 0; i < required.size(); ++i) {
        if (uses[i] == 0) {
            refuse_node(node, fmt::format("'{}' is missing", required[i]));
        }
    }
}

/// Empty if the key is absent.
template <typename Read>
auto list_of(const YAML::Node& node, Read read) {
    std::vector<decltype(read(node))> items;
    if (node && (!node.IsSequence() || node.size() == 0 || node.size() > most_list_items)) {
        refuse_node(node, fmt::format("expected a list of 1 to {} items", most_list_items));
    }
    for (const YAML::Node& item : node) {
        items.push_back(read(item));
    }
    return items;
}

/// A list of names from among the choices, or `otherwise` if the key is absent.
Names choices_in(const YAML::Node& node, const char* what, const Names& choices, const Names& otherwise) {
    const auto read = [&](const YAML::Node& item) { return choices[choice(item, text_of(item), what, choices)]; };
    return node ? list_of(node, read) : otherwise;
}

void check_unique(const YAML::Node& node, Names names) {
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
        refuse_node(node, fmt::format("the name '{}' is taken", *twice));
    }
}

Arguments arguments_in(const YAML::Node& node) {
    if (node && !node.IsMap()) {
        refuse_node(node, "expected arguments, as in {tile: 256}");
    }
    Arguments arguments;
    for (const auto& entry : node) {
        arguments[text_of(entry.first)] = text_of(entry.second);
    }
    return arguments;
}

/// The words that it picks from are in the order of their enumerations.
Figure figure_in(const std::string& name, const YAML::Node& node) {
    check_keys(node, {"title", "format"}, {"field", "over_launches"});
    const auto pick = [&](const char* key, const Names& words) {
        return node[key] ? choice(node[key], text_of(node[key]), key, words) : 0;
    };
    Figure figure{.name = name,
                  .title = text_of(node["title"]),
                  .format = static_cast<Format>(pick("format", {"number", "count", "bytes", "percent", "time"})),
                  .over_launches = static_cast<OverLaunches>(pick("over_launches", {"sum", "mean", "most"}))};
    if (node["field"]) {
        figure.fields = {text_of(node["field"])};
        if (figure.fields[0].find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") != std::string::npos) {
            refuse_node(node["field"], "expected a field of the JSON report, as in dram.read_bytes");
        }
    }
    return figure;
}

class LessonReader {
public:
    explicit LessonReader(const fs::path& folder) : lesson_{.name = folder.filename(), .folder = folder} {}

    Lesson read(const YAML::Node& root) {
        check_keys(root, {"title", "summary", "order", "chips", "versions", "exercise"},
                   {"set", "headline", "columns", "figures", "sweeps", "claims"});
        lesson_.title = text_of(root["title"]);
        lesson_.summary = text_of(root["summary"]);
        if (!YAML::convert<int>::decode(root["order"], lesson_.order)) {
            refuse_node(root["order"], "expected a whole number");
        }
        lesson_.chips = list_of(root["chips"], text_of);
        lesson_.overrides = list_of(root["set"], text_of);
        lesson_.headline = root["headline"] ? text_of(root["headline"]) : "time";
        choice(root["headline"], lesson_.headline, "headline", {"time", "total"});
        lesson_.figures = common_figures();
        if (root["figures"] && !root["figures"].IsMap()) {
            refuse_node(root["figures"], "expected figures by their names");
        }
        for (const auto& entry : root["figures"]) {
            lesson_.figures.push_back(figure_in(text_of(entry.first), entry.second));
            check_unique(entry.first, names_of(lesson_.figures));
        }
        lesson_.columns = choices_in(root["columns"], "figure", names_of(lesson_.figures), {});
        lesson_.versions = list_of(root["versions"], [&](const YAML::Node& node) { return version(node); });
        check_unique(root["versions"], names_of(lesson_.versions));
        lesson_.sweeps = list_of(root["sweeps"], [&](const YAML::Node& node) { return sweep(node); });
        check_unique(root["sweeps"], names_of(lesson_.sweeps));
        lesson_.claims = list_of(root["claims"], [&](const YAML::Node& node) {
            return claim(node, names_of(lesson_.versions), lesson_.sweeps);
        });
        lesson_.exercise = exercise(root["exercise"]);
        return lesson_;
    }

private:
    fs::path file(const YAML::Node& node) const {
        fs::path path = lesson_.folder / text_of(node);
        if (std::error_code error; !fs::is_regular_file(path, error)) {
            refuse_node(node, fmt::format("there is no file {}", path.string()));
        }
        return path;
    }

    Version version(const YAML::Node& node) const {
        check_keys(node, {"name", "file", "change"}, {"arguments", "advice"});
        return {text_of(node["name"]), text_of(node["change"]), file(node["file"]), arguments_in(node["arguments"]),
                node["advice"] ? text_of(node["advice"]) : ""};
    }

    Sweep sweep(const YAML::Node& node) const {
        check_keys(node, {"name", "title", "values"}, {"key", "versions", "arguments", "figures"});
        const Names versions = names_of(lesson_.versions);
        return {.name = text_of(node["name"]),
                .title = text_of(node["title"]),
                .hardware_key = node["key"] ? text_of(node["key"]) : "",
                .values = list_of(node["values"], text_of),
                .versions = choices_in(node["versions"], "version", versions, versions),
                .arguments = arguments_in(node["arguments"]),
                .figures = choices_in(node["figures"], "figure", names_of(lesson_.figures), {lesson_.headline})};
    }

    Claim claim(const YAML::Node& node, const Names& versions, const std::vector<Sweep>& sweeps) const {
        check_keys(node, {"says", "holds"}, {"chip"});
        const YAML::Node formula = node["holds"];
        Claim claim;
        try {
            claim = parse_claim(text_of(formula));
        } catch (const InputError& error) {
            refuse_node(formula, error.what());
        }
        claim.says = text_of(node["says"]);
        claim.chip = node["chip"] ? text_of(node["chip"]) : lesson_.chips[0];
        const bool on_first_chip = choice(node["chip"], claim.chip, "chip", lesson_.chips) == 0;
        for (const Link& link : claim.links) {
            for (const auto& [figure, run] : link.terms) {
                choice(formula, figure, "figure", names_of(lesson_.figures));
                choice(formula, run.version, "version", versions);
                if (run.sweep.empty()) {
                    continue;
                }
                if (!on_first_chip) {
                    refuse_node(formula, "only a claim about the first chip can use a sweep");
                }
                const Sweep& sweep = sweeps[choice(formula, run.sweep, "sweep", names_of(sweeps))];
                choice(formula, run.version, "swept version", sweep.versions);
                choice(formula, run.value, "swept value", sweep.values);
            }
        }
        return claim;
    }

    Exercise exercise(const YAML::Node& node) const {
        check_keys(node, {"starter", "goals"}, {"solution", "files", "arguments", "cases"});
        const Names runs = node["solution"] ? Names{"yours", "starter", "solution"} : Names{"yours", "starter"};
        Exercise exercise{.starter = file(node["starter"]),
                          .solution = node["solution"] ? file(node["solution"]) : fs::path(),
                          .files = list_of(node["files"], [&](const YAML::Node& item) { return file(item); }),
                          .arguments = arguments_in(node["arguments"]),
                          .cases = list_of(node["cases"], arguments_in),
                          .goals =
                              list_of(node["goals"], [&](const YAML::Node& item) { return claim(item, runs, {}); })};
        if (const fs::path usual = lesson_.folder / "problem.h"; !node["files"] && fs::exists(usual)) {
            exercise.files = {usual};
        }
        return exercise;
    }

    Lesson lesson_;
};

Lesson read_lesson(const fs::path& folder) {
    const fs::path file = folder / lesson_file;
    if (std::error_code error; fs::file_size(file, error) > most_lesson_bytes && !error) {
        throw InputError(fmt::format("{} is over the limit of {}", file.string(), format_bytes(most_lesson_bytes)));
    }
    try {
        return LessonReader(folder).read(YAML::Load(read_file(file)));
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("{}:{}: {}", file.string(), std::max(error.mark.line + 1, 1), error.msg));
    }
}

std::vector<fs::path> installed_folders() {
    std::vector<fs::path> folders;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(data_dir() / "kernels/lessons", error)) {
        if (fs::exists(entry.path() / lesson_file, error)) {
            folders.push_back(entry.path());
        }
    }
    if (folders.empty()) {
        throw InputError(fmt::format("there are no lessons in {}", (data_dir() / "kernels/lessons").string()));
    }
    return folders;
}

} // namespace

bool Exercise::goals_name(const std::string& run) const {
    const auto names_it = [&](const Term& term) { return term.run.version == run; };
    return std::ranges::any_of(goals, [&](const Claim& goal) { return goal.has_term(names_it); });
}

std::vector<std::string> words_of(const Arguments& arguments) {
    Names words;
    for (const auto& [name, number] : arguments) {
        words.push_back(fmt::format("{}={}", name, number));
    }
    return words;
}

std::string Lesson::address() const {
    return folder.parent_path() == data_dir() / "kernels/lessons" ? name : folder.string();
}

const Figure& Lesson::figure(const std::string& name) const { return *std::ranges::find(figures, name, &Figure::name); }

std::vector<Lesson> installed_lessons() {
    std::vector<Lesson> lessons;
    std::ranges::transform(installed_folders(), std::back_inserter(lessons), read_lesson);
    std::ranges::sort(lessons, {}, [](const Lesson& one) { return std::tie(one.order, one.name); });
    return lessons;
}

Lesson load_lesson(const std::string& name_or_folder) {
    Names names;
    for (const fs::path& folder : installed_folders()) {
        if (names.emplace_back(folder.filename()) == name_or_folder) {
            return read_lesson(folder);
        }
    }
    if (std::error_code error; fs::is_directory(name_or_folder, error)) {
        return read_lesson(fs::canonical(name_or_folder));
    }
    throw InputError(fmt::format("there is no lesson '{}'. Did you mean {}? `davsim lesson` lists them", name_or_folder,
                                 nearest(name_or_folder, names)));
}

} // namespace davsim::lesson
