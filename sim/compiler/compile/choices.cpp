#include "compiler/compile/choices.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"

namespace davsim::compile {

std::string shown(const std::filesystem::path& file) {
    std::error_code error;
    const std::string near = std::filesystem::proximate(file, error);
    return error || near.size() > file.native().size() ? file.string() : near;
}

std::vector<std::string> describe_choices(const BuildOptions& options, bool all) {
    std::vector<std::string> lines = options.choices;
    if (options.links_as_libraries) {
        std::vector<std::string> names;
        std::ranges::transform(options.sources, std::back_inserter(names), shown);
        lines.push_back("the host's sources are " + join(names, ", "));
    }
    for (const auto& [name, header] : options.headers) {
        if (all || !header.reason.empty()) {
            lines.push_back(fmt::format("{} is {}{}{}", name, shown(header.file), header.reason.empty() ? "" : ", ",
                                        header.reason));
        }
    }
    return lines;
}

std::string with_choices(std::string errors, const BuildOptions& options) {
    constexpr size_t most_choices_shown = 12;
    std::string notes;
    for (const auto& [symptom, hint] : options.hints) {
        notes += errors.find(symptom) != std::string::npos ? "\nnote: " + hint : "";
    }
    const std::vector<std::string> lines = describe_choices(options, false);
    for (size_t i = 0; i < std::min(lines.size(), most_choices_shown); ++i) {
        notes += (i == 0 ? "\ndavsim chose:\n  " : "\n  ") + lines[i];
    }
    if (lines.size() > most_choices_shown) {
        notes += fmt::format("\n  and {} more, which -v lists", lines.size() - most_choices_shown);
    }
    return errors += notes;
}

} // namespace davsim::compile
