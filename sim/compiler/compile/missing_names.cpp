#include "compiler/compile/missing_names.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <vector>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/text.h"
#include "compiler/compile/simt/names.h"

namespace davsim::compile {
namespace {

/// How g++ and clang say that they lack a name. `N` stands for the name, `S` for its scope and `H` for a header.
/// `*` stands for any text.
constexpr std::string_view wordings[] = {"'N' is not a member of 'S'",
                                         "'N' in namespace 'S' does not name a",
                                         "'N' in 'S' does not name a",
                                         "'S' has no member named 'N'",
                                         "'S' {aka '*'} has no member named 'N'",
                                         "no member named 'N' in namespace 'S'",
                                         "no type named 'N' in namespace 'S'",
                                         "no template named 'N' in namespace 'S'",
                                         "no member named 'N' in 'S'",
                                         "no type named 'N' in 'S'",
                                         "'N' has not been declared",
                                         "'N' was not declared in this scope",
                                         "'N' does not name a type",
                                         "'N' is not a namespace-name",
                                         "there are no arguments to 'N' that depend",
                                         "use of undeclared identifier 'N'",
                                         "unknown type name 'N'",
                                         "no template named 'N'",
                                         "H: No such file or directory",
                                         "'H' file not found"};

struct Family {
    std::vector<std::string_view> parts; ///< Of a name or a header's path
    std::string_view reason;
};

const Family families[] = {
    {{"Hccl", "HCCL", "hccl", "Mc2"}, "HCCL joins several chips, and davsim simulates one"},
    {{"aclshmem", "ACLSHMEM", "shmem_", "shmemx_"}, "SHMEM joins several chips, and davsim simulates one"},
    {{"Simt"}, "SIMT needs --hw ascend950pr, and has more in its C API, simt_api/asc_simt.h"},
    {{"fp8", "float8_", "float4_e", "hif8", "e4m3", "e5m2"},
     "its floats of 8 and 4 bits are elements of tensors and vector registers, not of SIMT"},
    {{"AscendC::MicroAPI ", "AscendC::Reg ", "RegTensor", "MaskReg", "__simd_", "__VEC_SCOPE__", "__local_mem__",
      "vector_float", "vector_half", "vector_bool", "vector_int", "vector_uint", "asc_get_vf_len", "addr_reg"},
     "the register API needs --hw ascend950pr, and kernel_operator.h or c_api/asc_simd.h"},
    {{"Conv3dApi", "ConvBackpropApi", "ConvCommonApi", "conv3d_api", "conv_backprop"},
     "it is one of the convolution classes. LoadData with LoadData3DParamsV2, and Mmad, make a convolution"},
    {{"asc_copy_gm2l1_pad", "asc_copy_l12l0c", "load_image_to_cbuf", "asc_set_l0c2gm_lrelu", "asc_get_l0c2gm_"},
     "it is a mode of the Cube's transfers that is not simulated"},
    {{"get_para_base", "asc_get_phy_stack_base", "asc_get_program_counter", "asc_get_smmu", "asc_get_sys_virtual",
      "asc_get_status"},
     "it reads a register of the chip's system software, which is not simulated"},
    {{"aclnn", "aclop"}, "it is in the vendor's library of operators, and davsim runs kernels from their sources"}};

constexpr std::string_view vendor_prefixes[] = {
    "AscendC::", "matmul::", "matmul_tiling::", "platform_ascendc::", "aclrt", "ACL_"};

struct Missing {
    std::string name;
    std::string scope;
    bool is_header = false;
};

std::optional<Missing> match(std::string_view wording, std::string_view message) {
    Missing missing;
    for (size_t i = 0; i < wording.size(); ++i) {
        const char c = wording[i];
        const bool is_field = c == '*' || (std::isupper(c) != 0 && std::isalpha(wording[i + 1]) == 0);
        const size_t length = is_field ? message.find(wording[i + 1]) : message.starts_with(c) ? 1 : message.npos;
        if (length == message.npos) {
            return std::nullopt;
        }
        if (is_field && c != '*') {
            (c == 'S' ? missing.scope : missing.name) = message.substr(0, length);
            missing.is_header = c == 'H';
        }
        message.remove_prefix(length);
    }
    return missing;
}

/// "const class AscendC::TQue<...>" gives "AscendC::TQue".
std::string qualified_name(const Missing& missing) {
    const std::string scope = missing.scope.substr(0, missing.scope.find('<'));
    return scope.empty() ? missing.name : scope.substr(scope.rfind(' ') + 1) + "::" + missing.name;
}

/// Clang shows the failed condition, which is the `is_accepted<TYPE, ...>` of ascendc/accepted_types.h.
std::optional<std::string> explain_missing_type(const std::string& message) {
    constexpr std::string_view condition = "is_accepted<";
    const size_t start = message.find(condition);
    const size_t end = message.find("': ", start);
    if (end == std::string::npos) {
        return std::nullopt;
    }
    const auto type = static_cast<DataType>(std::strtoul(&message[start + condition.size()], nullptr, 10));
    const std::string text = message.substr(end + 3);
    return type > DataType::None && type <= DataType::F8E8M0 ? replaced(text, "this type", name_of(type)) : text;
}

} // namespace

std::string explain_missing_name(const std::string& message) {
    if (const std::optional<std::string> explained = explain_missing_type(message)) {
        return *explained;
    }
    for (const std::string_view wording : wordings) {
        const std::optional<Missing> missing = match(wording, message);
        if (!missing) {
            continue;
        }
        const std::string name = qualified_name(*missing);
        if (const std::string advice = explain_simt_name(name); !advice.empty()) {
            return advice;
        }
        const auto in_name = [&](std::string_view part) { return (name + ' ').find(part) != name.npos; };
        for (const Family& family : families) {
            if (std::ranges::any_of(family.parts, in_name)) {
                return fmt::format("{} is not supported by davsim: {}", name, family.reason);
            }
        }
        if (std::ranges::any_of(vendor_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); })) {
            const size_t suggestion = std::min(message.find("; did you mean"), message.size());
            return fmt::format("{} is not supported by davsim{}", name, message.substr(suggestion));
        }
        if (missing->is_header) {
            return fmt::format("cannot find {}. If it is yours, give its folder with -I; if it is the vendor's, it is "
                               "not supported by davsim",
                               name);
        }
        // After `using namespace AscendC`, nothing tells the vendor's names from the user's.
        if (missing->scope.empty() && name.size() > 2 &&
            (std::isupper(name[0]) != 0 || name.starts_with("asc_") || name.starts_with("__"))) {
            return fmt::format("{} (if {} is Ascend C, it is not supported by davsim)", message, name);
        }
        break;
    }
    return message;
}

} // namespace davsim::compile
