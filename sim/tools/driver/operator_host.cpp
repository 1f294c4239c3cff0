#include "tools/driver/operator_host.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/bytes.h"
#include "common/base/error.h"
#include "common/base/files.h"
#include "compiler/compile/chip_warnings.h"
#include "compiler/compile/outline.h"
#include "compiler/project/project_files.h"
#include "tools/driver/launching.h"
#include "tools/driver/line_table.h"
#include "tools/driver/running_program.h"

namespace davsim::driver {
namespace {

compile::BuildOptions host_build(const project::Operator& op, const config::Hardware& hardware,
                                 const RunOptions& options, project::HostPart part) {
    compile::BuildOptions build = build_options(options, hardware);
    build.for_debugger = false;
    return project::host_build(op, std::move(build), part);
}

/// Those with the kernel's ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL; none unless its entry is a template.
std::set<std::string> files_of_template_lists(const project::Operator& op, compile::BuildOptions kernel) {
    project::ProjectFiles texts(op, project::ProjectFiles::Side::Kernel, kernel.include_dirs);
    if (!any_has_word(texts.closure_of(op.kernel).files, "ASCENDC_TPL_SEL")) {
        return {};
    }
    kernel.defines.emplace_back("DAVSIM_KEEP_TEMPLATE_LISTS");
    const auto code = compile::device_text(kernel);
    const bool is_template = std::ranges::any_of(compile::Outline(*code).kernels(), [&](const auto& one) {
        return one.declaration.is_template && one.declaration.name == op.entry;
    });
    std::set<std::string> files;
    for (size_t i = 0; is_template && i < code->tokens().size(); ++i) {
        if (compile::is_one_of((*code)[i], {"ASCENDC_TPL_ARGS_DECL", "ASCENDC_TPL_SEL"})) {
            files.insert(code->location(i).file);
        }
    }
    return files;
}

/// A file in memory that a child can open by name, and that nothing has to remove.
struct SharedFile {
    Descriptor descriptor{::memfd_create("davsim", MFD_CLOEXEC)};
    std::string name = fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor.number());
};

} // namespace

OperatorHost::OperatorHost(const project::Operator& op, const config::Hardware& hardware, const RunOptions& options,
                           project::HostPart part)
    : name_(part == project::HostPart::Structs ? "" : op.name), hardware_(hardware), options_(options),
      program_(compile::build_program(host_build(op, hardware, options, part))) {
    options.announce("");
    options_.gdb = false;
    options_.timing_only = false;
}

/// The cache keeps the answer. The vendor's build, too, runs an OpDef only once.
operators::Definition OperatorHost::definition() const {
    const auto first_time = [&] { return encode(ask(program_, {.name = name_})); };
    operators::Answer answer;
    decode(recall_answer(program_, hardware_, "definition of " + name_, first_time), answer);
    return answer.definition;
}

operators::Plan OperatorHost::plan(const operators::Call& call) const {
    return ask(program_, {.name = name_, .wants_plan = true, .call = call}).plan;
}

SourceLocation OperatorHost::blocks_line(const operators::Plan& plan) const {
    const auto look_up = [&] {
        return to_bytes(LineTable(program_).point_of({{program_.executable, plan.blocks_code}}).source);
    };
    SourceLocation line;
    from_bytes(recall_answer(program_, hardware_, fmt::format("line at {}", plan.blocks_code), look_up), line);
    return line;
}

bool OperatorHost::choose_template(const project::Operator& op, const compile::BuildOptions& kernel,
                                   operators::Plan& plan) const {
    const std::set<std::string> lists = files_of_template_lists(op, kernel);
    if (lists.empty()) {
        return false;
    }
    compile::BuildOptions build = host_build(op, hardware_, options_, project::HostPart::Whole);
    build.sources = {lists.begin(), lists.end()};
    build.headers.insert(kernel.headers.begin(), kernel.headers.end());
    const operators::Plan chosen = ask(compile::build_program(build), {.wants_template = true, .key = plan.key}).plan;
    plan.template_arguments = chosen.template_arguments;
    std::ranges::copy(chosen.defines, std::back_inserter(plan.defines));
    return true;
}

operators::Answer OperatorHost::ask(const compile::Program& program, const operators::Request& request) const {
    const SharedFile request_file;
    const SharedFile answer_file;
    std::ofstream(request_file.name, std::ios::binary) << encode(request);
    RunOptions options = options_;
    options.program_arguments = {request_file.name, answer_file.name};

    RunningProgram running(program, machine_of(hardware_), options);
    std::string fault;
    while (auto message = running.next_message()) {
        const auto* found = std::get_if<protocol::FindingMessage>(&*message);
        if (found != nullptr && found->finding.severity == Severity::Error && fault.empty()) {
            const std::vector<SourceLocation> lines = LineTable(program).resolve(found->code);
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

operators::Definition declarations_of(const project::Operator& op, const config::Hardware& hardware,
                                      const RunOptions& options, compile::BuildOptions& build) {
    using project::HostPart;
    std::string failure;
    operators::Definition definition = project::written_ports(op);
    // A header may compile only after what its source includes first.
    for (const HostPart part : {HostPart::Declarations, HostPart::Whole, HostPart::Structs}) {
        try {
            operators::Definition compiled = OperatorHost(op, hardware, options, part).definition();
            if (part != HostPart::Structs) {
                return compiled;
            }
            definition.tiling_structs = std::move(compiled.tiling_structs);
        } catch (const InputError& error) {
            failure = failure.empty() ? error.what() : failure;
        }
    }
    if (!op.host_dir.empty()) {
        build.choices.push_back("to do without the host code, which does not compile: " +
                                failure.substr(0, failure.find('\n')));
    }
    return definition;
}

void build_operators(const std::string& path, const config::Hardware& hardware, const RunOptions& options) {
    namespace fs = std::filesystem;
    for (const project::Operator& op : project::find_operators(path, hardware.architecture, hardware.soc)) {
        std::error_code error;
        const bool is_project = !op.host_dir.empty() && fs::equivalent(path, op.host_dir / "..", error);
        const bool is_host = fs::equivalent(path, op.host_dir, error);
        if (!is_host || op.host_dir == op.kernel_dir) {
            compile::BuildOptions build = build_options(options, hardware);
            const operators::Definition definition = declarations_of(op, hardware, options, build);
            compile::print_warnings(compile::build_program(
                project::kernel_build(op, definition, std::move(build), project::KernelUse::Compile)));
        }
        if (is_host || is_project) {
            compile::build_program(host_build(op, hardware, options, project::HostPart::Whole));
        }
    }
    options.announce("");
}

} // namespace davsim::driver
