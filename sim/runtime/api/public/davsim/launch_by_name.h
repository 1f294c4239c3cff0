// What the compile stage's generated code needs, to launch a kernel for a caller that has only its name.
#pragma once

#include <type_traits>

#include "davsim/intrinsics/library.h"
#include "davsim/runtime.h"

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

namespace davsim::language {

/// An argument of one of the user's own types: a struct's address, or the value of an integer or enum.
struct Opaque {
    uint64_t bits = 0;

    template <typename T>
    DAVSIM_INLINE Opaque(const T& argument) { // NOLINT(google-explicit-constructor)
        static_assert(!std::is_floating_point_v<T>, "spell this parameter of the kernel as float, not by an alias");
        if constexpr (std::is_class_v<T>) {
            bits = reinterpret_cast<uint64_t>(&argument);
        } else {
            bits = (uint64_t)argument;
        }
    }
};

/// Converts what the caller gave to the type of the kernel's parameter.
template <typename Parameter, typename Given>
DAVSIM_INLINE std::decay_t<Parameter> received(Given given) {
    using Value = std::decay_t<Parameter>;
    if constexpr (!std::is_same_v<Given, Opaque>) {
        return (Value)given;
    } else if constexpr (std::is_class_v<Value>) {
        return *reinterpret_cast<const Value*>(given.bits);
    } else {
        static_assert(!std::is_floating_point_v<Value>, "spell this parameter of the kernel as float, not by an alias");
        return (Value)given.bits;
    }
}

/// The body of `aclrtlaunch_<name>`. The launch belongs to the line that called that.
template <typename... Parameters, typename... Given>
DAVSIM_INLINE void launch_named(void (*stub)(Parameters...), uint32_t blocks, const void* stream, Given... given) {
    {
        const LibraryCall call(LibraryCost::None, __builtin_return_address(0));
        configure_launch(blocks, stream_of(stream));
    }
    stub(received<Parameters>(given)...);
}

/// A kernel, as aclrtBinaryGetFunction finds it.
struct OfferedKernel {
    const char* name;
    const uint64_t* parameter_bytes; ///< Ends with 0
    void (*stub)();
    void (*call)(void (*stub)(), const void* const* arguments);
};
DAVSIM_EXPORT void offer_kernel(const OfferedKernel& kernel);

/// Registers a kernel's stub by its name. It returns a value so that it can run as the initialiser of a global.
template <typename... Parameters>
bool offer(const char* name, void (*stub)(Parameters...)) {
    static constexpr uint64_t bytes[] = {sizeof(Parameters)..., 0}; // NOLINT(bugprone-sizeof-expression)
    offer_kernel({name, bytes, reinterpret_cast<void (*)()>(stub), [](void (*erased)(), const void* const* arguments) {
                      // The arguments of a constructor in braces are evaluated in order, and a call's are not.
                      struct Call {
                          Call(void (*function)(), Parameters... values) {
                              reinterpret_cast<void (*)(Parameters...)>(function)(values...);
                          }
                      };
                      Call{erased, *static_cast<const std::decay_t<Parameters>*>(*arguments++)...};
                  }});
    return true;
}

} // namespace davsim::language
