// A run's JSON report.
#pragma once

#include <string>
#include <string_view>

#include "common/results/run.h"

namespace davsim::report {

/// The report that scripts read; docs/json.md lists its fields. The same run gives the same bytes.
std::string json_text(const results::Run& run);

/// The same without white space.
std::string compact_json_text(const results::Run& run);

/// Quoted and escaped. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// As the report has a location, without the braces.
std::string location_members(const SourceLocation& source);

} // namespace davsim::report
