// Mmad, the Cube's one instruction: its rules, and where its operands lie. The arithmetic is in gemm.cpp.
#include <cfloat>
#include <cstring>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/bounds.h"
#include "runtime/execute/core.h"
#include "runtime/execute/cube/gemm.h"
#include "runtime/execute/cube/scale_buffers.h"
#include "runtime/execute/cube/sparse_indices.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/saturation.h"

namespace davsim::execute {
namespace {

constexpr uint32_t largest_product_side = 4095;
constexpr uint32_t accumulator_fractal_bytes = fractal_side * strip_row_bytes;

/// Like the chip, it computes whole fractals of C, and stops at k. Its immediate is a pointer to the bias.
struct Mmad {
    /// An instruction has three addresses, so the bias and the scales are placed from C's.
    int32_t bias_past_c_bytes;
    std::array<int32_t, 2> scales_past_c_bytes;
    uint16_t m;
    uint16_t n;
    uint16_t k;
    DataType type;
    DataType b_type;
    cube::Start start;
    cube::UnitFlag unit_flag;
    cube::Hf32 hf32;
    bool k_in_pairs;
    bool sparse;
    bool saturate;
    bool scaled;
    bool is_vector; ///< A is one row of consecutive elements

    uint32_t rows() const { return is_vector ? 1 : round_up<uint32_t>(m, fractal_side); }
    uint32_t strips() const { return ceil_div<uint32_t>(n, fractal_side); }
    uint32_t k_blocks() const { return ceil_div<uint32_t>(k * bits_of(type), 8 * block_bytes); }
    uint32_t a_down_bytes() const {
        return chip_has(Feature::NzInL0A) ? fractal_bytes
                                          : round_up<uint32_t>(k_blocks(), k_in_pairs ? 2 : 1) * fractal_bytes;
    }
    uint32_t a_across_bytes() const {
        return is_vector || chip_has(Feature::NzInL0A) ? rows() * block_bytes : fractal_bytes;
    }
    /// Of A (0) or B (1).
    uint64_t scale_bytes(size_t side) const {
        const uint64_t lines = side == 0 ? rows() / fractal_side : strips();
        return lines * ceil_div<uint32_t>(k, cube::scale_block_depth) * block_bytes;
    }
    uint32_t c_strip_bytes() const { return round_up<uint32_t>(m, fractal_side) * strip_row_bytes; }

    const char* name() const { return sparse ? "MmadWithSparse" : scaled ? "MmadMx" : "Mmad"; }

    void require_valid() const {
        using enum DataType;
        const auto both_among = [&](DataType one, DataType other) {
            return (type == one || type == other) && (b_type == one || b_type == other);
        };
        const bool is_fp4 = both_among(F4E2M1, F4E1M2);
        if (!both_among(F8E4M3, F8E5M2) && (scaled ? !is_fp4 : is_fp4 || type != b_type)) {
            unsupported(fmt::format("{} of {} and {}", name(), name_of(type), name_of(b_type)).c_str(),
                        "only the two FP8 types mix, and the two FP4 types. MmadMx takes just those, and FP4 needs it");
        }
        if (scaled && is_vector) {
            unsupported("MmadMx with m = 1 and A as a vector", "set disableGemv");
        }
        if (std::max({m, n, k}) > largest_product_side) {
            unsupported("Mmad with m, n or k above 4095", "multiply in tiles");
        }
        if (sparse && (type != I8 || m == 1)) {
            unsupported("a sparse Mmad with m = 1, or on another type than int8_t");
        }
    }

    isa::Shape describe() const {
        isa::Shape shape;
        shape.opcode = isa::Opcode::Mmad;
        shape.pipe = Pipe::Cube;
        shape.name = name();
        shape.mmad = {type, hf32 != cube::Hf32::Off, sparse, static_cast<isa::UnitFlag>(unit_flag), m, n, k};
        require_valid();
        if (m == 0 || n == 0 || k == 0) {
            return shape;
        }
        using enum isa::Access;
        const isa::Access c_access = start == cube::Start::Accumulate ? ReadWrite : Write;
        const uint64_t a_run_bytes = is_vector ? block_bytes : fractal_bytes;
        const uint64_t b_fractals = uint64_t{ceil_div<uint32_t>(k_blocks(), sparse ? 2 : 1)} * strips();
        shape.regions = {
            isa::simplified(
                {Memory::L0C, c_access, 0, 0, uint64_t{rows()} * strip_row_bytes, {{{strips(), c_strip_bytes()}}}}),
            isa::simplified({Memory::L0A,
                             Read,
                             1,
                             0,
                             a_run_bytes,
                             {{{k_blocks(), a_across_bytes()}, {ceil_div(rows(), fractal_side), a_down_bytes()}}}}),
            {Memory::L0B, Read, 2, 0, b_fractals * fractal_bytes}};
        if (start == cube::Start::Bias) {
            shape.regions.push_back({Memory::Bias, Read, 0, bias_past_c_bytes, uint64_t{strips()} * strip_row_bytes});
        }
        if (scaled) {
            shape.regions.push_back({Memory::L0A, Read, 0, scales_past_c_bytes[0], scale_bytes(0)});
            shape.regions.push_back({Memory::L0B, Read, 0, scales_past_c_bytes[1], scale_bytes(1)});
        }
        return shape;
    }

