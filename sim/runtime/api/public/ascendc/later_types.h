// The floats of 8 and 4 bits of later chips. Sources that serve several chips name them in templates that Atlas A2
// never uses. Here they are bytes that can be copied, and no call computes on them.
#pragma once

#include <cstdint>

#include "davsim/annotations.h"

#ifndef DAVSIM_SIMT
#define DAVSIM_STORED_TYPE(name)                                                                                       \
    struct DAVSIM_GIVES_WAY name {                                                                                     \
        uint8_t davsim_bits;                                                                                           \
    };                                                                                                                 \
    namespace AscendC {                                                                                                \
    using ::name;                                                                                                      \
    }
// clang-format off
DAVSIM_STORED_TYPE(fp8_e4m3fn_t) DAVSIM_STORED_TYPE(fp8_e5m2_t) DAVSIM_STORED_TYPE(fp8_e8m0_t)
DAVSIM_STORED_TYPE(float8_e4m3_t) DAVSIM_STORED_TYPE(float8_e5m2_t) DAVSIM_STORED_TYPE(float8_e8m0_t)
DAVSIM_STORED_TYPE(hifloat8_t) DAVSIM_STORED_TYPE(fp4x2_e2m1_t) DAVSIM_STORED_TYPE(fp4x2_e1m2_t)
// clang-format on
#undef DAVSIM_STORED_TYPE
#endif
