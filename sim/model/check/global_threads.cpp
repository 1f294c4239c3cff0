// Finds races among threads with shadow memory of one bit for each cell and kind of access.
//
// It goes through the accesses block by block, phase by phase (between two barriers) and warp by warp. Each word of
// marks stands for 64 cells of an allocation, and tells which of them earlier blocks have touched, and which the
// earlier warps of this phase. An access races with a conflicting mark of either sort. A word is brought up to date
// only when it is next visited. The marks do not say whose an access was, so for the first race of each line the walk
// is repeated, to find its other side. A line that races with itself gets only a warning, which must not hide a race
// with another line, so it is then also compared with the marks of the others alone.
#include "model/check/global_threads.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/check/last_stores.h"
#include "model/check/threads.h"

namespace davsim::check {
namespace {

using isa::WarpOpcode;

/// Threads signal with atomics and volatile words, so two such accesses do not race.
enum class Touch : uint8_t { Load, Store, Signal, SignalLoad };
constexpr size_t touch_count = 4;

Touch touch_of(const isa::WarpShape& shape) {
    const bool is_load = shape.opcode == WarpOpcode::Load;
    if (shape.is_volatile || shape.opcode == WarpOpcode::Atomic) {
        return is_load ? Touch::SignalLoad : Touch::Signal;
    }
    return is_load ? Touch::Load : Touch::Store;
}

constexpr bool can_race(Touch a, Touch b) {
    return a == Touch::Store || b == Touch::Store || (a == Touch::Load && b == Touch::Signal) ||
           (a == Touch::Signal && b == Touch::Load);
}

/// Who makes an access. Each number rises through the walk, from 1.
struct Place {
    uint32_t core = 0; ///< A block of threads, or all those that one core's scalar code starts
    uint32_t phase = 0;
    uint32_t warp = 0;
};

class Marks {
public:
    using Bits = std::array<uint64_t, touch_count>;
    struct Word {
        Place last;
        Bits all{};
        Bits of_earlier_cores{};
        Bits of_phase{};
        Bits of_earlier_warps{};
    };

    explicit Marks(const isa::Allocation& allocation) : allocation(allocation) {}

    Word& word(uint64_t index, Place place) {
        pages_.resize(std::max(pages_.size(), index / page_words + 1));
        auto& page = pages_[index / page_words];
        page = page ? std::move(page) : std::make_unique<Page>();
        Word& word = (*page)[index % page_words];
        if (word.last.warp != place.warp) {
            word.of_earlier_cores = word.last.core != place.core ? word.all : word.of_earlier_cores;
            word.of_phase = word.last.phase != place.phase ? Bits{} : word.of_phase;
            word.of_earlier_warps = word.of_phase;
            word.last = place;
        }
        return word;
    }

    void clear() { pages_.clear(); }

    const isa::Allocation& allocation;
    bool is_written = false;
    int cell_shift = 3; ///< A cell is as wide as the narrowest access

private:
    static constexpr size_t page_words = 64;
    using Page = std::array<Word, page_words>;
    std::vector<std::unique_ptr<Page>> pages_;
};

class ThreadRaces {
public:
    ThreadRaces(const isa::Launch& launch, const std::function<void()>& heartbeat)
        : launch_(launch), trace_(launch.simt), heartbeat_(heartbeat),
          marks_(launch.allocations.begin(), launch.allocations.end()) {}

    std::vector<results::Finding> find() {
        survey();
        std::vector<results::Finding> findings;
        for (const uint32_t site : add_races(findings, std::nullopt)) {
            add_races(findings, site);
        }
        if (may_read_stale_) {
            add_stale_reads(findings);
        }
        return findings;
    }

private:
    struct Access {
        const isa::WarpInstruction* instruction = nullptr;
        Place place;
        uint32_t block = 0;
        uint32_t warp = 0;            ///< Within its block
        bool is_self_ordered = false; ///< Its phase has a fence and a signal
    };
    struct Race {
        Access later;
        Touch earlier = Touch::Load;
        bool is_between_cores = false;
        uint64_t address = 0;
    };
    /// A load after a wait for a flag, from a line that its core had loaded before any such wait.
    struct Reread {
        Access first;
        Access again;
    };
    /// With a fence and a signal, threads order themselves by values that the trace does not have.
    struct Signalling {
        bool has_fence = false;
        bool has_signal = false;

