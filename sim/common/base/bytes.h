// Values as bytes, between two programs of one build. A struct goes member by member, and needs no list of them: the
// most initialisers that it accepts give their number, and a structured binding gives the members.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace davsim {

/// Converts to any type, and so can stand for the initialiser of any member.
struct AnyInitialiser {
    template <typename T>
    operator T() const;
};

template <typename T, typename... Initialisers>
consteval size_t member_count() {
    if constexpr (requires { T{Initialisers()..., AnyInitialiser()}; }) {
        return member_count<T, Initialisers..., AnyInitialiser>();
    }
    return sizeof...(Initialisers);
}

/// A struct with a base class needs an overload, in its own namespace.
template <typename T>
auto members_of(T& value) {
#define DAVSIM_TIE(count, ...)                                                                                         \
    if constexpr (member_count<std::remove_const_t<T>>() == count) {                                                   \
        auto& [__VA_ARGS__] = value;                                                                                   \
        return std::tie(__VA_ARGS__);                                                                                  \
    }
    DAVSIM_TIE(1, a)
    DAVSIM_TIE(2, a, b)
    DAVSIM_TIE(3, a, b, c)
    DAVSIM_TIE(4, a, b, c, d)
    DAVSIM_TIE(5, a, b, c, d, e)
    DAVSIM_TIE(6, a, b, c, d, e, f)
    DAVSIM_TIE(7, a, b, c, d, e, f, g)
    DAVSIM_TIE(8, a, b, c, d, e, f, g, h)
    DAVSIM_TIE(9, a, b, c, d, e, f, g, h, i)
    DAVSIM_TIE(10, a, b, c, d, e, f, g, h, i, j)
    DAVSIM_TIE(11, a, b, c, d, e, f, g, h, i, j, k)
    DAVSIM_TIE(12, a, b, c, d, e, f, g, h, i, j, k, l)
    DAVSIM_TIE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    DAVSIM_TIE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    DAVSIM_TIE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    DAVSIM_TIE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    DAVSIM_TIE(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    DAVSIM_TIE(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    DAVSIM_TIE(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
#undef DAVSIM_TIE
}

/// A struct with padding is not, so equal values give equal bytes.
template <typename T>
/// Whether a value can be copied as it lies in memory. A struct with padding cannot, or equal values could give
/// different bytes.
constexpr bool is_plain_bytes = std::is_trivially_copyable_v<T> && (std::has_unique_object_representations_v<T> ||
                                                                    std::is_empty_v<T> || !std::is_aggregate_v<T>);

/// Calls `move(address, bytes)` on each plain stretch of the value: to write a const value, and to read any other.
template <typename T, typename Move>
void transfer_bytes(T& value, Move&& move) {
    if constexpr (is_plain_bytes<T>) {
        move(&value, sizeof value);
    } else if constexpr (requires { value.data(); }) {
        uint64_t size = value.size();
        move(&size, sizeof size);
        if constexpr (requires { value.resize(size); }) {
            value.resize(size);
        }
        if constexpr (is_plain_bytes<typename T::value_type>) {
            move(value.data(), size * sizeof value[0]);
        } else {
            for (auto& element : value) {
                transfer_bytes(element, move);
            }
        }
    } else {
        std::apply([&](auto&... member) { (transfer_bytes(member, move), ...); }, members_of(value));
    }
}

template <typename T>
std::string to_bytes(const T& value) {
    std::string bytes;
    transfer_bytes(value, [&](const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); });
    return bytes;
}

template <typename T>
void from_bytes(std::string_view bytes, T& value) {
    transfer_bytes(value, [&](void* data, size_t size) {
        if (bytes.size() < size) {
            throw std::runtime_error("a message between davsim and the program ends early");
        }
        bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
    });
}

} // namespace davsim
