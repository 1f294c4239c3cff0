// Atomics in global memory and UB. Each returns what was there before.
#pragma once

#include "simt_api/common_functions.h"

namespace davsim::simt {

template <typename T>
struct AtomicType {
    using Value = T;
    static constexpr DataType element = type_of<T>;
    static constexpr bool is_integer = std::is_integral_v<T> && sizeof(T) >= 4;
    static constexpr bool is_word = is_integer || element == DataType::F32;
    static constexpr bool is_number = is_word || element == DataType::F16 || element == DataType::Bf16;
    static constexpr bool is_unsigned = is_integer && std::is_unsigned_v<T>;
};
template <typename T>
struct AtomicType<numbers::Pair<T>> : AtomicType<T> {
    using Value = numbers::Pair<T>;
    static constexpr bool is_word = true;
};

/// The old value comes from a second call, which the compiler drops if the kernel does not use it.
template <typename T>
DAVSIM_INLINE T atomically(AtomicOperation operation, T* address, T value, T expected = {}) {
    constexpr DataType type = AtomicType<T>::element;
    constexpr uint32_t count = type == type_of<T> ? 1 : 2;
    warp::atomic(operation, type, count, address, bits_of_value(value), bits_of_value(expected));
    return value_of_bits<T>(atomic_result());
}

} // namespace davsim::simt

#define DAVSIM_ATOMIC(name, Operation, allowed)                                                                        \
    template <typename T>                                                                                              \
    DAVSIM_INLINE T name(T* address, typename davsim::simt::AtomicType<T>::Value value) {                              \
        static_assert(davsim::simt::AtomicType<T>::allowed, "the chip has no " #name " for this type");                \
        return davsim::simt::atomically(davsim::simt::AtomicOperation::Operation, address, value);                     \
    }

DAVSIM_ATOMIC(asc_atomic_add, Add, is_number)
DAVSIM_ATOMIC(asc_atomic_max, Max, is_number)
DAVSIM_ATOMIC(asc_atomic_min, Min, is_number)
DAVSIM_ATOMIC(asc_atomic_sub, Subtract, is_word)
DAVSIM_ATOMIC(asc_atomic_exch, Swap, is_word)
DAVSIM_ATOMIC(asc_atomic_inc, Increment, is_unsigned)
DAVSIM_ATOMIC(asc_atomic_dec, Decrement, is_unsigned)
DAVSIM_ATOMIC(asc_atomic_and, And, is_integer)
DAVSIM_ATOMIC(asc_atomic_or, Or, is_integer)
DAVSIM_ATOMIC(asc_atomic_xor, Xor, is_integer)
#undef DAVSIM_ATOMIC

template <typename T>
DAVSIM_INLINE T asc_atomic_cas(T* address, typename davsim::simt::AtomicType<T>::Value compare,
                               typename davsim::simt::AtomicType<T>::Value value) {
    static_assert(davsim::simt::AtomicType<T>::is_word, "the chip has no asc_atomic_cas for this type");
    return davsim::simt::atomically(davsim::simt::AtomicOperation::CompareAndSwap, address, value, compare);
}
