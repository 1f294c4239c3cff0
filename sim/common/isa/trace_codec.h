// Turns values into bytes and back, for trace files. Everything is made of LEB128 numbers, which have seven bits in
// each byte and the top bit set in all but the last, so nothing depends on the host.
//
// A list is its length and then its elements. A struct is its number of fields and then those of trace_fields.h, so an
// older file, which has fewer, leaves the rest at their defaults.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <utility>

#include "common/base/error.h"
#include "common/base/units.h"
#include "common/isa/trace_fields.h"
#include "common/isa/validation.h"

namespace davsim::isa {

/// Whether a value of an enumeration has a name. In `__PRETTY_FUNCTION__`, one that has none is spelled as a cast.
template <auto value>
constexpr bool is_enumerator() {
    return std::string_view(__PRETTY_FUNCTION__).find('(', std::string_view(__PRETTY_FUNCTION__).find('=')) ==
           std::string_view::npos;
}

/// Enumerations count from 0 without gaps.
template <typename Enum, unsigned known = 0>
constexpr unsigned enumerator_count() {
    if constexpr (is_enumerator<static_cast<Enum>(known)>()) {
        return enumerator_count<Enum, known + 1>();
    } else {
        return known;
    }
}

/// Maps 0, -1, 1, -2 to 0, 1, 2, 3, so that a small negative number takes few bytes too.
constexpr uint64_t zigzag(uint64_t value) { return value << 1 ^ (0 - (value >> 63)); }
constexpr uint64_t unzigzag(uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

/// Addresses are stored as steps from those of the last instruction of the same shape. The rounds of a loop then give
/// the same bytes, which compress well.
class LastAddresses {
public:
    Addresses& of(uint32_t shape) { return by_shape_[shape % slots]; }

private:
    static constexpr size_t slots = 1024;
    std::array<Addresses, slots> by_shape_{};
};

class Encoder {
public:
    explicit Encoder(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

    void flush() {
        sink_(pending_);
        pending_.clear();
    }

    void number(uint64_t value) {
        for (; value >= 0x80; value >>= 7) {
            pending_.push_back(static_cast<char>(value | 0x80));
        }
        pending_.push_back(static_cast<char>(value));
    }

    template <typename T>
    void put(const T& value) {
        if constexpr (std::is_signed_v<T>) {
            number(zigzag(value));
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            number(static_cast<uint64_t>(value));
        } else if constexpr (std::is_same_v<T, std::string>) {
            number(value.size());
            pending_ += value;
        } else if constexpr (std::is_same_v<T, Instruction>) {
            Instruction steps = value;
            const Addresses last = std::exchange(last_.of(value.shape), value.addresses);
            for (size_t i = 0; i < last.size(); ++i) {
                steps.addresses[i] = zigzag(value.addresses[i] - last[i]);
            }
            put_fields(steps);
        } else if constexpr (requires { value.size(); }) {
            number(value.size());
            for (const auto& element : value) {
                put(element);
            }
        } else {
            put_fields(value);
        }
    }

private:
    void put_fields(const auto& value) {
        const auto fields = stored_fields(value);
        number(std::tuple_size_v<decltype(fields)>);
        std::apply([this](const auto&... field) { (this->put(field), ...); }, fields);
        if (pending_.size() >= 128 * KiB) {
            flush();
        }
    }

    std::function<void(std::string_view)> sink_;
    std::string pending_;
    LastAddresses last_;
};

class Decoder {
public:
    /// `source` gives the next bytes, and none at the end.
    Decoder(std::function<std::string_view()> source, uint64_t most_record_bytes)
        : source_(std::move(source)), most_record_bytes_(most_record_bytes) {}

    bool at_end() {
        if (unread_.empty()) {
            unread_ = source_();
        }
        return unread_.empty();
    }

    uint64_t number() {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const uint64_t next = byte();
            value |= (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        refuse_damaged("a number is too long");
    }

    template <typename T>
    T record() {
        // A few compressed bytes can claim any amount of memory.
        room_bytes_ = most_record_bytes_;
        T value;
        get(value);
        return value;
    }

    [[noreturn]] static void refuse_newer() {
        throw InputError("holds something that this davsim does not know: it is from a newer one, or damaged");
    }

private:
    uint8_t byte() {
        if (at_end()) {
            refuse_damaged("it ends within a record");
        }
        const auto next = static_cast<uint8_t>(unread_.front());
        unread_.remove_prefix(1);
        return next;
    }

    uint64_t known_up_to(uint64_t most) {
        const uint64_t value = number();
        if (value > most) {
            refuse_newer();
        }
        return value;
    }

    template <typename T>
    void get(T& value) {
        if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(known_up_to(enumerator_count<T>() - 1));
        } else if constexpr (std::is_same_v<T, int64_t>) {
            value = static_cast<int64_t>(unzigzag(number()));
        } else if constexpr (std::is_unsigned_v<T> && !std::is_same_v<T, char>) {
            value = static_cast<T>(known_up_to(std::numeric_limits<T>::max()));
        } else if constexpr (std::is_same_v<T, char>) {
            value = static_cast<char>(byte());
        } else if constexpr (requires { value.emplace_back(); } || std::is_same_v<T, std::string>) {
            get_list(value);
        } else if constexpr (requires { value.size(); }) {
            std::for_each_n(value.begin(), known_up_to(value.size()), [this](auto& element) { this->get(element); });
        } else {
            const auto fields = stored_fields(value);
            uint64_t left = known_up_to(std::tuple_size_v<decltype(fields)>);
            std::apply([&](auto&... field) { ((left == 0 ? void() : (--left, this->get(field))), ...); }, fields);
        }
        if constexpr (std::is_same_v<T, Instruction>) {
            Addresses& last = last_.of(value.shape);
            for (size_t i = 0; i < last.size(); ++i) {
                value.addresses[i] = last[i] += unzigzag(value.addresses[i]);
            }
        }
    }

    template <typename List>
    void get_list(List& list) {
        using Element = typename List::value_type;
        const uint64_t count = number();
        if (count > room_bytes_ / sizeof(Element)) {
            throw InputError("is damaged, or holds a launch of more than the memory limit of " +
                             format_bytes(most_record_bytes_) + ": raise --memory-limit");
        }
        room_bytes_ -= count * sizeof(Element);
        list.clear();
        // It grows only as the elements arrive, since the count may be a lie.
        while (list.size() < count) {
            const size_t done = list.size();
            const size_t wanted = std::min<uint64_t>(count, 4 * done + 4096);
            list.reserve(wanted);
            list.resize(wanted);
            for (size_t i = done; i < wanted; ++i) {
                get(list[i]);
            }
        }
    }

    std::function<std::string_view()> source_;
    std::string_view unread_;
    uint64_t most_record_bytes_;
    uint64_t room_bytes_ = 0;
    LastAddresses last_;
};

} // namespace davsim::isa
