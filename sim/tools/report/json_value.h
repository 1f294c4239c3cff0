// JSON as the reports write it: with its members in the order given.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

namespace davsim::report {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// On one line, unless it has an indent. Users' text may hold bytes that are not UTF-8, and those become U+FFFD.
inline std::string dumped(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace davsim::report
