// Builds a program, unless the cache has it. Each source is preprocessed for the host and for the cores, and rewritten
// as plain C++. The host's code then compiles on one thread while the device's does on another.
//
// Ascend C allows a few things that no single setting of the compilers does. So a build that fails in one of those ways
// is tried again with another: see the end of `build_in`, and `build_anew`.
#include "compiler/compile/program.h"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <list>
#include <sstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "compiler/compile/choices.h"
#include "compiler/compile/device_build.h"
#include "compiler/compile/diagnostics.h"
#include "compiler/compile/entry.h"
#include "compiler/compile/functions.h"
#include "compiler/compile/library_headers.h"
#include "compiler/compile/precompiled.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

/// Everything that a program depends on, bar the chip and the files that the preprocessor reads.
std::string cache_key(const BuildOptions& options, const fs::path& compiler) {
    std::string key;
    const auto add = [&](const std::string& part) { key.append(part).push_back('\0'); };
    for (const auto* list :
         {&options.sources, &options.defines, &options.include_dirs, &options.libraries, &options.library_dirs}) {
        std::ranges::for_each(*list, add);
        add("");
    }
    for (const auto& [name, header] : options.headers) {
        add(name);
        add(header.file);
    }
    add(options.prelude);
    add(options.epilogue);
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "DAVSIM_LIBRARIES"}) {
        const char* value = std::getenv(variable);
        add(value != nullptr ? value : "");
    }
    for (const fs::path& tool :
         {compiler, device_compiler(), runtime_library(), pass_library(), fs::read_symlink("/proc/self/exe")}) {
        add(tool.string() + status_stamp(tool));
    }
    // The debugging information names files from the directory of the build, and libraries are found from there.
    const auto is_relative = [](const std::string& path) { return fs::path(path).is_relative(); };
    if (std::ranges::any_of(options.sources, is_relative) || std::ranges::any_of(options.include_dirs, is_relative) ||
        std::ranges::any_of(options.library_dirs, is_relative)) {
        add(fs::current_path());
    }
    add(fmt::format("{} {} {} {} {} {}", options.drops_launchers, int(options.architecture), options.for_debugger,
                    options.optimise_host, options.links_as_libraries, device_processor() + processor_features()));
    return key;
}

void check_options(const BuildOptions& options) {
    if (options.sources.empty()) {
        throw InputError("there is no source to compile");
    }
    std::ranges::for_each(options.sources, check_source_file);
    for (const std::string& define : options.defines) {
        if (!is_word(macro_of(define))) {
            throw InputError(fmt::format("-D takes NAME or NAME=VALUE, not '{}'", define));
        }
    }
    if (std::ranges::count(options.libraries, "") + std::ranges::count(options.library_dirs, "") > 0) {
        throw InputError("-l takes a library's name, and -L a folder");
    }
}

/// As `BuildFacts` has it. With these macros, the vendor's build puts the workspace last, or just before the tiling.
size_t workspace_from_end(const BuildOptions& options) {
    const auto has = [&](std::string_view name) {
        return std::ranges::any_of(options.defines,
                                   [&](const std::string& one) { return one.substr(0, one.find('=')) == name; });
    };
    return !has("HAVE_WORKSPACE") ? 0 : has("HAVE_TILING") ? 2 : 1;
}

bool defines_main(const Source& source) {
    return std::ranges::any_of(functions_in(*source.host), [&](const Function& function) {
        return function.name == "main" && function.scope.empty() && (*source.host)[function.body] == "{";
    });
}

struct HostBuild {
    const Toolchain& toolchain;
    const Cache& cache;
    fs::path work;
    bool has_main = false;
    bool is_edit = false; ///< An earlier version of the program is in the cache
};

