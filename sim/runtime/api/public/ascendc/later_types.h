// The floats of 8 and 4 bits of the Ascend 950. Sources that serve several chips name them in templates that Atlas A2
// never uses. There they are bytes that can be copied, and no call computes on them.
#pragma once

#include <cstdint>

#include "davsim/annotations.h"

#if DAVSIM_ARCH == 3510
#include "davsim/small_floats.h"
#define DAVSIM_SMALL_FLOAT(name, format)                                                                               \
    using name = davsim::numbers::SmallFloat<davsim::DataType::format>;                                                \
    namespace AscendC {                                                                                                \
    using ::name;                                                                                                      \
    }
#else
#define DAVSIM_SMALL_FLOAT(name, format)                                                                               \
    struct DAVSIM_GIVES_WAY name {                                                                                     \
        uint8_t davsim_bits;                                                                                           \
    };                                                                                                                 \
    namespace AscendC {                                                                                                \
    using ::name;                                                                                                      \
    }
#endif
// clang-format off
DAVSIM_SMALL_FLOAT(fp8_e4m3fn_t, F8E4M3) DAVSIM_SMALL_FLOAT(fp8_e5m2_t, F8E5M2) DAVSIM_SMALL_FLOAT(fp8_e8m0_t, F8E8M0)
DAVSIM_SMALL_FLOAT(float8_e4m3_t, F8E4M3) DAVSIM_SMALL_FLOAT(float8_e5m2_t, F8E5M2) DAVSIM_SMALL_FLOAT(float8_e8m0_t, F8E8M0)
DAVSIM_SMALL_FLOAT(hifloat8_t, HiF8) DAVSIM_SMALL_FLOAT(fp4x2_e2m1_t, F4E2M1) DAVSIM_SMALL_FLOAT(fp4x2_e1m2_t, F4E1M2)
// clang-format on
#undef DAVSIM_SMALL_FLOAT
