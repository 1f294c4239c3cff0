// Compares in three stages, each slower than the last. Equal bytes pass at once. Then a batch of elements passes if all
// are well within the tolerance in doubles. Any other batch is judged element by element, in `Number`.
#include "tools/launch_file/compare.h"

#include <array>
#include <cmath>

#include <fmt/core.h>

namespace davsim::launch_file {
namespace {

/// How far the value is off, if it does not pass.
std::optional<Number> error_of(Number actual, Number expected, const ElementType& type, Tolerance tolerance) {
    if (actual == expected || (std::isnan(actual) && std::isnan(expected))) {
        return std::nullopt;
    }
    const Number error = std::abs(actual - expected);
    if (std::isfinite(error) && error <= tolerance.absolute + tolerance.relative * std::abs(expected)) {
        return std::nullopt;
    }
    // No kernel can come closer to a wider reference than the reference rounded.
    if (std::array<char, sizeof(double)> rounded{}; type.is_floating) {
        type.store(expected, rounded.data());
        if (type.load(rounded.data()) == actual) {
            return std::nullopt;
        }
    }
    return std::isnan(error) ? HUGE_VALL : error;
}

/// A quick test in doubles, for a batch of elements. It leaves those at the very edge of the tolerance to `error_of`.
bool clearly_pass(const ArrayView& actual, const ArrayView& expected, uint64_t first, uint64_t count,
                  Tolerance tolerance) {
    const auto load = [&](const ArrayView& array, std::array<double, parts_in_batch>& values) {
        const ElementType& type = *array.layout.type;
        const uint64_t parts = actual.layout.type->parts;
        type.load_all(&array.bytes[first * parts * type.part_bytes()], std::span(values).first(count * parts));
        return type.fits_double();
    };
    std::array<double, parts_in_batch> got{};
    std::array<double, parts_in_batch> wanted{};
    if (!load(actual, got) || !load(expected, wanted)) {
        return false;
    }
    constexpr double margin = 1 - 0x1p-40;
    double doubt = 0; // With a bool, g++ makes no vector code of the loop
    for (size_t i = 0; i < parts_in_batch; ++i) {
        const double allowed = (tolerance.absolute + tolerance.relative * std::abs(wanted[i])) * margin;
        doubt = got[i] == wanted[i] || std::abs(got[i] - wanted[i]) < allowed ? doubt : 1;
    }
    return doubt == 0;
}

std::string element_text(const ArrayView& array, uint64_t index) {
    const ElementType& type = *array.layout.type;
    const auto text = [&](Number value) {
        const bool is_single = type.is_floating && type.part_bytes() <= sizeof(float);
        return is_single ? fmt::format("{}", static_cast<float>(value)) : number_text(value);
    };
    return type.parts == 1 ? text(array.at(index))
                           : fmt::format("({}, {})", text(array.at(2 * index)), text(array.at(2 * index + 1)));
}

} // namespace

Tolerance default_tolerance(const ElementType& type) {
    return {type.relative_tolerance, !type.is_floating ? 0 : type.part_bytes() == sizeof(double) ? 1e-7 : 1e-5};
}

std::string element_name(const std::string& tensor, const TensorShape& shape, uint64_t index) {
    TensorShape position(shape.size());
    for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
        position[axis] = static_cast<int64_t>(index % shape[axis]);
    }
    return shape.empty() ? tensor : tensor + shape_text(position);
}

std::string differences(const std::string& name, const Output& output, const ArrayView& expected, Tolerance tolerance) {
    const ArrayView& actual = output.values;
    const ElementType& type = *actual.layout.type;
    if (output.undefined.empty() && &type == expected.layout.type && actual.bytes == expected.bytes) {
        return "";
    }
    const uint64_t count = actual.layout.count();
    const auto is_undefined = [&](uint64_t index) { return !output.undefined.empty() && output.undefined[index]; };
    uint64_t wrong = 0;
    uint64_t undefined = 0;
    uint64_t first = 0;
    uint64_t worst = 0;
    Number worst_error = -1;
    const uint64_t batch = parts_in_batch / type.parts;
    for (uint64_t index = 0; index < count; ++index) {
        if (index % batch == 0 && output.undefined.empty() &&
            clearly_pass(actual, expected, index, std::min(batch, count - index), tolerance)) {
            index += batch - 1;
            continue;
        }
        // An undefined element has no value to be off by, so any wrong value is worse.
        Number error = is_undefined(index) ? 0 : -1;
        for (uint64_t part = index * type.parts; part < (index + 1) * type.parts && !is_undefined(index); ++part) {
            error = std::max(error, error_of(actual.at(part), expected.at(part), type, tolerance).value_or(-1));
        }
        if (error >= 0) {
            first = wrong++ == 0 ? index : first;
            undefined += is_undefined(index) ? 1 : 0;
            worst = error > worst_error ? index : worst;
            worst_error = std::max(worst_error, error);
        }
    }
    if (wrong == 0) {
        return "";
    }
    const TensorShape& shape = actual.layout.shape;
    const auto account = [&](uint64_t index) {
        return fmt::format("{}{} is {}, expected {}", element_name(name, shape, index),
                           shape.size() > 1 ? fmt::format(" (element {})", index) : "",
                           is_undefined(index) ? "undefined" : element_text(actual, index),
                           element_text(expected, index));
    };
    std::string text =
        fmt::format("{} of {} elements of {} {} from what is expected (rtol {}, atol {})\n  worst: {}", wrong, count,
                    name, wrong == 1 ? "differs" : "differ", tolerance.relative, tolerance.absolute, account(worst));
    if (first != worst) {
        text += "\n  first: " + account(first);
    }
    if (undefined > 0) {
        text += fmt::format("\n  the kernel never wrote {} of them, or wrote undefined bytes", undefined);
    }
    return text;
}

} // namespace davsim::launch_file
