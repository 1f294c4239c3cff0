// The tensor API's pointers and tensors.
#pragma once

#include "tensor_api/patterns.h"

namespace davsim::te {

/// A pointer's address space is no part of its type here, so the copy that takes it says which memory it means.
struct AnyLocation {};

template <Memory in>
struct LocationIn {
    static constexpr Memory davsim_memory = in;
};

} // namespace davsim::te

namespace AscendC::Te {

using AscendC::CacheMode;

struct Location {
#define DAVSIM_LOCATION(Name, In)                                                                                      \
    struct Name : davsim::te::LocationIn<davsim::Memory::In> {};
    // clang-format off
    DAVSIM_LOCATION(GM, Global) DAVSIM_LOCATION(UB, Ub) DAVSIM_LOCATION(L1, L1) DAVSIM_LOCATION(L0A, L0A)
    DAVSIM_LOCATION(L0B, L0B) DAVSIM_LOCATION(L0C, L0C) DAVSIM_LOCATION(L0ScaleA, L0A) DAVSIM_LOCATION(L0ScaleB, L0B)
    DAVSIM_LOCATION(BIAS, Bias) DAVSIM_LOCATION(FIXBUF, FixBuffer)
#undef DAVSIM_LOCATION
    // clang-format on
};

template <typename Place, typename Pointer>
struct HardwareMemPtr {
    using DavsimPlace = Place;
    using DavsimElement = std::remove_pointer_t<Pointer>;

    DAVSIM_INLINE constexpr Pointer Get() const { return davsim_pointer; }
    DAVSIM_INLINE constexpr auto& operator*() const { return *davsim_pointer; }
    DAVSIM_INLINE constexpr auto& operator[](int64_t index) const { return *(*this + index); }
    DAVSIM_INLINE constexpr HardwareMemPtr operator+(int64_t elements) const {
        constexpr int64_t packed = davsim::ascendc::element_bits<std::remove_cv_t<DavsimElement>> == 4 ? 2 : 1;
        return {davsim_pointer + elements / packed, davsim_bypass_l2};
    }

    Pointer davsim_pointer = nullptr;
    bool davsim_bypass_l2 = false;
};

template <typename Place = davsim::te::AnyLocation, typename T>
DAVSIM_INLINE constexpr HardwareMemPtr<Place, T*> MakeMemPtr(T* pointer) {
    return {pointer};
}
template <typename Place = void, typename Old, typename Pointer>
DAVSIM_INLINE constexpr HardwareMemPtr<std::conditional_t<std::is_void_v<Place>, Old, Place>, Pointer>
MakeMemPtr(HardwareMemPtr<Old, Pointer> pointer) {
    return {pointer.davsim_pointer, pointer.davsim_bypass_l2};
}
template <typename Place, typename T, typename Offset, std::enable_if_t<std::is_integral_v<Offset>, int> = 0>
DAVSIM_INLINE HardwareMemPtr<Place, T*> MakeMemPtr(Offset bytes) {
    // Of the local memories, the scalar unit can follow a pointer only into UB.
    if constexpr (Place::davsim_memory == davsim::Memory::Ub) {
        return {static_cast<T*>(davsim::pointer_to(davsim::ub(bytes)))};
    } else {
        return {reinterpret_cast<T*>(static_cast<uint64_t>(bytes))};
    }
}

template <typename Iterator>
struct ViewEngine {
    using iterator = Iterator;
    using elementType = typename Iterator::DavsimElement;
    using valueType = std::remove_cv_t<elementType>;
    using reference = elementType&;

    DAVSIM_INLINE constexpr ViewEngine(Iterator start = {}) : start_(start) {}
    DAVSIM_INLINE constexpr const Iterator& Begin() const { return start_; }
    DAVSIM_INLINE constexpr Iterator& Begin() { return start_; }

private:
    Iterator start_;
};

template <typename EngineType, typename LayoutType>
struct TensorAttribute {};

template <typename Attribute>
struct BaseTensor;
template <typename Attribute>
using GlobalTensor = BaseTensor<Attribute>;
template <typename Attribute>
using LocalTensor = BaseTensor<Attribute>;

template <typename Place, typename Pointer, typename... Parts>
DAVSIM_INLINE constexpr BaseTensor<TensorAttribute<ViewEngine<HardwareMemPtr<Place, Pointer>>, Layout<Parts...>>>
MakeTensor(const HardwareMemPtr<Place, Pointer>& start, const Layout<Parts...>& layout) {
    return {start, layout};
}
template <typename Place, typename Pointer, typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr auto MakeTensor(const HardwareMemPtr<Place, Pointer>& start, const ShapeType& shape,
                                        const StrideType& stride) {
    return MakeTensor(start, Te::MakeLayout(shape, stride));
}

template <typename EngineType, typename LayoutType>
struct BaseTensor<TensorAttribute<EngineType, LayoutType>> {
    using engineType = EngineType;
    using layoutType = LayoutType;
    using iterator = typename EngineType::iterator;
    using valueType = typename EngineType::valueType;
    using elementType = typename EngineType::elementType;
    using reference = typename EngineType::reference;
    static constexpr int rank = LayoutType::rank;

