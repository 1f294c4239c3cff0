// One product of the Matmul class, with nothing left of its template arguments, and how it is cut into base blocks.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/matmul_calls.h"
#include "davsim/intrinsics/cube.h"
#include "runtime/api/fractal/rows.h"

namespace davsim::mm {

constexpr int64_t bytes_of(DataType type, int64_t elements) { return (elements * bits_of(type) + 7) / 8; }
constexpr int64_t elements_per_block(DataType type) { return int64_t{8} * block_bytes / bits_of(type); }

/// Whether one product serves both Vector cores, and each gets half of it.
constexpr bool is_split(const Spec& spec) {
    return spec.extra == Extra::SplitRows || spec.extra == Extra::SplitColumns;
}

/// A run of elements along M, N or K.
struct Range {
    int64_t first = 0;
    int64_t count = 0;

    bool operator==(const Range&) const = default;
};

/// A or B as it is stored. Its outer axis is M or N.
struct Matrix {
    Address at;
    bool is_nz = false;
    bool rows_along_k = false;
    int64_t pitch = 0; ///< Elements in a row; in Nz, rows in a strip
    bool shared = false;
};

/// Identifies one run through a product. Blocks in L1 are reused only within a pass, since the operands may have
/// changed in global memory between two.
struct Pass {
    uint32_t sub_block = 0;
    uint32_t object = 0;
    uint64_t number = 0;

    bool operator==(const Pass&) const = default;
};

struct Problem {
    Settings settings;
    const Callbacks* callbacks = nullptr;
    Pass pass;
    Matrix a;
    Matrix b;
    std::optional<Address> bias;
    std::optional<Address> scales;
    std::optional<Address> sparse_index;
    std::array<Matrix, 2> mx_scales{}; ///< Of A and B. An element is a pair of scales

    const Spec& spec() const { return *settings.spec; }
    const MatmulConfig& config() const { return spec().fixed.cfg; }
    const TCubeTiling& tiling() const { return settings.tiling; }
    DataType type() const { return spec().a.type; }
    DataType sum_type() const { return cube::sum_type_of(type()); }
    bool has_mx_scales() const { return spec().extra == Extra::MxScales; }
    bool loads_many_blocks() const { return config().doMultiDataLoad || config().doSpecialMDL; }
    /// Whether C passes through a scale on its way out.
    bool is_scaled() const;
};

/// A base block of C, and the part of K that is summed into it.
struct Tile {
    Range rows;
    Range columns;
    Range k;
};

/// Where C goes.
struct Output {
    Address at;
    int64_t pitch = 0;   ///< As in Matrix
    bool packed = false; ///< A tile starts at `at`, and has no gaps
    Atomic atomic = Atomic::None;
};

/// The bytes of an output that a tile takes: rows, columns, or strips of Nz.
struct Footprint {
    int64_t offset_bytes = 0;
    int64_t runs = 0;
    int64_t run_bytes = 0;
    int64_t stride_bytes = 0;

    int64_t end_bytes() const { return offset_bytes + (runs - 1) * stride_bytes + run_bytes; }
};

struct ScaleSource : Source {
    CubeFormat format = CubeFormat::ND;
};
using ScaleSources = std::array<ScaleSource, 2>;

/// Stops the program if the settings are incomplete, or ask for what the chip or davsim does not have.
Problem problem_of(const Settings& settings, const ScaleSources& mx_scales, Pass pass, const Callbacks* callbacks);

/// The tiles that share a load of stepM or stepN blocks come together. `may_split_k` is for partial outputs.
std::vector<Tile> tiles_of(const Problem& problem, bool may_split_k);
/// All of the core's C, as if it were one tile.
Tile whole_of(const Problem& problem);

Output output_of(const Problem& problem, const Delivery& delivery);
/// The pitch of a C of this size in C's format.
int64_t pitch_of_c(const Problem& problem, int64_t rows, int64_t columns);
/// The columns that are written: Nz and ND_ALIGN fill up the last strip or block.
int64_t written_columns(const Problem& problem, int64_t columns);
Footprint footprint_of(const Problem& problem, const Tile& tile, const Output& output);

[[noreturn]] void stop_with(Fault kind, const std::string& message, const char* fix);

} // namespace davsim::mm
