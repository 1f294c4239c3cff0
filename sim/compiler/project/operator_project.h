// An operator project: kernels in op_kernel/, and in op_host/ their definitions and tiling functions.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/compile/program.h"
#include "compiler/project/cmake_options.h"
#include "davsim/operator_call.h"

namespace davsim::project {

struct Operator {
    std::string name;                 ///< "AddCustom"
    std::string entry;                ///< "add_custom"
    std::filesystem::path kernel;     ///< The source that defines the entry
    std::filesystem::path dir;        ///< The project's
    std::filesystem::path kernel_dir; ///< op_kernel/
    std::filesystem::path host_dir;   ///< op_host/, or empty if there is none
    CMakeOptions cmake;
    Architecture architecture = Architecture::A2; ///< That its files were chosen for
};

/// The folder, such as "arch35", of the architecture that a file's name or its directory's marks it for. Empty if none.
std::string_view marked_folder(const std::filesystem::path& file);

/// Whether `path` is a project's directory, its op_kernel/ or op_host/, or a file in its op_kernel/.
bool is_operator_path(const std::filesystem::path& path);

/// The operators at such a path, by name; for a file, its own. Throws InputError if there is none.
std::vector<Operator> find_operators(const std::filesystem::path& path, Architecture architecture = Architecture::A2,
                                     std::string_view soc = "");

/// The one called `name`, or as its entry is. With no name there must be only one. Throws InputError.
Operator find_operator(const std::filesystem::path& path, const std::string& name = "",
                       Architecture architecture = Architecture::A2, std::string_view soc = "");

/// The names and types of its inputs and outputs, as far as the text of its OpDef lists them. All count as inputs.
operators::Definition written_ports(const Operator& op);

enum class KernelUse : uint8_t {
    Compile, ///< Nothing will run, so any types and template arguments will do
    Launch
};

/// Completes `options` to build the kernel, which becomes the only source: the tiling structs of the `definition`, the
/// headers that it shares with other operators, and types for the inputs and outputs that `options.defines` lacks. Put
/// a Plan's defines there first.
compile::BuildOptions kernel_build(const Operator& op, const operators::Definition& definition,
                                   compile::BuildOptions options, KernelUse use);

enum class HostPart : uint8_t {
    Whole,        ///< What defines the operator, infers its shapes and tiles it
    Declarations, ///< Only its OpDef and its tiling structs
    Structs
};

/// Completes `options` to build host code as a program that answers a Request. It takes the sources wherever the
/// project keeps them, and leaves out those for frameworks.
compile::BuildOptions host_build(const Operator& op, compile::BuildOptions options, HostPart part = HostPart::Whole);

/// Whether the define gives a tensor's type or format as a number.
bool is_type_number(const std::string& define);

} // namespace davsim::project
