#include "tools/launch_file/array.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/zero_bytes.h"

namespace davsim::launch_file {
namespace {

Array zero_array(const Layout& layout) { return {layout, zero_bytes(layout.count() * layout.type->bytes)}; }

} // namespace

uint64_t element_count(const TensorShape& shape) {
    if (shape.size() > most_axes) {
        throw InputError(fmt::format("a tensor is limited to {} axes, and this has {}", most_axes, shape.size()));
    }
    Number count = 1;
    for (const int64_t extent : shape) {
        count *= extent;
    }
    if (count > most_elements) {
        throw InputError(fmt::format("a tensor is limited to 2^40 elements, and {} has more", shape_text(shape)));
    }
    return static_cast<uint64_t>(count);
}

std::string shape_text(const TensorShape& shape) {
    std::vector<std::string> extents;
    std::ranges::transform(shape, std::back_inserter(extents), [](int64_t extent) { return std::to_string(extent); });
    return '[' + join(extents, ", ") + ']';
}

bool same_elements(const TensorShape& a, const TensorShape& b) {
    const auto squeezed = [](TensorShape shape) {
        std::erase(shape, 1);
        return shape;
    };
    return element_count(a) == element_count(b) && (a.size() == 1 || b.size() == 1 || squeezed(a) == squeezed(b));
}

std::string Layout::text() const { return fmt::format("{} {}", type->name, shape_text(shape)); }

Array array_of(const Layout& layout, const std::vector<Number>& values) {
    Array array = zero_array(layout);
    const size_t given_bytes = std::min(array.bytes.size(), values.size() * layout.type->bytes);
    for (size_t i = 0; i * layout.type->bytes < given_bytes; ++i) {
        layout.type->store(values[i], &array.bytes[i * layout.type->bytes]);
    }
    for (size_t done = given_bytes; done < array.bytes.size(); done *= 2) {
        std::memcpy(&array.bytes[done], array.bytes.data(), std::min(done, array.bytes.size() - done));
    }
    return array;
}

Array random_array(const Layout& layout, const RandomFill& fill) {
    Array array = zero_array(layout);
    const ElementType& type = *layout.type;
    // The standard fixes the engine's numbers, and not those of its distributions.
    std::mt19937_64 engine(fill.seed);
    const uint64_t parts = array.bytes.size() / type.part_bytes();
    if (!type.is_floating) {
        const uint64_t choices = static_cast<uint64_t>(fill.high - fill.low) + 1;
        for (uint64_t part = 0; part < parts; ++part) {
            type.store(fill.low + (choices == 0 ? engine() : engine() % choices), &array.bytes[part * type.bytes]);
        }
        return array;
    }
    const auto low = static_cast<double>(fill.low);
    const auto high = static_cast<double>(fill.high);
    std::array<double, parts_in_batch> batch{};
    for (uint64_t first = 0; first < parts; first += batch.size()) {
        const std::span values(batch.data(), std::min<uint64_t>(batch.size(), parts - first));
        for (double& value : values) {
            const double fraction = static_cast<double>(static_cast<int64_t>(engine() >> 11U)) * 0x1p-53;
            value = std::clamp(low * (1 - fraction) + high * fraction, low, high);
        }
        type.store_all(values, &array.bytes[first * type.part_bytes()]);
    }
    return array;
}

} // namespace davsim::launch_file
