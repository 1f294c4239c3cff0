// An output against what was expected of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/launch_file/array_view.h"

namespace davsim::launch_file {

/// A value passes if it is within `absolute + relative * |expected|`.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

Tolerance default_tolerance(const ElementType& type);

struct Output {
    ArrayView values;
    /// By element: nothing wrote it, or it came from bytes that nothing wrote. Empty if there is none such.
    std::vector<bool> undefined;
};

/// "y[2, 17]"
std::string element_name(const std::string& tensor, const TensorShape& shape, uint64_t index);

/// The count, the worst element and the first, for a `mismatch` finding; empty if all elements pass. `expected` has as
/// many numbers, of any type. NaN and the infinities equal only themselves, and an undefined element equals nothing.
std::string differences(const std::string& name, const Output& output, const ArrayView& expected, Tolerance tolerance);

} // namespace davsim::launch_file
