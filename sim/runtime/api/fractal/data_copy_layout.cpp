// The forms of DataCopy that change a layout or a type: between rows (ND) and fractals (NZ), into the bias table and
// the FixPipe's buffer, and from L1 to a Vector core. Each checks its fields against the manual's bounds, and turns
// their blocks and elements into bytes.
#include <optional>

#include "ascendc/ascend950/cube.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/rules.h"
#include "runtime/api/matmul/tscm.h"

namespace davsim::ascendc {

namespace {

struct NzPlacement {
    std::optional<uint64_t> config;
};

template <typename Length, typename Stride>
NdToNz layout_of(const ToNzFields<Length, Stride>& params, Memory destination, uint32_t element_bytes) {
    // A stride is checked only if the copy is large enough to use it.
    if (params.nValue > 1 && sizeof(Stride) == sizeof(uint16_t)) {
        checked(Rule::ToNzRowStride, params.srcDValue);
    }
    if (params.dValue * element_bytes > block_bytes) {
        checked(Rule::ToNzStripStride, params.dstNzC0Stride);
    }
    if (params.ndNum > 1 && destination == Memory::L1) {
        checked(Rule::ToNzMatrixStride, params.dstNzMatrixStride);
    }
    return {.rows = params.nValue,
            .row_bytes = params.dValue * element_bytes,
            .nd_row_stride_bytes = uint64_t{params.srcDValue} * element_bytes,
            .nz_strip_stride_bytes = params.dstNzC0Stride * block_bytes,
            .nz_row_stride_bytes = params.dstNzNStride * block_bytes,
            .matrices = static_cast<uint16_t>(checked(Rule::ToNzMatrices, params.ndNum)),
            .nd_matrix_stride_bytes = params.srcNdMatrixStride * element_bytes,
            .nz_matrix_stride_bytes = params.dstNzMatrixStride * element_bytes};
}

void copy_to_nz(Address destination, Address source, const NdToNz& layout) {
    if (mm::is_tscm_copy(destination) && layout.rows != 0 && layout.matrices != 0) {
        const uint64_t last_row =
            (layout.matrices - 1) * layout.nd_matrix_stride_bytes + (layout.rows - 1) * layout.nd_row_stride_bytes;
        mm::copy_to_tscm(source, last_row + layout.row_bytes,
                         [=](Address from) { copy_nd_to_nz(destination, from, layout); });
        return;
    }
    copy_nd_to_nz(destination, source, layout);
}

} // namespace

void data_copy_to_nz(Address destination, Address source, const AscendC::Nd2NzParams& params, uint32_t element_bytes) {
    const LibraryCall call;
    copy_to_nz(destination, source, layout_of(params, destination.memory, element_bytes));
}

void data_copy_to_nz(Address destination, Address source, const WideToNzFields& params, uint32_t element_bytes) {
    const LibraryCall call;
    copy_to_nz(destination, source, layout_of(params, destination.memory, element_bytes));
}

void data_copy_columns_to_nz(Address destination, Address source, const WideToNzFields& params,
                             uint32_t element_bytes) {
    const LibraryCall call;
    copy_dn_to_nz(destination, source, layout_of(params, destination.memory, element_bytes), element_bytes);
}

void set_nz_placement(uint64_t config) {
    const LibraryCall call(LibraryCost::Call);
    core_state<NzPlacement>().config = config;
}

void copy_placed_nz(Address to, Address from, NdToNz layout, uint32_t element_bytes, bool by_columns, bool small_c0) {
    const LibraryCall call;
    const std::optional<uint64_t> config = core_state<NzPlacement>().config;
    if (!config) {
        stop({.kind = Fault::Uninitialized,
              .message = "this copy takes the layout in L1 from a register that nothing has set",
              .fix = "call asc_set_gm2l1_nz_para first"});
    }
    if (small_c0) {
        unsupported("A copy with smallc0_en", "pad each row to a block of 32 B");
    }
    const auto field = [&](unsigned number) -> uint32_t { return *config >> (16 * number) & UINT16_MAX; };
    layout.matrices = field(0);
    layout.nz_row_stride_bytes = field(1) * block_bytes;
    layout.nz_strip_stride_bytes = uint64_t{field(2)} * block_bytes;
    layout.nz_matrix_stride_bytes = uint64_t{field(3)} * block_bytes;
    if (by_columns) {
        copy_dn_to_nz(to, from, layout, element_bytes);
    } else {
        copy_nd_to_nz(to, from, layout);
    }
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

void data_copy_to_table(Address destination, Address source, AscendC::DataCopyParams params, DataType widened) {
    const LibraryCall call;
    const bool is_fine = chip_has(Feature::FineTables);
    if (is_fine && destination.memory == Memory::Bias) {
        checked(Rule::BiasUnits, params.blockLen);
    }
    const uint32_t entry_bytes = cube::table_entry_bytes(destination.memory) / (is_fine ? 2 : 1);
    cube::Runs runs{params.blockCount, params.blockLen * entry_bytes, params.dstStride * entry_bytes,
                    params.srcStride * block_bytes};
    // The bias table takes gaps, but the FixPipe's buffer takes strides.
    if (destination.memory == Memory::Bias) {
        runs.to_stride_bytes += runs.bytes * (widened == DataType::None ? 1 : 2);
        runs.from_stride_bytes += runs.bytes;
    }
    cube::load_table(destination, source, runs, widened);
}

void data_copy_to_vector_core(Address destination, Address source, AscendC::DataCopyParams params, uint8_t sub_block) {
    const LibraryCall call;
    const uint32_t bytes = params.blockLen * block_bytes;
    cube::copy_to_vector_core(destination, source,
                              {static_cast<uint32_t>(checked(Rule::BurstCount, params.blockCount)), bytes,
                               bytes + params.dstStride * block_bytes, bytes + params.srcStride * block_bytes},
                              sub_block);
}

} // namespace davsim::ascendc
