// The compiler's own copy intrinsics, which DataCopy is built on and some kernels call directly. They take pointers.
#pragma once

#include "ascendc/data_copy.h"
#include "ascendc/instruction_table.h"

enum pad_t : uint8_t { PAD_NONE };

namespace davsim::ascendc {

/// It does nothing. Its role tells the pass that a kernel which only copies through L1 is the Cube core's.
DAVSIM_EXPORT_AS(Cube) void note_cube_memory();

/// The operand that a raw pointer stands for. The intrinsic's name says which memory it is in. In a local memory, the
/// pointer's low 32 bits are the offset.
template <Memory In>
DAVSIM_INLINE Address address_in(uint64_t pointer) {
    if constexpr (In == Memory::L1) {
        note_cube_memory();
    }
    return {In == Memory::Global ? pointer : static_cast<uint32_t>(pointer), In, false, true};
}

/// A field of a packed register, of at most 32 bits.
DAVSIM_INLINE constexpr uint32_t bit_field(uint64_t word, unsigned first_bit, unsigned bits) {
    return static_cast<uint32_t>(word >> first_bit & ((uint64_t{1} << bits) - 1));
}

} // namespace davsim::ascendc

// Pieces of all the raw intrinsics. DAVSIM_IN_##memory is the qualifier of a pointer into that Memory, and DAVSIM_ENDS
// makes addresses of the parameters named `dst` and `src`.
#define DAVSIM_IN_Global __gm__
#define DAVSIM_IN_Ub __ubuf__
#define DAVSIM_IN_L1 __cbuf__
#define DAVSIM_IN_L0A __ca__
#define DAVSIM_IN_L0B __cb__
#define DAVSIM_ADDRESS(In, pointer) davsim::ascendc::address_in<davsim::Memory::In>((uint64_t)(pointer))
#define DAVSIM_ENDS(To, From) DAVSIM_ADDRESS(To, dst), DAVSIM_ADDRESS(From, src)

#define DAVSIM_COPY(name, To, From)                                                                                    \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, uint8_t /*sid*/,               \
                            int64_t nBurst, int64_t lenBurst, int64_t srcGap, int64_t dstGap, pad_t = PAD_NONE) {      \
        davsim::ascendc::data_copy(DAVSIM_ENDS(To, From), AscendC::DataCopyParams(nBurst, lenBurst, srcGap, dstGap));  \
    }
#define DAVSIM_PADDED_COPY(name, To, From, element_bytes)                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, uint8_t /*sid*/,               \
                            int64_t nBurst, int64_t lenBurst, uint8_t leftPadding, uint8_t rightPadding,               \
                            int64_t srcGap, int64_t dstGap) {                                                          \
        davsim::ascendc::data_copy_pad(DAVSIM_ENDS(To, From), {nBurst, lenBurst, srcGap, dstGap, 0},                   \
                                       {0, element_bytes, false, leftPadding, rightPadding});                          \
    }
#define DAVSIM_PADDED_COPIES(bits)                                                                                     \
    DAVSIM_PADDED_COPY(copy_gm_to_ubuf_align_b##bits, Ub, Global, (bits) / 8)                                          \
    DAVSIM_PADDED_COPY(copy_ubuf_to_gm_align_b##bits, Global, Ub, (bits) / 8)

// The type and the operation are separate fields of one register. Atomics are on while it has a type.
#define DAVSIM_ATOMIC_TYPE(Type, suffix, ...)                                                                          \
    DAVSIM_INLINE void set_atomic_##suffix() { davsim::ascendc::set_atomic_type(davsim::DataType::Type); }
#define DAVSIM_ATOMIC_OPERATION(suffix, Operation)                                                                     \
    DAVSIM_INLINE void set_atomic_##suffix() { davsim::ascendc::set_atomic_operation(davsim::Atomic::Operation); }

// clang-format off
DAVSIM_COPY(copy_gm_to_ubuf, Ub, Global) DAVSIM_COPY(copy_ubuf_to_gm, Global, Ub) DAVSIM_COPY(copy_ubuf_to_ubuf, Ub, Ub)
DAVSIM_COPY(copy_gm_to_cbuf, L1, Global) DAVSIM_COPY(copy_cbuf_to_gm, Global, L1)
DAVSIM_PADDED_COPIES(8) DAVSIM_PADDED_COPIES(16) DAVSIM_PADDED_COPIES(32)

DAVSIM_ATOMIC_TYPE_ROWS(DAVSIM_ATOMIC_TYPE) DAVSIM_ATOMIC_TYPE(None, none, )
DAVSIM_ATOMIC_OPERATION(add, Add) DAVSIM_ATOMIC_OPERATION(max, Max) DAVSIM_ATOMIC_OPERATION(min, Min)

DAVSIM_INLINE void set_mov_pad_val(uint64_t bits) { davsim::ascendc::set_pad_value(bits); }
// clang-format on

#undef DAVSIM_COPY
#undef DAVSIM_PADDED_COPY
#undef DAVSIM_PADDED_COPIES
#undef DAVSIM_ATOMIC_TYPE
#undef DAVSIM_ATOMIC_OPERATION
