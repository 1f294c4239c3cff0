// The keywords that Ascend C adds to C++. davsim includes this before every source, with DAVSIM_COMPILING defined:
// the keywords then become markers, which the compile stage rewrites. Anywhere else a kernel is a plain function.
#pragma once

#include "davsim/launch_by_name.h"
#include "davsim/runtime.h"
#ifdef DAVSIM_SIMT
#include "davsim/simt.h"
#endif

// The vendor's CPU build defines both, and projects test either.
#if defined(ASCENDC_CPU_DEBUG) && !defined(__CCE_KT_TEST__)
#define __CCE_KT_TEST__ 1
#elif defined(__CCE_KT_TEST__) && !defined(ASCENDC_CPU_DEBUG)
#define ASCENDC_CPU_DEBUG 1
#endif

// There is one address space here, and the runtime tells the memories apart by address.
#define __gm__ DAVSIM_ADDRESS_SPACE
#ifdef DAVSIM_SIMT
// Twice, which tells the compile stage that a variable declared so is shared memory.
#define __ubuf__ DAVSIM_ADDRESS_SPACE DAVSIM_ADDRESS_SPACE
#else
#define __ubuf__ DAVSIM_ADDRESS_SPACE
#endif
#define __cbuf__ DAVSIM_ADDRESS_SPACE
#define __ca__ DAVSIM_ADDRESS_SPACE
#define __cb__ DAVSIM_ADDRESS_SPACE
#define __cc__ DAVSIM_ADDRESS_SPACE
#define __fbuf__ DAVSIM_ADDRESS_SPACE
#define GM_ADDR __gm__ uint8_t*

#define __forceinline__ inline __attribute__((always_inline))
#define __schedmode__(mode)
// Every global of a kernel is its core's own.
#define __BLOCK_LOCAL__

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_MIX_VECTOR_CORE ///< Adds the Vector cores that only inference chips have outside their AI Cores
};

namespace AscendC {
/// The values of `g_coreType`.
constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
} // namespace AscendC

namespace davsim::ascendc {
/// In a kernel it holds for that core.
DAVSIM_EXPORT void set_system_workspace(uint8_t* workspace);
constexpr uint64_t system_workspace_bytes = 16 * 1024 * 1024;
} // namespace davsim::ascendc

