// What tiling code can ask about the chip, through PlatformAscendC and the older PlatFormInfos.
//
// A trace records which facts of the chip its program asked for, and is reused only for chips that agree on them. An
// operator's tiling runs in another process than its kernel, so its questions are noted here as bits, and `ask_chip`
// asks them again in the kernel's process.
#include <algorithm>
#include <atomic>
#include <cctype>
#include <map>

#include "ascendc/system.h"
#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/library.h"
#include "davsim/operator_host.h"
#include "davsim/runtime.h"
#include "runtime/api/tiling/questions.h"
#include "tiling/platform/platform_info.h"

namespace {

/// "Ascend910B", "Ascend910_93"
std::string short_soc_version() {
    std::string name = davsim::chip_compute_unit();
    for (char* letter : {&name.front(), &name.back()}) {
        *letter = static_cast<char>(std::toupper(*letter));
    }
    return name;
}

enum Question : uint8_t { AboutCores = 1, AboutL2 = 2, AboutBandwidth = 4 };
std::atomic<uint32_t> questions_asked;

uint32_t cores_of(davsim::CoreKind kind) {
    questions_asked |= AboutCores;
    return davsim::chip_cores(kind);
}

} // namespace

uint32_t davsim::tiling::questions_so_far() { return questions_asked; }

void davsim::operators::ask_chip(uint32_t questions) {
    // The library's own tiling functions ask for these without the platform.
    for (unsigned memory = 0; memory < memory_count; ++memory) {
        memory_bytes(static_cast<Memory>(memory));
    }
    if ((questions & AboutCores) != 0) {
        chip_cores(CoreKind::Cube);
        chip_cores(CoreKind::Vector);
    }
    if ((questions & AboutL2) != 0) {
        chip_l2_bytes();
    }
    if ((questions & AboutBandwidth) != 0) {
        chip_l2_bytes_per_core_cycle();
        chip_dram_bytes_per_core_cycle();
    }
}

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNumAic() const { return cores_of(davsim::CoreKind::Cube); }

uint32_t PlatformAscendC::GetCoreNumAiv() const { return cores_of(davsim::CoreKind::Vector); }

uint32_t PlatformAscendC::GetVecRegLen() const {
    return davsim::chip_has(davsim::Feature::RegisterVectors) ? davsim::repeat_bytes : 0;
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(davsim::chip_architecture_number()); }

SocVersion PlatformAscendC::GetSocVersion() const {
    switch (GetCurNpuArch()) {
    case NpuArch::DAV_3510: return SocVersion::ASCEND950;
    case NpuArch::DAV_3002: return SocVersion::ASCEND310B;
    default: return SocVersion::ASCEND910B; // On Atlas A3 too, as the manual has it
    }
}

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) {
        return sliceNum;
    }
    return davsim::ceil_div(sliceNum, aivCoreNum / aicCoreNum);
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    using davsim::Memory;
    using davsim::memory_bytes;
    switch (memType) {
    case CoreMemType::L0_A: size = memory_bytes(Memory::L0A); break;
    case CoreMemType::L0_B: size = memory_bytes(Memory::L0B); break;
    case CoreMemType::L0_C: size = memory_bytes(Memory::L0C); break;
    case CoreMemType::L1: size = memory_bytes(Memory::L1); break;
    case CoreMemType::L2:
        questions_asked |= AboutL2;
        size = davsim::chip_l2_bytes();
        break;
    case CoreMemType::UB:
        size = memory_bytes(Memory::Ub) - std::min(reserved_ub_bytes_, memory_bytes(Memory::Ub));
        break;
    case CoreMemType::HBM: size = memory_bytes(Memory::Global); break;
    case CoreMemType::FB: size = memory_bytes(Memory::FixBuffer); break;
    case CoreMemType::BT: size = memory_bytes(Memory::Bias); break;
    case CoreMemType::RESERVED: size = 0; break;
    }
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
    questions_asked |= AboutBandwidth;
    bwSize = memType == CoreMemType::L2    ? davsim::chip_l2_bytes_per_core_cycle()
             : memType == CoreMemType::HBM ? davsim::chip_dram_bytes_per_core_cycle()
                                           : 0;
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return davsim::ascendc::system_workspace_bytes; }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*customSocVersion*/) {
    static PlatformAscendC platform(nullptr);
    return &platform;
}

} // namespace platform_ascendc

namespace fe {

PlatFormInfos* PlatFormInfos::of_chip() {
    static PlatFormInfos platform;
    return &platform;
}

uint32_t PlatFormInfos::GetCoreNum() const { return cores_of(davsim::CoreKind::Vector); }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
    return cores_of(type == "VectorCore" ? davsim::CoreKind::Vector : davsim::CoreKind::Cube);
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
    using platform_ascendc::CoreMemType;
    platform_ascendc::PlatformAscendC(nullptr).GetCoreMemSize(
        type == LocalMemType::RESERVED ? CoreMemType::RESERVED : static_cast<CoreMemType>(type), size);
}

uint64_t PlatFormInfos::davsim_bytes_of(LocalMemType type) const {
    uint64_t bytes = 0;
    GetLocalMemSize(type, bytes);
    return bytes;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
    static const std::map<std::string, LocalMemType> sizes{
        {"l0_a_size", LocalMemType::L0_A}, {"l0_b_size", LocalMemType::L0_B}, {"l0_c_size", LocalMemType::L0_C},
        {"l1_size", LocalMemType::L1},     {"l2_size", LocalMemType::L2},     {"ub_size", LocalMemType::UB}};
    // Tiling code tells A2 from earlier chips by whether it has these instructions for any type.
    const std::map<std::string, std::string> fixed{{"Short_SoC_version", short_soc_version()},
                                                   {"NpuArch", std::to_string(davsim::chip_architecture_number())},
                                                   {"ubblock_size", std::to_string(davsim::block_bytes)},
                                                   {"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
                                                   {"Intrinsic_data_move_l12bt", "f16,f32,s32"},
                                                   {"Intrinsic_data_move_out2l1_nd2nz", "u8,s8,f16,f32,s32"}};
    if (const auto memory = sizes.find(key); memory != sizes.end()) {
        value = std::to_string(davsim_bytes_of(memory->second));
    } else if (section == "SoCInfo" && key.ends_with("_core_cnt")) {
        value = std::to_string(GetCoreNumByType(key == "vector_core_cnt" ? "VectorCore" : "AiCore"));
    } else if (key == "SoC_version") {
        value = davsim::chip_soc();
    } else if (fixed.contains(key)) {
        value = fixed.at(key);
    } else {
        return false;
    }
    return true;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const {
    using enum LocalMemType;
    const auto bytes = [](LocalMemType type) { return PlatFormInfos::of_chip()->davsim_bytes_of(type); };
    platform = {.str_info = {short_soc_version()},
                .soc_info = {cores_of(davsim::CoreKind::Cube), cores_of(davsim::CoreKind::Vector), bytes(L2)},
                .ai_core_spec = {bytes(L0_A), bytes(L0_B), bytes(L0_C), bytes(L1), bytes(UB), davsim::block_bytes}};
    optional = {.soc_version = davsim::chip_soc(), .ai_core_num = platform.soc_info.ai_core_cnt};
    return 0;
}

} // namespace fe
