// Turns preprocessed Ascend C into C++. Every token that stays keeps its file and line.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "compiler/compile/launchers.h"
#include "davsim/machine.h"

namespace davsim::compile {

/// Whether the source defines a kernel or an `__aicore__` function of the user's.
bool has_device_code(const TranslationUnit& unit);

/// Whether the source asks which kind of core it runs on.
bool asks_core_kind(const TranslationUnit& unit);

/// What rewriting one source needs to know of the whole build.
struct Project {
    Launchers launchers;
    /// Which parameter of every kernel is its workspace, counting the last as 1; or 0.
    size_t workspace_from_end = 0;
    bool has_entry = false; ///< davsim makes the `main`
    /// The units that were preprocessed without the cores' macros, although their source uses them.
    std::set<const TranslationUnit*> without_device_macros;
};

/// The source for one kind of core, or with none for the host, where each kernel becomes a stub that launches it.
/// Throws InputError at a malformed launch.
std::string rewrite(const TranslationUnit& unit, std::optional<CoreKind> core, const Project& project = {});

} // namespace davsim::compile
