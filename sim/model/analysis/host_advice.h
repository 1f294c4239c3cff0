// The `host-transfer` rule: what would shorten a program that spends its time around its kernels.
#pragma once

#include "model/analysis/host_account.h"

namespace davsim::analysis {

/// The changes that could be timed come first, the largest gain first; a bound is given only where there are none.
std::vector<results::Advice> host_advice(const config::Hardware& hardware, const timing::HostTimeline& timeline,
                                         std::span<const SourceLocation> sites);

} // namespace davsim::analysis
