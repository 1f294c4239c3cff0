#include "compiler/project/toolkit_headers.h"

#include <algorithm>
#include <span>

#include <fnmatch.h>

#include "compiler/compile/toolchain.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;

struct Alias {
    const char* pattern; ///< For the name in the `#include`, with a `*` for any text
    std::string_view header;
};

/// The vendor's many names for parts of the host API.
constexpr Alias toolkit_headers[] = {{"*exe_graph/runtime/*", "register/op_impl_registry.h"},
                                     {"runtime/*_context.h", "register/op_impl_registry.h"},
                                     {"runtime/*shape.h", "register/op_impl_registry.h"},
                                     {"runtime/continuous_vector.h", "register/op_impl_registry.h"},
                                     {"register/*op_*impl_*.h", "register/op_impl_registry.h"},
                                     {"register/register_types.h", "register/op_impl_registry.h"},
                                     {"register/tuning_*_registry.h", "register/tuning_tiling_registry.h"},
                                     {"register/op_def*", "register/op_def_registry.h"},
                                     {"register/op_config_registry.h", "register/op_def_registry.h"},
                                     {"*graph/operator_reg.h", "graph/operator_reg.h"},
                                     {"graph/ge_error_codes.h", "graph/types.h"},
                                     {"graph/ascend_string.h", "graph/utils/type_utils.h"},
                                     {"graph/graph.h", "graph/operator.h"},
                                     {"external/graph/*", "register/op_def_registry.h"},
                                     {"platform/platform_info*", "tiling/platform/platform_info.h"},
                                     {"*platform/platform_ascendc.h", "tiling/platform/platform_ascendc.h"},
                                     {"platform/soc_spec.h", "tiling/platform/platform_ascendc.h"},
                                     {"tiling/template_argument.h", "ascendc/host_api/tiling/template_argument.h"},
                                     {"*alog_pub.h", "davsim/host_log.h"},
                                     {"base/err_msg.h", "davsim/host_log.h"},
                                     {"*/log_types.h", "davsim/host_log.h"},
                                     {"*error_manager/error_manager.h", "davsim/host_log.h"},
                                     {"utils/log/asc_cpu_log.h", "davsim/host_log.h"}};

/// A project or its support library may have its own of these, which then wins.
constexpr Alias customary_headers[] = {{"log/log.h", "davsim/customary/log.h"},
                                       {"op_common/log/log.h", "davsim/customary/log.h"},
                                       {"*log/error_code.h", "davsim/customary/log.h"},
                                       {"*util/math_util.h", "davsim/customary/math_util.h"},
                                       {"*util/shape_util.h", "davsim/customary/shape_util.h"},
                                       {"*util/platform_util.h", "davsim/customary/platform_util.h"},
                                       {"*op_host/tiling_base_util.h", "davsim/customary/tiling_base_util.h"},
                                       {"log/ops_log.h", "davsim/operator_support.h"},
                                       {"error/ops_error.h", "davsim/operator_support.h"},
                                       {"err/ops_err.h", "davsim/operator_support.h"},
                                       {"op_log.h", "davsim/operator_support.h"},
                                       {"aclnn/opdev/op_log.h", "davsim/operator_support.h"},
                                       {"error_log.h", "davsim/operator_support.h"},
                                       {"aclnn/opdev/platform.h", "tiling/platform/platform_info.h"},
                                       {"aclnn/acl_meta.h", "aclnn/aclnn_base.h"},
                                       {"toolchain/slog.h", "davsim/older_log.h"},
                                       {"slog.h", "davsim/older_log.h"},
                                       {"*dlog_pub.h", "davsim/older_log.h"},
                                       // Each function of the library has a header for its tiling.
                                       {"tiling/*/*_tiling*.h", "tiling/tiling_api.h"},
                                       {"lib/*/*_tiling*.h", "tiling/tiling_api.h"},
                                       {"adv_api/*_tiling*.h", "tiling/tiling_api.h"}};

std::optional<fs::path> alias_of(std::span<const Alias> aliases, std::string_view name) {
    const std::string text(name);
    const auto found =
        std::ranges::find_if(aliases, [&](const Alias& one) { return fnmatch(one.pattern, text.c_str(), 0) == 0; });
    return found == aliases.end() ? std::nullopt : std::optional(compile::header_dir() / found->header);
}

} // namespace

std::optional<fs::path> toolkit_header(std::string_view name) { return alias_of(toolkit_headers, name); }
std::optional<fs::path> customary_header(std::string_view name) { return alias_of(customary_headers, name); }
bool is_librarys_first(std::string_view name) {
    return name == "infershape_reduce_util.h" || name == "op_host/infershape_reduce_util.h";
}

} // namespace davsim::project
