#include "compiler/compile/program.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <set>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/names.h"
#include "compiler/compile/cache.h"
#include "compiler/compile/diagnostics.h"
#include "compiler/compile/entry.h"
#include "compiler/compile/generated_headers.h"
#include "compiler/compile/kernels.h"
#include "compiler/compile/rewrite.h"
#include "compiler/compile/simt/code_points.h"
#include "compiler/compile/toolchain.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::array core_kinds = {CoreKind::Vector, CoreKind::Cube};

/// What "the host's processor" means here. Machines of a cluster share a cache.
std::string processor_features() {
    std::ifstream description("/proc/cpuinfo");
    std::string line;
    while (std::getline(description, line) && !line.starts_with("flags") && !line.starts_with("Features")) {
    }
    return line;
}

/// Everything that a program depends on, bar the chip and the files that the preprocessor reads.
std::string cache_key(const BuildOptions& options, const fs::path& compiler) {
    std::string key;
    const auto add = [&](const std::string& part) { key.append(part).push_back('\0'); };
    for (const auto* list : {&options.sources, &options.defines, &options.include_dirs}) {
        std::ranges::for_each(*list, add);
        add("");
    }
    for (const auto& [name, path] : options.headers) {
        add(name);
        add(path);
    }
    add(options.prelude);
    add(options.epilogue);
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        const char* value = std::getenv(variable);
        add(value != nullptr ? value : "");
    }
    for (const fs::path& tool : {compiler, runtime_library(), fs::read_symlink("/proc/self/exe")}) {
        add(tool.string() + status_stamp(tool));
    }
    // The debugging information names files from the directory of the build.
    const auto is_relative = [](const std::string& path) { return fs::path(path).is_relative(); };
    if (std::ranges::any_of(options.sources, is_relative) || std::ranges::any_of(options.include_dirs, is_relative)) {
        add(fs::current_path());
    }
    add(fmt::format("{} {} {} {} {}", options.has_simt, options.for_debugger, options.optimise_host,
                    options.links_as_libraries, processor_features()));
    return key;
}

void check_options(const BuildOptions& options) {
    if (options.sources.empty()) {
        throw InputError("there is no source to compile");
    }
    for (const std::string& source : options.sources) {
        std::error_code error;
        if (!fs::is_regular_file(source, error)) {
            throw InputError(fmt::format("cannot read {}: {}", source, error ? error.message() : "it is not a file"));
        }
        if (const std::string text = read_file(source); text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
            throw InputError(fmt::format("{} is in UTF-16, which compilers do not read: save it as UTF-8", source));
        }
    }
    for (const std::string& define : options.defines) {
        if (!is_word(define.substr(0, define.find_first_of("=(")))) {
            throw InputError(fmt::format("-D takes NAME or NAME=VALUE, not '{}'", define));
        }
    }
}

size_t workspace_from_end(const BuildOptions& options) {
    const auto has = [&](std::string_view name) {
        return std::ranges::any_of(options.defines,
                                   [&](const std::string& one) { return one.substr(0, one.find('=')) == name; });
    };
    return !has("HAVE_WORKSPACE") ? 0 : has("HAVE_TILING") ? 2 : 1;
}

/// One source as the host and each kind of core see it. They share a unit unless the source tells them apart.
struct Source {
    std::shared_ptr<const TranslationUnit> host;
    std::array<std::shared_ptr<const TranslationUnit>, 2> device; ///< Null if it has no device code
    bool differs_by_core = false;
};

class Builder {
public:
    Builder(const BuildOptions& options, const fs::path& compiler, fs::path dir)
        : options_(options), toolchain_(compiler, options, dir / "include"), dir_(std::move(dir)) {}

    Program build() {
        toolchain_.write_generated_code();
        preprocess_sources();
        compile_sources();
        fs::remove_all(dir_ / "include");
        return link_objects();
    }

