// The core's control register. Most of its bits are modes that other calls set one at a time, and that are kept with
// the Vector unit's or the Cube's state. So a read gathers the bits from there, and a write hands them back.
#include "ascendc/control_register.h"

#include <bit>

#include <fmt/core.h>

#include "ascendc/cce_scalar.h"
#include "common/base/names.h"
#include "davsim/architecture.h"
#include "runtime/api/cube/fields.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

enum class ControlBit : uint8_t {
    Hf32 = 46,
    Hf32TiesToZero = 47,
    NoSaturation = no_saturation_bit,
    CachedUbReads = 49,
    ColumnMajorProduct = 51,
    CounterMode = 56,
    WrappingCasts = 59,
    GlobalSaturation = global_saturation_bit,
};

constexpr uint64_t bit(ControlBit which, bool is_set = true) { return uint64_t{is_set} << index_of(which); }

/// These change no value, and no time in the model.
constexpr uint64_t inert_control_bits = bit(ControlBit::CachedUbReads) | bit(ControlBit::ColumnMajorProduct);

/// The bits that are kept nowhere else.
struct OwnControlBits {
    uint64_t inert = 0;
    bool saturation_is_global = chip_has(Feature::RegisterVectors);
};

/// Stops unless SetCtrlSpr and GetCtrlSpr reach this field on this chip.
void require_control_field(const char* call, int first_bit, int last_bit) {
    const bool is_950_bit = first_bit == 45 || first_bit == 50 || first_bit == 53 || first_bit == 59 || first_bit == 60;
    if (first_bit == last_bit &&
        (first_bit == no_saturation_bit || (is_950_bit && chip_has(Feature::RegisterVectors)))) {
        return;
    }
    if (chip_has(Feature::RegisterVectors)) {
        unsupported(fmt::format("{} on bits {} to {}", call, first_bit, last_bit).c_str(),
                    "for atomic copies, call SetAtomicAdd and its kin");
    }
    unsupported(fmt::format("{} on any bit but 48", call).c_str(), "Atlas A2 offers no other");
}

} // namespace

uint64_t control_register() {
    using enum ControlBit;
    const auto& vector = core_state<VectorState>();
    const auto& product = core_state<ProductRegisters>();
    return core_state<OwnControlBits>().inert | bit(Hf32, product.hf32) | bit(Hf32TiesToZero, product.ties_to_zero) |
           bit(NoSaturation, !vector.saturate_floats) | bit(CounterMode, vector.mode == AscendC::MaskMode::COUNTER) |
           bit(WrappingCasts, !vector.saturate_casts) |
           bit(GlobalSaturation, core_state<OwnControlBits>().saturation_is_global);
}

void set_control_register(uint64_t bits) {
    using enum ControlBit;
    const LibraryCall call;
    const auto has = [&](ControlBit which) { return (bits & bit(which)) != 0; };
    auto& vector = core_state<VectorState>();
    vector.saturate_floats = !has(NoSaturation);
    vector.saturate_casts = !has(WrappingCasts);
    vector.mode = has(CounterMode) ? AscendC::MaskMode::COUNTER : AscendC::MaskMode::NORMAL;
    core_state<ProductRegisters>() = {has(Hf32), has(Hf32TiesToZero)};
    core_state<OwnControlBits>().inert = bits & inert_control_bits;
    core_state<OwnControlBits>().saturation_is_global = has(GlobalSaturation) && chip_has(Feature::RegisterVectors);
    if (const uint64_t unknown = bits & ~control_register(); unknown != 0) {
        unsupported(fmt::format("set_ctrl with bit {}", std::countr_zero(unknown)).c_str(),
                    "davsim has bits 46 to 49, 51, 56 and 59, and the Ascend 950's 60");
    }
}

int64_t control_field(int first_bit, int last_bit) {
    const LibraryCall call;
    require_control_field("GetCtrlSpr", first_bit, last_bit);
    return static_cast<int64_t>(control_register() >> first_bit & 1);
}

void set_control_field(int first_bit, int last_bit, int64_t value) {
    const LibraryCall call;
    require_control_field("SetCtrlSpr", first_bit, last_bit);
    set_control_register((value & 1) != 0 ? sbitset1(control_register(), first_bit)
                                          : sbitset0(control_register(), first_bit));
}

} // namespace davsim::ascendc
