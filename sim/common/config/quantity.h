// Numbers with units, as hardware files spell them.
#pragma once

#include <string>
#include <string_view>

namespace davsim::config {

enum class Unit {
    None,          ///< A count or a ratio, and any key that is not a number
    Bytes,         ///< "192 KiB", or a bare number of bytes
    Bandwidth,     ///< "1.6 TB/s", held in bytes a second
    Frequency,     ///< "1850 MHz", held in hertz
    Time,          ///< "120 ns", held in seconds
    Cycles,        ///< "22 cycles", or a bare number
    BytesPerCycle, ///< "256 B/cycle", or a bare number
    Energy,        ///< "0.78 pJ", held in joules
    Power,         ///< "400 W"
    Area,          ///< "2.57 mm2", held in square millimetres
    Voltage,       ///< "0.81 V"
};

/// The value in the unit's base. Throws an InputError that gives the cause, but not the place.
double parse_quantity(std::string_view text, Unit unit);

/// Text that `parse_quantity` reads back as the same value.
std::string format_quantity(double value, Unit unit);

} // namespace davsim::config
