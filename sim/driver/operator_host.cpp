#include "driver/operator_host.h"

#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "driver/line_table.h"
#include "driver/running_program.h"

namespace davsim::driver {
namespace {

compile::BuildOptions operator_build_options(const config::Hardware& hardware, const RunOptions& options) {
    return {.defines = options.defines,
            .include_dirs = options.include_dirs,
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

} // namespace

OperatorHost::OperatorHost(const compile::Operator& op, const config::Hardware& hardware, const RunOptions& options)
    : name_(op.name), hardware_(hardware), options_(options),
      program_(compile::build_program(compile::host_build(op, operator_build_options(hardware, options)))) {
    options.announce("");
    options_.gdb = false;
    options_.timing_only = false;
}

operators::Definition OperatorHost::definition() const { return ask({.name = name_}).definition; }

operators::Plan OperatorHost::plan(const operators::Call& call) const {
    return ask({.name = name_, .wants_plan = true, .call = call}).plan;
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
        const auto* found = std::get_if<link::FindingMessage>(&*message);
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
    for (const compile::Operator& op : compile::find_operators(path)) {
        std::error_code error;
        const bool is_project = !op.host_dir.empty() && fs::equivalent(path, op.host_dir / "..", error);
        const bool is_host = fs::equivalent(path, op.host_dir, error);
        if (!is_host || op.host_dir == op.kernel_dir) {
            compile::build_program(compile::kernel_build(op, operator_build_options(hardware, options)));
        }
        if (is_host || is_project) {
            compile::build_program(compile::host_build(op, operator_build_options(hardware, options)));
        }
    }
    options.announce("");
}

} // namespace davsim::driver
