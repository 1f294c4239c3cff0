// The structs through which a kernel reads its tiling. They exist only as the host's BEGIN_TILING_DATA_DEF, and the
// vendor's build declares them ahead of the kernel's first line.
#pragma once

#include <span>
#include <string>

#include "compiler/compile/program.h"
#include "compiler/project/source_text.h"
#include "davsim/operator_call.h"

namespace davsim::project {

/// Adds to the prelude those of the host's structs that `kernel` names, and the one that GET_TILING_DATA reads under
/// `key`, which may be empty.
void add_tiling_structs(std::span<const operators::TilingStruct> host, const SourceTexts& kernel, std::string_view op,
                        std::string_view key, compile::BuildOptions& options);

} // namespace davsim::project
