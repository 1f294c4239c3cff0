// A blocked matrix product, after Goto and van de Geijn. A panel of A and a panel of B are unpacked from their fractals
// into floats, whatever their type, at sizes that stay in the host's cache. A small kernel then multiplies them, a tile
// of C at a time, with the tile's sums in registers. Each sum takes its products in the order of k.
//
// The file includes itself once for each instruction set, which is how Highway builds for several.
#include "runtime/execute/cube/gemm.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "davsim/intrinsics/fractal.h"
#include "davsim/small_floats.h"
#include "runtime/execute/vector/highway_setup.h"
#include "runtime/execute/vector/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/execute/cube/gemm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::execute::products::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, fractal_side>;
using FloatVector = hn::Vec<Floats>;
constexpr size_t lanes = hn::MaxLanes(Floats());

constexpr size_t words_per_block = block_bytes / sizeof(float);
template <DataType Type>
constexpr size_t block_elements = 8 * block_bytes / bits_of(Type);

/// B's panel stays in the host's first cache while A's passes it. A float holds a sum of this many 8-bit products
/// exactly.
constexpr size_t panel_depth = 64;
constexpr size_t panel_rows = 128;
constexpr size_t panel_columns = 2 * fractal_side;
/// The sums of a tile, two vectors wide, take half of the registers.
constexpr size_t tile_rows = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 8 : 4;

struct Part {
    size_t first;
    size_t count;
};

#include "runtime/execute/vector/simd_formats-inl.h"

#include "runtime/execute/cube/gemm_pack-inl.h"

/// A fused multiply-add on every CPU. Highway's portable one rounds twice, which shows only if the product is inexact,
/// as those of float and bfloat16 can be.
HWY_INLINE FloatVector fused(FloatVector a, FloatVector b, FloatVector sum, [[maybe_unused]] bool exact_products) {
#if HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR
    if (!exact_products) {
        const Floats d;
        float x[lanes], y[lanes], z[lanes];
        hn::StoreU(a, d, x);
        hn::StoreU(b, d, y);
        hn::StoreU(sum, d, z);
        for (size_t i = 0; i < lanes; ++i) {
            z[i] = std::fma(x[i], y[i], z[i]);
        }
        return hn::LoadU(d, z);
    }
#endif
    return hn::MulAdd(a, b, sum);
}

/// Adds a whole number to the bits of an int32_t, and saturates.
HWY_INLINE FloatVector add_saturated(FloatVector old_bits, FloatVector whole_number) {
    const hn::RebindToSigned<Floats> di;
    const auto old = bits_in(old_bits);
    const auto step = hn::ConvertTo(di, whole_number);
    const auto sum = hn::Add(old, step);
    const auto overflowed = hn::Lt(hn::And(hn::Xor(old, sum), hn::Xor(step, sum)), hn::Zero(di));
    const auto limit = hn::Xor(hn::ShiftRight<31>(old), hn::Set(di, INT32_MAX));
    return hn::BitCast(Floats(), hn::IfThenElse(overflowed, limit, sum));
}

/// A panel of each operand, and the part of C that they add to.
struct Panels {
    const float* left;
    const float* right;
    float* c;
    size_t c_strip_floats;
    size_t rows;
    size_t depth;
    bool from_zero;
    bool integer;
    bool exact_products;
};

/// The kernel: `Vectors` vectors of columns from `column` on, `Rows` rows at a time.
template <size_t Rows, size_t Vectors>
HWY_NOINLINE void multiply_columns(const Panels& panels, size_t column) {
    const Floats d;
    const Panels at = panels; // A copy, which the stores cannot alias
    const FloatVector one_nan = hn::BitCast(d, hn::Set(hn::RebindToSigned<Floats>(), INT32_MAX));
    float* const corner = at.c + column / fractal_side * at.c_strip_floats + column % fractal_side;
    const size_t vector_step = lanes == fractal_side ? at.c_strip_floats : lanes;

    for (size_t row = 0; row < at.rows; row += Rows) {
        float* const c = corner + row * fractal_side;
        FloatVector sums[Rows * Vectors];
#pragma GCC unroll 16
        for (size_t i = 0; i < Rows * Vectors; ++i) {
            const float* place = c + i / Vectors * fractal_side + i % Vectors * vector_step;
            sums[i] = at.from_zero || at.integer ? hn::Zero(d) : hn::LoadU(d, place);
        }
        const float* left = at.left + row * panel_depth;
        const float* right = at.right + column;
        for (const float* const end = left + at.depth; left != end; ++left, right += panel_columns) {
#pragma GCC unroll 16
            for (size_t i = 0; i < Rows * Vectors; ++i) {
                sums[i] = fused(hn::Set(d, left[i / Vectors * panel_depth]), hn::Load(d, right + i % Vectors * lanes),
                                sums[i], at.exact_products);
            }
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < Rows * Vectors; ++i) {
            float* place = c + i / Vectors * fractal_side + i % Vectors * vector_step;
            // CPUs disagree on the payload of a NaN that they make.
            hn::StoreU(at.integer ? add_saturated(at.from_zero ? hn::Zero(d) : hn::LoadU(d, place), sums[i])
                                  : hn::IfThenElse(is_nan(sums[i]), one_nan, sums[i]),
                       d, place);
        }
    }
}

