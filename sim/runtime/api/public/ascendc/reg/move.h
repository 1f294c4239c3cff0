// Loads and stores of registers and masks, and the barrier between them.
#pragma once

#include "ascendc/reg/compute.h"

namespace AscendC::Reg {

enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode : uint8_t { DATA_BLOCK_COPY };
enum class MaskDist : uint8_t { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType : uint8_t { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

// A distribution's value holds its layout and the bytes of its elements in UB, where 0 stands for the register's.
#define DAVSIM_DIST(layout, bytes) static_cast<uint16_t>(davsim::reg::Layout::layout) << 8 | (bytes)
enum class LoadDist : uint16_t {
    DIST_NORM = DAVSIM_DIST(Plain, 0),
    DIST_BRC_B8 = DAVSIM_DIST(Single, 1),
    DIST_BRC_B16 = DAVSIM_DIST(Single, 2),
    DIST_BRC_B32 = DAVSIM_DIST(Single, 4),
    DIST_BLK = DAVSIM_DIST(Single, 32),
    DIST_US_B8 = DAVSIM_DIST(Doubled, 1),
    DIST_US_B16 = DAVSIM_DIST(Doubled, 2),
    DIST_DS_B8 = DAVSIM_DIST(EveryOther, 1),
    DIST_DS_B16 = DAVSIM_DIST(EveryOther, 2),
    DIST_UNPACK_B8 = DAVSIM_DIST(Halves, 1),
    DIST_UNPACK_B16 = DAVSIM_DIST(Halves, 2),
    DIST_UNPACK_B32 = DAVSIM_DIST(Halves, 4),
    DIST_UNPACK4_B8 = DAVSIM_DIST(Quarters, 1),
    DIST_E2B_B16 = DAVSIM_DIST(Blocks, 2),
    DIST_E2B_B32 = DAVSIM_DIST(Blocks, 4),
    DIST_DINTLV_B8 = DAVSIM_DIST(Interleaved, 1),
    DIST_DINTLV_B16 = DAVSIM_DIST(Interleaved, 2),
    DIST_DINTLV_B32 = DAVSIM_DIST(Interleaved, 4),
};
enum class StoreDist : uint16_t {
    DIST_NORM = DAVSIM_DIST(Plain, 0),
    DIST_NORM_B8 = DAVSIM_DIST(Plain, 1),
    DIST_NORM_B16 = DAVSIM_DIST(Plain, 2),
    DIST_NORM_B32 = DAVSIM_DIST(Plain, 4),
    DIST_FIRST_ELEMENT_B8 = DAVSIM_DIST(Single, 1),
    DIST_FIRST_ELEMENT_B16 = DAVSIM_DIST(Single, 2),
    DIST_FIRST_ELEMENT_B32 = DAVSIM_DIST(Single, 4),
    DIST_PACK_B16 = DAVSIM_DIST(Halves, 1),
    DIST_PACK_B32 = DAVSIM_DIST(Halves, 2),
    DIST_PACK_B64 = DAVSIM_DIST(Halves, 4),
    DIST_PACK4_B32 = DAVSIM_DIST(Quarters, 1),
    DIST_INTLV_B8 = DAVSIM_DIST(Interleaved, 1),
    DIST_INTLV_B16 = DAVSIM_DIST(Interleaved, 2),
    DIST_INTLV_B32 = DAVSIM_DIST(Interleaved, 4),
};
#undef DAVSIM_DIST

} // namespace AscendC::Reg

namespace davsim::ascendc {

/// Unpacks a LoadDist or a StoreDist, for a call that is given `count` operands of the type Registers.
template <auto dist, typename Registers, int count>
DAVSIM_INLINE constexpr reg::Distribution distribution_of() {
    constexpr auto layout = static_cast<reg::Layout>(static_cast<uint16_t>(dist) >> 8);
    constexpr auto bytes = static_cast<uint8_t>(dist);
    static_assert((layout == reg::Layout::Interleaved) == (count == 2),
                  "the distributions that interleave are those for two registers");
    static_assert(Registers::REG_NUM == 1 || layout == reg::Layout::Plain, "RegTraitNumTwo takes only DIST_NORM");
    return Registers::REG_NUM == 2
               ? reg::Distribution{reg::Layout::Pair, 4}
               : reg::Distribution{layout, bytes != 0 ? bytes : uint8_t{sizeof(typename Registers::ActualT)}};
}

template <typename Registers>
DAVSIM_INLINE auto second_of(Registers& registers) {
    return Registers::REG_NUM == 2 ? registers.reg + 1 : nullptr;
}

DAVSIM_INLINE constexpr reg::Layout layout_of(AscendC::Reg::MaskDist dist) {
    using AscendC::Reg::MaskDist;
    return dist == MaskDist::DIST_NORM ? reg::Layout::Plain
           : dist == MaskDist::DIST_US ? reg::Layout::Doubled
                                       : reg::Layout::EveryOther;
}

template <typename T>
DAVSIM_INLINE T* bytes_on(T* pointer, int64_t bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<uint64_t>(pointer) + bytes);
}

/// The address of an access. With POST_MODE_UPDATE it is `pointer`, which then moves on by `bytes`. Otherwise it is
/// `bytes` past `pointer`, which stays.
template <AscendC::Reg::PostLiteral mode, typename T>
DAVSIM_INLINE T* stepped(T*& pointer, int64_t bytes) {
    T* const moved = bytes_on(pointer, bytes);
    if constexpr (mode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE) {
        T* const before = pointer;
        pointer = moved;
        return before;
    } else {
        return moved;
    }
}

DAVSIM_INLINE constexpr reg::Accesses accesses_of(AscendC::Reg::MemType type) {
    using AscendC::Reg::MemType;
    return {type == MemType::SCALAR_STORE || type == MemType::SCALAR_LOAD || type == MemType::SCALAR_ALL,
            type != MemType::VEC_STORE && type != MemType::SCALAR_STORE,
            type != MemType::VEC_LOAD && type != MemType::SCALAR_LOAD};
}

} // namespace davsim::ascendc

namespace AscendC::Reg {

#define DAVSIM_POST(pointer, bytes) davsim::ascendc::stepped<postMode>(pointer, bytes)
#define DAVSIM_OFFSET(pointer, offset) davsim::ascendc::bytes_on(pointer, (offset).davsim_bytes)
#define DAVSIM_ELEMENTS(count) (int64_t{count} * int64_t{sizeof(T)})
#define DAVSIM_UPDATING PostLiteral postMode = PostLiteral::POST_MODE_UPDATE

#define DAVSIM_REG_LOADS(name)                                                                                         \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U, DAVSIM_IF_REGISTERS(U)>       \
    DAVSIM_INLINE void name(U& dstReg, __ubuf__ T* srcAddr, AddrReg offset = {}) {                                     \
        davsim::reg::load(davsim::ascendc::distribution_of<dist, U, 1>(), dstReg.reg,                                  \
                          davsim::ascendc::second_of(dstReg), DAVSIM_OFFSET(srcAddr, offset));                         \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, typename U,         \
              DAVSIM_IF_REGISTERS(U)>                                                                                  \
    DAVSIM_INLINE void name(U& dstReg, __ubuf__ T*& srcAddr, int32_t postUpdateStride) {                               \
        name<T, dist>(dstReg, DAVSIM_POST(srcAddr, DAVSIM_ELEMENTS(postUpdateStride)));                                \
    }                                                                                                                  \
    template <typename T = DefaultType, LoadDist dist, typename U, DAVSIM_IF_REGISTERS(U)>                             \
    DAVSIM_INLINE void name(U& dstReg0, U& dstReg1, __ubuf__ T* srcAddr, AddrReg offset = {}) {                        \
        davsim::reg::load(davsim::ascendc::distribution_of<dist, U, 2>(), dstReg0.reg, dstReg1.reg,                    \
                          DAVSIM_OFFSET(srcAddr, offset));                                                             \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, typename U, DAVSIM_IF_REGISTERS(U)>       \
    DAVSIM_INLINE void name(U& dstReg0, U& dstReg1, __ubuf__ T*& srcAddr, int32_t postUpdateStride) {                  \
        name<T, dist>(dstReg0, dstReg1, DAVSIM_POST(srcAddr, DAVSIM_ELEMENTS(postUpdateStride)));                      \
    }                                                                                                                  \
    template <typename T = DefaultType, DataCopyMode dataMode, typename U>                                             \
    DAVSIM_INLINE void name(U& dstReg, __ubuf__ T* srcAddr, uint32_t dataBlockStride, const MaskReg& mask) {           \
        davsim::reg::load_blocks(U::davsim_form, dstReg.reg, srcAddr, dataBlockStride, &mask);                         \
    }                                                                                                                  \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>                       \
    DAVSIM_INLINE void name(U& dstReg, __ubuf__ T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride,          \
                            const MaskReg& mask) {                                                                     \
        name<T, dataMode>(dstReg, DAVSIM_POST(srcAddr, static_cast<int32_t>(repeatStride * davsim::block_bytes)),      \
                          dataBlockStride, mask);                                                                      \
    }                                                                                                                  \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                         \
    DAVSIM_INLINE void name(MaskReg& mask, __ubuf__ T* srcAddr, AddrReg offset = {}) {                                 \
        davsim::reg::load_mask(davsim::ascendc::layout_of(dist), &mask, DAVSIM_OFFSET(srcAddr, offset));               \
    }                                                                                                                  \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                   \
    DAVSIM_INLINE void name(MaskReg& mask, __ubuf__ T*& srcAddr, int32_t offset) {                                     \
        name<T, dist>(mask, DAVSIM_POST(srcAddr, offset));                                                             \
    }

#define DAVSIM_REG_STORES(name)                                                                                        \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U, DAVSIM_IF_REGISTERS(U)>     \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg, const MaskReg& mask) {                               \
        davsim::reg::store(davsim::ascendc::distribution_of<dist, U, 1>(), dstAddr, srcReg.reg,                        \
                           davsim::ascendc::second_of(srcReg), &mask);                                                 \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, typename U>       \
    DAVSIM_INLINE void name(__ubuf__ T*& dstAddr, const U& srcReg, int32_t postUpdateStride, const MaskReg& mask) {    \
        name<T, dist>(DAVSIM_POST(dstAddr, DAVSIM_ELEMENTS(postUpdateStride)), srcReg, mask);                          \
    }                                                                                                                  \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>                             \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg, AddrReg offset, const MaskReg& mask) {               \
        name<T, dist>(DAVSIM_OFFSET(dstAddr, offset), srcReg, mask);                                                   \
    }                                                                                                                  \
    template <typename T = DefaultType, StoreDist dist, typename U, DAVSIM_IF_REGISTERS(U)>                            \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {            \
        davsim::reg::store(davsim::ascendc::distribution_of<dist, U, 2>(), dstAddr, srcReg0.reg, srcReg1.reg, &mask);  \
    }                                                                                                                  \
    template <typename T = DefaultType, StoreDist dist, typename U, DAVSIM_IF_REGISTERS(U)>                            \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg0, const U& srcReg1, AddrReg offset,                   \
                            const MaskReg& mask) {                                                                     \
        name<T, dist>(DAVSIM_OFFSET(dstAddr, offset), srcReg0, srcReg1, mask);                                         \
    }                                                                                                                  \
    template <typename T = DefaultType, DataCopyMode dataMode, typename U>                                             \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask) {     \
        davsim::reg::store_blocks(U::davsim_form, dstAddr, srcReg.reg, dataBlockStride, &mask);                        \
    }                                                                                                                  \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>                       \
    DAVSIM_INLINE void name(__ubuf__ T*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,    \
                            const MaskReg& mask) {                                                                     \
        name<T, dataMode>(DAVSIM_POST(dstAddr, static_cast<int32_t>(repeatStride * davsim::block_bytes)), srcReg,      \
                          dataBlockStride, mask);                                                                      \
    }                                                                                                                  \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                         \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const MaskReg& mask, AddrReg offset = {}) {                           \
        davsim::reg::store_mask(davsim::ascendc::layout_of(dist), DAVSIM_OFFSET(dstAddr, offset), &mask);              \
    }                                                                                                                  \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                   \
    DAVSIM_INLINE void name(__ubuf__ T*& dstAddr, const MaskReg& mask, int32_t offset) {                               \
        name<T, dist>(DAVSIM_POST(dstAddr, offset), mask);                                                             \
    }

