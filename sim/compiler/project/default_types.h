// DTYPE_*, ORIG_DTYPE_* and FORMAT_* for a kernel that is built with no call to give them.
#pragma once

#include "compiler/project/operator_project.h"
#include "compiler/project/source_text.h"

namespace davsim::project {

/// `defines`, and those for each input and output that they lack. These come from the OpDef's combination that agrees
/// best with `defines`, and of such the one with most `half`.
std::vector<std::string> with_port_types(const operators::Definition& definition, std::vector<std::string> defines);

/// The defines of `options`, and `half` for each DTYPE_* that the sources use and do not declare. Sources with a `main`
/// get none.
std::vector<std::string> with_default_types(const compile::BuildOptions& options);
std::vector<std::string> with_default_types(const SourceTexts& kernel, std::vector<std::string> defines);

/// Whether the file declares the name: as a template's parameter, an alias, a constant, or a macro that it also tests.
bool declares(const SourceText& file, const std::string& name);

std::optional<std::string> defined_as(const std::vector<std::string>& defines, const std::string& name);

} // namespace davsim::project