template <size_t Rows>
void multiply_panels(const Panels& panels, size_t columns) {
    size_t column = 0;
    for (; column + 2 * lanes <= columns; column += 2 * lanes) {
        multiply_columns<Rows, 2>(panels, column);
    }
    if constexpr (lanes == fractal_side) {
        if (column < columns) {
            multiply_columns<Rows, 1>(panels, column);
        }
    }
}

struct Packers {
    void (*left)(const Gemm&, Part rows, Part depth, float* to);
    void (*right)(const Gemm&, size_t strip, Part depth, float* to);
};

Packers packers_for(const Gemm& gemm) {
    using enum DataType;
    if (gemm.a_coding.values) {
        return bits_of(gemm.type) == 4 ? Packers{pack_coded_left<4>, pack_coded_right<4>}
                                       : Packers{pack_coded_left<8>, pack_coded_right<8>};
    }
    switch (gemm.type) {
    case F16: return {pack_left<F16>, pack_right<F16>};
    case Bf16: return {pack_left<Bf16>, pack_right<Bf16>};
    case F32: return {pack_left<F32>, pack_right<F32>};
    case I4: return {pack_left<I4>, pack_right<I4>};
    default: return {pack_left<I8>, gemm.b_indices ? pack_sparse_right : pack_right<I8>};
    }
}

void multiply_on_target(const Gemm& gemm) {
    HWY_ALIGN float left[panel_rows * panel_depth];
    HWY_ALIGN float right[panel_depth * panel_columns];
    const Packers pack = packers_for(gemm);
    Panels panels{.left = left, .right = right, .c_strip_floats = gemm.c_strip_bytes / sizeof(float)};
    panels.integer = gemm.type == DataType::I8 || gemm.type == DataType::I4;
    panels.exact_products = panels.integer || gemm.type == DataType::F16;

    for (size_t row = 0; row < gemm.rows; row += panel_rows) {
        panels.rows = std::min(panel_rows, gemm.rows - row);
        for (size_t k = 0; k < gemm.k; k += panel_depth) {
            panels.depth = std::min(panel_depth, gemm.k - k);
            panels.from_zero = gemm.from_zero && k == 0;
            pack.left(gemm, {row, panels.rows}, {k, panels.depth}, left);
            for (size_t strip = 0; strip < gemm.strips; strip += panel_columns / fractal_side) {
                const size_t columns = std::min(panel_columns, (gemm.strips - strip) * fractal_side);
                for (size_t column = 0; column < columns; column += fractal_side) {
                    pack.right(gemm, strip + column / fractal_side, {k, panels.depth}, right + column);
                }
                panels.c = reinterpret_cast<float*>(gemm.c + strip * gemm.c_strip_bytes + row * strip_row_bytes);
                (gemm.rows == 1 ? multiply_panels<1> : multiply_panels<tile_rows>)(panels, columns);
            }
        }
    }
}

} // namespace
} // namespace davsim::execute::products::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim::execute {
namespace products {
HWY_EXPORT(multiply_on_target);

void dispatch(const Gemm& gemm) { HWY_DYNAMIC_DISPATCH(multiply_on_target)(gemm); }
} // namespace products

const float* values_of_codes(DataType type) {
    constexpr auto first = static_cast<size_t>(DataType::F8E4M3);
    static const auto tables = [] {
        std::array<std::array<float, UINT8_MAX + 1>, static_cast<size_t>(DataType::F8E8M0) + 1 - first> all{};
        for (size_t format = 0; format < all.size(); ++format) {
            for (size_t code = 0; code <= UINT8_MAX; ++code) {
                all[format][code] = small_float_value(static_cast<DataType>(first + format), code);
            }
        }
        return all;
    }();
    return tables.at(static_cast<size_t>(type) - first).data();
}

void multiply(const Gemm& gemm) { products::dispatch(gemm); }

} // namespace davsim::execute
#endif
