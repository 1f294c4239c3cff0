// Finds the kernels in compiled code, and the kind of each.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "common/protocol/messages.h"
#include "compiler/compile/elf_file.h"
#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// One kind of core's build. It is empty where that is the same as the Vector cores' build.
struct DeviceBuild {
    std::vector<ElfFile> objects;
    ElfFile module;
};

/// The runtime's functions that need a Vector core, without their namespaces: all that davsim's headers declare in
/// `unit`, bar the few headers whose functions any core can run.
std::set<std::string> vector_functions_in(const TranslationUnit& unit);

/// Pairs each kernel with its stub in `executable`, which is empty if the program has no `main`. Throws InputError if
/// a kernel's kinds disagree, or it needs a global that only the host initialises.
std::vector<protocol::KernelEntry> find_kernels(const std::array<DeviceBuild, 2>& builds,
                                                const std::set<std::string>& vector_functions,
                                                const ElfFile& executable);

/// "scale<half, 128>" for a kernel's symbol.
std::string readable_name(const std::string& symbol);

} // namespace davsim::compile
