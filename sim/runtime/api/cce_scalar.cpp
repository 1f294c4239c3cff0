// The scalar unit's registers, and the variables that a kernel declares in its local memories.
#include "ascendc/cce_scalar.h"

#include <algorithm>
#include <array>
#include <map>

#include "ascendc/cce_copy.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/intrinsics/cube.h"
#include "davsim/intrinsics/fractal.h"
#include "runtime/api/signal_scope.h"

namespace davsim::ascendc {
namespace {

struct ScalarRegisters {
    uint64_t store_atomic = ATOMIC_NONE;
    uint64_t flags_address = 0;
};

struct LocalVariables {
    std::map<const char*, uint64_t> offsets_bytes;
    std::array<uint64_t, memory_count> ends_bytes{};
};

} // namespace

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
        // A store to this address is how the scalar unit sets a cross-core flag. Bits 4 and 5 hold the mode and bits 8
        // to 11 the id, as for ffts_cross_core_sync.
        signal_cores(signal_scope(bits >> 4 & 0x3), Pipe::Scalar, bits >> 8 & 0xf);
    } else {
        store(address, bytes, bits, true);
    }
}

void note_cube_memory() {}

/// Variables are laid out from the start of their memory, in the order of their first use.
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
