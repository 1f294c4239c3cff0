// Comes before Highway's own headers.
#pragma once

#ifndef HWY_DISABLED_TARGETS
// Each further target costs seconds of every build, and gains little.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#endif

// Arm's header has a global bfloat16_t, as Ascend C has.
#ifdef __aarch64__
#define bfloat16_t arm_bfloat16_t
#include <arm_neon.h>
#undef bfloat16_t
#endif
