#include "tools/sweep/plan_file.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "common/base/error.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/hardware_file.h"
#include "common/config/yaml_file.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

/// Aliases let a small file repeat a long list very often.
constexpr size_t most_values_in_file = 10 * most_points;

using Entries = std::vector<std::pair<std::string, YAML::Node>>;

class PlanReader {
public:
    PlanReader(Plan& plan, fs::path file) : plan_(plan), file_(std::move(file)) {}

    void read(const YAML::Node& root) {
        driver::RunOptions& base = plan_.base;
        for (const auto& [name, node] :
             entries(root, {"description", "workloads", "vary", "together", "hw", "set", "kernel", "cold", "warmup",
                            "timing_only", "minimize", "limit", "for_each"})) {
            if (name == "description") {
                plan_.description = text(node);
            } else if (name == "workloads") {
                std::ranges::for_each(items(node), [this](const YAML::Node& one) { add_workload(one); });
            } else if (name == "vary") {
                for (const auto& entry : dotted(node)) {
                    add_axis({entry});
                }
            } else if (name == "together") {
                std::ranges::for_each(items(node), [this](const YAML::Node& group) { add_axis(dotted(group), group); });
            } else if (name == "hw" && !base.names_hardware) {
                base.hardware = chip(text(node));
                base.names_hardware = true;
            } else if (name == "set") {
                const std::vector<std::string> overrides = hardware_overrides(node);
                base.overrides.insert(base.overrides.begin(), overrides.begin(), overrides.end());
            } else if (name == "kernel" && plan_.kernel.empty()) {
                plan_.kernel = text(node);
            } else if (name == "warmup") {
                if (!YAML::convert<uint32_t>::decode(node, base.warmup) || base.warmup > most_warmups) {
                    refuse(node, fmt::format("warmup is a whole number from 0 to {}", most_warmups));
                }
            } else if (name == "cold") {
                base.cold = is_on(node) || base.cold;
            } else if (name == "timing_only") {
                base.timing_only = is_on(node) || base.timing_only;
            } else if (name == "minimize") {
                const std::string column = text(node);
                at(node, [&] { plan_.objective.minimized = &column_named(column); });
            } else if (name == "limit") {
                add_limits(node);
            } else if (name == "for_each") {
                for (const YAML::Node& key : items(node)) {
                    plan_.for_each.emplace_back(text(key), place_of(key));
                }
            }
        }
    }

private:
    std::string place_of(const YAML::Node& node) const {
        return fmt::format("{}:{}", file_.string(), std::max(node.Mark().line, 0) + 1);
    }

    [[noreturn]] void refuse(const YAML::Node& node, std::string_view cause) const {
        throw InputError(fmt::format("{}: {}", place_of(node), cause));
    }

    /// Gives the node's place to what `work` refuses.
    template <typename Work>
    std::invoke_result_t<Work> at(const YAML::Node& node, Work work) const {
        try {
            return work();
        } catch (const InputError& error) {
            refuse(node, error.what());
        }
    }

    void count_value(const YAML::Node& node, size_t letters = 0) {
        values_ += 1 + letters / 64;
        if (values_ > most_values_in_file) {
            refuse(node, fmt::format("a plan is limited to {} values", format_count(most_values_in_file)));
        }
    }

    std::string text(const YAML::Node& node) {
        if (!node.IsScalar()) {
            refuse(node, node.IsNull() ? "a value is missing" : "expected a single value");
        }
        count_value(node, node.Scalar().size());
        return std::string(trim(node.Scalar()));
    }

    bool is_on(const YAML::Node& node) const {
        bool value = false;
        if (!YAML::convert<bool>::decode(node, value)) {
            refuse(node, "expected true or false");
        }
        return value;
    }

    /// One thing stands for a list of one.
    static std::vector<YAML::Node> items(const YAML::Node& node) {
        return node.IsSequence() ? std::vector<YAML::Node>(node.begin(), node.end()) : std::vector<YAML::Node>(1, node);
    }