    const Dependencies& dependencies() const { return dependencies_; }

private:
    /// Every pass meets most errors, so only the first to fail is shown.
    std::vector<Outcome> run_compilers(const std::vector<Command>& commands) const {
        std::vector<Outcome> outcomes = run_processes(commands);
        for (size_t i = 0; i < outcomes.size(); ++i) {
            // A generated header that only another header includes shows itself by its absence.
            for (std::string last; outcomes[i].status != 0 && outcomes[i].errors != last &&
                                   supply_headers(outcomes[i].errors, dir_ / "include");) {
                last = outcomes[i].errors;
                outcomes[i] = run_process(commands[i]);
            }
            if (outcomes[i].status != 0) {
                throw InputError(explain_compile_errors(
                    outcomes[i].errors, {header_dir(), dir_, "/usr/include/", "/usr/lib/", "/usr/bin/", "/bin/"}));
            }
        }
        return outcomes;
    }

    std::shared_ptr<const TranslationUnit> read_unit(std::string text) {
        if (text.find('"' + options_.soc) != std::string::npos) {
            dependencies_.soc = options_.soc;
        }
        auto unit = std::make_shared<const TranslationUnit>(std::move(text), header_dir().string());
        std::vector<std::string> search_dirs = options_.include_dirs;
        search_dirs.insert(search_dirs.end(), {header_dir(), "/usr/local/include"});
        dependencies_.add(*unit, search_dirs, started_);
        std::erase_if(dependencies_.stamps, [&](const auto& stamp) { return stamp.first.starts_with(dir_.string()); });
        for (const SourceFile& file : unit->files()) {
            if (file.is_users && !file.name.starts_with(dir_.string())) {
                // A source that has an epilogue is included, which puts "./" before its name.
                user_files_.insert(file.name.substr(!options_.epilogue.empty() && file.name.starts_with("./") ? 2 : 0));
            }
        }
        return unit;
    }

    std::shared_ptr<const TranslationUnit> preprocess(const std::string& source, std::optional<CoreKind> core) {
        return read_unit(std::move(run_compilers({toolchain_.preprocess(source, core)})[0].output));
    }

    Source views_of(const std::string& name, const std::shared_ptr<const TranslationUnit>& vector) {
        std::string text;
        for (const SourceFile& file : vector->files()) {
            text += file.is_users && fs::is_regular_file(file.name) ? read_file(file.name) : "";
        }
        const auto cube = names_core_macro(text) ? preprocess(name, CoreKind::Cube) : vector;
        const bool for_device = has_device_code(*vector) || has_device_code(*cube);
        // The vendor compiles a kernel's .cpp file only for the cores, so it may not parse without their macros.
        const bool hides_macros = names_device_macro(text) && (name.ends_with(".asc") || !for_device);
        Source source{.host = hides_macros ? preprocess(name, std::nullopt) : vector};
        if (for_device) {
            source.device = {vector, cube};
            source.differs_by_core = cube != vector || asks_core_kind(*vector);
        }
        return source;
    }

    void preprocess_sources() {
        std::vector<Command> commands;
        commands.reserve(options_.sources.size());
        for (const std::string& source : options_.sources) {
            supply_headers(read_file(source), dir_ / "include");
            commands.push_back(toolchain_.preprocess(source, CoreKind::Vector));
        }
        std::vector<Outcome> outcomes = run_compilers(commands);
        for (size_t i = 0; i < outcomes.size(); ++i) {
            sources_.push_back(views_of(options_.sources[i], read_unit(std::move(outcomes[i].output))));
        }
    }

