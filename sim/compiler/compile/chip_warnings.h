// Code that davsim runs, although the vendor's manual says that the chip does not.
#pragma once

#include <span>

#include "common/protocol/device_report.h"
#include "compiler/compile/program.h"
#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// Whether `chip_warnings` needs the program's library calls.
bool lacks_calls(Architecture architecture);

/// One for each missing call, at its first line, and one for the first test of the kind of core that guards work.
std::vector<Warning> chip_warnings(Architecture architecture, std::span<const protocol::LibraryCall> calls,
                                   std::span<const TranslationUnit* const> units);

/// On stderr, for a build that does not run.
void print_warnings(const Program& program);

} // namespace davsim::compile
