// The keywords that Ascend C adds to C++, and the functions that the compile stage's rewriter puts in place of its
// other syntax, such as `<<<>>>`. docs/compiling.md describes that stage.
//
// davsim includes this before every source, with DAVSIM_COMPILING defined. The keywords then become annotations for its
// LLVM pass, or markers for its rewriter. Anywhere else, as in davsim's own tests, a kernel is a plain function.
#pragma once

#include <stddef.h> // NOLINT(modernize-deprecated-headers): kernels use size_t and NULL before any header
#include <typeinfo>
#include <utility>

#include "davsim/launch_by_name.h"
#include "davsim/runtime.h"
#ifdef DAVSIM_SIMT
#include "davsim/simt.h"
#include "davsim/vector_function.h"
#endif

// The vendor's CPU build defines both, and projects test either.
#if defined(ASCENDC_CPU_DEBUG) && !defined(__CCE_KT_TEST__)
#define __CCE_KT_TEST__ 1
#elif defined(__CCE_KT_TEST__) && !defined(ASCENDC_CPU_DEBUG)
#define ASCENDC_CPU_DEBUG 1
#endif

// For a program whose host code takes a `__gm__` pointer for a plain one, as it may.
#ifdef DAVSIM_PLAIN_GM
#undef __gm__
#define __gm__
#endif

#define __forceinline__ inline __attribute__((always_inline))
#define __schedmode__(mode)
// Every global of a kernel is its core's own.
#define __BLOCK_LOCAL__
#define __biasbuf__ DAVSIM_LOCAL_SPACE(Bias)
// These tell the vendor's automatic synchronisation and placement what a function does. They change no instruction.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __check_sync_alias__
#define __sync_alias__
#define __sync_noalias__
#define __tf__
#define __in__
#define __out__
#define __cce_get_tile_ptr(tile) (tile)
#ifdef __x86_64__
#define __fp16 _Float16
#endif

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
/// A call in a kernel sets it for the running core alone.
DAVSIM_EXPORT void set_system_workspace(uint8_t* workspace);
DAVSIM_EXPORT_AS(Query) uint8_t* system_workspace();
constexpr uint64_t system_workspace_bytes = 16 * 1024 * 1024;
} // namespace davsim::ascendc