/// Compiles the sources from number `objects.size()` on, and adds their objects. Without a `main` nothing is linked, so
/// it skips those that the device's compiler checks.
void compile_host_code(const std::vector<Source>& sources, const BuildFacts& facts, const HostBuild& build,
                       std::vector<std::string>& objects) {
    std::vector<Command> commands;
    std::list<Precompiled> leases;
    for (size_t i = objects.size(); i < sources.size(); ++i) {
        SplitSource text = rewrite(*sources[i].host, std::nullopt, facts, i);
        if (!build.has_main && sources[i].device[0]) {
            continue;
        }
        if (sources[i].device[0] && build.toolchain.can_precompile_host()) {
            Precompiled& headers = leases.emplace_back(build.cache, build.work, text.headers,
                                                       std::bind_front(&Toolchain::precompile_host, &build.toolchain));
            // Precompiling takes as long as two compilations, so it pays only for a source that is being edited.
            if (headers.exists() || build.is_edit) {
                text.headers = (std::ostringstream() << "#pragma GCC pch_preprocess " << headers.file() << '\n').str();
            }
        }
        const std::string stem = build.work / std::to_string(i);
        write_file(stem + ".ii", text.headers + text.rest);
        commands.push_back(build.toolchain.compile_host(stem + ".ii", objects.emplace_back(stem + ".o")));
    }
    run_compilers(commands, build.work);
}

void log_choices(const BuildOptions& options) {
    if (options.log) {
        std::ranges::for_each(describe_choices(options, true), options.log);
    }
}

/// `options` gains the sources that the linker turns out to need.
Program build_in(const std::string& key, const Cache& cache, BuildOptions& options, const fs::path& compiler) {
    const bool is_edit = cache.has_any(key);
    Cache::Draft draft(cache, key);
    const fs::path work = draft.dir / "work";
    Toolchain toolchain(compiler, options);
    Preprocessor preprocessor(toolchain, options, work);
    std::vector<Source> sources = preprocessor.read_sources();
    BuildFacts facts{.workspace_from_end = workspace_from_end(options),
                     .has_entry = options.epilogue.find(entry_marker) != std::string::npos,
                     .drops_launchers = options.drops_launchers,
                     .architecture = options.architecture};
    for (const Source& source : sources) {
        facts.launchers.survey(*source.host);
    }
    const bool may_have_main =
        facts.has_entry || !options.libraries.empty() || std::ranges::any_of(sources, defines_main);
    const fs::path executable = may_have_main ? draft.dir / "program" : "";
    Program program{.dir = draft.dir};
    Outcome linked; // Its output names the files that the linker read
    const auto build_host = [&] {
        for (std::vector<std::string> objects;;) {
            compile_host_code(sources, facts, {toolchain, cache, work, may_have_main, is_edit}, objects);
            linked = may_have_main ? run_process(toolchain.link_host(objects, executable)) : Outcome();
            const std::vector<std::string> symbols = undefined_symbols(linked.errors);
            // Only the linker knows whether a library has the `main`.
            if (linked.status == 0 || std::ranges::count(symbols, "main") > 0) {
                return;
            }
            if (!options.add_definitions || !options.add_definitions(symbols, options)) {
                throw InputError(explain_link_errors(linked.errors));
            }
            std::ranges::move(preprocessor.read_sources(sources.size()), std::back_inserter(sources));
        }
    };
    const bool has_device_code =
        std::ranges::any_of(sources, [](const Source& one) { return one.device[0] != nullptr; });
    // Only an operator's host code gains sources, and it has no device code, so the two threads share no changing data.
    std::future<void> host = std::async(std::launch::async, build_host);
    if (has_device_code) {
        build_device_code(sources, facts, toolchain, cache, work, program);
    }
    try {
        host.get();
    } catch (const InputError&) {
        // Device code may overload or specialise on address spaces, which only the device's compiler can parse.
        const std::exception_ptr first_errors = std::current_exception();
        if (!has_device_code) {
            throw;
        }
        try {
            toolchain.use_device_compiler_for_host();
            for (size_t i = 0; i < sources.size(); ++i) {
                sources[i].host = preprocessor.read_for_host(i, sources[i].device[0] != nullptr);
            }
            build_host();
        } catch (const InputError&) {
            std::rethrow_exception(first_errors);
        }
    }
    fs::remove_all(work);
    program.executable = fs::exists(executable) ? executable : "";
    preprocessor.dependencies.add_libraries(options.libraries, options.library_dirs, linked.output);
    program.user_files = {preprocessor.user_files.begin(), preprocessor.user_files.end()};
    program.library_headers = library_headers_among(program.user_files, options);
    cache.store(draft, program, preprocessor.dependencies);
    return program;
}

