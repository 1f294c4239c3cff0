// The part of a launch's explanation that every pass gives: stalls, roofline, tensors, grades and the hardware limit.
#pragma once

#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

results::Explanation explanation_of(const TimedLaunch& timed);

/// "flag from MTE2". Only a flag has a setter.
std::string stall_name(timing::Stall reason, Pipe setter = Pipe::Scalar);

/// The kernel's parameter, or the allocation's number.
std::string tensor_name(const isa::Launch& launch, size_t allocation);

/// What the tensors would take from DRAM if each byte that is asked for came once.
uint64_t first_read_bytes(const TimedLaunch& timed);

/// What a tensor fetched from DRAM beyond its own size, and so more than once.
uint64_t refetched_bytes(const TimedLaunch& timed, size_t allocation);

} // namespace davsim::analysis
