// DumpTensor for raw pointers and for registers.
#pragma once

#include "ascendc/debug.h"

namespace davsim::ascendc {
/// In global memory, or else in UB.
DAVSIM_EXPORT Address dumped_address(const void* pointer);
DAVSIM_EXPORT void dump_register(const uint8_t* bytes, DataType type, uint32_t tag, uint32_t count);
} // namespace davsim::ascendc

#define DAVSIM_DUMP(name, space, memory)                                                                               \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(const space T* input, uint32_t desc, uint32_t dumpSize) {                                  \
        const auto pointer = reinterpret_cast<uint64_t>(input);                                                        \
        const uint64_t value = memory == davsim::Memory::Global ? pointer : static_cast<uint32_t>(pointer);            \
        davsim::ascendc::dump_tensor({value, memory}, davsim::type_of<T>, desc, dumpSize, nullptr);                    \
    }
DAVSIM_DUMP(asc_dump_gm, __gm__, davsim::Memory::Global)
DAVSIM_DUMP(asc_dump_ubuf, __ubuf__, davsim::Memory::Ub)
DAVSIM_DUMP(asc_dump_l1buf, __cbuf__, davsim::Memory::L1)
DAVSIM_DUMP(asc_dump_cbuf, __cc__, davsim::Memory::L0C)
#undef DAVSIM_DUMP

#if defined(DAVSIM_DISTINCT_SPACES) && !defined(DAVSIM_PLAIN_GM)
#define DAVSIM_DUMP(name, space)                                                                                       \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void asc_dump(const space T* input, uint32_t desc, uint32_t dumpSize) {                              \
        name(input, desc, dumpSize);                                                                                   \
    }
DAVSIM_DUMP(asc_dump_gm, __gm__)
DAVSIM_DUMP(asc_dump_ubuf, __ubuf__)
DAVSIM_DUMP(asc_dump_l1buf, __cbuf__)
DAVSIM_DUMP(asc_dump_cbuf, __cc__)
#undef DAVSIM_DUMP
#else
/// The pointer's type does not tell its memory here, so its value must.
template <typename T>
DAVSIM_INLINE void asc_dump(const T* input, uint32_t desc, uint32_t dumpSize) {
    davsim::ascendc::dump_tensor(davsim::ascendc::dumped_address(input), davsim::type_of<T>, desc, dumpSize, nullptr);
}
#endif

template <typename T, typename Registers, std::enable_if_t<Registers::REG_NUM == 1, int> = 0>
DAVSIM_INLINE void asc_dump_reg(const Registers& input, uint32_t desc, uint32_t dumpSize) {
    davsim::ascendc::dump_register(input.reg[0].bytes, davsim::type_of<T>, desc, dumpSize);
}
template <typename T, typename Registers, std::enable_if_t<Registers::REG_NUM == 1, int> = 0>
DAVSIM_INLINE void asc_dump(const Registers& input, uint32_t desc, uint32_t dumpSize) {
    asc_dump_reg<T>(input, desc, dumpSize);
}