        void add(const isa::WarpShape& shape) {
            has_fence |= shape.opcode == WarpOpcode::Fence;
            has_signal |= isa::is_access(shape.opcode) && touch_of(shape) >= Touch::Signal;
        }
        bool orders() const { return has_fence && has_signal; }
    };

    const isa::WarpShape& shape_of(const Access& access) const { return trace_.shapes[access.instruction->shape]; }

    /// Those of one line with the others, or else all. Gives the lines that race with themselves.
    std::set<uint32_t> add_races(std::vector<results::Finding>& findings, std::optional<uint32_t> only_site) {
        only_site_ = only_site;
        known_.clear();
        races_.clear();
        std::ranges::for_each(marks_, &Marks::clear);
        walk([&](const Access& access) {
            mark(access);
            return false;
        });
        std::set<uint32_t> self_racing;
        for (const Race& race : races_) {
            walk([&](const Access& other) {
                const bool is_it = shape_of(other).site != only_site && is_other_side(race, other);
                if (is_it) {
                    results::merge(findings, finding_of(race, other));
                }
                if (is_it && shape_of(other).site == shape_of(race.later).site) {
                    self_racing.insert(shape_of(other).site);
                }
                return is_it;
            });
        }
        return self_racing;
    }

    Marks* marks_at(uint64_t address) {
        const auto holds = [&](const Marks& one) { return address - one.allocation.address < one.allocation.bytes; };
        if (!last_marks_ || !holds(*last_marks_)) {
            const auto found = std::ranges::find_if(marks_, holds);
            last_marks_ = found != marks_.end() ? &*found : nullptr;
        }
        return last_marks_;
    }

    /// An instruction counts for the allocation of its lowest address.
    void survey() {
        for (const isa::ThreadBlock& block : trace_.blocks) {
            for (const isa::WarpInstruction& instruction : block.instructions) {
                const isa::WarpShape& shape = trace_.shapes[instruction.shape];
                if (Marks* marks = is_global_access(shape) ? marks_at(instruction.address()) : nullptr) {
                    marks->is_written |= shape.opcode != WarpOpcode::Load;
                    marks->cell_shift = std::min(marks->cell_shift, std::countr_zero(shape.lane_bytes));
                }
            }
        }
        Signalling signalling;
        for (const isa::WarpShape& shape : trace_.shapes) {
            signalling.add(shape);
        }
        cores_are_ordered_ = std::ranges::count(launch_.shapes, isa::Opcode::Await, &isa::Shape::opcode) > 0;
        for (const isa::Stream& stream : launch_.streams) {
            for (const isa::Instruction& instruction : stream.instructions) {
                cores_are_ordered_ |= launch_.shapes[instruction.shape].opcode == isa::Opcode::Depend &&
                                      &launch_.streams[instruction.addresses[0]] != &stream;
            }
        }
        may_read_stale_ = signalling.orders() && !cores_are_ordered_ &&
                          std::ranges::count(trace_.shapes, WarpOpcode::DropCache, &isa::WarpShape::opcode) == 0;
        cores_are_ordered_ |= signalling.orders();
    }

    /// Visits each access to global memory until `visit` gives true.
    void walk(const auto& visit) {
        Access access;
        for (const isa::Stream& stream : launch_.streams) {
            heartbeat_();
            ++access.place.core;
            access.block = stream.block;
            for (const isa::Instruction& instruction : stream.instructions) {
                if (launch_.shapes[instruction.shape].opcode == isa::Opcode::Simt &&
                    walk_block(trace_.blocks[instruction.addresses[0]], access, visit)) {
                    return;
                }
            }
        }
    }

