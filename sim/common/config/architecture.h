// What each architecture has: its paths, types and features. A chip's file names one, and gives sizes and rates.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "davsim/features.h"

namespace davsim::config {

/// A way for a transfer. One from a memory of the Cube to itself is a fill.
struct DataPath {
    Memory from;
    Memory to;
    Pipe pipe;
};

struct ArchitectureRow {
    std::string_view number;                     ///< What kernels see as __NPU_ARCH__
    std::string_view title;                      ///< For messages
    std::string_view core_number;                ///< What they see as __CCE_AICORE__
    std::array<std::string_view, 2> core_macros; ///< By CoreKind
    std::string_view compute_unit;               ///< What an operator's definition calls it
    std::string_view source_folder;              ///< Where an operator keeps the sources that are for it alone
    std::span<const DataPath> paths;
    std::span<const DataType> mmad_types; ///< Of A and B
    std::span<const Feature> features;
    /// Past `ub.size`. The compiler keeps them for spills and the library for scratch, but a kernel can reach them.
    uint64_t kept_ub_bytes = 0;

    constexpr uint64_t kept_bytes(Memory memory) const { return memory == Memory::Ub ? kept_ub_bytes : 0; }
    constexpr bool has(Feature feature) const { return std::ranges::count(features, feature) != 0; }
    constexpr bool multiplies(DataType type) const { return std::ranges::count(mmad_types, type) != 0; }
    /// Null if there is none.
    constexpr const DataPath* path(Memory from, Memory to) const {
        const auto found = std::ranges::find_if(paths, [&](DataPath p) { return p.from == from && p.to == to; });
        return found == paths.end() ? nullptr : &*found;
    }
};

namespace architecture_table {

using enum Memory;
using enum DataType;
using enum Feature;

// clang-format off
inline constexpr DataPath a2_paths[] = {
    {Global, Ub, Pipe::Mte2}, {Ub, Global, Pipe::Mte3}, {Ub, Ub, Pipe::Vector},
    {Global, L1, Pipe::Mte2}, {Global, L0A, Pipe::Mte2}, {Global, L0B, Pipe::Mte2}, {L1, Global, Pipe::Mte3},
    {L1, L0A, Pipe::Mte1}, {L1, L0B, Pipe::Mte1}, {L1, Bias, Pipe::Mte1}, {L1, FixBuffer, Pipe::Fixpipe},
    {L0C, Global, Pipe::Fixpipe}, {L0C, L1, Pipe::Fixpipe},
    {L1, L1, Pipe::Mte2}, {L0A, L0A, Pipe::Mte1}, {L0B, L0B, Pipe::Mte1}};
inline constexpr DataType a2_mmad_types[] = {I4, I8, F16, Bf16, F32};
inline constexpr Feature a2_features[] = {SparseMmad, LoadBoundary, CoreSignals};

inline constexpr DataPath ascend950_paths[] = {
    {Global, Ub, Pipe::Mte2}, {Ub, Global, Pipe::Mte3}, {Ub, Ub, Pipe::Vector},
    {Global, L1, Pipe::Mte2}, {Ub, L1, Pipe::Mte3}, {L1, Ub, Pipe::Mte1},
    {L1, L0A, Pipe::Mte1}, {L1, L0B, Pipe::Mte1}, {L1, Bias, Pipe::Mte1}, {L1, FixBuffer, Pipe::Fixpipe},
    {L0C, Global, Pipe::Fixpipe}, {L0C, L1, Pipe::Fixpipe}, {L0C, Ub, Pipe::Fixpipe},
    {L1, L1, Pipe::Mte2}};
inline constexpr DataType ascend950_mmad_types[] = {I8, F16, Bf16, F32, F8E4M3, F8E5M2, HiF8, F4E2M1, F4E1M2};
inline constexpr Feature ascend950_features[] = {Simt, RegisterVectors, LoneUbBarrier, FullReciprocal, NzInL0A, MxScales, PipeAwaitsFlag,
    WideFixpipe, ShortHf32, FineTables, CoreSignals};

inline constexpr DataPath ascend310b_paths[] = {
    {Global, Ub, Pipe::Mte2}, {Ub, Global, Pipe::Mte3}, {Ub, Ub, Pipe::Vector},
    {Global, L1, Pipe::Mte2}, {Global, L0A, Pipe::Mte2}, {Global, L0B, Pipe::Mte2}, {Ub, L1, Pipe::Mte3}, {L1, Ub, Pipe::Mte1},
    {L1, L0A, Pipe::Mte1}, {L1, L0B, Pipe::Mte1}, {L1, Bias, Pipe::Mte1}, {L1, FixBuffer, Pipe::Fixpipe},
    {L0C, Global, Pipe::Fixpipe}, {L0C, L1, Pipe::Fixpipe}, {L0C, Ub, Pipe::Fixpipe},
    {L1, L1, Pipe::Mte2}, {L0A, L0A, Pipe::Mte1}, {L0B, L0B, Pipe::Mte1}};
inline constexpr Feature ascend310b_features[] = {OneBuild};

/// By `Architecture`.
inline constexpr ArchitectureRow rows[] = {
    {"2201", "Atlas A2", "220", {"__DAV_C220_VEC__", "__DAV_C220_CUBE__"}, "ascend910b", "arch22", a2_paths, a2_mmad_types, a2_features},
    {"3510", "the Ascend 950", "310", {"__DAV_C310__", "__DAV_C310__"}, "ascend950", "arch35", ascend950_paths, ascend950_mmad_types, ascend950_features, 8192},
    {"3002", "the Ascend 310B", "300", {"__DAV_M300__", "__DAV_M300__"}, "ascend310b", "arch30", ascend310b_paths, a2_mmad_types, ascend310b_features}};
// clang-format on

} // namespace architecture_table

constexpr const ArchitectureRow& row_of(Architecture architecture) {
    return architecture_table::rows[static_cast<size_t>(architecture)];
}

constexpr bool has(Architecture architecture, Feature feature) { return row_of(architecture).has(feature); }

/// What an operator's definition calls the chip. Atlas A3 has A2's architecture under a name of its own.
constexpr std::string_view compute_unit_of(Architecture architecture, std::string_view soc) {
    const bool is_a3 = architecture == Architecture::A2 && soc.starts_with("Ascend910_93");
    return is_a3 ? "ascend910_93" : row_of(architecture).compute_unit;
}

} // namespace davsim::config
