#pragma once

#include <cstdint>

namespace davsim::tiling {

/// What the program has asked the platform, as operators::ask_chip takes it.
uint32_t questions_so_far();

} // namespace davsim::tiling