    bool walk_block(const isa::ThreadBlock& block, Access& access, const auto& visit) {
        for (Phases phases(trace_, block); phases.has_more();) {
            Signalling signalling;
            const std::vector<WarpCode>& phase =
                phases.next([&](const isa::WarpShape& shape) { signalling.add(shape); });
            ++access.place.phase;
            access.is_self_ordered = signalling.orders();
            for (access.warp = 0; access.warp < phase.size(); ++access.warp) {
                ++access.place.warp;
                for (const isa::WarpInstruction& instruction : phase[access.warp]) {
                    access.instruction = &instruction;
                    if (is_global_access(shape_of(access)) && visit(access)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    void mark(const Access& access) {
        Marks* const marks = marks_at(access.instruction->address());
        if (!marks || !marks->is_written) {
            return;
        }
        const uint64_t start = access.instruction->address() - marks->allocation.address;
        const uint64_t lane_cells = (uint64_t{1} << (shape_of(access).lane_bytes >> marks->cell_shift)) - 1;
        uint64_t index = 0;
        uint64_t cells = 0;
        for (const uint64_t offset : trace_.offsets_of(*access.instruction)) {
            const uint64_t cell = (start + offset) >> marks->cell_shift;
            if (start + offset >= marks->allocation.bytes) {
                continue;
            }
            if (cell / 64 != index && cells != 0) {
                mark_word(access, *marks, index, std::exchange(cells, 0));
            }
            index = cell / 64;
            cells |= lane_cells << cell % 64;
        }
        mark_word(access, *marks, index, cells);
    }

    void mark_word(const Access& access, Marks& marks, uint64_t index, uint64_t cells) {
        Marks::Word& word = marks.word(index, access.place);
        const Touch touch = touch_of(shape_of(access));
        const bool is_only_site = shape_of(access).site == only_site_;
        for (size_t other = 0; other < touch_count && (is_only_site || !only_site_); ++other) {
            const auto earlier = static_cast<Touch>(other);
            const uint64_t of_cores = cores_are_ordered_ ? 0 : word.of_earlier_cores[other] & cells;
            const uint64_t of_warps = access.is_self_ordered ? 0 : word.of_earlier_warps[other] & cells;
            if ((of_cores | of_warps) != 0 && can_race(touch, earlier) &&
                known_.emplace(shape_of(access).site, touch, earlier).second) {
                const uint64_t cell = 64 * index + std::countr_zero(of_cores != 0 ? of_cores : of_warps);
                races_.push_back(
                    {access, earlier, of_cores != 0, marks.allocation.address + (cell << marks.cell_shift)});
            }
        }
        if (!is_only_site) {
            word.all[index_of(touch)] |= cells;
            word.of_phase[index_of(touch)] |= cells;
        }
    }

    /// By address. The first few thousand are enough to find the fault.
    std::map<uint64_t, Reread> find_rereads() {
        constexpr size_t most_rereads = 4096;
        std::map<uint64_t, Reread> rereads;
        std::map<uint64_t, Access> early_lines;
        uint32_t core = 0;
        Place first_wait;
        Place last_wait;
        walk([&](const Access& access) {
            const isa::WarpShape& shape = shape_of(access);
            if (std::exchange(core, access.place.core) != access.place.core) {
                early_lines.clear();
            }
            const bool has_waited = first_wait.core == core;
            if (touch_of(shape) == Touch::SignalLoad || (shape.opcode == WarpOpcode::Atomic && !shape.posted)) {
                first_wait = has_waited ? first_wait : access.place;
                last_wait = access.place;
            }
            const Marks* const marks = marks_at(access.instruction->address());
            if (touch_of(shape) != Touch::Load || shape.bypass_cache || !marks || !marks->is_written) {
                return false;
            }
            for (const uint64_t offset : trace_.offsets_of(*access.instruction)) {
                const uint64_t address = access.instruction->address() + offset;
                if (!has_waited) {
                    if (early_lines.size() > isa::least_data_cache_bytes / thread_cache_line_bytes) {
                        early_lines.clear();
                    }
                    early_lines.try_emplace(address / thread_cache_line_bytes, access);
                } else if (const auto line = early_lines.find(address / thread_cache_line_bytes);
                           line != early_lines.end() &&
                           (access.place.phase > first_wait.phase || access.place.warp == last_wait.warp)) {
                    rereads.try_emplace(address, Reread{line->second, access});
                }
            }
            return rereads.size() >= most_rereads;
        });
        return rereads;
    }

    /// A warning, since the other block may as well write only after both loads.
    void add_stale_reads(std::vector<results::Finding>& findings) {
        std::map<uint64_t, Reread> rereads = find_rereads();
        walk([&](const Access& write) {
            const isa::WarpShape& shape = shape_of(write);
            if (shape.opcode == WarpOpcode::Load) {
                return rereads.empty();
            }
            for_each_run_of_lanes(trace_, *write.instruction, [&](uint64_t address, uint64_t bytes) {
                const auto found =
                    std::find_if(rereads.lower_bound(address), rereads.lower_bound(address + bytes),
                                 [&](const auto& one) { return one.second.again.place.core != write.place.core; });
                if (found != rereads.end() && found->first < address + bytes) {
                    results::merge(findings, stale_read(found->second, write));
                    rereads.erase(found);
                }
            });
            return rereads.empty();
        });
    }

    results::Finding stale_read(const Reread& reread, const Access& write) const {
        return {
            .kind = Fault::StaleRead,
            .severity = Severity::Warning,
            .message = fmt::format("after it waits for a flag, warp {} of block {} reads what block {} writes, from a "
                                   "line that may have been in its data cache since before the wait",
                                   reread.again.warp, reread.again.block, write.block),
            .fix = "read it through a volatile pointer or with asc_ldcg, or call asc_dcci_entire after the wait",
            .locations = {{launch_.sites[shape_of(reread.again).site]},
                          {launch_.sites[shape_of(write).site], "the other block writes it here"},
                          {launch_.sites[shape_of(reread.first).site], "this brings the line into the data cache"}}};
    }

    bool is_other_side(const Race& race, const Access& other) const {
        const isa::WarpShape& shape = shape_of(other);
        return touch_of(shape) == race.earlier &&
               (race.is_between_cores || other.place.phase == race.later.place.phase) &&
               std::ranges::any_of(trace_.offsets_of(*other.instruction), [&](uint64_t offset) {
                   return race.address - (other.instruction->address() + offset) < shape.lane_bytes;
               });
    }

    bool last_stores_agree(const Marks& marks) {
        LastStores stores(trace_, marks.allocation.address, marks.allocation.bytes, 1U << marks.cell_shift);
        walk([&](const Access& access) {
            return shape_of(access).opcode != WarpOpcode::Load && marks_at(access.instruction->address()) == &marks &&
                   !stores.add(access.place.warp, *access.instruction);
        });
        return stores.agree();
    }

    /// The line of a read comes first, since that is where the wrong value appears.
    results::Finding finding_of(const Race& race, Access other) {
        Access one = race.later;
        if (std::pair(shape_of(other).opcode, shape_of(other).site) <
            std::pair(shape_of(one).opcode, shape_of(one).site)) {
            std::swap(one, other);
        }
        const isa::WarpShape& first = shape_of(one);
        const isa::WarpShape& second = shape_of(other);
        const Marks& marks = *marks_at(race.address);
        const bool may_agree = first.opcode == second.opcode && first.site == second.site;
        const bool may_end_alike = !may_agree && first.opcode == WarpOpcode::Store &&
                                   second.opcode == WarpOpcode::Store && last_stores_agree(marks);
        // A plain load beside an atomic is often meant as a rough look, such as at a running maximum.
        const bool is_glance = first.opcode == WarpOpcode::Load && second.opcode == WarpOpcode::Atomic;
        const isa::Allocation& allocation = marks.allocation;
        return {
            .kind = Fault::Race,
            .severity = may_agree || may_end_alike || is_glance ? Severity::Warning : Severity::Error,
            .message = fmt::format(
                "warp {} of block {} {} byte {} of a {} allocation, which warp {} of block {} {}, and nothing "
                "orders the two{}",
                one.warp, one.block, warp_verb(first), race.address - allocation.address,
                format_bytes(allocation.bytes), other.warp, other.block, warp_verb(second),
                may_agree       ? ", which is safe only if they write the same value"
                : may_end_alike ? ", which is safe only if their last stores there write the same value"
                : is_glance     ? ", which is safe only if an old value will do"
                                : ""),
            .fix = race.is_between_cores ? "give each thread its own element, use an atomic, or split the kernel "
                                           "into two launches: asc_syncthreads does not order blocks"
                                         : "give each thread its own element, use an atomic, or call "
                                           "asc_syncthreads between the two",
            .locations = {{launch_.sites[first.site]},
                          {launch_.sites[second.site], fmt::format("the other warp {} it here", warp_verb(second))}}};
    }

    const isa::Launch& launch_;
    const isa::SimtTrace& trace_;
    const std::function<void()>& heartbeat_;
    std::vector<Marks> marks_; ///< By allocation
    Marks* last_marks_ = nullptr;
    bool cores_are_ordered_ = false;
    bool may_read_stale_ = false; ///< Only flags order the cores, and no thread empties its cache
    /// The races so far, each as the site and kind of its later access and the kind of its earlier one.
    std::set<std::tuple<uint32_t, Touch, Touch>> known_;
    std::vector<Race> races_;
    std::optional<uint32_t> only_site_; ///< The one line that is being compared, and leaves no marks
};

} // namespace

std::vector<results::Finding> find_races_of_threads(const isa::Launch& launch, const std::function<void()>& heartbeat) {
    return std::ranges::any_of(launch.simt.shapes, is_global_access) ? ThreadRaces(launch, heartbeat).find()
                                                                     : std::vector<results::Finding>();
}

} // namespace davsim::check
