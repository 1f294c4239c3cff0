// An operator's own host code, compiled and run for what it says of the operator and of one call.
//
//     const project::Operator op = project::find_operator(directory, name);
//     const OperatorHost host(op, hardware, options);
//     const operators::Plan plan = host.plan(call);
//
// What is left is a bare kernel's launch: project::kernel_build with `plan.defines`, and a `main` that calls
// operators::ask_chip(plan.questions) and launches `op.entry<plan.template_arguments>` with `plan.arguments`.
#pragma once

#include "common/config/hardware.h"
#include "compiler/project/operator_project.h"
#include "davsim/operator_call.h"
#include "tools/driver/run.h"

namespace davsim::driver {

class OperatorHost {
public:
    /// Compiles it, or finds it in the cache. Throws InputError.
    OperatorHost(const project::Operator& op, const config::Hardware& hardware, const RunOptions& options,
                 project::HostPart part = project::HostPart::Whole);

    /// The inputs, outputs and attributes, as the OpDef has them for this chip, and the tiling structs.
    operators::Definition definition() const;

    /// Throws InputError with the cause if the call does not fit the OpDef, or the tiling function fails or crashes.
    operators::Plan plan(const operators::Call& call) const;

    /// Where the tiling function chose the plan's blocks; no file if that is not known.
    SourceLocation blocks_line(const operators::Plan& plan) const;

    /// For a key that GET_TPL_TILING_KEY did not make, adds to the plan what it stands for. The host code may never
    /// have seen the kernel's lists, so they are compiled alone. False if the entry is no template.
    bool choose_template(const project::Operator& op, const compile::BuildOptions& kernel, operators::Plan& plan) const;

    const compile::Program& program() const { return program_; }
    const std::vector<std::string>& user_files() const { return program_.user_files; }

private:
    operators::Answer ask(const compile::Program& program, const operators::Request& request) const;

    std::string name_;
    config::Hardware hardware_;
    RunOptions options_;
    compile::Program program_;
};

/// For a kernel's build with no call. It compiles as little of the host code as will tell it, and if none of that
/// compiles, it reads the inputs and outputs from the OpDef's text. `build` is told what could not be had.
operators::Definition declarations_of(const project::Operator& op, const config::Hardware& hardware,
                                      const RunOptions& options, compile::BuildOptions& build);

/// `davsim build` for a path that project::is_operator_path accepts: the kernel of a file or of op_kernel/, the host
/// code of op_host/, and both of a project's directory.
void build_operators(const std::string& path, const config::Hardware& hardware, const RunOptions& options);

} // namespace davsim::driver
