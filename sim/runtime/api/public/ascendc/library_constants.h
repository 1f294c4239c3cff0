// Constants from inside the vendor's library, which its manual leaves out and published kernels use.
#pragma once

#include "ascendc/system.h"
#include "ascendc/utilities.h"

namespace AscendC {

constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t INVALID_TEVENTID = -1;
constexpr uint32_t F32_NEG_INF = 0xff800000;
/// The last 8 KiB of UB, which the vendor's library keeps for its own scratch.
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;

// Releases differ in which of these they have, so a kernel may have its own.
constexpr uint32_t DAVSIM_GIVES_WAY TMP_UB_SIZE = TOTAL_UB_SIZE - TOTAL_VEC_LOCAL_SIZE;
constexpr uint32_t DAVSIM_GIVES_WAY RESERVED_WORKSPACE = davsim::ascendc::system_workspace_bytes;
constexpr uint32_t DAVSIM_GIVES_WAY CACHE_LINE_SIZE = 64;
constexpr int32_t DAVSIM_GIVES_WAY AIC_TYPE = AIC;
constexpr int32_t DAVSIM_GIVES_WAY AIV_TYPE = AIV;
constexpr uint32_t DAVSIM_GIVES_WAY F32_INF = 0x7f800000;
constexpr uint32_t DAVSIM_GIVES_WAY F32_NAN = 0x7fc00000;
constexpr int32_t DAVSIM_GIVES_WAY B8_BYTE_SIZE = 1;
constexpr int32_t DAVSIM_GIVES_WAY B64_BYTE_SIZE = 8;
constexpr int32_t DAVSIM_GIVES_WAY B8_DATA_NUM_PER_BLOCK = 32;
constexpr int32_t DAVSIM_GIVES_WAY B64_DATA_NUM_PER_BLOCK = 4;
constexpr int32_t DAVSIM_GIVES_WAY B64_DATA_NUM_PER_REPEAT = 32;
constexpr int32_t DAVSIM_GIVES_WAY ONE_BLK_HALF_NUM = 16;
constexpr uint32_t DAVSIM_GIVES_WAY HALF_NUM_PER_BLK = 16;
constexpr uint32_t DAVSIM_GIVES_WAY FLOAT_NUM_PER_BLK = 8;
constexpr uint32_t DAVSIM_GIVES_WAY HALF_REPEAT_SIZE = 128;
constexpr uint32_t DAVSIM_GIVES_WAY FLOAT_REPEAT_SIZE = 64;
constexpr int32_t DAVSIM_GIVES_WAY ONE_REPEAT_HALF_SIZE = 128;
constexpr int32_t DAVSIM_GIVES_WAY ONE_REPEAT_FLOAT_SIZE = 64;
constexpr int32_t DAVSIM_GIVES_WAY MAX_REPEAT_HALF_SIZE = MAX_REPEAT_TIMES * 128;
constexpr int32_t DAVSIM_GIVES_WAY MAX_REPEAT_FLOAT_SIZE = MAX_REPEAT_TIMES * 64;
constexpr int32_t DAVSIM_GIVES_WAY BYTE_PER_FRACTAL = 512;
constexpr int32_t DAVSIM_GIVES_WAY INT4_TWO = 2;
constexpr int32_t DAVSIM_GIVES_WAY INT4_BIT_NUM = 4;
constexpr uint32_t DAVSIM_GIVES_WAY HALF_FACTOR = 2;
constexpr int32_t DAVSIM_GIVES_WAY UINT12_MAX = 4095;
constexpr int32_t DAVSIM_GIVES_WAY UINT15_MAX = 32767;

} // namespace AscendC