Program build_anew(const std::string& key, const Cache& cache, BuildOptions& options, const fs::path& compiler) {
    if (options.on_compile) {
        options.on_compile();
    }
    for (std::string errors_with_spaces;;) {
        try {
            return build_in(key, cache, options, compiler);
        } catch (const InputError& error) {
            const std::string text = error.what();
            const auto says = [&](std::string_view part) { return text.find(part) != text.npos; };
            const auto is_new = [&](const char* macro) { return std::ranges::count(options.defines, macro) == 0; };
            if (dynamic_cast<const HostCodeMixesSpaces*>(&error) != nullptr && is_new("DAVSIM_PLAIN_GM")) {
                options.defines.emplace_back("DAVSIM_PLAIN_GM");
                errors_with_spaces = text;
            } else if (says("'_Float16'") && says("'__bf16'") && is_new("DAVSIM_BFLOAT16_STRUCT")) {
                // The chip's compiler parses a cast between its two 16-bit floats, which templates have in branches
                // that they never take. Clang's built-in types do not allow it.
                options.defines.emplace_back("DAVSIM_BFLOAT16_STRUCT");
            } else if (!errors_with_spaces.empty() && (says("redefinition") || says("redeclared"))) {
                // The program overloads on __gm__, so it needs the casts that the first errors ask for.
                throw InputError(errors_with_spaces);
            } else {
                throw;
            }
        }
    }
}

} // namespace

void check_source_file(const std::string& source) {
    std::error_code error;
    if (!fs::is_regular_file(source, error)) {
        throw InputError(fmt::format("cannot read {}: {}", source, error ? error.message() : "it is not a file"));
    }
    if (const uint64_t bytes = fs::file_size(source); bytes > most_source_bytes) {
        throw InputError(fmt::format("{} is {}, and a source may have at most {}: keep data in a file of its own",
                                     source, format_bytes(bytes), format_bytes(most_source_bytes)));
    }
    if (const std::string text = read_file(source); text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw InputError(fmt::format("{} is in UTF-16, which compilers do not read: save it as UTF-8", source));
    }
}

Program build_program(const BuildOptions& options) {
    check_options(options);
    const fs::path compiler = find_host_compiler(options.compiler);
    const std::string key = cache_key(options, compiler);
    const Cache cache(default_cache_dir());
    log_choices(options);
    std::optional<Program> program = cache.find(key, options.soc);
    BuildOptions growing = options;
    try {
        program = program ? std::move(program) : build_anew(key, cache, growing, compiler);
    } catch (const InputError& error) {
        throw InputError(with_choices(error.what(), growing));
    }
    if (options.log && options.add_definitions) {
        for (const std::string& file : program->user_files) {
            if (file.ends_with(".cpp") || file.ends_with(".cc")) {
                options.log("the host's program has " + shown(file));
            }
        }
    }
    return std::move(*program);
}

SharedUnit device_text(const BuildOptions& options) {
    check_options(options);
    const Cache::Draft scratch(Cache(default_cache_dir()), "");
    const Toolchain toolchain(device_compiler(), options);
    try {
        return Preprocessor(toolchain, options, scratch.dir).read(0, {true, CoreKind::Vector});
    } catch (const InputError& error) {
        throw InputError(with_choices(error.what(), options));
    }
}

} // namespace davsim::compile
