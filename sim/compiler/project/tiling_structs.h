// The structs through which a kernel reads its tiling. They exist only as the host's BEGIN_TILING_DATA_DEF, and the
// vendor's build declares them ahead of the kernel's first line.
#pragma once

#include <string>

#include "compiler/project/source_text.h"

namespace davsim::project {

/// Whether the file has a REGISTER_TILING_DATA_CLASS for the operator, with or without a key.
bool registers_tiling_struct(const SourceText& file, std::string_view op);

/// C++ for those structs of `host` that `kernel` needs, and for the one that GET_TILING_DATA reads under `key`, which
/// may be empty. Throws InputError if an array's length is no constant of the host's.
std::string tiling_structs(const SourceTexts& host, const SourceTexts& kernel, std::string_view op,
                           std::string_view key);

} // namespace davsim::project
