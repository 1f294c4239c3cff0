// The forms of DataCopy that change a layout or a type, lowered to the intrinsics.
#include "ascendc/data_copy_layout.h"

#include "davsim/intrinsics/fractal.h"
#include "davsim/rules.h"
#include "runtime/api/matmul/tscm.h"

namespace davsim::ascendc {

void data_copy_to_nz(Address destination, Address source, const AscendC::Nd2NzParams& params, uint32_t element_bytes) {
    const LibraryCall call;
    // A stride counts only where it is taken.
    if (params.nValue > 1) {
        checked(Rule::ToNzRowStride, params.srcDValue);
    }
    if (params.dValue * element_bytes > block_bytes) {
        checked(Rule::ToNzStripStride, params.dstNzC0Stride);
    }
    if (params.ndNum > 1 && destination.memory == Memory::L1) {
        checked(Rule::ToNzMatrixStride, params.dstNzMatrixStride);
    }
    const NdToNz layout{.rows = params.nValue,
                        .row_bytes = params.dValue * element_bytes,
                        .nd_row_stride_bytes = params.srcDValue * element_bytes,
                        .nz_strip_stride_bytes = params.dstNzC0Stride * block_bytes,
                        .nz_row_stride_bytes = params.dstNzNStride * block_bytes,
                        .matrices = static_cast<uint16_t>(checked(Rule::ToNzMatrices, params.ndNum)),
                        .nd_matrix_stride_bytes = params.srcNdMatrixStride * element_bytes,
                        .nz_matrix_stride_bytes = params.dstNzMatrixStride * element_bytes};
    if (mm::is_tscm_copy(destination) && layout.rows != 0 && layout.matrices != 0) {
        const uint64_t last_row =
            (layout.matrices - 1) * layout.nd_matrix_stride_bytes + (layout.rows - 1) * layout.nd_row_stride_bytes;
        mm::copy_to_tscm(source, last_row + layout.row_bytes,
                         [=](Address from) { copy_nd_to_nz(destination, from, layout); });
        return;
    }
    copy_nd_to_nz(destination, source, layout);
}

void data_copy_to_nd(Address destination, Address source, const AscendC::Nz2NdParamsFull& params,
                     uint32_t element_bytes) {
    const LibraryCall call;
    constexpr uint32_t side = 16;
    const uint32_t strip_bytes = side * element_bytes;
    checked(Rule::ToNdMatrices, params.ndNum);
    checked(Rule::ToNdColumns, params.dValue);
    if (params.dValue > side) {
        checked(Rule::ToNdStripStride, params.srcNStride);
    }
    if (params.ndNum > 1) {
        checked(Rule::ToNdMatrixStride, params.srcNdMatrixStride);
    }
    const AtomicMode atomic = atomic_mode();
    copy_nz_to_nd(destination, source,
                  {.rows = params.nValue,
                   .row_bytes = params.dValue * element_bytes,
                   .nd_row_stride_bytes = params.dstDStride * element_bytes,
                   .nz_strip_stride_bytes = params.srcNStride * strip_bytes,
                   .strip_bytes = strip_bytes,
                   .matrices = params.ndNum,
                   .nd_matrix_stride_bytes = params.dstNdMatrixStride * element_bytes,
                   .nz_matrix_stride_bytes = params.srcNdMatrixStride * side * strip_bytes},
                  atomic.operation, atomic.type);
}

void data_copy_to_table(Address destination, Address source, AscendC::DataCopyParams params, bool widen) {
    const LibraryCall call;
    const uint32_t entry_bytes = cube::table_entry_bytes(destination.memory);
    cube::Runs runs{params.blockCount, params.blockLen * entry_bytes, params.dstStride * entry_bytes,
                    params.srcStride * block_bytes};
    // The bias table takes gaps, but the FixPipe's buffer takes strides.
    if (destination.memory == Memory::Bias) {
        runs.to_stride_bytes += runs.bytes * (widen ? 2 : 1);
        runs.from_stride_bytes += runs.bytes;
    }
    cube::load_table(destination, source, runs, widen);
}

} // namespace davsim::ascendc
