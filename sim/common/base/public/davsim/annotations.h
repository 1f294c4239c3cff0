// What davsim's headers tell its LLVM pass about a function, and the address spaces of device code.
#pragma once

#include "davsim/machine.h"

namespace davsim {

enum class Role : uint8_t {
    // Functions of the prebuilt library.
    AnyCore,
    Query,        ///< Issues nothing, so the scalar work around it is one piece
    Load,         ///< The scalar unit's access to an element
    Store,        ///< Likewise
    Copy,         ///< Either kind of core can run it
    Vector,       ///< Needs a Vector core
    Cube,         ///< Needs a Cube core
    MatmulClient, ///< Needs a Cube core and two Vector cores
    StartsThreads,
    Warp,            ///< One instruction for the lanes of a warp that reach it together
    ThreadOperation, ///< A function of numbers that is one instruction of a thread
    ThreadDivision,  ///< One that takes as long as a division
    ThreadRoutine,   ///< One that is a sequence of instructions

    // Calls that only say something, and that the pass removes.
    DeclaresKernel, ///< (place, invoker), in a kernel's body
    DeclaresKind,   ///< (Authority, KernelKind), in anything that a kernel reaches
    DeclaresHost,   ///< In the body of a function that is neither `__aicore__` nor `constexpr`

    // Functions that are compiled with the kernel.
    Invoker,     ///< It unpacks arguments for the runtime, and is no part of the kernel
    KindOfCores, ///< A kernel with a qualifier, which is the annotation's value
    ThreadBound, ///< `__launch_bounds__`, likewise
};

/// What says which kind a kernel is. A later one wins.
enum class Authority : uint8_t { None, DefaultTaskType, KeyedTaskType, Qualifier };

/// The number of the address space in which a pointer is an offset into a local memory.
constexpr unsigned address_space_of(Memory memory) { return static_cast<unsigned>(memory); }

} // namespace davsim

#ifdef DAVSIM_FOR_DEVICE
#define DAVSIM_ROLE(role, value) __attribute__((annotate("davsim", ::davsim::Role::role, value)))
#else
#define DAVSIM_ROLE(role, value)
#endif

/// A function of the prebuilt library that only the host may call. The address that it returns to gives the user's
/// line.
#define DAVSIM_HOST_EXPORT __attribute__((visibility("default")))
/// One that device code may call too.
#define DAVSIM_EXPORT_AS(role) DAVSIM_HOST_EXPORT DAVSIM_ROLE(role, 0)
#define DAVSIM_EXPORT DAVSIM_EXPORT_AS(AnyCore)

/// Before a name that the vendor declares only for some chips or in some headers, so that a program may have its own.
#ifdef DAVSIM_COMPILING
#define DAVSIM_GIVES_WAY __davsim_gives_way
#else
#define DAVSIM_GIVES_WAY
#endif

#if defined(DAVSIM_DISTINCT_SPACES)
// OpenCL's generic space is a type of its own that still takes the host's pointers and string literals.
#define __gm__ __attribute__((opencl_generic))
#define DAVSIM_LOCAL_SPACE(memory) __attribute__((address_space(::davsim::address_space_of(::davsim::Memory::memory))))
#elif defined(DAVSIM_COMPILING) && defined(DAVSIM_SIMT)
// Threads pass UB to plain pointers, and copy structs in and out of it. So the rewriter takes the spaces away.
#define __gm__ __davsim_space
#define DAVSIM_LOCAL_SPACE(memory) __davsim_space
#else
#define __gm__
#define DAVSIM_LOCAL_SPACE(memory)
#endif

#if defined(DAVSIM_COMPILING) && defined(DAVSIM_SIMT)
// Twice, which tells the rewriter that a variable declared so is shared memory.
#define __ubuf__ __davsim_space __davsim_space
#else
#define __ubuf__ DAVSIM_LOCAL_SPACE(Ub)
#endif
#define __cbuf__ DAVSIM_LOCAL_SPACE(L1)
#define __ca__ DAVSIM_LOCAL_SPACE(L0A)
#define __cb__ DAVSIM_LOCAL_SPACE(L0B)
#define __cc__ DAVSIM_LOCAL_SPACE(L0C)
#define __fbuf__ DAVSIM_LOCAL_SPACE(FixBuffer)
#define GM_ADDR __gm__ uint8_t*
