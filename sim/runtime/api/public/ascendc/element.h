// The scalar unit's access to one element of a tensor.
#pragma once

#include "davsim/intrinsics/core.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/tensor_access.h"
#include "davsim/numbers.h"

namespace davsim::ascendc {

template <typename T>
inline constexpr int64_t element_bits = bits_of(type_of<T>) == 4 ? 4 : 8 * sizeof(T);

template <typename T>
DAVSIM_INLINE constexpr int64_t bytes_in(int64_t elements) {
    if constexpr (element_bits<T> == 4) {
        return elements / 2;
    } else {
        return elements * (element_bits<T> / 8);
    }
}

template <typename T>
DAVSIM_INLINE constexpr uint64_t elements_in(uint64_t bytes) {
    return bytes * 8 / element_bits<T>;
}

/// Elements of 4 bits lie two to a byte, with the first in the low half.
template <typename T>
DAVSIM_INLINE T load_element(Address start, int64_t index, uint32_t tensor_offset_bytes = 0) {
    if constexpr (element_bits<T> == 4) {
        return value_of_bits<T>((load_in_tensor(start + index / 2, 1, tensor_offset_bytes) >> (index % 2 * 4)) & 0xF);
    } else {
        return value_of_bits<T>(load_in_tensor(start + bytes_in<T>(index), sizeof(T), tensor_offset_bytes));
    }
}

template <typename T>
DAVSIM_INLINE void store_element(Address start, int64_t index, T value, uint32_t tensor_offset_bytes = 0) {
    if constexpr (element_bits<T> == 4) {
        const int64_t shift = index % 2 * 4;
        uint8_t pair = 0;
        peek(start + index / 2, &pair, 1);
        store_in_tensor(start + index / 2, 1, (pair & ~(0xFU << shift)) | ((bits_of_value(value) & 0xF) << shift),
                        tensor_offset_bytes);
    } else {
        store_in_tensor(start + bytes_in<T>(index), sizeof(T), bits_of_value(value), tensor_offset_bytes);
    }
}

/// The bits at `address`, with no record. 0 outside the memory.
DAVSIM_EXPORT_AS(Query) uint64_t peek_bits(Address address, unsigned bytes);

/// What `tensor(i)` gives. The vendor returns a reference, but davsim must see each load and store, so this is a proxy.
///
/// As a temporary, in `tensor(i) = x`, it acts on the element: those are the operators marked `&&`. After `auto x =
/// tensor(i)`, the chip's `x` is a copy of the value. So a named Element, whose operators are marked `&`, keeps the
/// value that it was made with, and never stores.
template <typename T>
class Element {
public:
    DAVSIM_INLINE explicit Element(Address address, uint32_t tensor_offset_bytes = 0)
        : address_(address), tensor_offset_bytes_(tensor_offset_bytes),
          copy_(value_of_bits<T>(peek_bits(address, sizeof(T)))) {}
    Element(const Element&) = default;

    DAVSIM_INLINE operator T() && { return get(); }
    DAVSIM_INLINE operator T() const& {
        load_in_tensor(address_, sizeof(T), tensor_offset_bytes_);
        return copy_;
    }
    template <typename U, typename = decltype(static_cast<U>(T()))>
    DAVSIM_INLINE explicit operator U() const {
        return static_cast<U>(operator T());
    }
    DAVSIM_INLINE T* operator&() && { return static_cast<T*>(pointer_to(address_)); }

    // NOLINTBEGIN(bugprone-unhandled-self-assignment): these assign values
    DAVSIM_INLINE T operator=(const Element& other) && { return put(other.operator T()); }
    DAVSIM_INLINE T operator=(const Element& other) & { return copy_ = other.operator T(); }
    // NOLINTEND(bugprone-unhandled-self-assignment)
    template <typename U>
    DAVSIM_INLINE T operator=(const U& value) && {
        return put(static_cast<T>(value));
    }
    template <typename U>
    DAVSIM_INLINE T operator=(const U& value) & {
        return copy_ = static_cast<T>(value);
    }

#define DAVSIM_UPDATE(op)                                                                                              \
    template <typename U>                                                                                              \
    DAVSIM_INLINE T operator op##=(const U& value)&& {                                                                 \
        return put(static_cast<T>(get() op value));                                                                    \
    }                                                                                                                  \
    template <typename U>                                                                                              \
    DAVSIM_INLINE T operator op##=(const U& value)& {                                                                  \
        return copy_ = static_cast<T>(operator T() op value);                                                          \
    }
    // clang-format off
    DAVSIM_UPDATE(+) DAVSIM_UPDATE(-) DAVSIM_UPDATE(*) DAVSIM_UPDATE(/) DAVSIM_UPDATE(%)
    DAVSIM_UPDATE(&) DAVSIM_UPDATE(|) DAVSIM_UPDATE(^) DAVSIM_UPDATE(<<) DAVSIM_UPDATE(>>)
#undef DAVSIM_UPDATE

    DAVSIM_INLINE T operator++() && { return put(get() + 1); }
    // clang-format on
    DAVSIM_INLINE T operator--() && { return put(get() - 1); }
    DAVSIM_INLINE T operator++(int) && { return put(get() + 1) - 1; }
    DAVSIM_INLINE T operator--(int) && { return put(get() - 1) + 1; }

private:
    DAVSIM_INLINE T get() const { return load_element<T>(address_, 0, tensor_offset_bytes_); }
    DAVSIM_INLINE T put(T value) const {
        store_element(address_, 0, value, tensor_offset_bytes_);
        return value;
    }

    Address address_;
    uint32_t tensor_offset_bytes_;
    T copy_;
};

} // namespace davsim::ascendc
