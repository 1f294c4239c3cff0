// What a host's tiling code may ask about the chip. The answers come from the hardware file of the run.
#pragma once

#include <cstdint>

#include "davsim/intrinsics/core.h"

namespace fe {
/// The framework's handle to the chip. There is one chip here, so any handle will do.
class PlatFormInfos;
} // namespace fe

// NOLINTBEGIN(performance-enum-size): hosts store these in 32 bits
// clang-format off
enum class NpuArch : uint32_t {
    DAV_1001 = 1001, DAV_1002 = 1002, DAV_1003 = 1003, DAV_1004 = 1004, DAV_1999 = 1999, DAV_2002 = 2002,
    DAV_2003 = 2003, DAV_2004 = 2004, DAV_2006 = 2006, DAV_2102 = 2102, DAV_2103 = 2103, DAV_2104 = 2104,
    DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003 = 3003, DAV_3004 = 3004, DAV_3102 = 3102, DAV_3103 = 3103,
    DAV_3113 = 3113, DAV_3502 = 3502, DAV_3505 = 3505, DAV_3510 = 3510, DAV_3801 = 3801, DAV_5101 = 5101,
    DAV_5102 = 5102, DAV_5161 = 5161, DAV_9201 = 9201, DAV_9202 = 9202, DAV_9301 = 9301, DAV_RESV = 0xFFFF
};
// clang-format on

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
// clang-format off
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_93, ASCEND910_95, ASCEND910_55, ASCEND310,
    ASCEND350, ASCEND610, ASCEND610Lite, AS31XM1, MC62CM12A, KIRINX90, KIRIN9030, RESERVED_VERSION = 99999
};
// clang-format on
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
// NOLINTEND(performance-enum-size)

class DAVSIM_HOST_EXPORT PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* /*platformInfo*/) {}

    /// Counts Vector cores.
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    /// Only inference chips have Vector cores outside their AI Cores.
    uint32_t GetCoreNumVector() const { return 0; }
    /// Only register-based Vector units have one.
    uint32_t GetVecRegLen() const;
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;

    /// The blocks to launch so that there is a Vector core for each of `sliceNum` pieces of work.
    uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;
    uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
        return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
    }

    void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
    /// In bytes a cycle. The manual reserves all but L2 and HBM, and those give 0.
    void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
    /// Takes that much off the size of UB from now on.
    void ReserveLocalMemory(ReservedSize size) { reserved_ub_bytes_ = uint64_t{8192} << static_cast<int>(size); }
    uint32_t GetLibApiWorkSpaceSize() const;

private:
    uint64_t reserved_ub_bytes_ = 0;
};

class DAVSIM_HOST_EXPORT PlatformAscendCManager {
public:
    /// The name is for machines with no chip to ask. Here the simulated one answers.
    static PlatformAscendC* GetInstance(const char* customSocVersion = nullptr);
};

} // namespace platform_ascendc