    /// Any name goes if none is `known`.
    Entries entries(const YAML::Node& node, const std::vector<std::string>& known = {}) {
        if (!node.IsMap() || node.size() == 0) {
            refuse(node, "expected lines of 'key: value'");
        }
        Entries found;
        std::set<std::string> names;
        for (const auto& entry : node) {
            const std::string name = text(entry.first);
            if (!known.empty() && std::ranges::count(known, name) == 0) {
                refuse(entry.first, fmt::format("unknown key '{}'; the keys here are {}", name, join(known, ", ")));
            }
            if (!names.insert(name).second) {
                refuse(entry.first, name + " is given twice");
            }
            if (entry.second.IsNull()) {
                refuse(entry.first, name + " has no value");
            }
            found.emplace_back(name, entry.second);
        }
        return found;
    }

    /// Keys may be nested, as in a hardware file.
    Entries dotted(const YAML::Node& node, const std::string& prefix = "") {
        Entries found;
        for (const auto& [name, value] : entries(node)) {
            const bool is_section = value.IsMap() && !value["from"] && !value["to"] && prefix.size() < 32;
            for (const auto& entry :
                 is_section ? dotted(value, prefix + name + ".") : Entries{{prefix + name, value}}) {
                found.push_back(entry);
            }
        }
        return found;
    }

    std::vector<std::string> assignments(const YAML::Node& node) {
        std::vector<std::string> all;
        for (const auto& [name, value] : dotted(node)) {
            all.push_back(name + "=" + text(value));
        }
        return all;
    }

    /// They are checked here, where their lines are known.
    std::vector<std::string> hardware_overrides(const YAML::Node& node) {
        for (const auto& [name, value] : dotted(node)) {
            if (keys_.find(name) == nullptr) {
                config::refuse_unknown_key(place_of(value), name, keys_);
            }
            config::assign({name, text(value), place_of(value)}, keys_);
        }
        return assignments(node);
    }

    void add_limits(const YAML::Node& node) {
        for (const auto& entry : entries(node)) {
            const std::string most = text(entry.second);
            at(entry.second, [&] { plan_.objective.add_limit(entry.first, most); });
        }
    }

    std::string path(const std::string& name) const { return (file_.parent_path() / name).lexically_normal(); }

    std::string chip(const std::string& name) const {
        std::error_code error;
        return fs::is_regular_file(path(name), error) ? path(name) : name;
    }

    void add_workload(const YAML::Node& node) {
        Workload workload;
        const Entries keys = node.IsScalar() ? Entries{{"inputs", node}}
                                             : entries(node, {"name", "inputs", "args", "defines", "params"});
        for (const auto& [name, value] : keys) {
            if (name == "name") {
                workload.name = text(value);
            } else if (name == "defines" || name == "params") {
                (name == "defines" ? workload.defines : workload.parameters) = assignments(value);
            } else {
                for (const YAML::Node& item : items(value)) {
                    (name == "args" ? workload.arguments : workload.inputs)
                        .push_back(name == "args" ? text(item) : path(text(item)));
                }
            }
        }
        if (workload.inputs.empty()) {
            refuse(node, "a workload needs 'inputs': its sources, a launch file or a trace");
        }
        if (workload.name.empty()) {
            workload.name = fs::path(workload.inputs.front()).filename();
        }
        if (std::ranges::count(plan_.workloads, workload.name, &Workload::name) != 0) {
            refuse(node, fmt::format("two workloads are called {}: give each its own 'name'", workload.name));
        }
        plan_.workloads.push_back(std::move(workload));
    }

    double quantity(const YAML::Node& node, config::Unit unit) {
        const std::string spelled = text(node);
        return at(node, [&] { return config::parse_quantity(spelled, unit); });
    }