    DAVSIM_INLINE constexpr BaseTensor() = default;
    DAVSIM_INLINE constexpr BaseTensor(const EngineType& engine, const LayoutType& layout)
        : engine_(engine), layout_(layout) {}

    DAVSIM_INLINE constexpr const BaseTensor& Tensor() const { return *this; }
    DAVSIM_INLINE constexpr const EngineType& Engine() const { return engine_; }
    DAVSIM_INLINE constexpr const LayoutType& Layout() const { return layout_; }
    DAVSIM_INLINE constexpr const iterator& Data() const { return engine_.Begin(); }
    DAVSIM_INLINE constexpr const auto& Shape() const { return layout_.Shape(); }
    DAVSIM_INLINE constexpr const auto& Stride() const { return layout_.Stride(); }
    DAVSIM_INLINE constexpr auto Size() const { return layout_.Size(); }
    DAVSIM_INLINE constexpr auto Capacity() const { return layout_.Capacity(); }
    DAVSIM_INLINE constexpr void SetL2CacheHint(CacheMode mode) {
        engine_.Begin().davsim_bypass_l2 = mode == CacheMode::CACHE_MODE_DISABLE;
    }

    template <typename CoordType>
    DAVSIM_INLINE constexpr reference operator[](const CoordType& coord) const {
        return Data()[layout_(coord)];
    }
    template <typename CoordType, typename... Extents>
    DAVSIM_INLINE constexpr auto Slice(const CoordType& start, const Std::tuple<Extents...>& wanted) const {
        return MakeTensor(Data() + layout_(start),
                          LayoutType::davsim_like(davsim::te::sliced(Shape(), start, wanted), Stride()));
    }
    template <typename CoordType, typename... Parts>
    DAVSIM_INLINE constexpr auto Slice(const CoordType& start, const Te::Layout<Parts...>& wanted) const {
        return Slice(start, wanted.Shape());
    }
    template <typename First, typename... Rest>
    DAVSIM_INLINE constexpr auto operator()(const First& first, const Rest&... rest) const {
        if constexpr (sizeof...(Rest) == 0) {
            return Slice(first, Shape());
        } else {
            return Slice(MakeCoord(first, rest...), Shape());
        }
    }

    template <typename Place>
    DAVSIM_INLINE davsim::Address davsim_address() const {
        using Own = typename iterator::DavsimPlace;
        static_assert(std::is_same_v<Own, davsim::te::AnyLocation> || std::is_same_v<Own, Place>,
                      "this tensor's Location is not the one that the call takes");
        davsim::Address address =
            davsim::ascendc::address_in<Place::davsim_memory>(reinterpret_cast<uint64_t>(Data().Get()));
        address.bypass_l2 = Data().davsim_bypass_l2;
        return address;
    }
    template <typename Place>
    DAVSIM_INLINE davsim::te::Matrices davsim_matrices() const {
        using Pattern = GetLayoutPattern<LayoutType>;
        static_assert(!std::is_same_v<Pattern, Std::ignore_t>,
                      "Copy cannot tell this layout's pattern: make it with MakeFrameLayout or MakePatternLayout");
        davsim::te::Matrices matrices{davsim_address<Place>(), davsim::type_of<valueType>,
                                      davsim::ascendc::element_bits<valueType>};
        if constexpr (layout_depth<0> < layout_depth<1>) {
            matrices.count = Std::get<0>(Shape());
            matrices.matrix_stride = Std::get<0>(Stride());
            Pattern::davsim_read(matrices, Std::get<1>(Shape()), Std::get<1>(Stride()));
        } else {
            Pattern::davsim_read(matrices, Shape(), Stride());
        }
        return matrices;
    }

private:
    template <std::size_t place>
    static constexpr std::size_t layout_depth =
        davsim::te::depth_of<std::decay_t<decltype(std::declval<LayoutType>().template Shape<place>())>>;

    EngineType engine_;
    LayoutType layout_;
};

template <typename Attribute, typename CoordType, typename Wanted>
DAVSIM_INLINE constexpr auto Slice(const BaseTensor<Attribute>& tensor, const CoordType& start, const Wanted& wanted) {
    return tensor.Slice(start, wanted);
}

template <typename Marks, typename Attribute>
DAVSIM_INLINE constexpr auto Squeeze(const BaseTensor<Attribute>& tensor, const Marks& marks) {
    return MakeTensor(tensor.Data(), Squeeze(tensor.Layout(), marks));
}
template <std::size_t... marked, typename LayoutOrTensor>
DAVSIM_INLINE constexpr auto Squeeze(const LayoutOrTensor& whole) {
    return Squeeze(whole, davsim::te::marks_at<marked...>(std::make_index_sequence<LayoutOrTensor::rank>{}));
}

} // namespace AscendC::Te
