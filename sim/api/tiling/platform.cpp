#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "ascendc/system.h"
#include "davsim/intrinsics/library.h"
#include "davsim/runtime.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNumAic() const { return davsim::chip_cores(davsim::CoreKind::Cube); }

uint32_t PlatformAscendC::GetCoreNumAiv() const { return davsim::chip_cores(davsim::CoreKind::Vector); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) {
        return sliceNum;
    }
    const uint32_t ratio = aivCoreNum / aicCoreNum;
    return (sliceNum + ratio - 1) / ratio;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    using davsim::Memory;
    using davsim::memory_bytes;
    switch (memType) {
    case CoreMemType::L0_A: size = memory_bytes(Memory::L0A); break;
    case CoreMemType::L0_B: size = memory_bytes(Memory::L0B); break;
    case CoreMemType::L0_C: size = memory_bytes(Memory::L0C); break;
    case CoreMemType::L1: size = memory_bytes(Memory::L1); break;
    case CoreMemType::L2: size = davsim::chip_l2_bytes(); break;
    case CoreMemType::UB:
        size = memory_bytes(Memory::Ub) - std::min(reserved_ub_bytes_, memory_bytes(Memory::Ub));
        break;
    case CoreMemType::HBM: size = memory_bytes(Memory::Global); break;
    case CoreMemType::FB: size = memory_bytes(Memory::FixBuffer); break;
    case CoreMemType::BT: size = memory_bytes(Memory::Bias); break;
    case CoreMemType::RESERVED: size = 0; break;
    }
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return davsim::ascendc::system_workspace_bytes; }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*customSocVersion*/) {
    static PlatformAscendC platform(nullptr);
    return &platform;
}

} // namespace platform_ascendc

void davsim::tiling::save_to_buffer(void* buffer, uint64_t capacity, const void* data, uint64_t bytes) {
    const LibraryCall call;
    if (capacity < bytes) {
        const std::string message = fmt::format("SaveToBuffer has {} B for a tiling of {} B", capacity, bytes);
        report({.kind = Fault::OutOfBounds, .message = message.c_str(), .fix = "make the buffer GetDataSize() bytes"});
        return;
    }
    std::memcpy(buffer, data, bytes);
}
