// Finds the advice for a launch, in three stages.
//
// 1. Each rule looks at the evidence, and may propose a change with a time that the change cannot beat.
// 2. The proposals with the lowest such times get a trial: the timing model runs the launch again with the change made.
//    A proposal that has no trial keeps its time, and so gives an upper bound on the speed-up.
// 3. `ranked` keeps those that pay. If none does, pairs of changes are tried.
#include "model/analysis/advice/adviser.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "common/base/error.h"
#include "common/isa/counts.h"
#include "model/analysis/advice/rule.h"

namespace davsim::analysis {
namespace {

/// Of the rows that share a name, the one that gains most is reported, and a tried one before a bound.
constexpr NamedRule rules[] = {
    {"double-buffer", single_buffered_queues},
    {"double-buffer", single_buffered_flags},
    {"double-buffer", single_buffers_between_barriers},
    {"double-buffer", shallow_matmul},
    {"double-buffer", late_loads},
    {"barrier", wide_barriers},
    {"small-transfers", runs_of_small_transfers},
    {"small-transfers", small_tiles},
    {"misaligned-transfers", misaligned_transfers},
    {"strided-access", strided_access},
    {"l2-thrash", refetched_tensors},
    {"l2-bypass", streams_through_l2},
    {"l2-bypass", reuse_past_l2},
    {"reload", repeated_loads},
    {"same-address", shared_addresses},
    {"bank-conflict", conflicting_buffers},
    {"bank-conflict", conflicting_strides},
    {"long-reduction", long_reductions},
    {"scalar-read", scalar_reads},
    {"short-calls", short_calls_on_rows},
    {"scalar-loop", scalar_loops},
    {"scalar-loop", short_vector_calls},
    {"scalar-loop", matmul_steps},
    {"cube-padding", padded_fractals},
    {"fuse-loops", calls_through_ub},
    {"fuse-loops", loops_between_barriers},
    {"fill-register", part_filled_registers},
    {"unroll", rolled_loops},
    {"divergence", divergent_warps},
    {"uncoalesced", uncoalesced_accesses},
    {"uncoalesced", lanes_on_own_rows},
    {"bank-conflict", shared_bank_conflicts},
    {"atomics", contended_atomics},
    {"idle-cores", idle_cores},
    {"idle-cores", short_blocks},
    {"imbalance", uneven_blocks},
};

/// Each trial is a pass, so a long launch gets fewer.
unsigned most_trials_of(const Work& work) { return work.instructions < 500'000 ? 5 : 3; }

/// So many launches of each kernel get trials. After that, only one with twice the instructions of any before does.
constexpr size_t most_launches_tried = 12;

/// Launches of one size whose times are this close get the same advice.
constexpr double like_time = 0.02;

struct Candidate {
    std::string_view rule;
    Proposal proposal;
};

std::vector<Candidate> candidates_for(const Evidence& evidence, MemoryLimit limit) {
    std::vector<Candidate> candidates;
    for (const NamedRule& rule : rules) {
        std::optional<Proposal> proposal = rule.propose(evidence);
        if (!proposal) {
            continue;
        }
        if (proposal->copies_trace && evidence.work.instructions * sizeof(isa::Instruction) > limit.trial_bytes()) {
            proposal->trial = nullptr;
            proposal->add_to_trial = nullptr;
        }
        proposal->least_us = std::max(proposal->least_us, evidence.start_us());
        candidates.push_back({rule.name, std::move(*proposal)});
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) { return candidate.proposal.least_us; });
    return candidates;
}

/// On a copy of the chip, so that the real one keeps what the real pass left in L2.
double time_of_trial(const TimedLaunch& timed, timing::Chip chip, Trial trial, const timing::Progress& progress) {
    if (trial.without_turns_at_addresses) {
        chip.stop_turns_at_addresses();
    }
    try {
        const timing::LaunchTiming timing =
            chip.run(trial.launch ? *trial.launch : timed.launch, progress, {.what_if = std::move(trial.what_if)});
        return timed.us(timing.duration + timing.overhead);
    } catch (const InputError&) {
        // The change makes this kernel hang, so it is no fix.
        return timed.figures.time_us;
    }
}

/// Two problems may each keep the launch as slow as it is, so that neither change gains alone. This takes the first
/// change that has an `add_to_trial`, and tries it together with each of the most promising others.
std::vector<results::Advice> advice_in_pairs(const TimedLaunch& timed, const timing::Chip& before,
                                             const std::vector<Candidate>& candidates,
                                             const timing::Progress& progress) {
    const auto second =
        std::ranges::find_if(candidates, [](const Candidate& one) { return !!one.proposal.add_to_trial; });
    std::vector<Weighed> pairs;
    for (auto first = candidates.begin();
         second != candidates.end() && first != candidates.end() && pairs.size() < most_trials_of(timed.work);
         ++first) {
        const Proposal& one = first->proposal;
        const Proposal& other = second->proposal;
        std::optional<Trial> trial =
            first != second && one.trial && !one.trial_is_best_case ? one.trial() : std::nullopt;
        if (trial) {
            other.add_to_trial(*trial);
            pairs.push_back({{std::string(first->rule),
                              one.message + "; behind that, " + other.message + ", so only both changes gain",
                              one.fix + "; and for the second, " + other.fix,
                              timed.figures.time_us / time_of_trial(timed, before, std::move(*trial), progress), false,
                              in_turn({one.locations, other.locations})}});
        }
    }
    return ranked(std::move(pairs));
}

std::vector<results::Advice> advice_for(const TimedLaunch& timed, const timing::Chip* before, MemoryLimit limit,
                                        const timing::Progress& progress) {
    const Evidence evidence(timed);
    std::vector<Weighed> advice;
    const unsigned most_trials = most_trials_of(timed.work);
    unsigned trials = 0;
    const std::vector<Candidate> candidates = candidates_for(evidence, limit);
    for (const auto& [rule, proposal] : candidates) {
        if (timed.figures.time_us < least_speedup * proposal.least_us) {
            break;
        }
        double time_us = proposal.least_us;
        if (proposal.trial) {
            std::optional<Trial> trial = before && trials < most_trials ? proposal.trial() : std::nullopt;
            if (!trial) {
                continue;
            }
            time_us = time_of_trial(timed, *before, std::move(*trial),
                                    [&](double done) { progress((trials + done) / most_trials); });
            ++trials;
            time_us = proposal.trial_is_best_case ? std::max(time_us, proposal.least_us) : time_us;
        }
        advice.push_back({{std::string(rule), proposal.message, proposal.fix, timed.figures.time_us / time_us,
                           !proposal.trial || proposal.trial_is_best_case, proposal.locations},
                          proposal.tiles});
    }
    std::vector<results::Advice> chosen = ranked(std::move(advice));
    if (chosen.empty() && before != nullptr) {
        chosen = advice_in_pairs(timed, *before, candidates, [&](double) { progress(1); });
    }
    return chosen;
}

} // namespace

std::span<const NamedRule> all_rules() { return rules; }

bool Adviser::wants_trials(const isa::Launch& launch) const {
    const auto earlier = tried_.find(launch.kernel);
    if (earlier == tried_.end() || earlier->second.size() < most_launches_tried) {
        return true;
    }
    return isa::instruction_count(launch) >
           2 * std::ranges::max_element(earlier->second, {}, &Advised::instructions)->instructions;
}

std::vector<results::Advice> Adviser::advise(const TimedLaunch& timed, const timing::Chip* before,
                                             const timing::Progress& progress) {
    const results::LaunchFigures& figures = timed.figures;
    std::vector<Advised>& earlier = tried_[figures.kernel];
    const auto like = std::ranges::find_if(earlier, [&](const Advised& other) {
        // While trials are still allowed, advice is repeated only for a launch with exactly the same time.
        return other.blocks == figures.blocks && other.instructions == figures.instructions &&
               std::abs(other.time_us - figures.time_us) <= (before ? 0 : like_time * figures.time_us);
    });
    std::vector<results::Advice> advice =
        like != earlier.end() ? like->advice : advice_for(timed, before, memory_limit_, progress);
    // Repeated advice must name the line that chose this launch's blocks.
    const auto chosen = std::ranges::find(timed.launch.decisions, Decision::Blocks, &isa::DecisionSite::decision);
    const SourceLocation blocks_line =
        chosen != timed.launch.decisions.end() ? timed.source_at(chosen->site) : SourceLocation{};
    for (size_t index = 0; like != earlier.end() && index < advice.size(); ++index) {
        std::ranges::replace(advice[index].locations, like->blocks_line, blocks_line);
    }
    if (before) {
        earlier.push_back({figures.blocks, figures.instructions, figures.time_us, advice, blocks_line});
    }
    return advice;
}

} // namespace davsim::analysis
