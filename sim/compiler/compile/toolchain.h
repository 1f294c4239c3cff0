// The two compilers, and how davsim calls them: the user's choice for the host's code, and one Clang for the device's.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/base/process.h"
#include "compiler/compile/program.h"

namespace davsim::compile {

/// These throw InputError if there is none.
std::filesystem::path find_host_compiler(const std::string& wanted);
std::filesystem::path device_compiler();

/// The headers that kernels include, the library that programs link to, and the LLVM pass.
std::filesystem::path header_dir();
std::filesystem::path runtime_library();
std::filesystem::path pass_library();

/// What device code is compiled for: DAVSIM_MARCH, or this machine's own. No value or cycle depends on it.
std::string device_processor();

/// Which code a source is preprocessed for.
struct View {
    bool for_device = false;
    std::optional<CoreKind> core; ///< Whose macros it sees
};

class Toolchain {
public:
    /// Asks the host's compiler what it is.
    Toolchain(std::filesystem::path host_compiler, const BuildOptions& options);

    /// From now on the device's compiler builds the host's code too, and tells address spaces apart there.
    void use_device_compiler_for_host();

    /// Without the inputs and the directories of headers.
    Command preprocess(View view) const;

    Command compile_host(const std::string& input, const std::string& object) const;
    bool can_precompile_host() const { return host_clang_version_ == 0; }
    Command precompile_host(const std::string& headers, const std::string& output) const;
    /// It prints the files that it reads, one a line.
    Command link_host(std::span<const std::string> objects, const std::string& executable) const;

    Command precompile_device(const std::string& headers, const std::string& output) const;
    Command compile_to_bitcode(const std::string& input, const std::string& precompiled,
                               const std::string& output) const;
    /// Runs the pass on the input and the other sources' `bitcode` together. It writes `object`.report too.
    Command compile_module(const std::string& input, const std::string& precompiled,
                           std::span<const std::string> bitcode, CoreKind core, const std::string& object) const;
    static Command link_module(const std::string& object, const std::string& module);

private:
    Command host_command(std::initializer_list<std::string> files) const;
    /// Without the input and the output.
    Command device_command() const;

    std::filesystem::path host_compiler_;
    const BuildOptions& options_;
    int host_clang_version_ = 0; ///< 0 for g++
    bool host_has_spaces_ = false;
};

} // namespace davsim::compile
