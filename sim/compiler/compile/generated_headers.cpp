#include "compiler/compile/generated_headers.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/files.h"
#include "compiler/compile/bindings.h"
#include "compiler/compile/launchers.h"

namespace davsim::compile {
namespace {

/// How the path or the file name of a part of Ascend C starts.
// clang-format off
constexpr std::string_view vendor_header_starts[] = {
    "kernel_operator_", "kernel_struct_", "kernel_utils_", "kernel_common.h", "kernel_macros.h", "kernel_tensor.h",
    "kernel_event.h", "kernel_pop_stack_buffer.h", "kernel_prof_trace.h", "kernel_reg.h", "kernel_tbuf.h",
    "kernel_tquesync.h", "basic_api/", "adv_api/", "highlevel_api/", "utils/std/", "reg_compute/",
    "lib/activation/", "lib/filter/",
    "lib/index/", "lib/math/", "lib/matmul/", "lib/matrix/", "lib/normalization/", "lib/pad/", "lib/quantization/",
    "lib/reduce/", "lib/select/", "lib/sort/", "lib/transpose/", "lib/utils/"};
// clang-format on

/// Empty if the header is none of these.
std::string contents_of(const std::filesystem::path& header) {
    const std::string path = header;
    const std::string stem = header.stem();
    const auto has = [&](std::string_view part) { return path.find(part) != std::string::npos; };
    if (header.is_absolute() || has("..") || has("hccl")) {
        return "";
    }
    if (path.starts_with(launcher_prefix) && is_word(stem)) {
        return fmt::format("#include \"acl/acl.h\"\n{} {};\n", launcher_marker, stem.substr(launcher_prefix.size()));
    }
    if (is_binding_header(path)) {
        return fmt::format("#include <string>\n#include <vector>\n#include \"acl/acl.h\"\nstruct {};\n",
                           binding_marker);
    }
    const auto starts = [&](std::string_view start) {
        return path.starts_with(start) || (stem + ".h").starts_with(start);
    };
    if (path.ends_with("op_kernel/math_util.h") || path.ends_with("op_kernel/platform_util.h")) {
        return "#include \"davsim/kernel_support.h\"\n";
    }
    const bool is_interface = stem.starts_with("kernel_") && stem.ends_with("_intf");
    if (!is_interface && std::ranges::none_of(vendor_header_starts, starts)) {
        return "";
    }
    return fmt::format("#include \"{}\"\n", stem.ends_with("_tiling") ? "tiling/tiling_api.h"
                                            : has("matmul")           ? "lib/matmul_intf.h"
                                                                      : "kernel_operator.h");
}

} // namespace

void write_header(const std::filesystem::path& file, std::string_view text) {
    std::filesystem::create_directories(file.parent_path());
    write_file(file, text);
}

bool supply_headers(std::string_view text, const std::filesystem::path& dir) {
    bool wrote = false;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find_first_of("\"'<>: \t\r\n"));
        text.remove_prefix(std::min(word.size() + 1, text.size()));
        if (const std::string contents = word.ends_with(".h") ? contents_of(word) : ""; !contents.empty()) {
            write_header(dir / word, contents);
            wrote = true;
        }
    }
    return wrote;
}

} // namespace davsim::compile
