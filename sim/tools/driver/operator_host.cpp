#include "tools/driver/operator_host.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "tools/driver/line_table.h"
#include "tools/driver/running_program.h"

namespace davsim::driver {
namespace {

compile::BuildOptions operator_build_options(const config::Hardware& hardware, const RunOptions& options) {
    return {.defines = options.defines,
            .include_dirs = options.include_dirs,
            .libraries = options.libraries,
            .library_dirs = options.library_dirs,
            .compiler = options.compiler,
            .soc = hardware.soc,
            .has_simt = hardware.has_simt(),
            .on_compile = [&options] { options.announce("compiling"); }};
}

/// A file in memory that a child can open by name, and that nothing has to remove.
struct SharedFile {
    Descriptor descriptor{::memfd_create("davsim", MFD_CLOEXEC)};
    std::string name = fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor.number());
};

/// Defines for those of the `defaulted` types that are not `half` in the OpDef's combination that has fewest such.
std::vector<std::string> types_instead_of_half(const operators::Definition& definition,
                                               const std::vector<std::string>& defaulted) {
    std::vector<std::vector<std::string>> combinations;
    for (const auto* ports : {&definition.inputs, &definition.outputs}) {
        for (const operators::Port& port : *ports) {
            const auto define = std::ranges::find(defaulted, "dtype_" + lower_case(port.name) + "=half", lower_case);
            for (size_t i = 0; define != defaulted.end() && i < port.types.size(); ++i) {
                combinations.resize(std::max(combinations.size(), i + 1));
                const auto* type = row_with(operators::element_types, &operators::ElementType::name, port.types[i]);
                if (type != nullptr && port.types[i] != "float16") {
                    combinations[i].push_back(
                        fmt::format("{}={}", define->substr(0, define->find('=')), type->in_kernel));
                }
            }
        }
    }
    return combinations.empty() ? std::vector<std::string>()
                                : std::ranges::min(combinations, {}, &std::vector<std::string>::size);
}

/// An index, say, does not compile as `half`. The host code is asked only then, and if it does not compile
/// either, its text is read.
void build_kernel(const project::Operator& op, const config::Hardware& hardware, const RunOptions& options) {
    compile::BuildOptions given = operator_build_options(hardware, options);
    const compile::BuildOptions with_half = kernel_build(op, given);
    try {
        build_program(with_half);
    } catch (const InputError&) {
        std::vector<std::string> types = with_half.defines;
        std::erase_if(types, [&](const std::string& one) {
            return !one.starts_with("DTYPE_") || std::ranges::count(given.defines, one) > 0;
        });
        try {
            types =
                types.empty() ? types : types_instead_of_half(OperatorHost(op, hardware, options).definition(), types);
        } catch (const InputError&) {
            types = types_instead_of_half(project::written_ports(op), types);
        }
        if (types.empty()) {
            throw;
        }
        options.announce("");
        fmt::print(stderr, "davsim: {} does not compile with half, so its OpDef gives {}\n", op.name, join(types, " "));
        given.defines.insert(given.defines.end(), types.begin(), types.end());
        build_program(kernel_build(op, given));
    }
}

} // namespace

OperatorHost::OperatorHost(const project::Operator& op, const config::Hardware& hardware, const RunOptions& options)
    : name_(op.name), hardware_(hardware), options_(options),
      program_(compile::build_program(project::host_build(op, operator_build_options(hardware, options)))) {
    options.announce("");
    options_.gdb = false;
    options_.timing_only = false;
}

operators::Definition OperatorHost::definition() const { return ask({.name = name_}).definition; }

operators::Plan OperatorHost::plan(const operators::Call& call) const {
    return ask({.name = name_, .wants_plan = true, .call = call}).plan;
}

SourceLocation OperatorHost::blocks_line(const operators::Plan& plan) const {
    return LineTable(program_).point_of({{program_.executable, plan.blocks_code}}).source;
}

operators::Answer OperatorHost::ask(const operators::Request& request) const {
    const SharedFile request_file;
    const SharedFile answer_file;
    std::ofstream(request_file.name, std::ios::binary) << encode(request);
    RunOptions options = options_;
    options.program_arguments = {request_file.name, answer_file.name};

    RunningProgram running(program_, machine_of(hardware_), options);
    std::string fault;
    while (auto message = running.next_message()) {
        const auto* found = std::get_if<protocol::FindingMessage>(&*message);
        if (found != nullptr && found->finding.severity == Severity::Error && fault.empty()) {
            const std::vector<SourceLocation> lines = LineTable(program_).resolve(found->code);
            const bool has_line = !lines.empty() && !lines[0].file.empty();
            fault = (has_line ? fmt::format("{}:{}: ", lines[0].file, lines[0].line) : "") + found->finding.message;
        }
    }
    const Outcome outcome = running.wait().outcome;
    const std::string bytes = read_file(answer_file.name);
    if (fault.empty() && bytes.empty()) {
        fault = outcome.signal != 0 ? fmt::format("signal {} ({})", outcome.signal, strsignal(outcome.signal))
                                    : fmt::format("it exited with status {}", outcome.status);
    }
    if (!fault.empty()) {
        throw InputError(fmt::format("the host code of {} failed: {}", name_, fault));
    }
    operators::Answer answer;
    decode(bytes, answer);
    if (!answer.refusal.empty()) {
        throw InputError(answer.refusal);
    }
    return answer;
}

void build_operators(const std::string& path, const config::Hardware& hardware, const RunOptions& options) {
    namespace fs = std::filesystem;
    for (const project::Operator& op : project::find_operators(path)) {
        std::error_code error;
        const bool is_project = !op.host_dir.empty() && fs::equivalent(path, op.host_dir / "..", error);
        const bool is_host = fs::equivalent(path, op.host_dir, error);
        if (!is_host || op.host_dir == op.kernel_dir) {
            build_kernel(op, hardware, options);
        }
        if (is_host || is_project) {
            compile::build_program(project::host_build(op, operator_build_options(hardware, options)));
        }
    }
    options.announce("");
}

} // namespace davsim::driver