#define DAVSIM_REG_UNALIGNED_LOADS(name)                                                                               \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name##Pre(UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg areg = {}) {                           \
        davsim::reg::start_unaligned(&ureg, DAVSIM_OFFSET(srcAddr, areg));                                             \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>                                            \
    DAVSIM_INLINE void name(U& dstReg, UnalignReg& ureg, __ubuf__ T* srcAddr) {                                        \
        davsim::reg::load_unaligned(U::davsim_form, dstReg.reg, &ureg, srcAddr, GetVecLen());                          \
    }                                                                                                                  \
    template <typename T = DefaultType, DAVSIM_UPDATING, typename U, DAVSIM_IF_REGISTERS(U)>                           \
    DAVSIM_INLINE void name(U& dstReg, UnalignReg& ureg, __ubuf__ T*& srcAddr, uint32_t postUpdateStride) {            \
        const int64_t bytes = DAVSIM_ELEMENTS(static_cast<int32_t>(postUpdateStride));                                 \
        davsim::reg::load_unaligned(U::davsim_form, dstReg.reg, &ureg, DAVSIM_POST(srcAddr, bytes), bytes);            \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>                                            \
    DAVSIM_INLINE void name(U& dstReg, UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg areg, uint32_t /*inc*/) {        \
        name(dstReg, ureg, DAVSIM_OFFSET(srcAddr, areg));                                                              \
    }

#define DAVSIM_REG_UNALIGNED_STORES(name)                                                                              \
    template <typename T = DefaultType, DAVSIM_UPDATING, typename U, DAVSIM_IF_REGISTERS(U)>                           \
    DAVSIM_INLINE void name(__ubuf__ T*& dstAddr, const U& srcReg, UnalignReg& ureg, uint32_t postUpdateStride) {      \
        static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "StoreUnAlign with a count takes POST_MODE_UPDATE");  \
        const int64_t bytes = DAVSIM_ELEMENTS(postUpdateStride);                                                       \
        davsim::reg::store_unaligned(U::davsim_form, DAVSIM_POST(dstAddr, bytes), srcReg.reg, &ureg, bytes);           \
    }                                                                                                                  \
    template <typename T = DefaultType, DAVSIM_UPDATING, typename U, DAVSIM_IF_REGISTERS(U)>                           \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg, UnalignReg& ureg, AddrReg areg) {                    \
        davsim::reg::store_unaligned(U::davsim_form, DAVSIM_OFFSET(dstAddr, areg), srcReg.reg, &ureg, GetVecLen());    \
    }                                                                                                                  \
    template <typename T = DefaultType, DAVSIM_UPDATING, typename U, DAVSIM_IF_REGISTERS(U)>                           \
    DAVSIM_INLINE void name(__ubuf__ T* dstAddr, const U& srcReg, UnalignReg& ureg) {                                  \
        davsim::reg::store_counted(dstAddr, srcReg.reg, &ureg, postMode == PostLiteral::POST_MODE_UPDATE);             \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T*& dstAddr, const MaskReg& mask, UnalignReg& ureg) {                             \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, "a mask is stored unaligned for 16 and 32 bits");              \
        davsim::reg::store_mask_unaligned(sizeof(T), dstAddr, &mask, &ureg);                                           \
        dstAddr = davsim::ascendc::bytes_on(dstAddr, davsim::block_bytes / sizeof(T));                                 \
    }                                                                                                                  \
    template <typename T, DAVSIM_UPDATING>                                                                             \
    DAVSIM_INLINE void name##Post(__ubuf__ T*& dstAddr, UnalignReg& ureg, int32_t postUpdateStride) {                  \
        davsim::reg::end_unaligned(&ureg);                                                                             \
        DAVSIM_POST(dstAddr, DAVSIM_ELEMENTS(postUpdateStride));                                                       \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name##Post(__ubuf__ T* /*dstAddr*/, UnalignReg& ureg, AddrReg /*areg*/ = {}) {                  \
        davsim::reg::end_unaligned(&ureg);                                                                             \
    }

