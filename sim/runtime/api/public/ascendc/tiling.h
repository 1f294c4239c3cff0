// The tiling data and key that the host chose for a launch.
#pragma once

#include <type_traits>

#include "davsim/intrinsics/core.h"

namespace davsim::ascendc {

/// Copies to the kernel's stack with scalar loads, which the data cache times.
DAVSIM_EXPORT void read_tiling(void* destination, const volatile void* source, uint64_t bytes);

/// For the host. The key holds for every later launch.
DAVSIM_EXPORT void set_tiling_key(uint64_t key);
DAVSIM_EXPORT_AS(Query) uint64_t tiling_key();
/// Stops the program if the host asks for another key than the kernels were compiled for.
DAVSIM_EXPORT void expect_tiling_key(uint64_t key, uint64_t compiled_for);

} // namespace davsim::ascendc

/// Names the struct that GET_TILING_DATA reads. If the host defines the struct, the build names it ahead of the kernel
/// instead. The build defines DAVSIM_KERNEL_TYPE where the choice of template arguments also fixes the kind of kernel.
#ifdef DAVSIM_KERNEL_TYPE
#define REGISTER_TILING_DEFAULT(...)                                                                                   \
    ::davsim::language::declare<::davsim::Authority::KeyedTaskType, DAVSIM_KERNEL_TYPE>();                             \
    using DavsimTilingData [[maybe_unused]] = __VA_ARGS__
#else
#define REGISTER_TILING_DEFAULT(...) using DavsimTilingData [[maybe_unused]] = __VA_ARGS__
#endif
/// These tell the vendor's build how much to allocate and what to compile. GET_TILING_DATA_WITH_STRUCT names the type.
#define REGISTER_TILING_FOR_TILINGKEY(expression, ...) static_assert(sizeof(__VA_ARGS__) != 0)
#define REGISTER_NONE_TILING static_assert(true)

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer)                                                             \
    Struct name;                                                                                                       \
    ::davsim::ascendc::read_tiling(&name, (const void*)(pointer), sizeof(name));
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(DavsimTilingData, name, pointer)
#define GET_TILING_DATA_MEMBER(Struct, member, name, pointer)                                                          \
    GET_TILING_DATA_WITH_STRUCT(decltype(Struct::member), name, &((const Struct*)(pointer))->member)

/// Kernels copy an array of the tiling to their stack with this.
DAVSIM_INLINE void copy_data_align64(uint8_t* destination, __gm__ const uint8_t* source, int64_t bytes) {
    __builtin_memcpy(destination, (const void*)source, bytes);
}

#define __tiling_data_ptr__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, pointer) Struct* name = (Struct*)(pointer);
#define COPY_TILING_WITH_STRUCT(Struct, pointer, name)                                                                 \
    GET_TILING_DATA_WITH_STRUCT(Struct, davsim_copy_of_##name, pointer)                                                \
    auto* name = &davsim_copy_of_##name;
#define COPY_TILING_WITH_ARRAY(Element, count, pointer, name)                                                          \
    COPY_TILING_WITH_STRUCT(::std::remove_cv_t<Element[count]>, pointer, name)

// An operator's kernel is compiled for one key, so its other branches have no say in its kind and cost no time.
#ifdef DAVSIM_KEY_IS_FIXED
#define TILING_KEY_VAR DAVSIM_TILING_KEY
#define ICPU_SET_TILING_KEY(key) ::davsim::ascendc::expect_tiling_key(key, DAVSIM_TILING_KEY)
#else
#define TILING_KEY_VAR (::davsim::ascendc::tiling_key())
#define ICPU_SET_TILING_KEY(key) ::davsim::ascendc::set_tiling_key(key)
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == static_cast<uint64_t>(key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
