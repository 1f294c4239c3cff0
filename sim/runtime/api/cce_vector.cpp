// The address registers VA0 to VA7. Each holds eight addresses in UB, and scatter_vnchwconv takes a pair of them as its
// 16 source blocks and another pair as its 16 destination blocks.
#include "ascendc/cce_vector.h"

#include <algorithm>

namespace davsim::ascendc {
namespace {

struct AddressRegisters {
    uint64_t addresses[(VA7 + 1) * blocks_per_repeat] = {};

    uint64_t* from(ub_addr8_t which) { return addresses + size_t{which} * blocks_per_repeat; }
};

} // namespace

void set_address_register(ub_addr8_t which, const uint64_t* addresses) {
    const LibraryCall call(LibraryCost::Call);
    std::copy_n(addresses, blocks_per_repeat, core_state<AddressRegisters>().from(which));
}

void transpose_registers(DataType type, ub_addr8_t d, ub_addr8_t a, const AscendC::TransDataTo5HDParams& params) {
    const LibraryCall call;
    if (d % 2 != 0 || a % 2 != 0) {
        unsupported("scatter_vnchwconv on an odd register", "each side is a pair: name VA0, VA2, VA4 or VA6");
    }
    auto& registers = core_state<AddressRegisters>();
    transpose_lists(type, registers.from(d), registers.from(a), params);
}

} // namespace davsim::ascendc
