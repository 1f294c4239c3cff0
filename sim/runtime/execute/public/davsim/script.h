// What davsim/host.h adds to the script of a program that is being graded.
#pragma once

#include <cstdint>

namespace davsim {

/// To mix into every seed. It is 0 unless DAVSIM_SEED gives another.
uint64_t seed_of_run();
void note_random_values(const void* data, uint64_t bytes);
void note_comparison();

} // namespace davsim
