// The framework's own view of the chip, which some tiling code uses beside PlatformAscendC.
#pragma once

#include <map>
#include <string>

#include "tiling/platform/platform_ascendc.h"

namespace fe {

enum class LocalMemType : uint8_t { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class DAVSIM_HOST_EXPORT PlatFormInfos {
public:
    static PlatFormInfos* of_chip();

    uint32_t GetCoreNum() const;
    /// "AiCore", "CubeCore" or "VectorCore".
    uint32_t GetCoreNumByType(const std::string& type) const;
    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const;
    /// A value of the vendor's platform file. False for one that davsim does not have.
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }
};

} // namespace fe
