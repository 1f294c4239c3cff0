// Constants and scalar helpers. Kernels often define their own, so there are no names here beyond the vendor's.
#pragma once

#include <tuple>
#include <type_traits>

#include "davsim/intrinsics/core.h"
#include "davsim/numbers.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The parameter pack `None` is always empty. It makes each of these a worse match than a function of the same name in
// the kernel or the standard library, so that calls are not ambiguous.
template <typename A, typename B, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
DAVSIM_INLINE constexpr std::common_type_t<A, B> min(A a, B b, None...) {
    using Common = std::common_type_t<A, B>;
    return static_cast<Common>(b) < static_cast<Common>(a) ? b : a;
}
template <typename A, typename B, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
DAVSIM_INLINE constexpr std::common_type_t<A, B> max(A a, B b, None...) {
    using Common = std::common_type_t<A, B>;
    return static_cast<Common>(a) < static_cast<Common>(b) ? b : a;
}
template <typename T, typename... None,
          std::enable_if_t<sizeof...(None) == 0 && davsim::type_of<T> != davsim::DataType::None, int> = 0>
DAVSIM_INLINE constexpr T abs(T value, None...) {
    return value <= static_cast<T>(0) ? static_cast<T>(static_cast<T>(0) - value) : value;
}
template <typename T, typename... None,
          std::enable_if_t<sizeof...(None) == 0 && davsim::type_of<T> != davsim::DataType::None, int> = 0>
DAVSIM_INLINE std::conditional_t<std::is_integral_v<T>, T, float> sqrt(T value, None...) {
    return __builtin_sqrt(static_cast<double>(value));
}

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t K_MAX_DIM = 8;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
// The architecture's memory sizes, whatever the simulated chip has.
#if DAVSIM_ARCH == 3510
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
#endif
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;

DAVSIM_INLINE constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

DAVSIM_INLINE constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
DAVSIM_INLINE constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
DAVSIM_INLINE constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
DAVSIM_INLINE constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

template <typename A, typename B>
struct IsSameType : std::is_same<A, B> {};
template <bool condition, typename A, typename B>
struct Conditional : std::conditional<condition, A, B> {};

namespace Std {

#define DAVSIM_VALUE_TRAIT(name) using std::name, std::name##_v;
#define DAVSIM_TYPE_TRAIT(name) using std::name, std::name##_t;
// clang-format off
DAVSIM_VALUE_TRAIT(is_same) DAVSIM_VALUE_TRAIT(is_void) DAVSIM_VALUE_TRAIT(is_integral) DAVSIM_VALUE_TRAIT(is_array)
DAVSIM_VALUE_TRAIT(is_pointer) DAVSIM_VALUE_TRAIT(is_reference) DAVSIM_VALUE_TRAIT(is_const)
DAVSIM_VALUE_TRAIT(is_base_of) DAVSIM_VALUE_TRAIT(is_convertible)
DAVSIM_TYPE_TRAIT(conditional) DAVSIM_TYPE_TRAIT(enable_if) DAVSIM_TYPE_TRAIT(decay)
DAVSIM_TYPE_TRAIT(remove_const) DAVSIM_TYPE_TRAIT(remove_volatile) DAVSIM_TYPE_TRAIT(remove_cv)
DAVSIM_TYPE_TRAIT(remove_reference) DAVSIM_TYPE_TRAIT(remove_pointer)
DAVSIM_TYPE_TRAIT(add_const) DAVSIM_TYPE_TRAIT(add_volatile) DAVSIM_TYPE_TRAIT(add_cv) DAVSIM_TYPE_TRAIT(add_pointer)
DAVSIM_TYPE_TRAIT(add_lvalue_reference) DAVSIM_TYPE_TRAIT(add_rvalue_reference)
#undef DAVSIM_VALUE_TRAIT
#undef DAVSIM_TYPE_TRAIT
using std::integral_constant, std::bool_constant, std::true_type, std::false_type;
// clang-format on

template <typename T>
inline constexpr bool is_floating_point_v =
    std::is_floating_point_v<T> || davsim::type_of<T> == davsim::DataType::F16 ||
    davsim::type_of<T> == davsim::DataType::Bf16;
template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <typename T, typename... Choices>
inline constexpr bool is_one_of_v = (std::is_same_v<T, Choices> || ...);

template <typename T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;

using std::forward, std::move, std::declval, std::index_sequence, std::make_index_sequence;
using std::tuple, std::tuple_size, std::tuple_size_v, std::tuple_element, std::get, std::make_tuple, std::tie,
    std::forward_as_tuple;

using ::abs, ::max, ::min, ::sqrt;

} // namespace Std
} // namespace AscendC
