#include "common/results/tiling.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"

namespace davsim::results {

std::string text_of(const TilingField& field) {
    constexpr ptrdiff_t shortest_counted_run = 4;
    std::vector<std::string> parts;
    for (auto value = field.values.begin(); value != field.values.end();) {
        const ptrdiff_t run =
            std::find_if(value + 1, field.values.end(), [&](const auto& next) { return next != *value; }) - value;
        const std::string text = std::visit([](auto number) { return fmt::format("{}", number); }, *value);
        parts.push_back(run < shortest_counted_run ? text : fmt::format("{} ({} times)", text, run));
        value += run < shortest_counted_run ? 1 : run;
    }
    return field.is_array ? '[' + join(parts, ", ") + ']' : join(parts, ", ");
}

} // namespace davsim::results
