#include "common/base/names.h"

#include <array>

#include <fmt/core.h>

namespace davsim {

std::string_view name_of(CoreKind kind) { return kind == CoreKind::Vector ? "Vector" : "Cube"; }

std::string_view name_of(Memory memory) {
    constexpr std::array names{"GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the FixPipe buffer"};
    return names.at(index_of(memory));
}

std::string label_of(Memory memory) {
    return std::string(memory == Memory::Bias ? "Bias" : memory == Memory::FixBuffer ? "FixBuf" : name_of(memory));
}

std::string_view name_of(Pipe pipe) {
    constexpr std::array names{"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
    return names.at(index_of(pipe));
}

std::string_view name_of(DataType type) {
    constexpr std::array names{"no type",    "int4b_t",      "int8_t",       "uint8_t",      "int16_t",
                               "uint16_t",   "int32_t",      "uint32_t",     "int64_t",      "uint64_t",
                               "half",       "bfloat16_t",   "float",        "fp8_e4m3fn_t", "fp8_e5m2_t",
                               "hifloat8_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t", "fp8_e8m0_t"};
    return names.at(index_of(type));
}

std::string_view name_of(Fault fault) {
    constexpr std::array names{"race",          "deadlock",   "out-of-bounds", "misaligned",  "uninitialized",
                               "capacity",      "truncated",  "queue-misuse",  "flag-misuse", "leak",
                               "false-sharing", "crash",      "timeout",       "mismatch",    "unsupported",
                               "overlap",       "stale-read", "precision"};
    return names.at(index_of(fault));
}

std::string core_name(KernelKind kernel, CoreKind core, uint32_t block, uint32_t sub_block) {
    if (kernel != KernelKind::Mixed1To1 && kernel != KernelKind::Mixed1To2) {
        return fmt::format("block {}", block);
    }
    return core == CoreKind::Cube ? fmt::format("the Cube core of block {}", block)
                                  : fmt::format("Vector core {} of block {}", sub_block, block);
}

} // namespace davsim
