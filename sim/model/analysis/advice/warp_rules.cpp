// Rules about SIMT code. Most have a trial, which rewrites the warps' instructions as they would be after the fix.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/advice/rule.h"
#include "model/analysis/simt/warps.h"
#include "model/timing/cache.h"

namespace davsim::analysis {
namespace {

/// Instructions that take less of the warps' time than this are not worth a pass.
constexpr double least_warp_time_share = 0.1;
/// An access that merely starts inside a sector, or moves a short vector, has twice its fewest requests.
constexpr double most_excess_requests = 2.5;
/// The usual padding leaves two ways.
constexpr double most_harmless_ways = 2.5;
constexpr double most_divergent_lanes = 26;
/// Code for one lane in a warp or block is meant so, and has no other lanes to join.
constexpr double most_leader_lanes = 1.5;
/// With fewer lanes at one address, the votes that would join them cost what they save.
constexpr uint64_t least_lanes_on_address = 2;

/// The warp shapes that a rule is about.
class Culprits {
public:
    Culprits(const Evidence& evidence, const std::function<bool(const isa::WarpShape&, const WarpUse&)>& wanted) {
        const isa::SimtTrace& trace = evidence.launch.simt;
        const std::vector<WarpUse> uses = warp_uses(evidence.hardware, evidence.launch, evidence.timing.simt);
        std::map<SourceLocation, double> shares;
        for (size_t shape = 0; shape < uses.size(); ++shape) {
            has.push_back(uses[shape].instructions != 0 && wanted(trace.shapes[shape], uses[shape]));
            if (has.back()) {
                use += uses[shape];
                shares[evidence.source_at(trace.shapes[shape].site)] += uses[shape].time_share;
            }
        }
        shares.erase(SourceLocation{});
        for (constexpr size_t most_lines = 3; !shares.empty() && lines.size() < most_lines;) {
            lines.push_back(
                shares.extract(std::ranges::max_element(shares, {}, [](const auto& line) { return line.second; }))
                    .key());
        }
    }

    bool matter() const { return use.time_share >= least_warp_time_share; }