    Alignment alignment() const {
        // The scales of a pair of 8-bit fractals share one block.
        const uint32_t operand_bytes = scaled && bits_of(type) == 8 ? 2 * fractal_bytes : 0;
        return {accumulator_fractal_bytes, operand_bytes, operand_bytes};
    }

    Coding coding_of(DataType of, const std::byte* operand, Memory memory) const {
        if (!is_small_float(of)) {
            return {};
        }
        return {values_of_codes(of), scaled ? scales_of(operand, memory) : nullptr};
    }

    void apply(const Operands& at, uint64_t bias = 0) const {
        if (start == cube::Start::Bias) {
            spread_bias(reinterpret_cast<const std::byte*>(bias), at[0]);
        }
        multiply({.type = type,
                  .hf32 = {hf32, chip_has(Feature::ShortHf32) ? 13 : 12},
                  .rows = rows(),
                  .strips = strips(),
                  .k = k,
                  .from_zero = start == cube::Start::Zero,
                  .c = at[0],
                  .c_strip_bytes = c_strip_bytes(),
                  .a = at[1],
                  .a_down_bytes = a_down_bytes(),
                  .a_across_bytes = a_across_bytes(),
                  .b = at[2],
                  .b_indices = sparse ? sparse_indices_of(at[2]) : nullptr,
                  .a_coding = coding_of(type, at[1], Memory::L0A),
                  .b_coding = coding_of(b_type, at[2], Memory::L0B)});
        for (size_t strip = 0; saturate && strip < strips(); ++strip) {
            saturate_floats({reinterpret_cast<float*>(at[0] + strip * c_strip_bytes()), size_t{rows()} * fractal_side},
                            FLT_MAX);
        }
    }

    void spread_bias(const std::byte* bias, std::byte* c) const {
        for (size_t strip = 0; strip < strips(); ++strip, bias += strip_row_bytes, c += c_strip_bytes()) {
            for (size_t row = 0; row < rows(); ++row) {
                std::memcpy(c + row * strip_row_bytes, bias, strip_row_bytes);
            }
        }
    }
};

const std::byte* locate_bias(Address bias, uint32_t strips) {
    const OperandUse use{.used = true,
                         .reads = true,
                         .memory = Memory::Bias,
                         .alignment_bytes = strip_row_bytes,
                         .span = {0, int64_t{strips} * strip_row_bytes}};
    return locate(running_core(), bias, use, "Mmad").data;
}

} // namespace
} // namespace davsim::execute

namespace davsim::cube {

void mmad(Address c, Address a, Address b, const Product& product, Address bias) {
    const LibraryCall call;
    const bool is_float = product.type == DataType::F32;
    const bool is_integer = product.type == DataType::I8 || product.type == DataType::I4;
    execute::Mmad operation{.m = product.m,
                            .n = product.n,
                            .k = product.k,
                            .type = product.type,
                            .b_type = product.b_type == DataType::None ? product.type : product.b_type,
                            .start = product.start,
                            .unit_flag = product.unit_flag,
                            .hf32 = is_float ? product.hf32 : Hf32::Off,
                            .k_in_pairs = is_float && product.k_in_pairs,
                            .sparse = product.sparse,
                            .saturate = !is_integer && product.saturate,
                            .scaled = product.scaled,
                            .is_vector = product.m == 1 && !product.row_in_fractals};
    if (product.scaled && this_core().core == CoreKind::Cube) {
        for (const size_t side : {0, 1}) {
            const int64_t offset = execute::scales_offset_of(side == 0 ? a : b, operation.scale_bytes(side));
            operation.scales_past_c_bytes[side] = static_cast<int32_t>(offset - static_cast<int64_t>(c.value));
        }
    }
    const std::byte* bias_data = nullptr;
    if (product.start == Start::Bias && this_core().core == CoreKind::Cube) {
        bias_data = execute::locate_bias(bias, operation.strips());
        operation.bias_past_c_bytes = static_cast<int32_t>(bias.value - c.value);
    }
    execute::issue(operation, c, a, b, reinterpret_cast<uint64_t>(bias_data));
}

} // namespace davsim::cube
