// LocalTensor and GlobalTensor. Each is a view that owns no memory: a copy refers to the same elements, and even a
// const one can be written through.
#pragma once

#include "ascendc/data_format.h"
#include "ascendc/element.h"
#include "ascendc/position.h"

namespace AscendC {

using int4b_t = davsim::int4b_t;
using TTagType = int32_t;
template <typename T, TPosition position, typename LayoutType>
struct TensorTrait;

} // namespace AscendC

// A tensor's type may be a TensorTrait, which every call takes for the type of its elements.
namespace davsim {

template <typename T, AscendC::TPosition position, typename LayoutType>
inline constexpr DataType type_of<AscendC::TensorTrait<T, position, LayoutType>> = type_of<T>;

namespace ascendc {

template <typename T, AscendC::TPosition position, typename LayoutType>
inline constexpr int64_t element_bits<AscendC::TensorTrait<T, position, LayoutType>> = element_bits<T>;

template <typename T>
struct Primitive {
    using type = T;
};
template <typename T, AscendC::TPosition position, typename LayoutType>
struct Primitive<AscendC::TensorTrait<T, position, LayoutType>> : Primitive<T> {};

} // namespace ascendc
} // namespace davsim

namespace AscendC {

template <typename T>
using PrimT = typename davsim::ascendc::Primitive<T>::type;

template <typename T>
struct SizeOfBits {
    static constexpr uint32_t value = davsim::ascendc::element_bits<std::remove_cv_t<T>>;
};

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };

struct ShapeInfo {
    static constexpr unsigned most_dimensions = 8;

    ShapeInfo() = default;
    DAVSIM_INLINE ShapeInfo(uint8_t dim, const uint32_t extents[], uint8_t originalDim,
                            const uint32_t originalExtents[], DataFormat format)
        : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
        for (unsigned i = 0; i < most_dimensions; ++i) {
            shape[i] = i < dim ? extents[i] : 0;
            originalShape[i] = i < originalDim ? originalExtents[i] : 0;
        }
    }
    DAVSIM_INLINE ShapeInfo(uint8_t dim, const uint32_t extents[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dim, extents, dim, extents, format) {}

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[most_dimensions] = {};
    uint32_t originalShape[most_dimensions] = {};
    DataFormat dataFormat = DataFormat::ND;
};

DAVSIM_INLINE int GetShapeSize(const ShapeInfo& info) {
    uint32_t size = 1;
    for (unsigned i = 0; i < info.shapeDim; ++i) {
        size *= info.shape[i];
    }
    return static_cast<int>(size);
}

} // namespace AscendC

namespace davsim::ascendc {

/// A local tensor without its element type. It fits two registers, because kernels copy tensors freely.
struct LocalView {
    /// A tensor that was never given a buffer points outside every memory.
    uint32_t offset_bytes = 0x40000000;
    uint32_t bytes = 0;
    uint16_t buffer = 0; ///< Counts the core's TPipe buffers from 1; 0 for a static tensor
    uint16_t shape = 0;  ///< From `keep_shape`
    Memory memory = Memory::Ub;
    uint8_t position = static_cast<uint8_t>(AscendC::TPosition::MAX);

    DAVSIM_INLINE constexpr Address address() const { return {offset_bytes, memory, false}; }
};

/// A LocalView's `buffer`, in the form of the vendor's `bufferHandle`, which is a pointer. Kernels with pools of their
/// own keep a small number in it.
struct BufferHandle {
    uint16_t number = 0;

    DAVSIM_INLINE operator uint8_t*() const { return reinterpret_cast<uint8_t*>(uint64_t{number}); }
    DAVSIM_INLINE BufferHandle& operator=(const uint8_t* handle) {
        number = static_cast<uint16_t>(reinterpret_cast<uint64_t>(handle));
        if (*this != handle) {
            unsupported("a bufferHandle above 65535", "keep an index in it, and not an address");
        }
        return *this;
    }
};

/// A LocalView's `memory` and `position`, in the form of the vendor's `logicPos`: one number that a kernel may read and
/// assign.
struct LogicalPosition {
    Memory memory = Memory::Ub;
    uint8_t position = static_cast<uint8_t>(AscendC::TPosition::MAX);