    std::vector<bool> has; ///< By shape
    WarpUse use;
    std::vector<SourceLocation> lines;
};

bool is_uncoalesced(const WarpUse& use) {
    return static_cast<double>(use.requests) > most_excess_requests * static_cast<double>(use.fewest_requests);
}

Proposal warp_proposal(const Evidence& evidence, const Culprits& culprits, std::string message, std::string fix,
                       void (*mend)(isa::SimtTrace&, const std::vector<bool>&)) {
    return {.message = std::move(message),
            .fix = std::move(fix),
            .locations = culprits.lines,
            .least_us = evidence.start_us() + (evidence.figures.time_us - evidence.start_us()) / isa::warp_lanes,
            .trial =
                [&evidence, has = culprits.has, mend] {
                    Trial trial{.launch = evidence.launch};
                    mend(trial.launch->simt, has);
                    return trial;
                },
            .copies_trace = true};
}

/// Puts the lanes of each access whose shape is in `has` side by side, then calls `visit(instruction, its old
/// offsets)`.
template <typename Visit>
void make_dense(isa::SimtTrace& trace, const std::vector<bool>& has, Visit&& visit) {
    std::map<uint8_t, uint32_t> dense; // By the bytes of a lane
    for (const isa::WarpShape& shape : trace.shapes) {
        const bool is_new = dense.try_emplace(shape.lane_bytes, trace.offsets.size()).second;
        for (uint64_t lane = 0; is_new && lane < isa::warp_lanes; ++lane) {
            trace.offsets.push_back(lane * shape.lane_bytes);
        }
    }
    for (isa::ThreadBlock& block : trace.blocks) {
        for (isa::WarpInstruction& instruction : block.instructions) {
            if (has[instruction.shape]) {
                const std::span<const uint64_t> offsets = trace.offsets_of(instruction);
                instruction.offsets = dense[trace.shapes[instruction.shape].lane_bytes];
                visit(instruction, offsets);
            }
        }
    }
}

void remove_conflicts(isa::SimtTrace& trace, const std::vector<bool>& has) {
    make_dense(trace, has,
               [](isa::WarpInstruction& instruction, std::span<const uint64_t>) { instruction.set_address(0); });
}

/// Data that lanes step through evenly are transposed, which keeps their reuse. Any others become one stream.
void coalesce(isa::SimtTrace& trace, const std::vector<bool>& has) {
    struct Extent {
        uint64_t begin = UINT64_MAX;
        uint64_t end = 0;
        uint64_t streamed = 0;
    };
    std::vector<Extent> extents(trace.shapes.size());
    for (const isa::ThreadBlock& block : trace.blocks) {
        for (const isa::WarpInstruction& one : block.instructions) {
            if (Extent& extent = extents[one.shape]; has[one.shape]) {
                extent = {std::min(extent.begin, one.address()),
                          std::max(extent.end, one.address() + std::ranges::max(trace.offsets_of(one)) + 1)};
            }
        }
    }
    make_dense(trace, has, [&](isa::WarpInstruction& instruction, std::span<const uint64_t> offsets) {
        Extent& extent = extents[instruction.shape];
        const uint64_t bytes = trace.shapes[instruction.shape].lane_bytes;
        const uint64_t stride =
            offsets.size() > 1 && offsets.back() == (offsets.size() - 1) * offsets[1] ? offsets[1] : 0;
        const uint64_t at = instruction.address() - extent.begin;
        const uint64_t span = extent.end - extent.begin;
        const uint64_t moved =
            stride != 0 ? at % stride * ceil_div(span, stride) + at / stride * bytes : extent.streamed % span;
        extent.streamed += offsets.size() * bytes;
        instruction.set_address(extent.begin / timing::sector_bytes * timing::sector_bytes + moved);
    });
}

/// Each block runs only as many of those instructions as its active lanes would fill.
void fill_warps(isa::SimtTrace& trace, const std::vector<bool>& has) {
    for (isa::ThreadBlock& block : trace.blocks) {
        std::vector<int> spare_lanes(has.size());
        uint32_t kept = 0;
        uint32_t next = 0;
        for (uint32_t& end : block.warp_ends) {
            for (; next < end; ++next) {
                const isa::WarpInstruction instruction = block.instructions[next];
                int& spare = spare_lanes[instruction.shape];
                spare -= has[instruction.shape] ? std::popcount(instruction.lanes) : int{isa::warp_lanes};
                if (spare < 0) {
                    spare += isa::warp_lanes;
                    block.instructions[kept++] = instruction;
                }
            }
            end = kept;
        }
        block.instructions.resize(kept);
    }
}

/// One lane is left for each address.
void join_lanes(isa::SimtTrace& trace, const std::vector<bool>& has) {
    std::map<std::pair<uint32_t, int>, std::pair<uint32_t, uint32_t>> joined; // Offsets and lanes, before and after
    for (isa::ThreadBlock& block : trace.blocks) {
        for (isa::WarpInstruction& atomic : block.instructions) {
            if (!has[atomic.shape]) {
                continue;
            }
            const auto [after, is_new] = joined.try_emplace({atomic.offsets, std::popcount(atomic.lanes)});
            if (is_new) {
                const std::span<const uint64_t> offsets = trace.offsets_of(atomic);
                const std::set<uint64_t> different(offsets.begin(), offsets.end());
                after->second = {trace.offsets.size(), (uint64_t{1} << different.size()) - 1};
                trace.offsets.insert(trace.offsets.end(), different.begin(), different.end());
            }
            std::tie(atomic.offsets, atomic.lanes) = after->second;
        }
    }
}

} // namespace

std::optional<Proposal> divergent_warps(const Evidence& evidence) {
    const Culprits culprits(evidence, [](const isa::WarpShape& shape, const WarpUse& use) {
        // An atomic's lanes take turns, so a full warp would take as long as its parts.
        const double lanes = use.figures().active_lanes;
        return shape.opcode != isa::WarpOpcode::Barrier && shape.opcode != isa::WarpOpcode::Atomic &&
               lanes > most_leader_lanes && lanes < most_divergent_lanes;
    });
    if (!culprits.matter()) {
        return std::nullopt;
    }
    const bool has_short_warps = evidence.figures.simt->block_threads % isa::warp_lanes != 0;
    Proposal proposal =
        warp_proposal(evidence, culprits,
                      fmt::format("for {} of their time, warps have only {:.1f} of their 32 lanes active",
                                  format_percent(culprits.use.time_share), culprits.use.figures().active_lanes),
                      std::string(has_short_warps ? "give a block a multiple of 32 threads, and " : "") +
                          "let the threads of a warp take the same branches and loop as often: group like items, or "
                          "give each item a whole warp",
                      fill_warps);
    if (has_short_warps) {
        const Shapes starts =
            evidence.shapes_where([&](uint32_t shape) { return evidence.shape(shape).opcode == isa::Opcode::Simt; });
        proposal.locations = in_turn({evidence.lines_of(starts), culprits.lines});
    }
    proposal.trial_is_best_case = true;
    return proposal;
}

std::optional<Proposal> uncoalesced_accesses(const Evidence& evidence) {
    const Culprits culprits(evidence, [](const isa::WarpShape& shape, const WarpUse& use) {
        return shape.opcode != isa::WarpOpcode::Atomic && is_uncoalesced(use);
    });
    if (!culprits.matter()) {
        return std::nullopt;
    }
    const results::WarpFigures figures = culprits.use.figures();
    Proposal proposal = warp_proposal(
        evidence, culprits,
        fmt::format(
            "a warp's access to global memory makes {:.1f} requests of 128 B, where its bytes would fit in {:.1f}",
            figures.requests.value_or(0), figures.fewest_requests.value_or(0)),
        "let neighbouring threads access neighbouring elements: index by threadIdx.x last, keep each field in an array "
        "of its own, or turn the data round in a __ubuf__ tile",
        coalesce);
    proposal.trial_is_best_case = true;
    return proposal;
}

std::optional<Proposal> lanes_on_own_rows(const Evidence& evidence) {
    const timing::SimtTiming& simt = evidence.timing.simt;
    const Culprits culprits(evidence, [](const isa::WarpShape& shape, const WarpUse& use) {
        return shape.opcode == isa::WarpOpcode::Load && is_uncoalesced(use);
    });
    // Each lane comes back for the rest of its sector, so the data cache hides the waste from L2.
    if (!culprits.matter() || simt.cache_hits < 4 * simt.cache_misses) {
        return std::nullopt;
    }
    // With many times the warps, every core has work and hides its waits: no trace of these threads shows that.
    const double issuing_us = evidence.us(simt.issuing) / evidence.cores_on_chip(CoreKind::Vector);
    const double other_us = (evidence.figures.time_us - evidence.start_us()) * (1 - culprits.use.time_share);
    return Proposal{
        .message = fmt::format("each lane walks a row of its own, so a warp's load makes {:.1f} requests of 128 B: {} "
                               "of the warps' time",
                               culprits.use.figures().requests.value_or(0), format_percent(culprits.use.time_share)),
        .fix = "give a row to a whole warp, or to several lanes, so that they read neighbouring elements; combine "
               "their results with asc_reduce_add or asc_shfl_xor",
        .locations = culprits.lines,
        .least_us = std::max(evidence.needed_memory_floor_us(), evidence.start_us() + std::max(issuing_us, other_us))};
}

std::optional<Proposal> shared_bank_conflicts(const Evidence& evidence) {
    const Culprits culprits(evidence, [](const isa::WarpShape&, const WarpUse& use) {
        return use.figures().conflict_ways.value_or(0) > most_harmless_ways;
    });
    if (!culprits.matter()) {
        return std::nullopt;
    }
    return warp_proposal(
        evidence, culprits,
        fmt::format("a warp's access to shared memory has {:.1f} lanes' words in one bank, which serves them in turn",
                    culprits.use.figures().conflict_ways.value_or(0)),
        "pad each row of the __ubuf__ array by 8 B, or let neighbouring threads access neighbouring elements",
        remove_conflicts);
}

std::optional<Proposal> contended_atomics(const Evidence& evidence) {
    const Culprits culprits(evidence, [](const isa::WarpShape& shape, const WarpUse& use) {
        return shape.opcode == isa::WarpOpcode::Atomic &&
               use.atomic_lanes >= least_lanes_on_address * use.atomic_addresses;
    });
    if (!culprits.matter()) {
        return std::nullopt;
    }
    const WarpUse& use = culprits.use;
    Proposal proposal = warp_proposal(
        evidence, culprits,
        fmt::format("for {} of their time, warps wait for atomics in which {:.1f} lanes take turns at one address",
                    format_percent(use.time_share),
                    static_cast<double>(use.atomic_lanes) / static_cast<double>(use.atomic_addresses)),
        "combine the lanes' values with asc_reduce_add, asc_reduce_max or asc_ballot, let one lane do the atomic, and "
        "hand its result round with asc_shfl",
        join_lanes);
    proposal.trial_is_best_case = true;
    return proposal;
}

} // namespace davsim::analysis
