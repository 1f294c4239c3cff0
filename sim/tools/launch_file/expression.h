// Arithmetic in a launch file, as Python has it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tools/launch_file/element_type.h"

namespace davsim::launch_file {

/// Gives a name's value, or throws InputError.
using NameLookup = std::function<Number(const std::string& name)>;

/// Throws InputError with the cause.
Number evaluate(std::string_view text, const NameLookup& look_up);

/// The identifiers in any text, bar those in quotes and the suffixes of numbers.
std::vector<std::string> names_in(std::string_view text);
bool is_identifier(std::string_view text);

} // namespace davsim::launch_file
