// Checks a Matmul's settings, and works out the geometry of its product: the order of the tiles, and where each lies in
// C.
//
// The tiling's iterateOrder names the axis along which the tiles advance first, the fast one. The slow axis is cut into
// groups of stepM or stepN tiles, which one load into L1 can cover. The order is: for each group, for each tile of the
// fast axis, each tile of the group.
#include "runtime/api/matmul/problem.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/rules.h"

namespace davsim::mm {
namespace {

void require_known_types(const Problem& problem) {
    const Spec& spec = problem.spec();
    using enum DataType;
    const auto is_one_of = [](DataType type, std::initializer_list<DataType> types) {
        return std::ranges::count(types, type) > 0;
    };
    // Mmad judges the small floats.
    if (!is_small_float(spec.a.type) &&
        (spec.a.type != spec.b.type || !is_one_of(spec.a.type, {F16, Bf16, F32, I8, I4}))) {
        unsupported("A Matmul with these types of A and B",
                    "On Atlas A2 both are half, bfloat16_t, float, int8_t or int4b_t");
    }
    const bool sums_floats = problem.sum_type() == F32;
    const bool is_wide_result = sums_floats ? is_one_of(spec.c.type, {F8E4M3, HiF8}) : spec.c.type == Bf16;
    if (!(sums_floats ? is_one_of(spec.c.type, {F32, F16, Bf16, I8, U8})
                      : is_one_of(spec.c.type, {I32, F16, I8, U8})) &&
        !(is_wide_result && chip_has(Feature::WideFixpipe))) {
        unsupported("A Matmul with this type of C",
                    "Floats give float, half, bfloat16_t or int8_t; integers give int32_t, half or int8_t");
    }
    const bool is_widened = spec.bias.type == F16 || (spec.bias.type == Bf16 && chip_has(Feature::FineTables));
    if (problem.bias && spec.bias.type != problem.sum_type() && !(sums_floats && is_widened)) {
        unsupported("A Matmul with this type of bias", "Floats take a float or half bias; integers take int32_t");
    }
    if (problem.is_scaled() && !problem.scales && !problem.settings.has_scale) {
        stop_with(Fault::Uninitialized, "The Matmul's type of C needs a scale, and it has none",
                  "Call SetQuantScalar or SetQuantVector first");
    }
}

void require_known_options(const Problem& problem) {
    using enum CubeFormat;
    const Spec& spec = problem.spec();
    const MatmulConfig& config = problem.config();
    const bool is_wide = chip_has(Feature::WideFixpipe);
    const auto is_plain = [&](CubeFormat format) {
        return format == ND || format == NZ || format == ND_ALIGN || (format == COLUMN_MAJOR && is_wide);
    };
    const std::pair<bool, const char*> refusals[] = {
        {!is_plain(spec.a.format) && spec.a.format != VECTOR, "This CubeFormat for Matmul's A on this chip"},
        {!is_plain(spec.b.format), "This CubeFormat for Matmul's B on this chip"},
        {!is_plain(spec.c.format), "This CubeFormat for Matmul's C on this chip"},
        {problem.type() == DataType::I4 && problem.a.rows_along_k, "A transposed A of int4b_t on Atlas A2"},
        {config.intraBlockPartSum, "MatmulConfig::intraBlockPartSum"},
        {is_split(spec) && !chip_has_path(Memory::L0C, Memory::Ub), "A policy that splits the result on Atlas A2"},
        {config.enableRelu && !is_wide, "MatmulConfig::enableRelu on Atlas A2"},
        {config.isCO1Shared, "MatmulConfig::isCO1Shared"},
        {config.bmmOutMode != BatchOutMode::SINGLE_BATCH, "MatmulConfig::bmmOutMode"},
        {problem.sparse_index && (problem.type() != DataType::I8 || problem.b.rows_along_k || problem.b.is_nz),
         "A sparse Matmul whose B is not a transposed ND matrix of int8_t"},
    };
    for (const auto& [applies, what] : refusals) {
        if (applies) {
            unsupported(what);
        }
    }
}

void require_base_block(const Problem& problem) {
    const TCubeTiling& tiling = problem.tiling();
    if (tiling.baseM <= 0 || tiling.baseN <= 0 || tiling.baseK <= 0) {
        stop_with(Fault::Uninitialized, "The Matmul's tiling has no base block",
                  "Pass what GetTiling made to REGIST_MATMUL_OBJ or Init, and check that GetTiling did not return -1");
    }
    if (tiling.baseM % fractal_rows != 0 || tiling.baseN % fractal_rows != 0 ||
        tiling.baseK % std::min(fractal_rows, elements_per_block(problem.type())) != 0) {
        stop_with(Fault::Misaligned,
                  fmt::format("The Matmul's base block is {} x {} x {}, which is not made of whole fractals",
                              tiling.baseM, tiling.baseN, tiling.baseK),
                  "Make baseM, baseN and baseK multiples of 16");
    }
    if (problem.has_mx_scales() && tiling.baseK % cube::scale_block_depth != 0) {
        stop_with(Fault::Misaligned, "The Matmul has MX scales, and a baseK of " + std::to_string(tiling.baseK),
                  "Make it a multiple of 64, as GetTiling does after SetMadType(MatrixMadType::MXMODE)");
    }
}

/// The elements along the outer axis and along K of what `source` points into.
std::pair<int64_t, int64_t> extents_of(const Settings& settings, const Source& source, bool is_a) {
    const TCubeTiling& tiling = settings.tiling;
    // Local memory holds this core's part alone.
    if (source.at.memory == Memory::L1 || (source.from_ub && !settings.has_org_shape)) {
        return {is_a ? tiling.singleCoreM : tiling.singleCoreN, tiling.singleCoreK};
    }
    return {is_a ? tiling.M : tiling.N, is_a ? tiling.Ka : tiling.Kb};
}

Matrix scale_matrix_of(const Settings& settings, const ScaleSource& source, bool is_a) {
    if (!source.is_set) {
        stop_with(Fault::Uninitialized,
                  is_a ? "The Matmul has no MX scales for A" : "The Matmul has no MX scales for B",
                  "Call SetTensorScaleA and SetTensorScaleB first");
    }
    const bool is_nz = source.format == CubeFormat::NZ;
    if (source.at.memory == Memory::L1 && !is_nz) {
        unsupported("MX scales in TSCM that are not NZ");
    }
    const auto [outer, k] = extents_of(settings, source, is_a);
    const bool rows_along_k = source.format == CubeFormat::ND && is_a == source.transposed;
    return {source.at, is_nz, rows_along_k, rows_along_k ? outer : ceil_div<int64_t>(k, cube::scale_block_depth)};
}

Matrix matrix_of(const Settings& settings, Input input) {
    const Source& source = settings.inputs[input];
    const bool is_a = input == MatrixA;
    if (!source.is_set) {
        stop_with(Fault::Uninitialized, is_a ? "The Matmul has no matrix A" : "The Matmul has no matrix B",
                  "Call SetTensorA and SetTensorB first");
    }
    const OperandType& type = is_a ? settings.spec->a : settings.spec->b;
    check_rule(Rule::MatmulTranspose, type.may_transpose || !source.transposed);
    const bool in_l1 = source.at.memory == Memory::L1;
    const auto [outer, k] = extents_of(settings, source, is_a);
    const bool is_turned = source.transposed != (type.format == CubeFormat::COLUMN_MAJOR);

    Matrix matrix{.at = source.at,
                  .is_nz = type.format == CubeFormat::NZ,
                  .rows_along_k = is_a == is_turned && type.format != CubeFormat::VECTOR,
                  .shared = type.shared};
    if (in_l1 && !matrix.is_nz) {
        unsupported("A Matmul operand in TSCM that is not NZ");
    }
    if (matrix.is_nz) {
        matrix.pitch = round_up(matrix.rows_along_k ? k : outer, fractal_rows);
    } else {
        // The 950 wants each row in UB to start on a block.
        const bool is_padded = source.from_ub && chip_has_path(Memory::Ub, Memory::L1);
        matrix.pitch = round_up(matrix.rows_along_k ? outer : k, is_padded ? elements_per_block(type.type) : 1);
    }
    return matrix;
}

std::optional<Address> address_of(const Source& source) {
    return source.is_set ? std::optional(source.at) : std::nullopt;
}

Range part(int64_t index, int64_t size, int64_t total) { return {index * size, std::min(size, total - index * size)}; }

/// The columns of one strip of a C in Nz.
int64_t strip_columns(const Problem& problem) {
    const DataType type = problem.spec().c.type;
    const bool is_split = type == DataType::F32 && (problem.config().isEnableChannelSplit ||
                                                    problem.spec().c.position == AscendC::TPosition::TSCM);
    return is_split || bits_of(type) == 8 ? elements_per_block(type) : fractal_rows;
}

} // namespace

void stop_with(Fault kind, const std::string& message, const char* fix) {
    stop({.kind = kind, .message = message.c_str(), .fix = fix});
}

bool Problem::is_scaled() const {
    const DataType result = spec().c.type;
    if (sum_type() == DataType::I32 || bits_of(result) == 8) {
        return result != DataType::I32;
    }
    return (scales || settings.has_scale) && chip_has(Feature::WideFixpipe);
}

Problem problem_of(const Settings& settings, const ScaleSources& mx_scales, Pass pass, const Callbacks* callbacks) {
    Problem problem{settings,
                    callbacks,
                    pass,
                    matrix_of(settings, MatrixA),
                    matrix_of(settings, MatrixB),
                    address_of(settings.inputs[BiasRow]),
                    address_of(settings.inputs[ScaleRow]),
                    address_of(settings.inputs[SparseIndex])};
    if (problem.bias && (settings.tiling.isBias == 0 || !problem.config().enableSetBias)) {
        report({.kind = Fault::Uninitialized,
                .severity = Severity::Warning,
                .message = "The Matmul adds no bias in spite of SetBias, because its tiling or configuration has none",
                .fix = "Call EnableBias(true) before GetTiling"});
        problem.bias.reset();
    }
    if (!problem.is_scaled()) {
        problem.scales.reset();
    }
    if (problem.has_mx_scales()) {
        problem.mx_scales = {scale_matrix_of(settings, mx_scales[MatrixA], true),
                             scale_matrix_of(settings, mx_scales[MatrixB], false)};
    }
    require_known_types(problem);
    require_known_options(problem);
    require_base_block(problem);
    return problem;
}

Tile whole_of(const Problem& problem) {
    const TCubeTiling& tiling = problem.tiling();
    return {{0, tiling.singleCoreM}, {0, tiling.singleCoreN}, {0, tiling.singleCoreK}};
}

std::vector<Tile> tiles_of(const Problem& problem, bool may_split_k) {
    const TCubeTiling& tiling = problem.tiling();
    const Tile whole = whole_of(problem);
    if (whole.rows.count <= 0 || whole.columns.count <= 0 || whole.k.count <= 0) {
        report({.kind = Fault::OutOfBounds,
                .severity = Severity::Warning,
                .message = "The Matmul computes nothing, because its M, N or K on this core is not positive",
                .fix = "Skip the cores that have no work, and check what SetTail or SetSingleShape is given"});
        return {};
    }
    const bool is_outer_product = problem.config().scheduleType == ScheduleType::OUTER_PRODUCT;
    const bool m_first =
        is_outer_product ? problem.config().iterateOrder != IterateOrder::ORDER_N : tiling.iterateOrder == 0;
    const auto m_tiles = ceil_div<int64_t>(whole.rows.count, tiling.baseM);
    const auto n_tiles = ceil_div<int64_t>(whole.columns.count, tiling.baseN);
    const int64_t fast_tiles = m_first ? m_tiles : n_tiles;
    const int64_t slow_tiles = m_first ? n_tiles : m_tiles;
    const int64_t step = std::max(1, m_first ? tiling.stepN : tiling.stepM);
    const int64_t k_size = problem.config().isPartialOutput && may_split_k ? tiling.baseK : whole.k.count;

    std::vector<Tile> tiles;
    const auto add = [&](int64_t m, int64_t n) {
        const Coverage coverage = problem.spec().coverage;
        if ((coverage == Coverage::UpperTriangle && m > n) || (coverage == Coverage::LowerTriangle && m < n)) {
            return;
        }
        for (int64_t k = 0; k * k_size < whole.k.count; ++k) {
            tiles.push_back({part(m, tiling.baseM, whole.rows.count), part(n, tiling.baseN, whole.columns.count),
                             part(k, k_size, whole.k.count)});
        }
    };
    for (int64_t group = 0; group < slow_tiles; group += step) {
        for (int64_t fast = 0; fast < fast_tiles; ++fast) {
            for (int64_t slow = group; slow < std::min(group + step, slow_tiles); ++slow) {
                add(m_first ? fast : slow, m_first ? slow : fast);
            }
        }
    }
    return tiles;
}

int64_t written_columns(const Problem& problem, int64_t columns) {
    const OperandType& c = problem.spec().c;
    if (c.format == CubeFormat::ND || c.format == CubeFormat::COLUMN_MAJOR) {
        return columns;
    }
    return round_up(columns, c.format == CubeFormat::NZ ? std::min(fractal_rows, strip_columns(problem))
                                                        : std::min(fractal_rows, elements_per_block(c.type)));
}

int64_t pitch_of_c(const Problem& problem, int64_t rows, int64_t columns) {
    const OperandType& c = problem.spec().c;
    if (c.format == CubeFormat::NZ) {
        return round_up(rows, fractal_rows);
    }
    if (c.format == CubeFormat::COLUMN_MAJOR) {
        return rows;
    }
    return c.format == CubeFormat::ND_ALIGN ? round_up(columns, elements_per_block(c.type)) : columns;
}

Output output_of(const Problem& problem, const Delivery& delivery) {
    if (delivery.atomic > static_cast<uint8_t>(Atomic::Min) ||
        (delivery.atomic != 0 && delivery.to.memory != Memory::Global)) {
        unsupported("An enAtomic above 3, or with C in local memory,", "1 adds, 2 takes the maximum and 3 the minimum");
    }
    const TCubeTiling& tiling = problem.tiling();
    const bool is_part = delivery.to.memory != Memory::Global;
    const int64_t columns = is_part ? tiling.singleCoreN : tiling.N;
    const int64_t given_columns = problem.settings.c_pitch;
    return {delivery.to,
            pitch_of_c(problem, is_part ? tiling.singleCoreM : tiling.M, given_columns > 0 ? given_columns : columns),
            delivery.sequential, static_cast<Atomic>(delivery.atomic)};
}

Footprint footprint_of(const Problem& problem, const Tile& tile, const Output& output) {
    const DataType type = problem.spec().c.type;
    const int64_t pitch = output.packed ? pitch_of_c(problem, tile.rows.count, tile.columns.count) : output.pitch;
    const int64_t row = output.packed ? 0 : tile.rows.first;
    const int64_t column = output.packed ? 0 : tile.columns.first;
    if (problem.spec().c.format == CubeFormat::COLUMN_MAJOR) {
        return {bytes_of(type, column * pitch + row), tile.columns.count, bytes_of(type, tile.rows.count),
                bytes_of(type, pitch)};
    }
    if (problem.spec().c.format != CubeFormat::NZ) {
        return {bytes_of(type, row * pitch + column), tile.rows.count,
                bytes_of(type, written_columns(problem, tile.columns.count)), bytes_of(type, pitch)};
    }
    const int64_t width = strip_columns(problem);
    if (column % width != 0) {
        unsupported("A C of bytes in NZ with a baseN that is not a multiple of 32");
    }
    return {bytes_of(type, column * pitch + row * width), ceil_div(tile.columns.count, width),
            bytes_of(type, tile.rows.count * width), bytes_of(type, pitch * width)};
}

} // namespace davsim::mm
