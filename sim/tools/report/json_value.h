// JSON as the reports write it: with its members in the order given.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

namespace davsim::report {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

} // namespace davsim::report