#define DAVSIM_REG_INDEXED(prefix)                                                                                     \
    template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, typename T4,             \
              DAVSIM_IF_REGISTERS(T3)>                                                                                 \
    DAVSIM_INLINE void prefix##Gather(T3& dstReg, __ubuf__ T1* baseAddr, const T4& index, const MaskReg& mask) {       \
        static_assert(sizeof(T1) <= sizeof(typename T3::ActualT), "Gather's lanes must hold its elements");            \
        davsim::reg::gather({T3::davsim_form, T4::davsim_form, sizeof(T1)}, dstReg.reg, baseAddr, index.reg, &mask);   \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, typename S>                                                        \
    DAVSIM_INLINE void prefix##GatherB(U& dstReg, __ubuf__ T* baseAddr, const S& index, const MaskReg& mask) {         \
        davsim::reg::gather_blocks(dstReg.reg, baseAddr, index.reg, &mask);                                            \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U = DefaultType, typename S, typename V, DAVSIM_IF_REGISTERS(S)>      \
    DAVSIM_INLINE void prefix##Scatter(__ubuf__ T* baseAddr, const S& srcReg, const V& index, const MaskReg& mask) {   \
        static_assert(sizeof(T) <= sizeof(typename S::ActualT), "Scatter's lanes must hold its elements");             \
        constexpr davsim::reg::Form lanes =                                                                            \
            sizeof(T) == 1 ? davsim::reg::Form{davsim::DataType::U16} : S::davsim_form;                                \
        davsim::reg::scatter({lanes, V::davsim_form, sizeof(T)}, baseAddr, srcReg.reg, index.reg, &mask);              \
    }

