// From what the LLVM pass says of each core's build to the program's kernels, or to the errors in its device code.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/protocol/device_report.h"
#include "common/protocol/messages.h"
#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// There is a report for each CoreKind, or one for both. Throws InputError if a kernel's kinds disagree.
std::vector<protocol::KernelEntry> kernels_of(std::span<const protocol::DeviceReport> reports,
                                              Architecture architecture);

/// The first of the lines that is in a file of the user's, which it names as they did.
std::optional<SourceLocation> users_line(std::span<const SourceLocation> lines,
                                         std::span<const TranslationUnit* const> units);

/// Throws InputError, with the user's lines, unless the source excuses all of them. `warnings` is the compiler's
/// output.
void raise_refusals(std::span<const protocol::Refusal> refusals, std::span<const TranslationUnit* const> units,
                    std::string_view warnings);

} // namespace davsim::compile
