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
    uint64_t davsim_bytes_of(LocalMemType type) const;
    /// A value of the vendor's platform file. False for one that davsim does not have.
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }
};

/// The same again as plain fields, under the names of the vendor's platform file.
struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt = 0;
        uint32_t vector_core_cnt = 0;
        uint64_t l2_size = 0;
    } soc_info;
    struct {
        uint64_t l0_a_size = 0;
        uint64_t l0_b_size = 0;
        uint64_t l0_c_size = 0;
        uint64_t l1_size = 0;
        uint64_t ub_size = 0;
        uint64_t ubblock_size = 0;
    } ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num = 0;
};

class DAVSIM_HOST_EXPORT PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    /// Returns 0, for success.
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const;
};

} // namespace fe
