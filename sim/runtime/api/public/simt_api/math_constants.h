// SIMT's named constants of float, int, half and bfloat16_t.
#pragma once

#include "simt_api/common_functions.h"

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
#define ASCRT_MIN_DENORM_F 0x1p-149F
#define ASCRT_MAX_NORMAL_F 0x1.fffffep127F
#define ASCRT_NORM_HUGE_F ASCRT_MAX_NORMAL_F
#define ASCRT_NEG_ZERO_F (-0.0F)
#define ASCRT_ZERO_F 0.0F
#define ASCRT_ONE_F 1.0F
#define ASCRT_SQRT_HALF_F 0.7071067812F
#define ASCRT_SQRT_TWO_F 1.414213562F
#define ASCRT_THIRD_F 0.3333333333F
#define ASCRT_PIO4_F 0.7853981634F
#define ASCRT_PIO2_F 1.570796327F
#define ASCRT_3PIO4_F 2.35619449F
#define ASCRT_2_OVER_PI_F 0.6366197724F
#define ASCRT_SQRT_2_OVER_PI_F 0.7978845608F
#define ASCRT_PI_F 3.141592654F
#define ASCRT_L2E_F 1.442695041F
#define ASCRT_L2T_F 3.321928095F
#define ASCRT_LG2_F 0.3010299957F
#define ASCRT_LGE_F 0.4342944819F
#define ASCRT_LN2_F 0.6931471806F
#define ASCRT_LNT_F 2.302585093F
#define ASCRT_LNPI_F 1.144729886F
#define ASCRT_TWO_TO_M126_F 0x1p-126F
#define ASCRT_TWO_TO_23_F 0x1p23F
#define ASCRT_TWO_TO_24_F 0x1p24F
#define ASCRT_TWO_TO_31_F 0x1p31F
#define ASCRT_TWO_TO_32_F 0x1p32F
#define ASCRT_TWO_TO_126_F 0x1p126F
#define ASCRT_MIN_VAL_S (-0x7fffffff - 1)
#define ASCRT_MAX_VAL_S 0x7fffffff
#define ASCRT_INF_FP16 ::davsim::value_of_bits<half>(0x7c00)
#define ASCRT_MAX_NORMAL_FP16 ::davsim::value_of_bits<half>(0x7bff)
#define ASCRT_MIN_DENORM_FP16 ::davsim::value_of_bits<half>(0x0001)
#define ASCRT_NAN_FP16 ::davsim::value_of_bits<half>(0x7fff)
#define ASCRT_NEG_ZERO_FP16 ::davsim::value_of_bits<half>(0x8000)
#define ASCRT_ONE_FP16 ::davsim::value_of_bits<half>(0x3c00)
#define ASCRT_ZERO_FP16 ::davsim::value_of_bits<half>(0x0000)
#define ASCRT_INF_BF16 ::davsim::value_of_bits<bfloat16_t>(0x7f80)
#define ASCRT_MAX_NORMAL_BF16 ::davsim::value_of_bits<bfloat16_t>(0x7f7f)
#define ASCRT_MIN_DENORM_BF16 ::davsim::value_of_bits<bfloat16_t>(0x0001)
#define ASCRT_NAN_BF16 ::davsim::value_of_bits<bfloat16_t>(0x7fff)
#define ASCRT_NEG_ZERO_BF16 ::davsim::value_of_bits<bfloat16_t>(0x8000)
#define ASCRT_ONE_BF16 ::davsim::value_of_bits<bfloat16_t>(0x3f80)
#define ASCRT_ZERO_BF16 ::davsim::value_of_bits<bfloat16_t>(0x0000)
