// A rule of advice looks at the evidence and proposes one change. A new rule is a function declared here, and a row of
// the table in adviser.cpp.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/analysis/advice/evidence.h"
#include "model/analysis/advice/ranking.h"
#include "model/timing/what_if.h"

namespace davsim::analysis {

/// The launch as it would be after the change.
struct Trial {
    timing::WhatIf what_if;
    std::optional<isa::Launch> launch;       ///< In place of the real one
    bool without_turns_at_addresses = false; ///< L2 serves all cores that want the same bytes at once
};

struct Proposal {
    std::string message; ///< What costs time, with its figures
    std::string fix;     ///< What to change, in the terms of Ascend C
    std::vector<SourceLocation> locations;
    /// A time that the change cannot beat. It is the advice's bound, or says whether a trial is worth its pass.
    double least_us = 0;
    /// Builds the trial, or gives nothing if it finds nothing to change. Empty where the fix is another program.
    std::function<std::optional<Trial>()> trial;
    /// Adds this change to another rule's trial, for a problem that may lie hidden behind that rule's.
    std::function<void(Trial&)> add_to_trial;
    bool copies_trace = false;       ///< So a very long launch gets a bound in place of the trial
    bool trial_is_best_case = false; ///< The real change has a cost that the trial leaves out
    TileChange tiles = TileChange::None;
};

using Rule = std::optional<Proposal>(const Evidence& evidence);

struct NamedRule {
    std::string_view name;
    Rule* propose;
};
std::span<const NamedRule> all_rules();

// overlap_rules.cpp
Rule single_buffered_queues;
Rule single_buffered_flags;
Rule single_buffers_between_barriers;
Rule shallow_matmul;
Rule late_loads;
Rule wide_barriers;

// transfer_rules.cpp
Rule runs_of_small_transfers;
Rule small_tiles;
Rule misaligned_transfers;
Rule strided_access;

// cache_rules.cpp
Rule refetched_tensors;
Rule streams_through_l2;
Rule reuse_past_l2;

// sharing_rules.cpp
Rule repeated_loads;
Rule shared_addresses;

// bank_rules.cpp
Rule conflicting_buffers;
Rule conflicting_strides;

// row_rules.cpp
Rule long_reductions;
Rule scalar_reads;
Rule short_calls_on_rows;

// compute_rules.cpp
Rule scalar_loops;
Rule short_vector_calls;
Rule matmul_steps;
Rule padded_fractals;

// register_rules.cpp
Rule calls_through_ub;
Rule loops_between_barriers;
Rule part_filled_registers;
Rule rolled_loops;

// warp_rules.cpp
Rule divergent_warps;
Rule uncoalesced_accesses;
Rule lanes_on_own_rows;
Rule shared_bank_conflicts;
Rule contended_atomics;

// core_rules.cpp
Rule idle_cores;
Rule short_blocks;
Rule uneven_blocks;

} // namespace davsim::analysis
