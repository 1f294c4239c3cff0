// The user's compiler, and how davsim calls it.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/process.h"
#include "compiler/compile/program.h"

namespace davsim::compile {

/// Throws InputError if there is none.
std::filesystem::path find_compiler(const std::string& wanted);

/// The headers that kernels include, and the library that programs link to.
std::filesystem::path header_dir();
std::filesystem::path runtime_library();

/// Whether a file's text names a macro that differs between the host and the cores, or between the kinds of core.
bool names_device_macro(std::string_view text);
bool names_core_macro(std::string_view text);

class Toolchain {
public:
    /// Asks the compiler what it is.
    Toolchain(std::filesystem::path compiler, const BuildOptions& options, std::filesystem::path generated_headers);

    /// The options' prelude, epilogue and headers, as the files that `preprocess` names.
    void write_generated_code() const;

    /// With the macros of a kind of core, or with none those of the host.
    Command preprocess(const std::string& source, std::optional<CoreKind> core) const;

    Command compile_host(const std::string& input, const std::string& object) const;
    /// If it is the `only_unit` with device code, whatever its kernels do not reach is dropped before it is optimised.
    Command compile_device(const std::string& input, const std::string& object, bool only_unit) const;
    /// The initialisers of globals are the host's, and must not run a second time in a module.
    static Command drop_initialisers(const std::string& object);

    static Command disassemble(const std::string& module);

    Command link_host(std::span<const std::string> objects, const std::string& executable) const;
    /// Writes the linker's script beside `module`.
    Command link_module(std::span<const std::string> objects, const std::string& module) const;

private:
    Command command(std::initializer_list<std::string> arguments) const;
    Command compile(const std::string& input, const std::string& object, const char* level) const;

    std::filesystem::path compiler_;
    const BuildOptions& options_;
    std::filesystem::path generated_headers_;
    bool is_clang_ = false;
};

} // namespace davsim::compile
