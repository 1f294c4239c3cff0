#include "compiler/compile/toolchain.h"

#include <cstdlib>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/paths.h"

namespace davsim::compile {
namespace {

// Without the processor's own conversions, `half` is 30 times slower.
#if defined(__x86_64__)
constexpr const char* native_processor = "-march=native";
#else
constexpr const char* native_processor = "-mcpu=native";
#endif

/// Deep enough that a header's name may start with `../` several times.
constexpr const char* project_headers = "project/1/2/3/4/5/6/7/8";

void add(Command& command, std::initializer_list<std::string> arguments) {
    command.arguments.insert(command.arguments.end(), arguments);
}

/// Lanes join where their paths do, so no code may be copied into the branches before it, and every jump must show
/// its target. A vector type stays one access, and a root one instruction.
void add_simt_options(Command& command, bool is_clang) {
    add(command, {"-fno-jump-tables", "-fno-math-errno"});
    if (is_clang) {
        add(command,
            {"-Xclang", "-fconvergent-functions", "-mllvm", "-tsan-distinguish-volatile", "-mllvm",
             "-disable-tail-duplicate", "-mllvm", "-disable-early-taildup", "-mllvm", "-tail-dup-placement=false"});
    } else {
        add(command, {"-fno-thread-jumps", "-fno-reorder-blocks", "-fno-shrink-wrap", "-fno-tree-sra",
                      "--param=tsan-distinguish-volatile=1"});
    }
}

} // namespace

std::filesystem::path find_compiler(const std::string& wanted) {
    const char* variable = std::getenv("DAVSIM_CXX");
    const std::string name = wanted.empty() && variable != nullptr ? variable : wanted;
    auto found = find_program(name.empty() ? "g++" : name);
    if (!found && name.empty()) {
        found = find_program("clang++");
    }
    if (!found) {
        throw InputError(name.empty() ? "kernels need a C++ compiler: install g++ or clang++"
                                      : fmt::format("cannot find the compiler {}", name));
    }
    return *found;
}

std::filesystem::path header_dir() { return data_dir() / "include"; }
std::filesystem::path runtime_library() { return install_prefix() / "lib/davsim/libdavsim_runtime.so"; }

bool names_core_macro(std::string_view text) { return text.find("__DAV_") != std::string_view::npos; }

bool names_device_macro(std::string_view text) {
    return names_core_macro(text) || text.find("__NPU_ARCH__") != std::string_view::npos ||
           text.find("__CCE_AICORE__") != std::string_view::npos;
}

Toolchain::Toolchain(std::filesystem::path compiler, const BuildOptions& options,
                     std::filesystem::path generated_headers)
    : compiler_(std::move(compiler)), options_(options), generated_headers_(std::move(generated_headers)) {
    is_clang_ = run_process(command({"--version"})).output.find("clang") != std::string::npos;
}

Command Toolchain::command(std::initializer_list<std::string> arguments) const {
    // diagnostics.cpp reads English.
    Command result{.arguments = {compiler_}, .environment = {"LC_ALL=C"}};
    add(result, arguments);
    return result;
}

void Toolchain::write_generated_code() const {
    const auto write = [](const std::filesystem::path& file, const std::string& text) {
        std::filesystem::create_directories(file.parent_path());
        write_file(file, text);
    };
    std::filesystem::create_directories(generated_headers_ / project_headers);
    write(generated_headers_ / "davsim_prelude.h", "#pragma GCC system_header\n" + options_.prelude + "\n");
    write(generated_headers_ / "davsim_epilogue.h", "#pragma GCC system_header\n" + options_.epilogue + "\n");
    for (const auto& [name, path] : options_.headers) {
        const std::filesystem::path file = (generated_headers_ / project_headers / name).lexically_normal();
        if (file.string().starts_with((generated_headers_ / "project/").lexically_normal().string())) {
            write(file, fmt::format("#include \"{}\"\n", std::filesystem::absolute(path).string()));
        }
    }
}

Command Toolchain::preprocess(const std::string& source, std::optional<CoreKind> core) const {
    Command result = command({"-E", "-dI", "-w", "-std=gnu++17", native_processor, "-fPIC", "-pthread",
                              is_clang_ ? "-fno-caret-diagnostics" : "-fno-diagnostics-show-caret",
                              "-DDAVSIM_COMPILING", fmt::format("-DSOC_VERSION=\"{}\"", options_.soc)});
    if (options_.has_simt) {
        add(result, {"-DDAVSIM_SIMT"});
    }
    if (core && options_.has_simt) {
        add(result, {"-D__NPU_ARCH__=3510", "-D__CCE_AICORE__=310", "-D__DAV_C310__",
                     core == CoreKind::Cube ? "-D__DAV_CUBE__" : "-D__DAV_VEC__"});
    } else if (core) {
        add(result, {"-D__NPU_ARCH__=2201", "-D__CCE_AICORE__=220"});
        const char* kind = core == CoreKind::Cube ? "CUBE" : "VEC";
        add(result, {fmt::format("-D__DAV_C220_{}__", kind), fmt::format("-D__DAV_{}__", kind)});
    }
    for (const std::string& define : options_.defines) {
        add(result, {"-D", define});
        if (define.starts_with("ORIG_DTYPE_") || define.starts_with("FORMAT_")) {
            add(result, {"-DDAVSIM_TYPE_NUMBERS"});
        } else if (define.starts_with("DAVSIM_TILING_KEY=")) {
            add(result, {"-DDAVSIM_KEY_IS_FIXED"});
        }
    }
    for (const std::string& dir : options_.include_dirs) {
        add(result, {"-I", dir});
    }
    // A compiler takes a name that starts with one of these for an option, or for a file of options.
    const bool ambiguous = source.starts_with('-') || source.starts_with('@');
    std::string input = ambiguous ? "./" + source : source;
    add(result, {"-I", generated_headers_ / project_headers, "-I", header_dir(), "-idirafter", generated_headers_,
                 "-include", header_dir() / "davsim/language.h"});
    if (source == options_.sources.front() && !options_.prelude.empty()) {
        add(result, {"-include", generated_headers_ / "davsim_prelude.h"});
    }
    if (source == options_.sources.front() && !options_.epilogue.empty()) {
        add(result, {"-include", input, "-include", generated_headers_ / "davsim_epilogue.h"});
        input = "/dev/null";
    }
    add(result, {"-x", "c++", input});
    return result;
}

Command Toolchain::compile(const std::string& input, const std::string& object, const char* level) const {
    Command result = command({"-c", "-x", "c++-cpp-output", input, "-o", object, "-pipe", "-std=gnu++17", "-w",
                              "-Wno-narrowing", native_processor, "-gdwarf-4", options_.for_debugger ? "-g2" : "-g1",
                              options_.for_debugger ? "-O0" : level});
    // The chip rounds after every operation, and kernels read one type through a pointer to another.
    add(result, {"-ffp-contract=off", "-fexcess-precision=16", "-fno-strict-aliasing"});
    // A call's return address gives its line, so calls from different lines must stay apart.
    add(result, {"-fno-optimize-sibling-calls"});
    if (is_clang_) {
        add(result, {"-mllvm", "-enable-tail-merge=false", "-mllvm", "-sink-common-insts=false", "-mllvm",
                     "-hoist-common-insts=false", "-fno-caret-diagnostics"});
    } else {
        add(result, {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf", "-fno-diagnostics-show-caret"});
    }
    return result;
}

Command Toolchain::compile_host(const std::string& input, const std::string& object) const {
    Command result = compile(input, object, options_.optimise_host ? "-O2" : "-O0");
    add(result, {"-fPIE"});
    if (options_.links_as_libraries) {
        add(result, {"-ffunction-sections", "-fdata-sections"});
    }
    return result;
}

Command Toolchain::compile_device(const std::string& input, const std::string& object, bool only_unit) const {
    Command result = compile(input, object, "-O1");
    // A section for each function and variable: the linker drops the host's, and relocations give the call graph.
    add(result, {"-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections", "-fno-threadsafe-statics"});
    // A loop that polls must stay, and a large frame must not step over the guard page of its stack.
    add(result, {"-fno-finite-loops", "-fstack-clash-protection"});
    // The runtime has these hooks: one for each basic block, to charge scalar time, and one for each load and store.
    add(result, {"-fsanitize=thread", "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset"});
    if (is_clang_) {
        add(result, {"-fsanitize-coverage=bb,no-prune,trace-pc", "-mllvm", "-tsan-instrument-read-before-write"});
    } else {
        add(result, {"-fsanitize-coverage=trace-pc", "-fno-gnu-unique"});
        if (only_unit) {
            add(result, {"-fwhole-program"});
        }
    }
    if (options_.has_simt) {
        add_simt_options(result, is_clang_);
    } else {
        add(result, {is_clang_ ? "-fno-sanitize-thread-func-entry-exit" : "--param=tsan-instrument-func-entry-exit=0"});
    }
    return result;
}

Command Toolchain::drop_initialisers(const std::string& object) {
    return {.arguments = {"objcopy", "--remove-section=.init_array*", object}};
}

Command Toolchain::disassemble(const std::string& module) {
    return {.arguments = {"objdump", "-d", "-j", ".text", "--no-show-raw-insn", module}, .environment = {"LC_ALL=C"}};
}

Command Toolchain::link_host(std::span<const std::string> objects, const std::string& executable) const {
    Command result = command({"-pie", "-pthread", "-o", executable});
    if (options_.links_as_libraries) {
        add(result, {"-Wl,--gc-sections,--allow-multiple-definition"});
    }
#ifdef DAVSIM_SANITIZER_LIBRARY
    add(result, {"-Wl,--push-state,--no-as-needed", DAVSIM_SANITIZER_LIBRARY, "-Wl,--pop-state"});
#endif
    result.arguments.insert(result.arguments.end(), objects.begin(), objects.end());
    add(result, {"-Wl,--push-state,--no-as-needed", runtime_library(), "-Wl,--pop-state", "-Xlinker",
                 "-rpath=" + runtime_library().parent_path().string()});
    return result;
}

Command Toolchain::link_module(std::span<const std::string> objects, const std::string& module) const {
    // With nothing exported, only what kernels reach is left.
    const std::string exports = module + ".map";
    write_file(exports, "{ local: *; };\n");
    Command result =
        command({"-shared", "-o", module, "-Xlinker", "--version-script=" + exports,
                 "-Wl,--gc-sections,--no-undefined,-z,now,-z,relro", "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"});
    if (options_.has_simt) {
        add(result, {"-Wl,--wrap=sincosf,--wrap=modff,--wrap=frexpf,--wrap=remquof,--wrap=clock"});
    }
    result.arguments.insert(result.arguments.end(), objects.begin(), objects.end());
    add(result, {runtime_library()});
    return result;
}

} // namespace davsim::compile