// clang-format off
DAVSIM_REG_LOADS(LoadAlign) DAVSIM_REG_STORES(StoreAlign) DAVSIM_REG_LOADS(DataCopy) DAVSIM_REG_STORES(DataCopy)
DAVSIM_REG_UNALIGNED_LOADS(LoadUnAlign) DAVSIM_REG_UNALIGNED_LOADS(DataCopyUnAlign)
DAVSIM_REG_UNALIGNED_STORES(StoreUnAlign) DAVSIM_REG_UNALIGNED_STORES(DataCopyUnAlign)
DAVSIM_REG_INDEXED() DAVSIM_REG_INDEXED(DataCopy)

template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>
DAVSIM_INLINE void Load(U& dstReg, __ubuf__ T* srcAddr) {
    // clang-format on
    UnalignReg remainder;
    LoadUnAlignPre(remainder, srcAddr);
    LoadUnAlign(dstReg, remainder, srcAddr);
}

template <typename T = DefaultType, typename U, DAVSIM_IF_REGISTERS(U)>
DAVSIM_INLINE void Store(__ubuf__ T* dstAddr, const U& srcReg, uint32_t count = U::REG_NUM * GetVecLen() / sizeof(T)) {
    UnalignReg remainder;
    StoreUnAlign(dstAddr, srcReg, remainder, count);
    StoreUnAlignPost(dstAddr, remainder);
}

template <MemType src, MemType dst>
DAVSIM_INLINE void LocalMemBar() {
    davsim::reg::barrier(davsim::ascendc::accesses_of(src), davsim::ascendc::accesses_of(dst));
}

} // namespace AscendC::Reg
