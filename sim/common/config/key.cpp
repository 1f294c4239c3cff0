#include "common/config/key.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"

namespace davsim::config {
namespace {

template <typename Bound>
constexpr bool is_number = std::is_arithmetic_v<std::remove_pointer_t<Bound>> && !std::is_same_v<Bound, bool*>;

double checked_number(const Key& key, std::string_view text, bool whole) {
    const double value = parse_quantity(text, key.unit);
    const Limits& limits = key.limits;
    const auto quantity = [&](double number) { return format_quantity(number, key.unit); };
    if (value < limits.low || value > limits.high) {
        throw InputError(
            fmt::format("{} is outside the limits, {} to {}", text, quantity(limits.low), quantity(limits.high)));
    }
    if (whole && value != std::floor(value)) {
        throw InputError(fmt::format("{} is not a whole number{}", text, key.unit == Unit::Bytes ? " of bytes" : ""));
    }
    if (limits.multiple_of != 0 && std::fmod(value, limits.multiple_of) != 0) {
        throw InputError(fmt::format("{} is not a multiple of {}", text, quantity(limits.multiple_of)));
    }
    if (limits.power_of_two && !std::has_single_bit(static_cast<uint64_t>(value))) {
        throw InputError(fmt::format("{} is not a power of two", text));
    }
    return value;
}

uint8_t chosen_index(const std::vector<std::string_view>& names, std::string_view text) {
    const auto found = std::ranges::find(names, lower_case(text));
    if (found == names.end()) {
        throw InputError(fmt::format("'{}' is not one of: {}", text, join({names.begin(), names.end()}, ", ")));
    }
    return static_cast<uint8_t>(found - names.begin());
}

struct Assigner {
    const Key& key;
    std::string_view text;

    template <typename Number>
    void operator()(Number* member) const {
        *member = static_cast<Number>(checked_number(key, text, std::is_integral_v<Number>));
    }
    void operator()(bool* member) const { *member = chosen_index({"false", "true", "no", "yes"}, text) % 2 == 1; }
    void operator()(std::string* member) const { *member = text; }
    void operator()(const Choice& choice) const { *choice.index = chosen_index(choice.names, text); }
};

struct Describer {
    const Key& key;

    template <typename Number>
    Setting operator()(Number* member) const {
        using Stored = std::conditional_t<std::is_integral_v<Number>, int64_t, double>;
        return {key.name, format_quantity(static_cast<double>(*member), key.unit), static_cast<Stored>(*member),
                key.description};
    }
    Setting operator()(bool* member) const { return {key.name, *member ? "true" : "false", *member, key.description}; }
    Setting operator()(std::string* member) const { return {key.name, *member, *member, key.description}; }
    Setting operator()(const Choice& choice) const {
        std::string name(choice.names.at(*choice.index));
        return (*this)(&name);
    }
};

} // namespace

void Key::assign(std::string_view text) const { std::visit(Assigner{*this, text}, member); }

Setting Key::setting() const { return std::visit(Describer{*this}, member); }

std::optional<double> Key::number() const {
    return std::visit(
        []<typename Bound>(const Bound& bound) -> std::optional<double> {
            if constexpr (is_number<Bound>) {
                return static_cast<double>(*bound);
            }
            return std::nullopt;
        },
        member);
}

void Key::set_number(double value) const {
    std::visit(
        [&]<typename Bound>(const Bound& bound) {
            if constexpr (is_number<Bound>) {
                *bound = std::is_same_v<Bound, double*> ? value : std::round(value);
            }
        },
        member);
}

void KeyTable::add(std::string_view name, Member member, Unit unit, Limits limits, std::string_view description) {
    rows.push_back({std::string(name), std::move(member), unit, limits, std::string(description)});
}

void KeyTable::add(std::string_view name, Member member, std::string_view description) {
    add(name, std::move(member), Unit::None, {}, description);
}

const Key* KeyTable::find(std::string_view name) const {
    const auto found = std::ranges::find(rows, name, &Key::name);
    return found == rows.end() ? nullptr : &*found;
}

bool KeyTable::is_section(std::string_view name) const {
    const std::string prefix = std::string(name) + '.';
    return std::ranges::any_of(rows, [&](const Key& key) { return key.name.starts_with(prefix); });
}

} // namespace davsim::config
