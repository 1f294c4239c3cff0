// A key of a hardware file, bound to the member of `Hardware` that it sets. The table is in keys.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "common/config/hardware.h"
#include "common/config/load.h"
#include "common/config/quantity.h"

namespace davsim::config {

/// Inclusive, in the unit's base.
struct Limits {
    double low = 0;
    double high = 0;
    uint32_t multiple_of = 0;
    bool power_of_two = false;
};

/// An enumeration, by the names of its enumerators in order.
struct Choice {
    template <typename Enum>
        requires std::is_same_v<std::underlying_type_t<Enum>, uint8_t>
    Choice(Enum* member, std::vector<std::string_view> enumerators)
        : index(reinterpret_cast<uint8_t*>(member)), names(std::move(enumerators)) {}

    uint8_t* index;
    std::vector<std::string_view> names;
};

/// Integer members take whole numbers only.
using Member = std::variant<uint32_t*, uint64_t*, double*, bool*, std::string*, Choice>;

struct Key {
    std::string name;
    Member member;
    Unit unit = Unit::None;
    Limits limits;
    std::string description;

    /// Throws an InputError that gives the cause, but not the place.
    void assign(std::string_view text) const;
    Setting setting() const;

    /// In the unit's base. Empty unless it is a number.
    std::optional<double> number() const;
    /// Of a number. Nothing is checked, and a whole number is rounded.
    void set_number(double value) const;
    /// Whether the key is made slower by raising it, as a latency is, and not by lowering it, as a rate is. Every size
    /// counts as such a cost.
    bool is_cost() const { return unit == Unit::Time || unit == Unit::Cycles || unit == Unit::Bytes; }
};

struct KeyTable {
    std::vector<Key> rows;

    void add(std::string_view name, Member member, Unit unit, Limits limits, std::string_view description);
    /// For text, a switch or a choice.
    void add(std::string_view name, Member member, std::string_view description);

    /// Null if there is no such key.
    const Key* find(std::string_view name) const;
    /// Whether keys lie below this name, as "l2.size" does below "l2".
    bool is_section(std::string_view name) const;
};

/// Every key, bound to `hardware`.
KeyTable keys_of(Hardware& hardware);

/// The keys below this name give `Hardware::time_ranges`.
constexpr std::string_view time_range_section = "time_range.";

/// Whether the key bears on energy or area alone, and never on a time.
bool is_about_energy_or_area(std::string_view key);

/// Whether the ranges of times that were measured on a chip still hold once one key has changed from `measured` to
/// `now`.
bool ranges_survive(const Key& measured, const Key& now);

/// Values that are each within their limits, but that no chip can have together.
struct Conflict {
    std::vector<std::string> keys;
    std::string cause;
};
std::vector<Conflict> conflicts_in(const Hardware& hardware);

} // namespace davsim::config
