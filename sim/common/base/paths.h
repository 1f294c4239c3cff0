// Where davsim's own files are. A build tree has the layout of an installation.
#pragma once

#include <filesystem>

namespace davsim {

/// The parent of the running executable's directory.
std::filesystem::path install_prefix();

/// share/davsim: the headers for kernels, and the chips.
std::filesystem::path data_dir();

} // namespace davsim
