// Copies between the ND layout, which is plain rows, and the NZ layout, in which a matrix is cut into upright strips of
// one block and each strip lies in one piece. DN is ND by columns.
#include <algorithm>
#include <cstring>

#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/copy/atomic.h"
#include "runtime/execute/fractal/route.h"

namespace davsim::execute {
namespace {

/// One side of a matrix that moves strip by strip. The last strip may be narrow.
void add_strips(isa::Shape& shape, isa::Region model, uint32_t row_bytes, uint32_t strip_bytes, isa::Dimension rows,
                int64_t strip_stride_bytes, isa::Dimension matrices) {
    const uint32_t whole_strips = row_bytes / strip_bytes;
    model.run_bytes = strip_bytes;
    model.dimensions = {rows, steps(whole_strips, strip_stride_bytes), matrices};
    shape.regions.push_back(model);
    model.offset_bytes = whole_strips * strip_stride_bytes;
    model.run_bytes = row_bytes % strip_bytes;
    model.dimensions = {rows, matrices};
    shape.regions.push_back(model);
}

struct RowsToStrips {
    NdToNz layout;
    Route route;

    isa::Shape describe() const {
        route.require("An ND-to-NZ copy", {Memory::Global}, {Memory::L1, Memory::Ub});
        const uint64_t strips = ceil_div(layout.row_bytes, block_bytes);
        const uint64_t rows = uint64_t{layout.rows} * layout.matrices;
        // Only the path to L1 scatters a row itself. The one to UB takes a burst for each block.
        const bool by_rows = route.to == Memory::L1;
        isa::Shape shape = route.transfer("DataCopy", isa::Reformat::NdToNz, by_rows ? rows : rows * strips,
                                          rows * strips * block_bytes);
        shape.regions = {route.written(block_bytes, {steps(layout.rows, layout.nz_row_stride_bytes),
                                                     steps(strips, layout.nz_strip_stride_bytes),
                                                     steps(layout.matrices, layout.nz_matrix_stride_bytes)})};
        const isa::Dimension nd_rows = steps(layout.rows, layout.nd_row_stride_bytes);
        const isa::Dimension nd_matrices = steps(layout.matrices, layout.nd_matrix_stride_bytes);
        if (by_rows) {
            shape.regions.push_back(route.read(layout.row_bytes, {nd_rows, nd_matrices}));
        } else {
            add_strips(shape, route.read(0), layout.row_bytes, block_bytes, nd_rows, block_bytes, nd_matrices);
        }
        return shape;
    }

    void apply(const Operands& at) const {
        // Rows that are far apart defeat the host's prefetcher, and would evict one another from its first cache.
        constexpr uint64_t rows_ahead = 24;
        constexpr int to_second_cache = 2;
        const NdToNz copy = layout;
        const uint32_t tail_bytes = copy.row_bytes % block_bytes;
        const uint64_t ahead_bytes = rows_ahead * copy.nd_row_stride_bytes;
        for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
            for (uint64_t row = 0; row < copy.rows; ++row) {
                std::byte* to = at[0] + matrix * copy.nz_matrix_stride_bytes + row * copy.nz_row_stride_bytes;
                const std::byte* from = at[1] + matrix * copy.nd_matrix_stride_bytes + row * copy.nd_row_stride_bytes;
                for (uint32_t strip = 0; strip < copy.row_bytes / block_bytes; ++strip) {
                    __builtin_prefetch(from + ahead_bytes, 0, to_second_cache);
                    std::memcpy(to, from, block_bytes);
                    to += copy.nz_strip_stride_bytes;
                    from += block_bytes;
                }
                if (tail_bytes != 0) {
                    std::memset(to, 0, block_bytes);
                    std::memcpy(to, from, tail_bytes);
                }
            }
        }
    }
};

struct ColumnsToStrips {
    NdToNz layout;
    Route route;
    uint64_t element_bytes;

    uint64_t columns() const { return layout.row_bytes / element_bytes; }

