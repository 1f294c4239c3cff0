// Values as bytes, between two programs of one build. A struct needs `parts_of`, which ties its members, in its own
// namespace.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace davsim {

template <typename T, typename Wanted>
concept MaybeConst = std::is_same_v<std::remove_const_t<T>, Wanted>;

template <typename T>
void put_bytes(std::string& bytes, const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (requires { value.size(); }) {
        put_bytes(bytes, value.size());
        for (const auto& element : value) {
            put_bytes(bytes, element);
        }
    } else {
        std::apply([&](const auto&... part) { (put_bytes(bytes, part), ...); }, parts_of(value));
    }
}

template <typename T>
void take_bytes(std::string_view& bytes, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        if (bytes.size() < sizeof(value)) {
            throw std::runtime_error("a message between davsim and the program ends early");
        }
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof(value)));
    } else if constexpr (requires { value.size(); }) {
        size_t size = 0;
        take_bytes(bytes, size);
        value.resize(size);
        for (auto& element : value) {
            take_bytes(bytes, element);
        }
    } else {
        std::apply([&](auto&... part) { (take_bytes(bytes, part), ...); }, parts_of(value));
    }
}

} // namespace davsim
