#include "runtime/execute/copy/atomic.h"

#include <cmath>
#include <cstring>

#include "davsim/intrinsics/library.h"
#include "davsim/numbers.h"

namespace davsim::execute {
namespace {

/// `Wide` holds a sum of two T without overflow, and closely enough that narrowing it rounds as one operation would.
template <typename T, typename Wide>
void combine_elements(std::byte* destination, const std::byte* source, size_t bytes, Atomic operation) {
    for (size_t at = 0; at + sizeof(T) <= bytes; at += sizeof(T)) {
        T old;
        T incoming;
        std::memcpy(&old, destination + at, sizeof(T));
        std::memcpy(&incoming, source + at, sizeof(T));
        const auto a = static_cast<Wide>(old);      // NOLINT(bugprone-signed-char-misuse): a number
        const auto b = static_cast<Wide>(incoming); // NOLINT(bugprone-signed-char-misuse)
        const bool replaces = std::isnan(b) || (operation == Atomic::Max ? b > a : b < a);
        const T result = operation == Atomic::Add ? static_cast<T>(a + b) : replaces ? incoming : old;
        std::memcpy(destination + at, &result, sizeof(T));
    }
}

using Combiner = void (*)(std::byte*, const std::byte*, size_t, Atomic);

Combiner combiner_for(DataType type) {
    switch (type) {
    case DataType::I8: return combine_elements<int8_t, int32_t>;
    case DataType::I16: return combine_elements<int16_t, int32_t>;
    case DataType::I32: return combine_elements<int32_t, int64_t>;
    case DataType::F16: return combine_elements<numbers::Float16<DataType::F16>, float>;
    case DataType::Bf16: return combine_elements<bfloat16_t, float>;
    case DataType::F32: return combine_elements<float, float>;
    default: return nullptr;
    }
}

} // namespace

void require_supported(AtomicMode mode) {
    if (mode.operation != Atomic::None && combiner_for(mode.type) == nullptr) {
        unsupported("an atomic copy of this element type", "use int8_t, int16_t, int32_t, half, bfloat16_t or float");
    }
}

void write_combined(std::byte* destination, const std::byte* source, size_t bytes, AtomicMode mode) {
    if (mode.operation == Atomic::None) {
        std::memmove(destination, source, bytes);
    } else {
        combiner_for(mode.type)(destination, source, bytes, mode.operation);
    }
}

} // namespace davsim::execute
