// Finds missing barriers with shadow memory, one phase at a time. A phase is what a block's warps do between two
// barriers, and nothing orders two warps within it. Each cell of UB remembers the first warp of the phase to load it,
// to store it and to update it atomically. An access races with any of those that another warp made, unless both are
// loads or both are atomics.
#include "model/check/missing_barriers.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "common/base/names.h"
#include "model/check/last_stores.h"
#include "model/check/threads.h"

namespace davsim::check {
namespace {

using isa::WarpOpcode;

class BarrierCheck {
public:
    explicit BarrierCheck(const isa::Launch& launch) : launch_(launch), trace_(launch.simt) {
        for (const isa::WarpShape& shape : trace_.shapes) {
            cell_bytes_ = is_shared_access(shape) ? std::min<uint32_t>(cell_bytes_, shape.lane_bytes) : cell_bytes_;
        }
        cells_.resize(launch.high_water_bytes[index_of(Memory::Ub)] / cell_bytes_ + 1);
    }

    void check(const isa::ThreadBlock& block) {
        for (Phases phases(trace_, block); phases.has_more();) {
            check_next_phase(phases);
        }
    }

    std::vector<results::Finding> findings() const {
        std::vector<results::Finding> findings;
        for (const auto& [shapes, race] : races_) {
            results::merge(findings, finding_of(trace_.shapes[shapes.first], trace_.shapes[shapes.second], race));
        }
        return findings;
    }

private:
    /// The first warp to make one kind of access in a phase. Warps are gone through in order, so if any other than
    /// the current one has made it, this one has.
    struct Visit {
        uint32_t phase = 0;
        uint16_t shape = 0;
        uint8_t warp = 0;
    };
    using Cell = std::array<Visit, 3>; ///< By load, store and atomic

    using Shapes = std::pair<uint16_t, uint16_t>;
    struct Race {
        uint8_t first_warp = 0;
        uint8_t second_warp = 0;
        bool may_end_alike = false; ///< Of two stores: see LastStores
    };

    void check_next_phase(Phases& phases) {
        bool writes = false;
        bool has_fence = false;
        bool has_flag = false;
        const std::vector<WarpCode>& warps = phases.next([&](const isa::WarpShape& shape) {
            writes |= is_shared_access(shape) && shape.opcode != WarpOpcode::Load;
            has_fence |= shape.opcode == WarpOpcode::Fence;
            has_flag |= is_shared_access(shape) && (shape.is_volatile || shape.opcode == WarpOpcode::Atomic);
        });
        // With a fence and a flag, the warps order themselves, by values that the trace does not have.
        if (!writes || (has_fence && has_flag)) {
            return;
        }
        ++phase_;
        for (size_t warp = 0; warp < warps.size(); ++warp) {
            for (const isa::WarpInstruction& instruction : warps[warp]) {
                if (is_shared_access(trace_.shapes[instruction.shape])) {
                    visit(instruction, warp);
                }
            }
        }
        if (!in_doubt_.empty() && !last_stores_agree(warps)) {
            for (const Shapes& shapes : in_doubt_) {
                races_[shapes].may_end_alike = false;
            }
        }
        in_doubt_.clear();
    }

    bool last_stores_agree(const std::vector<WarpCode>& warps) const {
        LastStores stores(trace_, 0, cells_.size() * cell_bytes_, cell_bytes_);
        for (uint32_t warp = 0; warp < warps.size(); ++warp) {
            for (const isa::WarpInstruction& instruction : warps[warp]) {
                const isa::WarpShape& shape = trace_.shapes[instruction.shape];
                if (is_shared_access(shape) && shape.opcode != WarpOpcode::Load) {
                    stores.add(warp, instruction);
                }
            }
        }
        return stores.agree();
    }

