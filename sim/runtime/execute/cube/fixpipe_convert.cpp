// A row passes three steps: ReLU, then scaling by a 64-bit word that also holds a shift and an offset, and then the
// conversion to the type of the destination.
#include "runtime/execute/cube/fixpipe_convert.h"

#include <bit>
#include <cfloat>
#include <cstring>

#include "davsim/architecture.h"
#include "davsim/small_floats.h"
#include "runtime/execute/saturation.h"
#include "runtime/execute/vector/formats.h"

namespace davsim::execute {
namespace {

/// The fields of a scale word.
class ScaleWord {
public:
    ScaleWord(const std::byte* word, bool may_shift) : may_shift_(may_shift) {
        std::memcpy(&bits_, word, sizeof bits_);
    }

    float scaled(float value) const { return value * std::bit_cast<float>(field(13, 19) << 13); }
    float scaled(int32_t value) const {
        return scaled(static_cast<float>(may_shift_ && field(36, 1) != 0 ? shifted(value) : value));
    }
    int16_t shifted(int32_t value) const { return std::clamp(value >> (field(32, 4) + 1), INT16_MIN, INT16_MAX); }

    /// The value is rounded into 9 bits before the offset joins it.
    std::byte to_byte(float value) const {
        // From 2^23 on a float has no fraction, so the sum rounds to nearest, ties to even.
        constexpr float rounder = 0x1.8p23F;
        const float whole = std::isnan(value) ? 0 : std::clamp(value, -256.0F, 255.0F) + rounder - rounder;
        const int offset = static_cast<int32_t>(field(37, 9) << 23) >> 23;
        const int least = field(46, 1) != 0 ? INT8_MIN : 0;
        return static_cast<std::byte>(std::clamp(static_cast<int>(whole) + offset, least, least + UINT8_MAX));
    }

private:
    uint32_t field(unsigned first_bit, unsigned bits) const { return bits_ >> first_bit & ((1U << bits) - 1); }

    uint64_t bits_ = 0;
    bool may_shift_;
};

void rectify(std::span<float> row, DataType type) {
    for (float& value : row) {
        if (type == DataType::I32 ? std::bit_cast<int32_t>(value) < 0 : value <= 0) {
            value = 0;
        }
    }
}

} // namespace

bool Conversion::exists() const {
    using enum DataType;
    const bool is_new = from == F32 ? to == F8E4M3 || to == HiF8 : to == Bf16;
    return (from == F32 || from == I32) &&
           (to == from || to == F16 || to == I8 || to == U8 || to == (from == F32 ? Bf16 : I16) ||
            (is_new && chip_has(Feature::WideFixpipe)));
}

void Conversion::apply(std::span<float> row, const std::byte* scales, size_t scale_step, std::byte* result) const {
    if (relu) {
        rectify(row, from);
    }
    if (scaled) {
        const bool may_shift = !chip_has(Feature::WideFixpipe);
        for (size_t i = 0; i < row.size(); ++i) {
            const ScaleWord word(scales + i * scale_step * sizeof(uint64_t), may_shift);
            if (to == DataType::I16) {
                const int16_t narrow = word.shifted(std::bit_cast<int32_t>(row[i]));
                std::memcpy(result + i * sizeof narrow, &narrow, sizeof narrow);
                continue;
            }
            row[i] = from == DataType::I32 ? word.scaled(std::bit_cast<int32_t>(row[i])) : word.scaled(row[i]);
            if (to == DataType::I8 || to == DataType::U8) {
                result[i] = word.to_byte(row[i]);
            }
        }
    }
    const auto limit_to = [&](float largest) {
        if (saturate || from == DataType::I32) {
            saturate_floats(row, largest);
        }
    };
    switch (to) {
    case DataType::F16:
        limit_to(largest_half);
        float_to_half(row.data(), result, row.size());
        break;
    case DataType::Bf16:
        limit_to(largest_bfloat16);
        float_to_bfloat16(row.data(), result, row.size());
        break;
    case DataType::F8E4M3:
    case DataType::HiF8:
        limit_to(FLT_MAX);
        std::ranges::transform(row, result, [&](float value) {
            return std::byte{small_float_bits(to, value, usual_rounding(to), saturate)};
        });
        break;
    case DataType::F32: limit_to(FLT_MAX); [[fallthrough]];
    case DataType::I32: std::memcpy(result, row.data(), row.size_bytes()); break;
    default: break;
    }
}

} // namespace davsim::execute
