// The types of a tensor's elements, by the names that NumPy and kernels give them.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davsim::launch_file {

/// Holds every value of every element type exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

std::string number_text(Number value);
bool is_whole(Number value);

struct ElementType {
    std::string_view name;     ///< NumPy's: "float16"
    std::string_view cpp_name; ///< A kernel's: "half"
    std::string_view short_name;
    std::string_view npy_code; ///< Without the byte order: "f2"
    unsigned bytes = 0;        ///< In davsim's own arrays, where a 4-bit element takes a whole byte
    unsigned parts = 1;        ///< The numbers in an element: 2 for a complex one
    bool is_floating = false;
    Number lowest = 0;
    Number highest = 0;
    double relative_tolerance = 0;
    Number (*load)(const char* part) = nullptr;
    /// Rounds to nearest. An integer must be in range.
    void (*store)(Number value, char* part) = nullptr;
    /// The same for many parts, and far faster. A double cannot hold every 64-bit integer.
    void (*load_all)(const char* parts, std::span<double> values) = nullptr;
    void (*store_all)(std::span<const double> values, char* parts) = nullptr;

    unsigned part_bytes() const { return bytes / parts; }
    bool is_nibble() const { return name == "int4" || name.starts_with("float4"); }
    bool fits_double() const { return is_floating || bytes < sizeof(double); }
    bool is_small_float() const { return is_floating && bytes == 1; }
    /// Why the type cannot hold the value; empty if it can.
    std::string misfit(Number value) const;
};

/// By any of its names, or null.
const ElementType* find_type(std::string_view name);
const ElementType* find_npy_type(std::string_view code);
std::vector<std::string> type_names();

} // namespace davsim::launch_file