    void add_race(const Visit& earlier, uint16_t shape, uint8_t warp) {
        const isa::WarpShape& one = trace_.shapes[earlier.shape];
        const isa::WarpShape& other = trace_.shapes[shape];
        const bool are_two_stores =
            one.opcode == WarpOpcode::Store && other.opcode == WarpOpcode::Store && one.site != other.site;
        const auto race = races_.try_emplace({earlier.shape, shape}, Race{earlier.warp, warp, are_two_stores}).first;
        if (race->second.may_end_alike) {
            in_doubt_.insert(race->first);
        }
    }

    void visit(const isa::WarpInstruction& instruction, uint8_t warp) {
        const isa::WarpShape& shape = trace_.shapes[instruction.shape];
        const size_t kind = index_of(shape.opcode) - index_of(WarpOpcode::Load);
        const int cell_shift = std::countr_zero(cell_bytes_);
        for (const uint64_t offset : trace_.offsets_of(instruction)) {
            const uint64_t first = (instruction.address() + offset) >> cell_shift;
            for (uint64_t index = first; index < first + (shape.lane_bytes >> cell_shift); ++index) {
                Cell& cell = cells_[index];
                for (size_t other = 0; other < cell.size(); ++other) {
                    if (cell[other].phase == phase_ && cell[other].warp != warp &&
                        (other != kind || shape.opcode == WarpOpcode::Store) &&
                        !is_flag_read(shape, trace_.shapes[cell[other].shape])) {
                        add_race(cell[other], instruction.shape, warp);
                    }
                }
                if (cell[kind].phase != phase_) {
                    cell[kind] = {phase_, instruction.shape, warp};
                }
            }
        }
    }

    /// A volatile load may watch a word that other warps update atomically.
    static bool is_flag_read(const isa::WarpShape& one, const isa::WarpShape& other) {
        const auto watches = [](const isa::WarpShape& load, const isa::WarpShape& atomic) {
            return load.opcode == WarpOpcode::Load && load.is_volatile && atomic.opcode == WarpOpcode::Atomic;
        };
        return watches(one, other) || watches(other, one);
    }

    /// The line of the read comes first, since that is where the wrong value appears.
    results::Finding finding_of(isa::WarpShape one, isa::WarpShape other, Race race) const {
        if (std::pair(other.opcode, other.site) < std::pair(one.opcode, one.site)) {
            std::swap(one, other);
            std::swap(race.first_warp, race.second_warp);
        }
        // Threads that raise one flag write the same value, and the trace cannot tell.
        const bool may_agree = one.opcode == other.opcode && one.site == other.site;
        return {.kind = Fault::Race,
                .severity = may_agree || race.may_end_alike ? Severity::Warning : Severity::Error,
                .message = fmt::format("warp {} {} shared memory that warp {} {}, with no barrier between them{}",
                                       race.first_warp, warp_verb(one), race.second_warp, warp_verb(other),
                                       may_agree ? ", which is safe only if they write the same value"
                                       : race.may_end_alike
                                           ? ", which is safe only if their last stores there write the same value"
                                           : ""),
                .fix = may_agree
                           ? "let one thread write it, give each its own element, or use an atomic"
                           : "call asc_syncthreads between the two; a loop also needs one before its next round writes",
                .locations = {{launch_.sites[one.site]},
                              {launch_.sites[other.site], fmt::format("the other warp {} it here", warp_verb(other))}}};
    }

    const isa::Launch& launch_;
    const isa::SimtTrace& trace_;
    uint32_t cell_bytes_ = 8; ///< The narrowest access
    std::vector<Cell> cells_;
    uint32_t phase_ = 0;
    std::map<Shapes, Race> races_;
    std::set<Shapes> in_doubt_; ///< The races of this phase that may end alike
};

} // namespace

std::vector<results::Finding> find_missing_barriers(const isa::Launch& launch, const std::function<void()>& heartbeat) {
    if (std::ranges::none_of(launch.simt.shapes, is_shared_access)) {
        return {};
    }
    BarrierCheck check(launch);
    for (const isa::ThreadBlock& block : launch.simt.blocks) {
        heartbeat();
        check.check(block);
    }
    return check.findings();
}

} // namespace davsim::check