    std::vector<std::string> range(const std::string& key, const YAML::Node& node) {
        entries(node, {"from", "to", "step", "factor"});
        if (!node["from"] || !node["to"] || (node["step"] && node["factor"])) {
            refuse(node, "a range has 'from' and 'to', and a 'step' to add or a 'factor' to multiply by");
        }
        const config::Key* hardware_key = keys_.find(key);
        if (hardware_key == nullptr && !changes_source(key)) {
            config::refuse_unknown_key(place_of(node), key, keys_);
        }
        const config::Unit unit = hardware_key != nullptr ? hardware_key->unit : config::Unit::None;
        if (!node["step"] && !node["factor"] && unit != config::Unit::None && unit != config::Unit::Cycles) {
            refuse(node, "a range of values with a unit needs a 'step' or a 'factor'");
        }
        const double from = quantity(node["from"], unit);
        const double to = quantity(node["to"], unit);
        const double step = node["step"] ? quantity(node["step"], unit) : 1;
        const double factor = node["factor"] ? quantity(node["factor"], config::Unit::None) : 0;
        const double steps = node["factor"] ? std::log(to / from) / std::log(factor) : (to - from) / step;
        if (!std::isfinite(steps) || steps < 0 || (node["factor"] && factor <= 0)) {
            refuse(node, "the range never gets from its start to its end");
        }
        const double count = std::floor(steps + 1e-9) + 1;
        if (count > most_points) {
            refuse(node, fmt::format("the range has {:.15g} values, and the limit is {} points", count,
                                     format_count(most_points)));
        }
        std::vector<std::string> values;
        for (int i = 0; i < static_cast<int>(count); ++i) {
            count_value(node);
            const double value = node["factor"] ? from * std::pow(factor, i) : from + i * step;
            values.push_back(config::format_quantity(unit == config::Unit::Bytes ? std::round(value) : value, unit));
        }
        return values;
    }

    std::vector<std::string> values_of(const std::string& key, const YAML::Node& node) {
        std::vector<std::string> values;
        for (const YAML::Node& item : items(node)) {
            if (item.IsMap()) {
                std::ranges::move(range(key, item), std::back_inserter(values));
            } else {
                values.push_back(key == "hw" ? chip(text(item)) : text(item));
            }
        }
        if (values.empty()) {
            refuse(node, key + " has no values");
        }
        return values;
    }

    void add_axis(const Entries& keys, const std::optional<YAML::Node>& group = {}) {
        Axis axis{.place = place_of(group.value_or(keys.front().second))};
        for (const auto& [key, node] : keys) {
            const std::vector<std::string> values = values_of(key, node);
            if (!axis.keys.empty() && values.size() != axis.steps.size()) {
                refuse(node, fmt::format("{} has {} values, but {}, which moves together with it, has {}", key,
                                         values.size(), axis.keys.front(), axis.steps.size()));
            }
            axis.keys.push_back(key);
            axis.steps.resize(values.size());
            for (size_t i = 0; i < values.size(); ++i) {
                axis.steps[i].push_back(values[i]);
            }
        }
        plan_.axes.push_back(std::move(axis));
    }

    Plan& plan_;
    fs::path file_;
    size_t values_ = 0;
    config::Hardware trial_chip_;
    config::KeyTable keys_ = config::keys_of(trial_chip_);
};

} // namespace

bool is_yaml(const std::string& input) {
    return lower_case(input).ends_with(".yaml") || lower_case(input).ends_with(".yml");
}

void add_plan_file(Plan& plan, const std::string& name_or_file) {
    const fs::path shipped = data_dir() / "hwconfigs/sweeps" / (name_or_file + ".yaml");
    std::error_code error;
    const bool is_shipped = !fs::is_regular_file(name_or_file, error) && fs::exists(shipped, error);
    const fs::path file = is_shipped ? shipped : fs::path(name_or_file);
    PlanReader(plan, file).read(config::load_yaml(file, "a plan", MiB));
}

} // namespace davsim::sweep
