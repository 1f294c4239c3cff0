// Tiling structures as a host declares them. The macros make a class with a getter and a setter for each field. It has
// the layout of a plain struct of the same fields, which is what the kernel reads.
//
// The kernel's build never sees these macros. So in an operator's host code each also declares a static member, whose
// initialiser tells the runtime of the struct or the field. The kernel's struct is written from those notes.
#pragma once

// Tiling code counts on getting these from here.
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include "davsim/intrinsics/core.h"
#include "graph/types.h"
#include "securec.h"

namespace davsim::tiling {
/// Copies nothing, and reports an error, if `capacity` is less than `bytes`.
DAVSIM_EXPORT void save_to_buffer(void* buffer, uint64_t capacity, const void* data, uint64_t bytes);

/// A struct is known by the type of a pointer to it, which is complete before the struct is.
DAVSIM_EXPORT bool note_struct(const std::type_info& pointer, const char* name, const char* file, uint32_t line);
DAVSIM_EXPORT bool note_field(const std::type_info& pointer, const char* name, const char* type,
                              const std::type_info& type_pointer, int64_t count);
DAVSIM_EXPORT bool note_registration(const std::type_info& pointer, const char* name, const char* target, size_t bytes);
DAVSIM_EXPORT void note_written(const void* buffer, const std::type_info& type, size_t bytes);

/// A kernel does not see the host's aliases and enums.
template <typename T>
constexpr const char* name_in_kernel(const char* spelling) {
    if constexpr (std::is_enum_v<T>) {
        return name_in_kernel<std::underlying_type_t<T>>(spelling);
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>) {
        constexpr const char* names[2][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                             {"int8_t", "int16_t", "int32_t", "int64_t"}};
        return names[std::is_signed_v<T>][__builtin_ctz(sizeof(T))];
    } else {
        return std::is_same_v<T, float>    ? "float"
               : std::is_same_v<T, double> ? "double"
               : std::is_same_v<T, bool>   ? "bool"
               : std::is_same_v<T, char>   ? "char"
                                           : spelling;
    }
}

/// After SetDataPtr, the vendor's struct keeps its fields in the given buffer. Here it has no room for a pointer, so
/// this global remembers the last such struct, and its setters copy it to the buffer again.
struct Mirror {
    const char* source = nullptr;
    size_t bytes = 0;
    void* buffer = nullptr;

    void follow(const void* changed) const {
        if (buffer != nullptr && changed >= source && changed < source + bytes) {
            std::memcpy(buffer, source, bytes);
        }
    }
};
inline Mirror mirror;
} // namespace davsim::tiling

namespace optiling {

/// The vendor's base of all tiling structs. A base would move their fields, so here each converts to a view of itself.
class TilingDef {
public:
    template <typename Struct>
    static TilingDef& davsim_view_of(Struct& data) {
        static std::map<const Struct*, TilingDef> views;
        TilingDef& view = views[&data];
        view.bytes_ = sizeof(data);
        view.save_ = [&data](void* buffer, size_t capacity) { data.SaveToBuffer(buffer, capacity); };
        return view;
    }
    size_t GetDataSize() const { return bytes_; }
    void SaveToBuffer(void* buffer, size_t capacity) const { save_(buffer, capacity); }

private:
    size_t bytes_ = 0;
    std::function<void(void*, size_t)> save_;
};

} // namespace optiling

#define DAVSIM_JOIN_EXPANDED(first, second) first##second
#define DAVSIM_JOIN(first, second) DAVSIM_JOIN_EXPANDED(first, second)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
// An operator's host code describes its structs to the kernel's build. A program with its own `main` has no need to.
#ifdef DAVSIM_OPERATOR_HOST
#define DAVSIM_NOTE_STRUCT(Name)                                                                                       \
    using DavsimPointer = Name*;                                                                                       \
    static inline const bool davsim_noted =                                                                            \
        ::davsim::tiling::note_struct(typeid(DavsimPointer), #Name, __FILE__, __LINE__);
#define DAVSIM_NOTE_WRITTEN(buffer, Type) ::davsim::tiling::note_written(buffer, typeid(Type), sizeof(Type));
#define DAVSIM_NOTE_FIELD(Type, count, name)                                                                           \
    static inline const bool davsim_noted_##name = ::davsim::tiling::note_field(                                       \
        typeid(DavsimPointer), #name, ::davsim::tiling::name_in_kernel<Type>(#Type), typeid(Type*), count);
#define REGISTER_TILING_DATA_CLASS(Operator, Name)                                                                     \
    [[maybe_unused]] static const bool DAVSIM_JOIN(davsim_struct_, __COUNTER__) =                                      \
        ::davsim::tiling::note_registration(typeid(Name*), #Name, #Operator, sizeof(Name));
#else
#define DAVSIM_NOTE_STRUCT(Name)
#define DAVSIM_NOTE_WRITTEN(buffer, Type)
#define DAVSIM_NOTE_FIELD(Type, count, name)
#define REGISTER_TILING_DATA_CLASS(Operator, Name) static_assert(sizeof(Name) != 0);
#endif

// A `#pragma pack` around the definition does not reach the kernel's struct.
#define BEGIN_TILING_DATA_DEF(Name)                                                                                    \
    _Pragma("pack(push)") _Pragma("pack()") class Name {                                                               \
    public:                                                                                                            \
        DAVSIM_NOTE_STRUCT(Name)                                                                                       \
        size_t GetDataSize() const {                                                                                   \
            ::davsim::tiling::mirror.follow(this);                                                                     \
            return sizeof(*this);                                                                                      \
        }                                                                                                              \
        operator ::optiling::TilingDef&() { return ::optiling::TilingDef::davsim_view_of(*this); }                     \
        void SetDataPtr(void* buffer) {                                                                                \
            DAVSIM_NOTE_WRITTEN(buffer, Name)::davsim::tiling::mirror = {(const char*)this, sizeof(*this), buffer};    \
        }                                                                                                              \
        DAVSIM_INLINE void SaveToBuffer(void* buffer, size_t capacity) const {                                         \
            DAVSIM_NOTE_WRITTEN(buffer, Name)                                                                          \
            ::davsim::tiling::save_to_buffer(buffer, capacity, this, sizeof(*this));                                   \
        }

#define TILING_DATA_FIELD_DEF(Type, name)                                                                              \
    void set_##name(Type davsim_value) {                                                                               \
        davsim_field_##name = davsim_value;                                                                            \
        ::davsim::tiling::mirror.follow(this);                                                                         \
    }                                                                                                                  \
    Type get_##name() const { return davsim_field_##name; }                                                            \
    DAVSIM_NOTE_FIELD(Type, -1, name)                                                                                  \
    Type davsim_field_##name = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                                   \
    void set_##name(const Type* davsim_values) {                                                                       \
        std::memmove(davsim_field_##name, davsim_values, sizeof(davsim_field_##name));                                 \
        ::davsim::tiling::mirror.follow(this);                                                                         \
    }                                                                                                                  \
    Type* get_##name() const { return const_cast<Type*>(davsim_field_##name); }                                        \
    DAVSIM_NOTE_FIELD(Type, count, name)                                                                               \
    Type davsim_field_##name[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) DAVSIM_NOTE_FIELD(Struct, -1, name) Struct name;

#define END_TILING_DATA_DEF                                                                                            \
    }                                                                                                                  \
    ;                                                                                                                  \
    _Pragma("pack(pop)")
// NOLINTEND(bugprone-macro-parentheses)
