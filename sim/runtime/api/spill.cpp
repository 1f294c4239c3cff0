// The SPM buffer: global memory that a TPipe spills UB into.
#include <string>

#include <fmt/core.h>

#include "ascendc/data_copy.h"
#include "ascendc/pipe.h"
#include "common/base/units.h"

namespace davsim::ascendc {
namespace {

struct SpillSpace {
    Address start;
    int64_t bytes = 0;
};

} // namespace

void init_spill(Address workspace, int32_t bytes) {
    const LibraryCall call(LibraryCost::Call);
    core_state<SpillSpace>() = {workspace, bytes};
}

void spill(Address local, const AscendC::DataCopyParams& params, int32_t offset_bytes, bool is_write) {
    const LibraryCall call;
    const SpillSpace& space = core_state<SpillSpace>();
    const int64_t gap = is_write ? params.dstStride : params.srcStride;
    const int64_t end_bytes = offset_bytes + (params.blockCount * (params.blockLen + gap) - gap) * block_bytes;
    if (offset_bytes < 0 || end_bytes > space.bytes) {
        const std::string message = fmt::format("the copy takes bytes {} to {} of an SPM buffer that has {} B",
                                                offset_bytes, end_bytes, space.bytes);
        stop({.kind = Fault::OutOfBounds, .message = message.c_str(), .fix = "call InitSpmBuffer with enough bytes"});
    }
    // The manual's examples set no flags around a spill, and do not say which pipes it waits for.
    barrier_all();
    const Address kept = space.start + offset_bytes;
    data_copy(is_write ? kept : local, is_write ? local : kept, params);
    barrier_all();
}

void spill(Address local, uint32_t bytes, int32_t offset_bytes, bool is_write) {
    const LibraryCall call;
    spill(local, {1, ceil_div<int64_t>(bytes, block_bytes), 0, 0}, offset_bytes, is_write);
}

} // namespace davsim::ascendc
