// What messages call the parts of the machine.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "davsim/machine.h"

namespace davsim {

/// For arrays with one element for each enumerator.
template <typename Enum>
constexpr size_t index_of(Enum value) {
    return static_cast<size_t>(value);
}

std::string_view name_of(CoreKind kind); ///< "Vector", "Cube"
std::string_view name_of(Memory memory); ///< "GM", "UB", "L0A"
std::string_view name_of(Pipe pipe);     ///< As in HardEvent: "S", "V", "M", "MTE2", "FIX"
std::string_view name_of(DataType type); ///< As in a kernel: "half", "int32_t"
std::string_view name_of(Fault fault);   ///< As in the JSON report: "out-of-bounds"

/// One word, for tables and keys: "UB", "Bias".
std::string label_of(Memory memory);

/// "block 3", or "the Cube core of block 3".
std::string core_name(KernelKind kernel, CoreKind core, uint32_t block, uint32_t sub_block);

} // namespace davsim