    isa::Shape describe() const {
        require_feature(Feature::NzInL0A, "A DN-to-NZ copy", "copy with Nd2NzParams, and transpose on the way to L0");
        route.require("A DN-to-NZ copy", {Memory::Global}, {Memory::L1});
        isa::Shape shape = RowsToStrips{layout, route}.describe();
        shape.transfer.bursts = columns() * layout.matrices;
        shape.regions.back() =
            route.read(layout.rows * element_bytes, {steps(columns(), layout.nd_row_stride_bytes),
                                                     steps(layout.matrices, layout.nd_matrix_stride_bytes)});
        return shape;
    }

    void apply(const Operands& at) const {
        for (uint64_t matrix = 0; matrix < layout.matrices; ++matrix) {
            for (uint64_t done = 0; done < round_up(layout.row_bytes, block_bytes); done += element_bytes) {
                std::byte* to = at[0] + matrix * layout.nz_matrix_stride_bytes +
                                done / block_bytes * layout.nz_strip_stride_bytes + done % block_bytes;
                const uint64_t column =
                    matrix * layout.nd_matrix_stride_bytes + done / element_bytes * layout.nd_row_stride_bytes;
                for (uint64_t row = 0; row < layout.rows; ++row, to += layout.nz_row_stride_bytes) {
                    if (done < layout.row_bytes) {
                        std::memcpy(to, at[1] + column + row * element_bytes, element_bytes);
                    } else {
                        std::memset(to, 0, element_bytes);
                    }
                }
            }
        }
    }
};

struct StripsToRows {
    NzToNd layout;
    Route route;
    AtomicMode atomic;
    std::array<uint8_t, 6> unused{};

    isa::Shape describe() const {
        route.require("An NZ-to-ND copy", {Memory::Ub}, {Memory::Global});
        require_supported(atomic);
        if (layout.strip_bytes == 0) {
            unsupported("An NZ-to-ND copy of strips that have no width");
        }
        const uint64_t rows = uint64_t{layout.rows} * layout.matrices;
        isa::Shape shape =
            route.transfer("DataCopy", isa::Reformat::NzToNd, rows * ceil_div(layout.row_bytes, layout.strip_bytes),
                           rows * layout.row_bytes);
        shape.transfer.atomic = atomic.operation;
        isa::Region written = route.written(0);
        written.access = access_of(atomic);
        add_strips(shape, written, layout.row_bytes, layout.strip_bytes, steps(layout.rows, layout.nd_row_stride_bytes),
                   layout.strip_bytes, steps(layout.matrices, layout.nd_matrix_stride_bytes));
        add_strips(shape, route.read(0), layout.row_bytes, layout.strip_bytes, steps(layout.rows, layout.strip_bytes),
                   layout.nz_strip_stride_bytes, steps(layout.matrices, layout.nz_matrix_stride_bytes));
        return shape;
    }

    void apply(const Operands& at) const {
        for (uint64_t matrix = 0; matrix < layout.matrices; ++matrix) {
            for (uint64_t row = 0; row < layout.rows; ++row) {
                std::byte* to = at[0] + matrix * layout.nd_matrix_stride_bytes + row * layout.nd_row_stride_bytes;
                const std::byte* from = at[1] + matrix * layout.nz_matrix_stride_bytes + row * layout.strip_bytes;
                for (uint64_t done = 0; done < layout.row_bytes; done += layout.strip_bytes) {
                    write_combined(to + done, from, std::min<uint64_t>(layout.strip_bytes, layout.row_bytes - done),
                                   atomic);
                    from += layout.nz_strip_stride_bytes;
                }
            }
        }
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void copy_nd_to_nz(Address to, Address from, const NdToNz& layout) {
    const LibraryCall call;
    execute::issue(execute::RowsToStrips{layout, execute::Route::between(to, from)}, to, from);
}

void copy_dn_to_nz(Address to, Address from, const NdToNz& layout, uint32_t element_bytes) {
    const LibraryCall call;
    execute::issue(execute::ColumnsToStrips{layout, execute::Route::between(to, from), element_bytes}, to, from);
}

void copy_nz_to_nd(Address to, Address from, const NzToNd& layout, Atomic atomic, DataType type) {
    const LibraryCall call;
    execute::issue(execute::StripsToRows{layout, execute::Route::between(to, from), {atomic, type}}, to, from);
}

} // namespace davsim
