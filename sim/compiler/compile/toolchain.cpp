#include "compiler/compile/toolchain.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/paths.h"
#include "common/config/architecture.h"
#include "compiler/compile/chip_warnings.h"
#include "compiler/compile/library_headers.h"

namespace davsim::compile {
namespace {

constexpr int device_clang_version = 19;

// Without the processor's own conversions, `half` is 30 times slower.
#if defined(__x86_64__)
constexpr const char* processor_option = "-march=";
#else
constexpr const char* processor_option = "-mcpu=";
#endif

/// davsim's runtime stands in for these, so a project's own list of libraries works as it is.
constexpr std::string_view vendor_libraries[] = {
    "acl_rt",   "ascend_dump",   "ascend_hal", "ascendalog", "ascendc_runtime", "ascendcl",
    "c_sec",    "error_manager", "graph_base", "mmpa",       "msprofiler",      "nnopbase",
    "platform", "profapi",       "register",   "runtime",    "tiling_api",      "unified_dlog"};

void add(Command& command, std::initializer_list<std::string> arguments) {
    command.arguments.insert(command.arguments.end(), arguments);
}

Command command(const std::filesystem::path& compiler, std::initializer_list<std::string> arguments) {
    // diagnostics.cpp reads English.
    Command result{.arguments = {compiler}, .environment = {"LC_ALL=C"}};
    add(result, arguments);
    return result;
}

/// `clang_version` is 0 for g++.
void add_common_options(Command& command, int clang_version, bool for_debugger) {
    add(command, {"-std=gnu++17", "-pipe", "-Wno-narrowing", "-gdwarf-4", for_debugger ? "-g2" : "-g1"});
    // The chip rounds after every operation, and kernels read one type through a pointer to another.
    add(command, {"-ffp-contract=off", "-fno-strict-aliasing"});
    // A call's return address gives its line, so calls from different lines must stay apart.
    add(command, {"-fno-optimize-sibling-calls"});
    if (clang_version == 0) {
        add(command, {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf", "-fno-diagnostics-show-caret"});
    } else {
        add(command, {"-mllvm", "-enable-tail-merge=false", "-fno-caret-diagnostics"});
    }
    add(command, clang_version >= 16 ? std::initializer_list<std::string>{"-Xclang", "-ffloat16-excess-precision=none"}
                                     : std::initializer_list<std::string>{"-fexcess-precision=16"});
    if (clang_version >= 18) {
        // Later versions mangle some templates in a way that the C++ library cannot read back.
        add(command, {"-fclang-abi-compat=17"});
    }
}

} // namespace

std::filesystem::path find_host_compiler(const std::string& wanted) {
    const char* variable = std::getenv("DAVSIM_CXX");
    const std::string name = wanted.empty() && variable != nullptr ? variable : wanted;
    const auto found = find_program(name.empty() ? "g++" : name);
    if (!found && !name.empty()) {
        throw InputError(fmt::format("cannot find the compiler {}", name));
    }
    return found ? *found : device_compiler();
}

std::filesystem::path device_compiler() {
    if (!find_program(DAVSIM_DEVICE_COMPILER)) {
        throw InputError("device code needs " DAVSIM_DEVICE_COMPILER ": install the package clang-19");
    }
    return DAVSIM_DEVICE_COMPILER;
}

std::filesystem::path header_dir() { return data_dir() / "include"; }
std::filesystem::path runtime_library() { return install_prefix() / "lib/davsim/libdavsim_runtime.so"; }
std::filesystem::path pass_library() { return install_prefix() / "lib/davsim/libdavsim_pass.so"; }

std::string device_processor() {
    const char* chosen = std::getenv("DAVSIM_MARCH");
    return chosen != nullptr && *chosen != '\0' ? chosen : "native";
}

Toolchain::Toolchain(std::filesystem::path host_compiler, const BuildOptions& options)
    : host_compiler_(std::move(host_compiler)), options_(options) {
    constexpr std::string_view label = "clang version ";
    const std::string version = run_process(command(host_compiler_, {"--version"})).output;
    if (const size_t at = version.find(label); at != std::string::npos) {
        host_clang_version_ = static_cast<int>(std::strtol(&version[at + label.size()], nullptr, 10));
    }
}

void Toolchain::use_device_compiler_for_host() {
    host_compiler_ = device_compiler();
    host_clang_version_ = device_clang_version;
    host_has_spaces_ = true;
}

Command Toolchain::preprocess(View view) const {
    const bool is_clang = view.for_device || host_clang_version_ != 0;
    Command result = command(view.for_device ? device_compiler() : host_compiler_,
                             {"-E", "-dI", "-w", "-std=gnu++17", "-fPIC", "-pthread",
                              is_clang ? "-fno-caret-diagnostics" : "-fno-diagnostics-show-caret", "-DDAVSIM_COMPILING",
                              fmt::format("-DSOC_VERSION=\"{}\"", options_.soc)});
    // Device code must not see which processor it will run on.
    add(result, {view.for_device ? "-DDAVSIM_FOR_DEVICE" : processor_option + std::string("native")});
    // An operator's host code is the only kind that the vendor's compiler never sees.
    if (!options_.links_as_libraries) {
        add(result, {"-D__CCE__"});
    }
    const config::ArchitectureRow& chip = config::row_of(options_.architecture);
    // The host's compiler must see the same types and calls, and it has no __NPU_ARCH__.
    add(result, {fmt::format("-DDAVSIM_ARCH={}", chip.number)});
    if (chip.has(Feature::Simt)) {
        // This macro brings in `half`, for which an operator's host code has a stand-in of its own.
        if (!options_.links_as_libraries) {
            add(result, {"-DDAVSIM_SIMT"});
        }
    } else if (view.for_device || host_has_spaces_) {
        add(result, {"-DDAVSIM_DISTINCT_SPACES"});
    }
    if (view.core) {
        if (!chip.has(Feature::OneBuild)) {
            add(result, {view.core == CoreKind::Cube ? "-D__DAV_CUBE__" : "-D__DAV_VEC__"});
        }
        add(result,
            {fmt::format("-D__NPU_ARCH__={}", chip.number), fmt::format("-D__CCE_AICORE__={}", chip.core_number),
             fmt::format("-D{}", chip.core_macros[static_cast<size_t>(*view.core)])});
    }
    for (const std::string& define : options_.defines) {
        add(result, {"-D", define});
        if (define.starts_with("ORIG_DTYPE_") || define.starts_with("FORMAT_")) {
            add(result, {"-DDAVSIM_TYPE_NUMBERS"});
        } else if (define.starts_with("DAVSIM_TILING_KEY=")) {
            add(result, {"-DDAVSIM_KEY_IS_FIXED"});
        }
    }
    return result;
}

Command Toolchain::compile_host(const std::string& input, const std::string& object) const {
    return host_command({"-c", "-x", "c++-cpp-output", input, "-o", object});
}

Command Toolchain::precompile_host(const std::string& headers, const std::string& output) const {
    return host_command({"-fpreprocessed", "-x", "c++-header", headers, "-o", output});
}

Command Toolchain::host_command(std::initializer_list<std::string> files) const {
    Command result = command(host_compiler_, files);
    add(result, {"-w", "-fPIE", processor_option + std::string("native"),
                 options_.optimise_host && !options_.for_debugger ? "-O2" : "-O0"});
    add_common_options(result, host_clang_version_, options_.for_debugger);
    if (host_clang_version_ != 0) {
        add(result, {"-mllvm", "-sink-common-insts=false", "-mllvm", "-hoist-common-insts=false", "-Wno-everything"});
    }
    if (options_.links_as_libraries) {
        // The report reads the tiling's fields from the types.
        add(result, {"-ffunction-sections", "-fdata-sections", "-g2"});
        add(result, {host_clang_version_ != 0 ? "-fstandalone-debug" : "-femit-class-debug-always"});
    }
    return result;
}

Command Toolchain::link_host(std::span<const std::string> objects, const std::string& executable) const {
    Command result = command(host_compiler_, {"-pie", "-pthread", "-Wl,--trace", "-o", executable});
    if (options_.links_as_libraries) {
        add(result, {"-Wl,--gc-sections,--allow-multiple-definition"});
    }
#ifdef DAVSIM_SANITIZER_LIBRARY
    add(result, {"-Wl,--push-state,--no-as-needed", DAVSIM_SANITIZER_LIBRARY, "-Wl,--pop-state"});
#endif
    result.arguments.insert(result.arguments.end(), objects.begin(), objects.end());
    for (const std::string& dir : options_.library_dirs) {
        add(result, {"-L" + dir, "-Xlinker", "-rpath=" + std::filesystem::absolute(dir).string()});
    }
    for (const std::string& name : options_.libraries) {
        if (std::ranges::count(vendor_libraries, name) == 0) {
            add(result, {"-l" + name});
        }
    }
    add(result, {"-Wl,--push-state,--no-as-needed", runtime_library(), "-Wl,--pop-state", "-Xlinker",
                 "-rpath=" + runtime_library().parent_path().string()});
    return result;
}

Command Toolchain::device_command() const {
    // The text is preprocessed, but only plain C++ can have a precompiled header. Level 1 is for the code generator:
    // the pass does the optimising, and at that level Clang would forbid it to unroll.
    Command result = command(device_compiler(), {"-undef", "-nostdinc", "-fPIC", processor_option + device_processor(),
                                                 "-funroll-loops", options_.for_debugger ? "-O0" : "-O1"});
    add_common_options(result, device_clang_version, options_.for_debugger);
    // These warnings tell an implicit conversion from a cast.
    add(result, {"-Wno-everything", "-Wimplicit-int-float-conversion", "-Wfloat-conversion"});
    add(result, {"-fsigned-char", "-Xclang", "-fbfloat16-excess-precision=none", "-fno-math-errno",
                 "-fignore-exceptions", "-fno-threadsafe-statics", "-fvisibility=hidden"});
    // A loop that polls must stay, and a fault must happen where the source has it.
    add(result, {"-fno-finite-loops", "-fno-delete-null-pointer-checks", "-fno-strict-return", "-mllvm",
                 "-trap-unreachable", "-fstack-clash-protection"});
#if defined(__x86_64__)
    // Their conversions to bfloat16 flush small numbers to zero.
    add(result, {"-mno-avx512bf16", "-mno-avxneconvert"});
#endif
    if (config::has(options_.architecture, Feature::Simt)) {
        // Lanes meet in a shuffle, so it must not be copied into the branches before it.
        add(result, {"-fconvergent-functions"});
    }
    return result;
}

Command Toolchain::precompile_device(const std::string& headers, const std::string& output) const {
    Command result = device_command();
    add(result, {"-x", "c++-header", headers, "-o", output, "-Xclang", "-fno-pch-timestamp"});
    return result;
}

Command Toolchain::compile_to_bitcode(const std::string& input, const std::string& precompiled,
                                      const std::string& output) const {
    Command result = device_command();
    add(result, {"-c", "-include-pch", precompiled, "-x", "c++", input, "-o", output, "-emit-llvm", "-Xclang",
                 "-disable-llvm-passes"});
    return result;
}

Command Toolchain::compile_module(const std::string& input, const std::string& precompiled,
                                  std::span<const std::string> bitcode, CoreKind core,
                                  const std::string& object) const {
    Command result = device_command();
    add(result, {"-c", "-include-pch", precompiled, "-x", "c++", input, "-o", object});
    for (const std::string& file : bitcode) {
        add(result, {"-Xclang", "-mlink-bitcode-file", "-Xclang", file});
    }
    const bool is_cpu_build = std::ranges::any_of(options_.defines, [](std::string_view define) {
        return define.starts_with("ASCENDC_CPU_DEBUG") || define.starts_with("__CCE_KT_TEST__");
    });
    // -fplugin loads the pass early enough for its options to be known, and -fpass-plugin runs it.
    add(result, {"-fplugin=" + pass_library().string(), "-fpass-plugin=" + pass_library().string()});
    for (const std::string& option :
         {"headers=" + header_dir().string(), "report=" + object + ".report",
          fmt::format("threads={}", config::has(options_.architecture, Feature::Simt)),
          fmt::format("lists-calls={}", lacks_calls(options_.architecture)), fmt::format("host-calls={}", is_cpu_build),
          fmt::format("graded={}", std::ranges::count(options_.defines, "DAVSIM_GRADED") != 0),
          fmt::format("first-segment={}", core == CoreKind::Cube ? 1 << 30 : 0)}) {
        add(result, {"-mllvm", "-davsim-" + option});
    }
    for (const std::string& dir : library_header_dirs(options_)) {
        add(result, {"-mllvm", "-davsim-library=" + dir});
    }
    return result;
}

Command Toolchain::link_module(const std::string& object, const std::string& module) {
    return command(device_compiler(), {"-shared", "-Wl,--as-needed", "-o", module, object, runtime_library(),
                                       "-Wl,--no-undefined,-z,now,-z,relro"});
}

} // namespace davsim::compile
