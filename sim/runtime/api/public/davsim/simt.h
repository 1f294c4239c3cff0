// What the language has on a chip with SIMT, with no header: its qualifiers, built-in variables and short vectors.
#pragma once

#include "davsim/intrinsics/simt.h"
#include "davsim/numbers.h"
#include "davsim/runtime.h"

#define __simt_vf__ __aicore__
#define __simt_callee__ __aicore__
#define __callee__ __aicore__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads) DAVSIM_ROLE(ThreadBound, threads)
// A core's 32768 registers are shared among its threads, so a limit on registers is one on threads.
#define __maxnreg__(registers) __launch_bounds__(32768 / (registers))
#define ASC_UB_SIZE (248 * 1024)

struct dim3 {
    unsigned int x;
    unsigned int y;
    unsigned int z;

    DAVSIM_INLINE constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1) : x(x), y(y), z(z) {}
};

// The runtime sets these for the running thread. They are arrays and not structs, because the compiler then knows that
// they are constant.
extern "C" DAVSIM_HOST_EXPORT const uint32_t davsim_thread_index[3];
extern "C" DAVSIM_HOST_EXPORT const uint32_t davsim_thread_block[9];

static const dim3& threadIdx = reinterpret_cast<const dim3&>(davsim_thread_index[0]);
static const dim3& blockIdx = reinterpret_cast<const dim3&>(davsim_thread_block[0]);
static const dim3& blockDim = reinterpret_cast<const dim3&>(davsim_thread_block[3]);
static const dim3& gridDim = reinterpret_cast<const dim3&>(davsim_thread_block[6]);
constexpr int32_t warpSize = 32;

// Each is aligned to its size, so one of three is padded to four.
#define DAVSIM_SHORT_VECTORS(name, T)                                                                                  \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
    struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };                                                              \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                                                           \
    DAVSIM_INLINE constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                        \
    DAVSIM_INLINE constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                \
    DAVSIM_INLINE constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define DAVSIM_INTEGER_VECTORS(name, T) DAVSIM_SHORT_VECTORS(name, signed T) DAVSIM_SHORT_VECTORS(u##name, unsigned T)

// clang-format off
DAVSIM_INTEGER_VECTORS(char, char) DAVSIM_INTEGER_VECTORS(short, short) DAVSIM_INTEGER_VECTORS(int, int)
DAVSIM_INTEGER_VECTORS(long, long) DAVSIM_INTEGER_VECTORS(longlong, long long) DAVSIM_SHORT_VECTORS(float, float)
#undef DAVSIM_INTEGER_VECTORS
#undef DAVSIM_SHORT_VECTORS

namespace davsim::numbers {

/// Two 16-bit numbers in one register.
template <typename T>
struct alignas(4) Pair {
    T x;
    T y;

#define DAVSIM_PAIR_OPERATOR(op)                                                                                       \
    friend DAVSIM_INLINE Pair operator op(Pair a, Pair b) { return {T(a.x op b.x), T(a.y op b.y)}; }                   \
    DAVSIM_INLINE Pair& operator op##=(Pair other) { return *this = *this op other; }
    DAVSIM_PAIR_OPERATOR(+)
    DAVSIM_PAIR_OPERATOR(-)
    DAVSIM_PAIR_OPERATOR(*)
    DAVSIM_PAIR_OPERATOR(/)
#undef DAVSIM_PAIR_OPERATOR
    friend DAVSIM_INLINE Pair operator-(Pair a) { return {-a.x, -a.y}; }
};

} // namespace davsim::numbers
// clang-format on

using half2 = davsim::numbers::Pair<half>;
using bfloat16x2_t = davsim::numbers::Pair<bfloat16_t>;
DAVSIM_INLINE half2 make_half2(half x, half y) { return {x, y}; }
DAVSIM_INLINE bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

namespace davsim::simt {

/// What the compile stage makes of a `__ubuf__` variable, and of an `extern` one.
template <typename T>
DAVSIM_INLINE T& shared(const char* name, uint64_t alignment) {
    return *(T*)shared_variable(name, sizeof(T), alignment);
}
template <typename T>
DAVSIM_INLINE T& dynamic_shared() {
    return *(T*)dynamic_memory();
}

template <typename Call>
DAVSIM_ROLE(Invoker, 0)
void invoke_copy(void* function, const void* call) {
    (*static_cast<const Call*>(call))(function);
}

/// Converts the arguments to the parameters' types, and captures them by value in a lambda. The runtime copies that
/// lambda's bytes, and each thread calls the copy.
template <typename... Parameters, typename... Arguments>
DAVSIM_INLINE void call_threads(dim3 block, void (*function)(Parameters...), const Arguments&... arguments) {
    static_assert(((!std::is_reference_v<Parameters> && std::is_trivially_destructible_v<Parameters>) && ...),
                  "a __simt_vf__ function takes numbers, pointers and plain structs, each by value");
    [&](Parameters... values) __attribute__((always_inline)) {
        const auto call = [=](void* erased) __attribute__((always_inline)) {
            reinterpret_cast<void (*)(Parameters...)>(erased)(values...);
        };
        call_threads(Extent{block.x, block.y, block.z}, invoke_copy<decltype(call)>, reinterpret_cast<void*>(function),
                     &call, sizeof call);
    }(arguments...);
}

} // namespace davsim::simt

/// Queues one block of threads on the Vector pipe.
template <auto Function, typename... Arguments>
DAVSIM_INLINE void asc_vf_call(dim3 threads, Arguments... arguments) {
    davsim::simt::call_threads(threads, Function, arguments...);
}

namespace davsim::language {

DAVSIM_INLINE void configure(dim3 grid, dim3 block, uint64_t shared_bytes, const void* stream) {
    simt::configure_threads({grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, stream_of(stream));
    simt::configure_dynamic_memory(shared_bytes);
}

template <typename Grid, typename Block,
          std::enable_if_t<std::is_same_v<Grid, dim3> || std::is_same_v<Block, dim3>, int> = 0>
DAVSIM_INLINE void configure(Grid /*grid*/, Block /*block*/, uint64_t /*shared_bytes*/ = 0) {
    static_assert(sizeof(Grid) == 0, "a SIMT launch has four values: kernel<<<grid, block, shared bytes, stream>>>");
}

} // namespace davsim::language
