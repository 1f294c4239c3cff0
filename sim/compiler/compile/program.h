// From sources to a program: an executable for the host, and the kernels in a module for each kind of core.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/base/descriptor.h"
#include "common/base/units.h"
#include "common/protocol/messages.h"

namespace davsim::compile {

/// No source that a person or a generator means to compile is larger.
constexpr uint64_t most_source_bytes = 16 * MiB;

/// Throws InputError unless it is a file of text that is not too large.
void check_source_file(const std::string& source);

/// The NAME of NAME, NAME=VALUE or NAME(X)=VALUE.
inline std::string macro_of(const std::string& define) { return define.substr(0, define.find_first_of("=(")); }

class TranslationUnit;

struct ChosenHeader {
    std::filesystem::path file;
    std::string reason; ///< Empty if no other file could be meant
};

struct BuildOptions {
    std::vector<std::string> sources;
    std::vector<std::string> defines; ///< NAME or NAME=VALUE
    std::vector<std::string> include_dirs;
    std::vector<std::string> libraries; ///< As after -l, for the host's code
    std::vector<std::string> library_dirs;
    std::string compiler; ///< For the host's code. If empty: DAVSIM_CXX, g++ or the device's
    std::string soc;      ///< The value of SOC_VERSION
    Architecture architecture = Architecture::A2;
    bool for_debugger = false;
    /// Called before compiling, and not for a program that the cache has.
    std::function<void()> on_compile;

    /// Code of davsim's making, compiled before and after the first source as if it were part of it.
    std::string prelude;
    std::string epilogue;
    /// Where the project keeps headers that are in no include directory, by the name that includes them.
    std::map<std::string, ChosenHeader> headers;
    /// What else davsim chose for a project. Every failure shows these and the headers.
    std::vector<std::string> choices;
    /// What to add to errors that contain the key.
    std::map<std::string, std::string> hints;
    /// Told each choice.
    std::function<void(const std::string&)> log;
    /// The sources' own functions that launch kernels go unused, and need not compile.
    bool drops_launchers = false;
    bool optimise_host = true; ///< Not worth the wait for code that runs once
    /// The vendor makes several shared libraries of an operator's host code. So two sources may define one function,
    /// and one that nothing calls may need what none defines.
    bool links_as_libraries = false;
    /// Adds host sources that define symbols which the linker lacks, and their headers. False if it has none.
    std::function<bool(const std::vector<std::string>& symbols, BuildOptions& options)> add_definitions;
};

/// Of code that davsim runs, and that the chip may not.
struct Warning {
    SourceLocation line;
    std::string message;
    std::string fix;
};

struct Program {
    std::filesystem::path dir;          ///< In the cache
    std::filesystem::path executable;   ///< Empty if no source or library has a `main`
    std::array<std::string, 2> modules; ///< By CoreKind. They may be the same file, or empty.
    std::vector<protocol::KernelEntry> kernels;
    std::vector<Warning> warnings;
    std::string device_compiler; ///< As it names itself; empty without device code
    /// The sources and headers that are neither davsim's nor the system's, as the user named them.
    std::vector<std::string> user_files;
    std::vector<std::string> library_headers; ///< Those of them that are a library's
    /// Every file that compiling read, and every place where a new file would be found instead of one of them.
    std::vector<std::string> consulted_files;
    /// Keeps the files in the cache for as long as it is open.
    Descriptor lease;
};

/// Throws InputError, with the user's lines, if the sources do not compile or link.
Program build_program(const BuildOptions& options);

/// The first source as the compiler sees it for a Vector core. Throws InputError.
std::shared_ptr<const TranslationUnit> device_text(const BuildOptions& options);

} // namespace davsim::compile