    void compile_sources() {
        const auto on_device = std::ranges::count_if(sources_, [](const Source& one) { return bool(one.device[0]); });
        const bool two_modules = std::ranges::any_of(sources_, &Source::differs_by_core);
        std::vector<Command> commands;
        std::vector<Command> trimmings;
        Project project{.workspace_from_end = workspace_from_end(options_),
                        .has_entry = options_.epilogue.find(entry_marker) != std::string::npos};
        for (const Source& source : sources_) {
            project.launchers.survey(*source.host);
            if (source.device[0] && source.host != source.device[0]) {
                project.without_device_macros.insert(source.host.get());
            }
        }
        const auto add = [&](const TranslationUnit& unit, std::optional<CoreKind> core) {
            const std::string stem = dir_ / std::to_string(commands.size());
            write_file(stem + ".ii", rewrite(unit, core, project));
            commands.push_back(core ? toolchain_.compile_device(stem + ".ii", stem + ".o", on_device == 1)
                                    : toolchain_.compile_host(stem + ".ii", stem + ".o"));
            if (core) {
                trimmings.push_back(Toolchain::drop_initialisers(stem + ".o"));
            }
            return stem + ".o";
        };
        for (const Source& source : sources_) {
            if (source.device[0]) {
                std::string object = add(*source.device[0], CoreKind::Vector);
                device_objects_[0].push_back(object);
                if (two_modules) {
                    device_objects_[1].push_back(source.differs_by_core ? add(*source.device[1], CoreKind::Cube)
                                                                        : object);
                }
            }
            host_objects_.push_back(add(*source.host, std::nullopt));
        }
        run_compilers(commands);
        run_compilers(trimmings);
    }

    void write_code_points(const std::string& module) const {
        const std::vector points = code_points_in(run_compilers({Toolchain::disassemble(module)})[0].output);
        write_file(module + protocol::code_points_suffix, std::string(reinterpret_cast<const char*>(points.data()),
                                                                      points.size() * sizeof(protocol::CodePoint)));
    }

    bool has_main() const {
        return std::ranges::any_of(host_objects_, [](const std::string& object) {
            return std::ranges::any_of(read_elf(object).symbols,
                                       [](const ElfSymbol& one) { return one.name == "main" && one.section != 0; });
        });
    }

    Program link_objects() const {
        Program program{.user_files = {user_files_.begin(), user_files_.end()}};
        std::vector<Command> commands;
        if (has_main()) {
            program.executable = dir_ / "program";
            commands.push_back(toolchain_.link_host(host_objects_, program.executable));
        }
        for (const CoreKind core : core_kinds) {
            const size_t kind = index_of(core);
            program.modules[kind] = program.modules[0];
            if (!device_objects_[kind].empty()) {
                program.modules[kind] = dir_ / fmt::format("{}.so", name_of(core));
                commands.push_back(toolchain_.link_module(device_objects_[kind], program.modules[kind]));
            }
        }
        for (const Outcome& outcome : run_processes(commands)) {
            if (outcome.status != 0) {
                throw InputError(explain_link_errors(outcome.errors));
            }
        }
        if (options_.has_simt && !program.modules[0].empty()) {
            write_code_points(program.modules[0]);
        }
        std::array<DeviceBuild, 2> builds;
        for (size_t kind = 0; kind < builds.size() && !device_objects_[kind].empty(); ++kind) {
            std::ranges::transform(device_objects_[kind], std::back_inserter(builds[kind].objects), read_elf);
            builds[kind].module = read_elf(program.modules[kind]);
        }
        std::set<std::string> vector_functions;
        for (const Source& source : sources_) {
            if (source.device[0]) {
                vector_functions.merge(vector_functions_in(*source.device[0]));
            }
        }
        program.kernels = find_kernels(builds, vector_functions,
                                       program.executable.empty() ? ElfFile() : read_elf(program.executable));
        return program;
    }

    const BuildOptions& options_;
    fs::file_time_type started_ = fs::file_time_type::clock::now();
    Toolchain toolchain_;
    fs::path dir_;
    Dependencies dependencies_;
    std::set<std::string> user_files_;
    std::vector<Source> sources_;
    std::vector<std::string> host_objects_;
    std::array<std::vector<std::string>, 2> device_objects_; ///< None for the Cube if one module serves both
};

} // namespace

Program build_program(const BuildOptions& options) {
    check_options(options);
    const fs::path compiler = find_compiler(options.compiler);
    const std::string key = cache_key(options, compiler);
    const Cache cache(default_cache_dir());
    if (auto cached = cache.find(key, options.soc)) {
        return std::move(*cached);
    }
    if (options.on_compile) {
        options.on_compile();
    }
    Cache::Draft draft(cache, key);
    Builder builder(options, compiler, draft.dir);
    Program program = builder.build();
    cache.store(draft, program, builder.dependencies());
    return program;
}

} // namespace davsim::compile
