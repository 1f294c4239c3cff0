// The scalar unit's registers, and the variables that a kernel declares in its local memories.
#include "ascendc/cce_scalar.h"

#include <array>
#include <bit>
#include <map>

#include <fmt/core.h>

#include "ascendc/cce_copy.h"
#include "ascendc/control_register.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "runtime/api/cube/fields.h"
#include "runtime/api/signal_scope.h"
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

struct ScalarRegisters {
    uint64_t inert_control = 0;
    bool saturation_is_global = chip_has(Feature::RegisterVectors);
    uint64_t store_atomic = ATOMIC_NONE;
    uint64_t flags_address = 0;
};

void require_control_field(const char* call, int first_bit, int last_bit) {
    const bool is_later = first_bit == 45 || first_bit == 50 || first_bit == 53 || first_bit == 59 || first_bit == 60;
    if (first_bit == last_bit && (first_bit == no_saturation_bit || (is_later && chip_has(Feature::RegisterVectors)))) {
        return;
    }
    if (chip_has(Feature::RegisterVectors)) {
        unsupported(fmt::format("{} on bits {} to {}", call, first_bit, last_bit).c_str(),
                    "for atomic copies, call SetAtomicAdd and its kin");
    }
    unsupported(fmt::format("{} on any bit but 48", call).c_str(), "Atlas A2 offers no other");
}

struct LocalVariables {
    std::map<const char*, uint64_t> offsets_bytes;
    std::array<uint64_t, memory_count> ends_bytes{};
};

} // namespace

uint64_t control_register() {
    using enum ControlBit;
    const auto& vector = core_state<VectorState>();
    const auto& product = core_state<ProductRegisters>();
    return core_state<ScalarRegisters>().inert_control | bit(Hf32, product.hf32) |
           bit(Hf32TiesToZero, product.ties_to_zero) | bit(NoSaturation, !vector.saturate_floats) |
           bit(CounterMode, vector.mode == AscendC::MaskMode::COUNTER) | bit(WrappingCasts, !vector.saturate_casts) |
           bit(GlobalSaturation, core_state<ScalarRegisters>().saturation_is_global);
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
    core_state<ScalarRegisters>().inert_control = bits & inert_control_bits;
    core_state<ScalarRegisters>().saturation_is_global = has(GlobalSaturation) && chip_has(Feature::RegisterVectors);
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

void set_store_atomic_register(uint64_t config) {
    const LibraryCall call;
    core_state<ScalarRegisters>().store_atomic = config;
}

uint64_t store_atomic_register() { return core_state<ScalarRegisters>().store_atomic; }

void store_atomically(Address address, DataType type, uint64_t bits) {
    using enum DataType;
    const LibraryCall call;
    constexpr DataType types[] = {None, F32, F16, I16, I32, I8, Bf16};
    const uint64_t config = store_atomic_register();
    if (config == ATOMIC_NONE) {
        store(address, bits_of(type) / 8, bits);
    } else if (config < std::size(types) && bits_of(types[config]) == bits_of(type)) {
        add_atomically(address, types[config], bits);
    } else {
        unsupported("st_atomic of another type than set_st_atomic_cfg named", "name the value's type, and ATOMIC_SUM");
    }
}

void set_sync_address(uint64_t address) { core_state<ScalarRegisters>().flags_address = address; }

uint64_t sync_address() { return core_state<ScalarRegisters>().flags_address; }

void store_to_device(Address address, unsigned bytes, uint64_t bits) {
    const LibraryCall call;
    if (address.value != 0 && address.value == sync_address()) {
        // The only way to set a flag from the scalar unit. The bits are as for ffts_cross_core_sync.
        signal_cores(signal_scope(bits >> 4 & 0x3), Pipe::Scalar, bits >> 8 & 0xf);
    } else {
        store(address, bytes, bits, true);
    }
}

void note_cube_memory() {}

uint64_t place_variable(Memory memory, const char* name, uint64_t bytes, uint64_t alignment) {
    const LibraryCall call;
    auto& variables = core_state<LocalVariables>();
    uint64_t& end_bytes = variables.ends_bytes[index_of(memory)];
    const uint64_t unit_bytes = memory == Memory::Ub || memory == Memory::L1     ? block_bytes
                                : memory == Memory::L0C                          ? 2 * fractal_bytes
                                : memory == Memory::L0A || memory == Memory::L0B ? fractal_bytes
                                                                                 : cube::table_entry_bytes(memory);
    const auto [place, is_new] =
        variables.offsets_bytes.try_emplace(name, round_up(end_bytes, std::max(unit_bytes, alignment)));
    if (is_new) {
        end_bytes = place->second + bytes;
        declare_buffer({place->second, memory}, round_up(bytes, unit_bytes));
    }
    return place->second;
}

} // namespace davsim::ascendc
