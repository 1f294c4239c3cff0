// What an operator's tiling function computed.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace davsim::results {

struct TilingField {
    using Value = std::variant<bool, int64_t, uint64_t, float, double>;

    std::string name; ///< As C++ reaches it: "cube.baseM", "parts[1].rows"
    std::vector<Value> values;
    bool is_array = false;
};

struct Tiling {
    uint64_t key = 0;
    std::vector<std::string> template_arguments; ///< Of the entry, as C++
    uint32_t blocks = 0;
    uint64_t workspace_bytes = 0;
    uint64_t size_bytes = 0;
    std::string struct_name; ///< Empty if it is not known
    std::vector<TilingField> fields;
};

/// "7", or "[3, 4, 0 (48 times)]".
std::string text_of(const TilingField& field);

} // namespace davsim::results