    DAVSIM_INLINE constexpr operator uint8_t() const { return position; }
    DAVSIM_INLINE constexpr LogicalPosition& operator=(uint8_t number) {
        memory = memory_of(static_cast<AscendC::TPosition>(number));
        position = number;
        return *this;
    }
};

DAVSIM_EXPORT void note_l2_hint(Address tensor);

/// A view at an address of the kernel's own choice, which joins the buffer map.
DAVSIM_EXPORT LocalView static_view(AscendC::TPosition position, uint32_t offset_bytes, uint32_t bytes);

/// Few tensors have a shape, so the core keeps it and the tensor holds a number. Number 0 is the empty shape.
DAVSIM_EXPORT uint16_t keep_shape(const AscendC::ShapeInfo& shape);
DAVSIM_EXPORT AscendC::ShapeInfo kept_shape(uint16_t number);

/// A tag belongs to the buffer, so that it passes through a queue.
DAVSIM_EXPORT void set_user_tag(LocalView view, AscendC::TTagType tag);
DAVSIM_EXPORT AscendC::TTagType user_tag(LocalView view);

} // namespace davsim::ascendc

namespace AscendC {

/// A LocalView under the vendor's names, which the manual leaves out and kernel libraries use.
struct TBuffAddr {
    uint32_t bufferAddr = davsim::ascendc::LocalView().offset_bytes;
    uint32_t dataLen = 0;
    davsim::ascendc::BufferHandle bufferHandle;
    uint16_t davsim_shape = 0;
    davsim::ascendc::LogicalPosition logicPos;
};
static_assert(sizeof(TBuffAddr) == sizeof(davsim::ascendc::LocalView) &&
              __builtin_offsetof(TBuffAddr, logicPos) == __builtin_offsetof(davsim::ascendc::LocalView, memory));

template <typename T>
class LocalTensor {
public:
    using PrimType = PrimT<T>;

    DAVSIM_INLINE constexpr LocalTensor() : view_() {}
    /// For a T that is a TensorTrait, which gives the position and the size.
    template <typename Trait = T, typename = typename Trait::LiteType>
    DAVSIM_INLINE explicit LocalTensor(uint32_t byteAddress)
        : LocalTensor(Trait::tPos, byteAddress, Trait::davsim_elements()) {}
    DAVSIM_INLINE LocalTensor(TPosition position, uint32_t byteAddress, uint32_t elements)
        : view_(davsim::ascendc::static_view(position, byteAddress, davsim::ascendc::bytes_in<T>(elements))) {}
    DAVSIM_INLINE explicit LocalTensor(davsim::ascendc::LocalView view) : view_(view) {}

    /// `dst = a + b` computes into the tensor. Assigning another tensor only changes the view.
    template <typename Expression, typename = decltype(&Expression::davsim_assign_to)>
    DAVSIM_INLINE const LocalTensor& operator=(const Expression& expression) const {
        expression.davsim_assign_to(*this);
        return *this;
    }

    DAVSIM_INLINE PrimType GetValue(uint32_t index) const {
        return davsim::ascendc::load_element<PrimType>(view_.address(), index, view_.offset_bytes);
    }
    template <typename U>
    DAVSIM_INLINE void SetValue(uint32_t index, U value) const {
        davsim::ascendc::store_element(view_.address(), index, static_cast<PrimType>(value), view_.offset_bytes);
    }
    DAVSIM_INLINE davsim::ascendc::Element<PrimType> operator()(uint32_t index) const {
        return davsim::ascendc::Element<PrimType>(view_.address() + davsim::ascendc::bytes_in<T>(index),
                                                  view_.offset_bytes);
    }

