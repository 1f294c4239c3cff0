// Constants from inside the vendor's library for the Ascend 950, which its manual leaves out and published kernels use.
#pragma once

#include "ascendc/undocumented.h"

namespace AscendC {

constexpr uint32_t DAVSIM_GIVES_WAY ONE_BLOCK_SIZE = davsim::block_bytes;

namespace Std {
template <typename A, typename B>
using IsSame = std::is_same<A, B>;
}

// In some builds these are macros.
#ifndef DT_FLOAT
constexpr uint32_t DT_FLOAT = 0;
constexpr uint32_t DT_FLOAT16 = 1;
constexpr uint32_t DT_BF16 = 27;
#endif

} // namespace AscendC
