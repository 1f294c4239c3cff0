// A tiling struct's bytes, from its fields by name.
#pragma once

#include <string>
#include <vector>

#include "common/protocol/plan.h"
#include "tools/launch_file/launch_file.h"

namespace davsim::launch_file {

/// The struct that a GM_ADDR points to: the one in the argument's `struct`, or else the one that has its fields.
const protocol::Described& choose_struct(const protocol::Signature& signature, const Node& argument);

/// A member that `fields` leaves out has its initialiser's value, or 0.
std::string struct_bytes(const LaunchFile& file, const protocol::Described& layout, const Node& fields);

/// The members that `fields` leaves at 0.
std::vector<std::string> zero_members(const protocol::Described& layout, const Node& fields);

/// C++ for a struct with these fields, for a kernel whose own is defined nowhere.
std::string invented_struct(const LaunchFile& file, const std::string& name, const Node& fields);

} // namespace davsim::launch_file