namespace davsim::language {

/// Gives the start of a kernel's workspace to the system, and leaves the parameter at the rest.
template <typename Pointer>
DAVSIM_INLINE void split_workspace(Pointer& workspace) {
    static_assert(std::is_pointer_v<Pointer>, "the workspace must be a pointer: check HAVE_WORKSPACE and HAVE_TILING");
    ascendc::set_system_workspace((uint8_t*)workspace);
    workspace = workspace == nullptr ? nullptr : (Pointer)((uint8_t*)workspace + ascendc::system_workspace_bytes);
}

DAVSIM_INLINE constexpr KernelKind kind_of(KernelMetaType type) {
    constexpr KernelKind kinds[] = {KernelKind::VectorOnly, KernelKind::CubeOnly,  KernelKind::VectorOnly,
                                    KernelKind::CubeOnly,   KernelKind::Mixed1To1, KernelKind::Mixed1To2,
                                    KernelKind::VectorOnly};
    return kinds[type];
}

template <int Cubes, int Vectors>
DAVSIM_INLINE constexpr KernelKind mixed() {
    static_assert((Cubes == 0 && Vectors == 1) || (Cubes == 1 && Vectors >= 0 && Vectors <= 2),
                  "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    return Cubes == 0     ? KernelKind::VectorOnly
           : Vectors == 0 ? KernelKind::CubeOnly
           : Vectors == 1 ? KernelKind::Mixed1To1
                          : KernelKind::Mixed1To2;
}

/// What says that a function is a kernel, and of which kind. A later one wins.
enum Authority : uint8_t { Entry, DefaultTaskType, KeyedTaskType, Qualifier };

template <int From, int Kind>
inline char declared;

/// Leaves a reference in the object file, where the compile stage finds it from any kernel that reaches this call.
template <Authority From, KernelKind Kind = KernelKind::VectorOnly>
DAVSIM_INLINE void declare() {
    __asm__ volatile("" : : "r"(&declared<From, static_cast<int>(Kind)>));
}

/// What is between `<<<` and `>>>`. The second place is the size of dynamic UB on a chip with SIMT, and changes
/// nothing on the others.
template <typename Control = int>
DAVSIM_INLINE void configure(int64_t blocks, [[maybe_unused]] Control control = {}, const void* stream = nullptr) {
    configure_launch(blocks, stream_of(stream));
#ifdef DAVSIM_SIMT
    if constexpr (std::is_integral_v<Control>) {
        simt::configure_dynamic_memory(control);
    }
#endif
}

#ifndef DAVSIM_SIMT
template <typename Grid, typename Block, typename Bytes, typename Stream>
DAVSIM_INLINE void configure(Grid /*grid*/, Block /*block*/, Bytes /*shared_bytes*/, Stream /*stream*/) {
    static_assert(sizeof(Grid) == 0, "a launch with four values is SIMT, which this chip lacks: use --hw ascend950pr");
}
#endif

template <typename T, typename = const volatile void*>
constexpr bool is_data_pointer = false;
template <typename T>
constexpr bool is_data_pointer<T*, decltype(static_cast<const volatile void*>(static_cast<T*>(nullptr)))> = true;

/// Reports name a tensor after the parameter that points to it.
template <typename Parameter>
DAVSIM_INLINE void name_argument(const char* name, const Parameter& argument) {
    if constexpr (is_data_pointer<Parameter>) {
        name_tensor(name, argument);
    }
}

/// The body of a kernel on the host.
template <typename... Parameters>
DAVSIM_INLINE void launch(Parameters&... arguments) {
    const auto call = [&](void* kernel) { reinterpret_cast<void (*)(Parameters...)>(kernel)(arguments...); };
    launch_from_stub([](void* kernel, const void* erased) { (*static_cast<decltype(&call)>(erased))(kernel); }, &call);
    // The return address must be inside the stub.
    __asm__ volatile("" : : : "memory");
}

} // namespace davsim::language

#ifndef DAVSIM_TILING_KEY
#define DAVSIM_TILING_KEY 0
#endif

#define KERNEL_TASK_TYPE_DEFAULT(type)                                                                                 \
    ::davsim::language::declare<::davsim::language::DefaultTaskType, ::davsim::language::kind_of(type)>()
#define KERNEL_TASK_TYPE(key, type)                                                                                    \
    ::davsim::language::declare<(key) == DAVSIM_TILING_KEY ? ::davsim::language::KeyedTaskType                         \
                                                           : ::davsim::language::Entry,                                \
                                ::davsim::language::kind_of(type)>()

// A source that uses g_coreType or ASCEND_IS_* is compiled twice, so davsim's own headers ask this_core() instead.
#ifdef DAVSIM_COMPILING
#define __global__ __davsim_global
#define __kfc_workspace__ __davsim_workspace
#define __aicore__ __davsim_aicore
#ifndef __NPU_ARCH__
// The host's pass sees the #else of a test for Atlas A2, and drops these bodies like any other device function's.
#define __simd_vf__ __aicore__
#endif
#define __host__ __davsim_host
#define __vector__ __davsim_kind(::davsim::KernelKind::VectorOnly)
#define __cube__ __davsim_kind(::davsim::KernelKind::CubeOnly)
#define __mix__(cubes, vectors) __davsim_kind(::davsim::language::mixed<cubes, vectors>())
#define g_coreType __davsim_core_type
#define DAVSIM_CONDITION __davsim_condition
#define DAVSIM_ADDRESS_SPACE __davsim_space
#else
#define __global__
#define __kfc_workspace__
#define __aicore__
#define __host__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define g_coreType (::davsim::this_core().core == ::davsim::CoreKind::Cube ? ::AscendC::AIC : ::AscendC::AIV)
#define DAVSIM_CONDITION
#define DAVSIM_ADDRESS_SPACE
#endif

#define ASCEND_IS_AIC DAVSIM_CONDITION(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV DAVSIM_CONDITION(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC DAVSIM_CONDITION(g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV DAVSIM_CONDITION(g_coreType != ::AscendC::AIV)