    DAVSIM_INLINE LocalTensor operator[](uint32_t elements) const {
        const auto skipped = static_cast<uint32_t>(davsim::ascendc::bytes_in<T>(elements));
        davsim::ascendc::LocalView rest = view_;
        rest.offset_bytes += skipped;
        rest.bytes -= skipped < rest.bytes ? skipped : rest.bytes;
        return LocalTensor(rest);
    }
    template <typename U>
    DAVSIM_INLINE LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(view_);
    }
    template <typename U>
    DAVSIM_INLINE void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t elements) {
        view_ = source[elements].davsim_view();
    }

    DAVSIM_INLINE void SetAddr(const TBuffAddr& address) { address_ = address; }
    /// It keeps its position, which a kernel sets in `address_.logicPos`.
    DAVSIM_INLINE void InitBuffer(uint32_t byteAddress, uint32_t elements) {
        view_.offset_bytes = byteAddress;
        SetSize(elements);
    }

    DAVSIM_INLINE uint64_t GetPhyAddr(uint32_t elements = 0) const {
        return reinterpret_cast<uint64_t>(davsim::pointer_to((*this)[elements].davsim_address()));
    }
    DAVSIM_INLINE uint8_t* GetBufferHandle() const { return reinterpret_cast<uint8_t*>(uint64_t{view_.buffer}); }
    DAVSIM_INLINE int32_t GetPosition() const { return view_.position; }
    DAVSIM_INLINE uint32_t GetSize() const { return davsim::ascendc::elements_in<T>(view_.bytes); }
    DAVSIM_INLINE void SetSize(uint32_t elements) { view_.bytes = davsim::ascendc::bytes_in<T>(elements); }
    DAVSIM_INLINE uint32_t GetLength() const { return view_.bytes; }
    DAVSIM_INLINE void SetBufferLen(uint32_t bytes) { view_.bytes = bytes; }

    DAVSIM_INLINE void SetShapeInfo(const ShapeInfo& shape) { view_.shape = davsim::ascendc::keep_shape(shape); }
    DAVSIM_INLINE ShapeInfo GetShapeInfo() const { return davsim::ascendc::kept_shape(view_.shape); }
    DAVSIM_INLINE void SetUserTag(TTagType tag) const { davsim::ascendc::set_user_tag(view_, tag); }
    DAVSIM_INLINE TTagType GetUserTag() const { return davsim::ascendc::user_tag(view_); }

    DAVSIM_INLINE davsim::Address davsim_address() const { return view_.address(); }
    DAVSIM_INLINE davsim::ascendc::LocalView davsim_view() const { return view_; }

    union {
        davsim::ascendc::LocalView view_;
        TBuffAddr address_;
    };
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = PrimT<T>;

    /// The size is only for GetSize: accesses are checked against the allocation, as published kernels exceed it.
    DAVSIM_INLINE void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t elements = 0) {
        address_ = reinterpret_cast<uint64_t>(buffer);
        size_ = elements;
    }

    DAVSIM_INLINE PrimType GetValue(uint64_t index) const {
        return davsim::ascendc::load_element<PrimType>(davsim_address(), index);
    }
    DAVSIM_INLINE void SetValue(uint64_t index, PrimType value) const {
        davsim::ascendc::store_element(davsim_address(), index, value);
    }
    DAVSIM_INLINE davsim::ascendc::Element<PrimType> operator()(uint64_t index) const {
        return davsim::ascendc::Element<PrimType>(davsim_address() + davsim::ascendc::bytes_in<T>(index));
    }

    DAVSIM_INLINE GlobalTensor operator[](uint64_t elements) const {
        GlobalTensor rest = *this;
        rest.address_ += davsim::ascendc::bytes_in<T>(elements);
        rest.size_ -= elements < size_ ? elements : size_;
        return rest;
    }
    template <typename U>
    DAVSIM_INLINE GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> cast;
        cast.address_ = address_;
        cast.size_ = davsim::ascendc::elements_in<U>(davsim::ascendc::bytes_in<T>(size_));
        cast.bypass_l2_ = bypass_l2_;
        return cast;
    }

    DAVSIM_INLINE __gm__ const PrimType* GetPhyAddr() const {
        return reinterpret_cast<__gm__ const PrimType*>(address_);
    }
    DAVSIM_INLINE __gm__ PrimType* GetPhyAddr(uint64_t elements) const {
        return reinterpret_cast<__gm__ PrimType*>((*this)[elements].address_);
    }
    DAVSIM_INLINE uint64_t GetSize() const { return size_; }

    DAVSIM_INLINE void SetShapeInfo(const ShapeInfo& shape) { shape_ = davsim::ascendc::keep_shape(shape); }
    DAVSIM_INLINE ShapeInfo GetShapeInfo() const { return davsim::ascendc::kept_shape(shape_); }

    template <CacheRwMode reserved = CacheRwMode::RW>
    DAVSIM_INLINE void SetL2CacheHint(CacheMode mode) {
        bypass_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
        davsim::ascendc::note_l2_hint(davsim_address());
    }

    DAVSIM_INLINE davsim::Address davsim_address() const { return {address_, davsim::Memory::Global, bypass_l2_}; }
    DAVSIM_INLINE uint16_t davsim_shape() const { return shape_; }

    uint64_t address_ = 0;

private:
    template <typename U>
    friend class GlobalTensor;

    uint64_t size_ = 0;
    uint16_t shape_ = 0;
    bool bypass_l2_ = false;
};

} // namespace AscendC
