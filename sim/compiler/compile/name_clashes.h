// davsim's kernel_operator.h declares some names that the vendor's does not, so kernels may have types of those names.
#pragma once

#include <vector>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// The tokens in davsim's headers that must be renamed, so that the user's types keep their names.
std::vector<size_t> names_that_give_way(const TranslationUnit& unit);

} // namespace davsim::compile
