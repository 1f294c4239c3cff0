// Gives a kernel that has no host program a `main`, which describes and launches it (davsim/entry.h).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/compile/program.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {

constexpr std::string_view entry_marker = "__davsim_entry";
/// Errors about the choice of an entry are at this place, which the caller can replace with its own.
constexpr std::string_view entry_place = "<entry>:1";

struct EntryChoice {
    std::string name; ///< May be empty if the first source has one kernel
    std::vector<std::string> template_arguments;
    bool describes_structs = false; ///< Also those that the parameters' types do not name
};

/// The first source must define the entry. Any `main` of the sources goes unused.
BuildOptions with_entry(BuildOptions options, const EntryChoice& choice);

/// The marker's tokens.
TokenRange entry_span(const TranslationUnit& unit, size_t marker);
/// What stands in their place. A core's build only has to instantiate the kernel.
std::string entry_code(const TranslationUnit& unit, size_t marker, bool for_host, size_t workspace_from_end);

} // namespace davsim::compile
