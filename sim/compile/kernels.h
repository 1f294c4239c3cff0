// Finds the kernels in compiled code, and the kind of each.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "compile/elf_file.h"
#include "link/messages.h"

namespace davsim::compile {

/// One kind of core's build. It is empty where that is the same as the Vector cores' build.
struct DeviceBuild {
    std::vector<ElfFile> objects;
    ElfFile module;
};

/// Pairs each kernel with its stub in `executable`, which is empty if the program has no `main`. Throws InputError if
/// a kernel's kinds disagree, or it needs a global that only the host initialises.
std::vector<link::KernelEntry> find_kernels(const std::array<DeviceBuild, 2>& builds, const ElfFile& executable);

/// "scale<half, 128>" for a kernel's symbol.
std::string readable_name(const std::string& symbol);

} // namespace davsim::compile
