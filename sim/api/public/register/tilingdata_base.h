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
#include "securec.h"

namespace davsim::tiling {
/// Copies nothing, and reports an error, if `capacity` is less than `bytes`.
DAVSIM_EXPORT void save_to_buffer(void* buffer, uint64_t capacity, const void* data, uint64_t bytes);
} // namespace davsim::tiling

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define BEGIN_TILING_DATA_DEF(Name)                                                                                    \
    class Name {                                                                                                       \
    public:                                                                                                            \
        size_t GetDataSize() const { return sizeof(*this); }                                                           \
        DAVSIM_INLINE void SaveToBuffer(void* buffer, size_t capacity) const {                                         \
            ::davsim::tiling::save_to_buffer(buffer, capacity, this, sizeof(*this));                                   \
        }

#define TILING_DATA_FIELD_DEF(Type, name)                                                                              \
    void set_##name(Type davsim_value) { davsim_field_##name = davsim_value; }                                         \
    Type get_##name() const { return davsim_field_##name; }                                                            \
    Type davsim_field_##name = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                                   \
    void set_##name(const Type* davsim_values) {                                                                       \
        std::memmove(davsim_field_##name, davsim_values, sizeof(davsim_field_##name));                                 \
    }                                                                                                                  \
    Type* get_##name() const { return const_cast<Type*>(davsim_field_##name); }                                        \
    Type davsim_field_##name[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) Struct name;

#define END_TILING_DATA_DEF                                                                                            \
    }                                                                                                                  \
    ;
// NOLINTEND(bugprone-macro-parentheses)

/// Tells the vendor's operator build which struct to generate for the kernel. A program with its own `main` has no
/// use for that.
#define REGISTER_TILING_DATA_CLASS(Operator, Name) static_assert(sizeof(Name) != 0);
