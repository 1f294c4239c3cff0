// The questions about the chip in opbase's util/platform_util.h, for a build that is not given that library.
#pragma once

#include "davsim/customary/log.h"
#include "register/op_impl_registry.h"

namespace Ops::Base {

#define DAVSIM_ABOUT_CHIP(Name, answer)                                                                                \
    template <typename Context>                                                                                        \
    uint32_t Name(const Context* /*context*/) {                                                                        \
        return answer;                                                                                                 \
    }
DAVSIM_ABOUT_CHIP(GetAivCoreNum, platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAiv())
DAVSIM_ABOUT_CHIP(GetAicCoreNum, platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAic())
DAVSIM_ABOUT_CHIP(GetWorkspaceSize, platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize())
DAVSIM_ABOUT_CHIP(GetUbSize, fe::PlatFormInfos::of_chip()->davsim_bytes_of(fe::LocalMemType::UB))
DAVSIM_ABOUT_CHIP(GetUbBlockSize, davsim::block_bytes)
// The library gives these on any chip.
DAVSIM_ABOUT_CHIP(GetVRegSize, 256)
DAVSIM_ABOUT_CHIP(GetCacheLineSize, 256)
DAVSIM_ABOUT_CHIP(GetSectorCacheLineSize, 128)
DAVSIM_ABOUT_CHIP(GetNddmaDcacheSize, 8192)
DAVSIM_ABOUT_CHIP(GetSimtMaxThreadNum, 2048)
DAVSIM_ABOUT_CHIP(GetSimtMaxDCacheSize, 131072)
#undef DAVSIM_ABOUT_CHIP

} // namespace Ops::Base
