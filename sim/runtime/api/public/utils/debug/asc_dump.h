// DumpTensor for raw pointers.
#pragma once

#include "ascendc/debug.h"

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
