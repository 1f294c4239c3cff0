// Options that kernels and host tiling code both name.
#pragma once

#include "ascendc/data_format.h"

namespace AscendC {

enum class ReducePattern : uint8_t { AR, RA, R, ARA, ARAR, ARARA, ARARAR, RAR, RARA, RARAR };
enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};

} // namespace AscendC