namespace davsim::language {

/// Gives the start of a kernel's workspace to the system, and leaves the parameter at the rest.
template <typename Pointer>
DAVSIM_INLINE void split_workspace(Pointer& workspace) {
    static_assert(std::is_pointer_v<Pointer>, "the workspace must be a pointer: check HAVE_WORKSPACE and HAVE_TILING");
    if ((uint64_t)workspace == (uint64_t)ascendc::system_workspace() + ascendc::system_workspace_bytes) {
        return; // Another kernel has called this one, and has split it
    }
    ascendc::set_system_workspace((uint8_t*)workspace);
    workspace = workspace == nullptr ? nullptr : (Pointer)((GM_ADDR)workspace + ascendc::system_workspace_bytes);
}

template <int Cubes, int Vectors>
DAVSIM_INLINE constexpr KernelMetaType mixed() {
    static_assert((Cubes == 0 && Vectors == 1) || (Cubes == 1 && Vectors >= 0 && Vectors <= 2),
                  "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    return Cubes == 0 ? KERNEL_TYPE_MIX_AIV_1_0 : static_cast<KernelMetaType>(KERNEL_TYPE_MIX_AIC_1_0 + Vectors);
}

#ifdef DAVSIM_FOR_DEVICE
// The pass removes the calls of these three.
DAVSIM_EXPORT_AS(DeclaresKernel) void declare_kernel(const char* place, void (*invoke)(void*, const void*));
DAVSIM_EXPORT_AS(DeclaresHost) void declare_host_function();
DAVSIM_EXPORT_AS(DeclaresKind) void declare_kind(Authority authority, KernelMetaType type);

template <typename... Parameters, std::size_t... Positions>
DAVSIM_INLINE void call_with(void* kernel, [[maybe_unused]] void* const* arguments, std::index_sequence<Positions...>) {
    reinterpret_cast<void (*)(Parameters...)>(kernel)(*static_cast<std::decay_t<Parameters>*>(arguments[Positions])...);
}

/// The host's compiler may pass a value in other registers than the device's does, so the arguments cross in memory.
template <typename... Parameters>
DAVSIM_ROLE(Invoker, 0)
void invoke(void* kernel, const void* arguments) {
    static_assert(((!std::is_reference_v<Parameters> && std::is_trivially_destructible_v<Parameters>) && ...),
                  "a kernel takes numbers, plain structs and pointers to global memory, each by value");
    call_with<Parameters...>(kernel, static_cast<void* const*>(arguments), std::index_sequence_for<Parameters...>());
}
#else
inline void declare_kind(Authority /*authority*/, KernelMetaType /*type*/) {}
#endif

template <Authority From, KernelMetaType Type>
DAVSIM_INLINE void declare() {
    declare_kind(From, Type);
}

/// A device lambda in the host's code. Each compiler numbers lambdas in its own way, so a kernel that takes one is
/// known by the lambda's line, and its position there.
template <int Line, int Position, typename Lambda>
struct PlacedLambda : Lambda {};
template <int Line, int Position, typename Lambda>
DAVSIM_INLINE constexpr PlacedLambda<Line, Position, Lambda> placed(Lambda lambda) {
    return {lambda};
}

/// The body that the host's build gives a function of the device's.
[[noreturn]] DAVSIM_INLINE void called_on_host() {
    unsupported("calling an __aicore__ function from the host",
                "declare it __host__ __aicore__, or call it in a kernel");
}

/// Takes the values between `<<<` and `>>>`. The second is the size of dynamic UB on a chip with SIMT, and changes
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

/// Reports name a tensor after the parameter that points to it.
template <typename Parameter>
DAVSIM_INLINE void name_argument(const char* name, const Parameter& argument) {
    if constexpr (std::is_pointer_v<Parameter>) {
        name_tensor(name, (const volatile void*)argument);
    }
}

/// The body of a kernel in the host's build. `Local` is a type declared in that body, so its name tells which kernel
/// this is.
template <typename Local, typename... Parameters>
DAVSIM_INLINE void launch(const char* place, const Parameters&... arguments) {
    const void* const pointers[] = {__builtin_addressof(arguments)..., nullptr};
    launch_from_stub(typeid(Local).name(), place, pointers);
}

} // namespace davsim::language

#ifndef DAVSIM_TILING_KEY
#define DAVSIM_TILING_KEY 0
#endif

// Published kernels leave out the semicolon.
#define KERNEL_TASK_TYPE_DEFAULT(type) ::davsim::language::declare<::davsim::Authority::DefaultTaskType, (type)>();
#define KERNEL_TASK_TYPE(key, type)                                                                                    \
    ::davsim::language::declare<                                                                                       \
        (key) == DAVSIM_TILING_KEY ? ::davsim::Authority::KeyedTaskType : ::davsim::Authority::None, (type)>()

// A source that uses g_coreType or ASCEND_IS_* is compiled twice, so davsim's own headers ask this_core() instead.
#ifdef DAVSIM_COMPILING
#define __global__ __davsim_global
#define __kfc_workspace__ __davsim_workspace
#define __aicore__ __davsim_aicore
#if !defined(__NPU_ARCH__) && !defined(__simd_vf__)
// The host's pass sees the #else of a test for Atlas A2, and drops these bodies like any other device function's.
#define __simd_vf__ __aicore__
#endif
#define __host__ __davsim_host
#define g_coreType __davsim_core_type
#define DAVSIM_CONDITION __davsim_condition
#else
#define __global__
#define __kfc_workspace__
#define __aicore__
#define __host__
#define g_coreType (::davsim::this_core().core == ::davsim::CoreKind::Cube ? ::AscendC::AIC : ::AscendC::AIV)
#define DAVSIM_CONDITION
#endif

#define __vector__ DAVSIM_ROLE(KindOfCores, ::KERNEL_TYPE_AIV_ONLY)
#define __cube__ DAVSIM_ROLE(KindOfCores, ::KERNEL_TYPE_AIC_ONLY)
#define __mix__(cubes, vectors) DAVSIM_ROLE(KindOfCores, (::davsim::language::mixed<cubes, vectors>()))

#define ASCEND_IS_AIC DAVSIM_CONDITION(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV DAVSIM_CONDITION(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC DAVSIM_CONDITION(g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV DAVSIM_CONDITION(g_coreType != ::AscendC::AIV)
