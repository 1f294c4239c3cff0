#include "compiler/project/toolkit_headers.h"

#include <algorithm>
#include <span>

#include "compiler/compile/toolchain.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;

struct Alias {
    std::string_view start; ///< Of the name in the `#include`
    std::string_view header;
};

/// The vendor's many names for parts of the host API.
constexpr Alias toolkit_headers[] = {{"exe_graph/runtime/", "register/op_impl_registry.h"},
                                     {"external/exe_graph/", "register/op_impl_registry.h"},
                                     {"runtime/tiling_context.h", "register/op_impl_registry.h"},
                                     {"runtime/infer_shape_context.h", "register/op_impl_registry.h"},
                                     {"runtime/storage_shape.h", "register/op_impl_registry.h"},
                                     {"register/op_ct_impl_registry.h", "register/op_impl_registry.h"},
                                     {"register/device_op_impl_registry.h", "register/op_impl_registry.h"},
                                     {"register/op_def", "register/op_def_registry.h"},
                                     {"register/op_config_registry.h", "register/op_def_registry.h"},
                                     {"graph/ge_error_codes.h", "graph/types.h"},
                                     {"graph/ascend_string.h", "graph/utils/type_utils.h"},
                                     {"external/graph/", "register/op_def_registry.h"},
                                     {"platform/platform_info", "tiling/platform/platform_info.h"},
                                     {"platform/platform_ascendc.h", "tiling/platform/platform_ascendc.h"},
                                     {"platform/soc_spec.h", "tiling/platform/platform_ascendc.h"},
                                     {"base/alog_pub.h", "davsim/host_log.h"},
                                     {"base/err_msg.h", "davsim/host_log.h"},
                                     {"utils/log/asc_cpu_log.h", "davsim/host_log.h"}};

/// Many projects have their own copy of these, which then wins. Others take them from the toolkit.
constexpr Alias customary_headers[] = {{"log/log.h", "davsim/operator_support.h"},
                                       {"log/ops_log.h", "davsim/operator_support.h"},
                                       {"error/ops_error.h", "davsim/operator_support.h"},
                                       {"op_log.h", "davsim/operator_support.h"},
                                       {"error_log.h", "davsim/operator_support.h"},
                                       {"err/ops_err.h", "davsim/operator_support.h"},
                                       {"util/math_util.h", "davsim/operator_support.h"},
                                       {"util/shape_util.h", "davsim/operator_support.h"},
                                       {"util/platform_util.h", "davsim/operator_support.h"},
                                       {"op_common/log/log.h", "davsim/operator_support.h"},
                                       {"op_common/op_host/util/", "davsim/operator_support.h"},
                                       {"toolchain/slog.h", "davsim/older_log.h"},
                                       {"slog.h", "davsim/older_log.h"},
                                       {"dlog_pub.h", "davsim/older_log.h"}};

std::optional<fs::path> alias_of(std::span<const Alias> aliases, std::string_view name) {
    const auto found = std::ranges::find_if(aliases, [&](const Alias& one) { return name.starts_with(one.start); });
    return found == aliases.end() ? std::nullopt : std::optional(compile::header_dir() / found->header);
}

} // namespace

std::optional<fs::path> toolkit_header(std::string_view name) { return alias_of(toolkit_headers, name); }
std::optional<fs::path> customary_header(std::string_view name) { return alias_of(customary_headers, name); }

} // namespace davsim::project
