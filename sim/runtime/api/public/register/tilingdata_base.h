// Tiling structures as a host declares them. Each has the layout of a plain struct of the same fields, which is what
// the kernel reads.
#pragma once

// Tiling code counts on getting these from here.
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "davsim/intrinsics/core.h"
#include "graph/types.h"
#include "securec.h"

namespace davsim::tiling {
/// Copies nothing, and reports an error, if `capacity` is less than `bytes`.
DAVSIM_EXPORT void save_to_buffer(void* buffer, uint64_t capacity, const void* data, uint64_t bytes);
DAVSIM_EXPORT bool add_struct(size_t bytes);

/// After SetDataPtr a struct is meant to live in the buffer. It has no room for a pointer, so the buffer follows it.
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

#define DAVSIM_JOIN_EXPANDED(first, second) first##second
#define DAVSIM_JOIN(first, second) DAVSIM_JOIN_EXPANDED(first, second)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define BEGIN_TILING_DATA_DEF(Name)                                                                                    \
    class Name {                                                                                                       \
    public:                                                                                                            \
        size_t GetDataSize() const {                                                                                   \
            ::davsim::tiling::mirror.follow(this);                                                                     \
            return sizeof(*this);                                                                                      \
        }                                                                                                              \
        void SetDataPtr(void* buffer) { ::davsim::tiling::mirror = {(const char*)this, sizeof(*this), buffer}; }       \
        DAVSIM_INLINE void SaveToBuffer(void* buffer, size_t capacity) const {                                         \
            ::davsim::tiling::save_to_buffer(buffer, capacity, this, sizeof(*this));                                   \
        }

#define TILING_DATA_FIELD_DEF(Type, name)                                                                              \
    void set_##name(Type davsim_value) {                                                                               \
        davsim_field_##name = davsim_value;                                                                            \
        ::davsim::tiling::mirror.follow(this);                                                                         \
    }                                                                                                                  \
    Type get_##name() const { return davsim_field_##name; }                                                            \
    Type davsim_field_##name = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                                   \
    void set_##name(const Type* davsim_values) {                                                                       \
        std::memmove(davsim_field_##name, davsim_values, sizeof(davsim_field_##name));                                 \
        ::davsim::tiling::mirror.follow(this);                                                                         \
    }                                                                                                                  \
    Type* get_##name() const { return const_cast<Type*>(davsim_field_##name); }                                        \
    Type davsim_field_##name[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) Struct name;

#define END_TILING_DATA_DEF                                                                                            \
    }                                                                                                                  \
    ;
// NOLINTEND(bugprone-macro-parentheses)

/// The kernel's struct is generated from this line's text. A program with its own `main` has no use for it.
#ifdef DAVSIM_OPERATOR_HOST
#define REGISTER_TILING_DATA_CLASS(Operator, Name)                                                                     \
    [[maybe_unused]] static const bool DAVSIM_JOIN(davsim_struct_, __COUNTER__) =                                      \
        ::davsim::tiling::add_struct(sizeof(Name));
#else
#define REGISTER_TILING_DATA_CLASS(Operator, Name) static_assert(sizeof(Name) != 0);
#endif
