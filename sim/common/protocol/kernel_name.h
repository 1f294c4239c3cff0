// Kernels by name, for davsim and for the stubs that launch them.
#pragma once

#include <span>
#include <string>

#include "common/protocol/messages.h"

namespace davsim::protocol {

/// "scale<half, 128>" for a kernel's symbol, whichever compiler mangled it.
std::string readable_name(const std::string& symbol);

/// The one with the stub's name, and of several the one from its place. Null unless just one is best.
const KernelEntry* kernel_of_stub(std::span<const KernelEntry> kernels, const std::string& local_type,
                                  std::string_view place);

} // namespace davsim::protocol
