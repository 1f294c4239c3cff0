// Turns what is left of Ascend C after the preprocessor into C++. Every token that stays keeps its file and line.
#pragma once

#include <optional>
#include <string>

#include "compiler/compile/launchers.h"
#include "compiler/compile/shared_headers.h"
#include "davsim/machine.h"

namespace davsim::compile {

/// With `[aicore]` and `[host, aicore]` as the markers of `__aicore__` and `__host__`. Empty if it has neither.
std::string without_bracket_qualifiers(const TranslationUnit& unit);

/// Whether the source defines a kernel or an `__aicore__` function.
bool has_device_code(const TranslationUnit& unit);

/// Whether the source asks which kind of core it runs on.
bool asks_core_kind(const TranslationUnit& unit);

/// What rewriting one source needs to know of the whole build.
struct BuildFacts {
    Launchers launchers;
    /// Which parameter of every kernel is its workspace, counting the last as 1; or 0.
    size_t workspace_from_end = 0;
    bool has_entry = false; ///< davsim makes the `main`
    bool drops_launchers = false;
    Architecture architecture = Architecture::A2;
};

/// The source for one kind of core, or with none for the host, where each kernel becomes a stub that launches it.
/// Throws InputError at a malformed launch.
SplitSource rewrite(const TranslationUnit& unit, std::optional<CoreKind> core, const BuildFacts& build = {},
                    size_t source_index = 0);

} // namespace davsim::compile
