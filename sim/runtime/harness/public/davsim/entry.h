// For the `main` that davsim makes when a launch file names a kernel. The compile stage finds the names of parameters
// and members, and these templates let the compiler say what each one is.
#pragma once

#include <type_traits>

#include "davsim/intrinsics/core.h"
#include "davsim/numbers.h"

namespace davsim::harness {

enum class Form : uint8_t { Number, Pointer, Struct, Array, Other };

/// What is opened before the matching `close_part` is inside this one. `initial` may be null.
DAVSIM_EXPORT void open_part(Form form, const char* name, const char* type, uint64_t offset, uint64_t bytes,
                             const void* initial);
DAVSIM_EXPORT void close_part();

struct Entry {
    const char* name;
    uint32_t parameters;
    int32_t workspace;
    uint32_t named_structs;
    void (*describe)(); ///< The parameters, then the structs
    void (*call)(void* const* arguments);
};

DAVSIM_EXPORT int serve(char** argv, const Entry& entry);

// Generated. `Guess` numbers the structs of the source from 1, and says whose members' names to try on T.
template <int Guess, typename T>
void describe_members();
const char* struct_name(int guess);

template <typename T>
constexpr const char* number_name() {
    constexpr const char* names[] = {"",       "int4",  "int8",   "uint8",   "int16",    "uint16", "int32",
                                     "uint32", "int64", "uint64", "float16", "bfloat16", "float32"};
    return std::is_same_v<T, bool> ? "bool" : std::is_same_v<T, double> ? "float64" : names[int(type_of<T>)];
}

template <typename T, typename = void>
constexpr bool is_complete = false;
template <typename T>
constexpr bool is_complete<T, decltype(void(sizeof(T)))> = true;

/// Only a parameter is followed through a pointer, or has initial values of its own.
template <typename Qualified, int Guess, bool IsOutermost>
void describe(const char* name, uint64_t offset) {
    using T = std::remove_cv_t<Qualified>;
    if constexpr (!is_complete<T>) {
        open_part(Form::Other, name, "", offset, 0, nullptr);
    } else if constexpr (std::is_enum_v<T>) {
        open_part(Form::Number, name, number_name<std::underlying_type_t<T>>(), offset, sizeof(T), nullptr);
    } else if constexpr (number_name<T>()[0] != 0) {
        open_part(Form::Number, name, number_name<T>(), offset, sizeof(T), nullptr);
    } else if constexpr (std::is_pointer_v<T> && IsOutermost) {
        open_part(Form::Pointer, name, "", offset, sizeof(void*), nullptr);
        describe<std::remove_pointer_t<T>, Guess, true>("", 0);
    } else if constexpr (std::is_array_v<T>) {
        open_part(Form::Array, name, "", offset, sizeof(T), nullptr);
        describe<std::remove_extent_t<T>, Guess, false>("", 0);
    } else if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
        const void* initial = nullptr;
        if constexpr (IsOutermost && std::is_aggregate_v<T> && std::is_default_constructible_v<T>) {
            static const T value{};
            initial = &value;
        }
        open_part(Form::Struct, name, struct_name(Guess), offset, sizeof(T), initial);
        describe_members<Guess, T>();
    } else {
        open_part(Form::Other, name, "", offset, sizeof(T), nullptr);
    }
    close_part();
}

/// Does nothing unless `address_in` compiles for T, so a wrong guess at a member's name does no harm.
template <typename T, int Guess, typename Accessor>
void describe_member(const char* name, Accessor address_in) {
    if constexpr (std::is_invocable_v<Accessor, T*>) {
        alignas(T) static char storage[sizeof(T)];
        auto* member = address_in(reinterpret_cast<T*>(storage));
        const uint64_t offset = reinterpret_cast<uint64_t>(member) - reinterpret_cast<uint64_t>(storage);
        if (offset < sizeof(T)) {
            describe<std::remove_pointer_t<decltype(member)>, Guess, false>(name, offset);
        }
    }
}

template <int... Guesses, typename... Parameters>
void describe_parameters(void (*)(Parameters...), [[maybe_unused]] const char* const* names) {
    (describe<std::decay_t<Parameters>, Guesses, true>(*names++, 0), ...);
}

template <int... Positions, typename... Parameters>
void call(void (*stub)(Parameters...), [[maybe_unused]] void* const* arguments) {
    stub(*static_cast<std::decay_t<Parameters>*>(arguments[Positions])...);
}

} // namespace davsim::harness
