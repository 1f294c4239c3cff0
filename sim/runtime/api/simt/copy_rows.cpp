#include "c_api/ascend950.h"

namespace davsim::simt {

void copy_rows(Address destination, Address source, const Bursts& bursts, const Padding& padding,
               bool pads_with_constant) {
    const LibraryCall call;
    if (pads_with_constant || padding.left_bytes != 0 || padding.right_bytes != 0) {
        unsupported("asc_copy_gm2ub_align with padding", "DataCopyPad pads");
    }
    const bool loads = destination.memory == Memory::Ub;
    if (bursts.count > 1 && (loads ? bursts.destination_stride_bytes : bursts.source_stride_bytes) % block_bytes != 0) {
        unsupported("a copy whose rows in UB are not a multiple of 32 B apart", "pad each row to 32 B");
    }
    copy_padded(destination, source, bursts, padding);
}

} // namespace davsim::simt
