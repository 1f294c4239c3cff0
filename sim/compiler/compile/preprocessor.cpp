// A source is preprocessed for each view that can differ: the host's, a Vector core's, and a Cube core's if it tests
// the cores' macros. Some needs show only in the result, and then it is preprocessed again: a header that davsim
// generates, a macro of the user's that clashes with davsim's headers, or intrinsics that it uses without a header.
#include "compiler/compile/preprocessor.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/units.h"
#include "common/config/architecture.h"
#include "compiler/compile/diagnostics.h"
#include "compiler/compile/generated_headers.h"
#include "compiler/compile/library_headers.h"
#include "compiler/compile/macro_shield.h"
#include "compiler/compile/pragma_macros.h"
#include "compiler/compile/rewrite.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

/// Deep enough that a header's name may start with `../` several times.
constexpr const char* project_headers = "project/1/2/3/4/5/6/7/8";
constexpr const char* shielded_headers = "shielded";
constexpr const char* language_header = "davsim/language.h";
constexpr const char* builtins_header = "davsim/builtins.h";

/// Whether a file of the unit that is not davsim's has one of these words, even where the preprocessor skipped it.
bool names_any(const TranslationUnit& unit, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(unit.files(), [&](const SourceFile& file) {
        std::error_code error;
        const std::string text = !file.is_davsims && fs::is_regular_file(file.name, error) ? read_file(file.name) : "";
        return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
    });
}

/// Whether device code comes before the raw intrinsics, which the vendor's compiler needs no header for.
bool lacks_builtins(const TranslationUnit& unit) {
    for (const Token& token : unit.tokens()) {
        const SourceFile& file = unit.files()[token.file];
        if (file.is_davsims ? file.name.ends_with(builtins_header)
                            : is_one_of(token.text, {global_marker, aicore_marker})) {
            return !file.is_davsims;
        }
    }
    return false;
}

} // namespace

Preprocessor::Preprocessor(const Toolchain& toolchain, const BuildOptions& options, fs::path dir)
    : toolchain_(toolchain), options_(options), dir_(std::move(dir)) {
    fs::create_directories(dir_ / project_headers);
    write_header(dir_ / "davsim_prelude.h", "#pragma GCC system_header\n" + options_.prelude + "\n");
    write_header(dir_ / "davsim_epilogue.h", "#pragma GCC system_header\n" + options_.epilogue + "\n");
    for (const char* header : {language_header, builtins_header}) {
        write_header(dir_ / shielded_headers / header,
                     fmt::format("#include \"{}\"\n", (header_dir() / header).string()));
    }
    write_project_headers();
}

void Preprocessor::write_project_headers() const {
    for (const auto& [name, header] : options_.headers) {
        const fs::path file = (dir_ / project_headers / name).lexically_normal();
        if (file.string().starts_with((dir_ / "project/").lexically_normal().string())) {
            write_header(file, fmt::format("#include \"{}\"\n", fs::absolute(header.file).string()));
        }
    }
}

Command Preprocessor::command_for(size_t source, View view) const {
    Command command = toolchain_.preprocess(view);
    const auto add = [&](std::initializer_list<std::string> more) {
        command.arguments.insert(command.arguments.end(), more);
    };
    // What the environment adds is the user's too, where the compiler would take some of it for the system's.
    for (const std::string& dir : include_dirs_of(options_)) {
        add({"-I", dir});
    }
    command.environment.emplace_back("CPLUS_INCLUDE_PATH=");
    add({"-I", dir_ / project_headers, "-I", dir_ / shielded_headers, "-I", header_dir(), "-idirafter", dir_,
         "-include", dir_ / shielded_headers / language_header});
    if (sources_with_builtins_.contains(source)) {
        add({"-include", dir_ / shielded_headers / builtins_header});
    }
    // A compiler takes a name that starts with one of these for an option, or for a file of options.
    const std::string& name = options_.sources[source];
    std::string input = name.starts_with('-') || name.starts_with('@') ? "./" + name : name;
    if (source == 0 && !options_.prelude.empty()) {
        add({"-include", dir_ / "davsim_prelude.h"});
    }
    if (source == 0 && !options_.epilogue.empty()) {
        add({"-include", input, "-include", dir_ / "davsim_epilogue.h"});
        input = "/dev/null";
    }
    add({"-x", "c++", input});
    return command;
}

SharedUnit Preprocessor::unit_from(const Command& command, Outcome outcome) const {
    // A generated header that only another header includes shows itself by its absence.
    for (std::string last; outcome.status != 0 && outcome.errors != last && supply_headers(outcome.errors, dir_);) {
        last = outcome.errors;
        outcome = run_process(command);
    }
    if (outcome.status != 0) {
        throw InputError(explain_compile_errors(outcome.errors, toolchain_dirs(dir_)));
    }
    if (outcome.output.size() > 4 * most_source_bytes) {
        throw InputError(fmt::format("with its headers and macros a source is {}, and the limit is {}",
                                     format_bytes(outcome.output.size()), format_bytes(4 * most_source_bytes)));
    }
    const auto list_macros = [listing = command]() mutable {
        listing.arguments.emplace_back("-dM");
        return run_process(listing).output;
    };
    return std::make_shared<const TranslationUnit>(with_pragma_macros_expanded(std::move(outcome.output), list_macros),
                                                   header_dir().string());
}

SharedUnit Preprocessor::finish(const Command& command, Outcome outcome) {
    SharedUnit unit = unit_from(command, std::move(outcome));
    if (shield_headers(*unit, options_.defines, dir_ / shielded_headers)) {
        unit = unit_from(command, run_process(command));
    }
    if (std::string text = without_bracket_qualifiers(*unit); !text.empty()) {
        unit = std::make_shared<const TranslationUnit>(std::move(text), header_dir().string());
    }
    note_files(*unit);
    return unit;
}

void Preprocessor::note_files(const TranslationUnit& unit) {
    if (unit.text().find('"' + options_.soc) != std::string::npos) {
        dependencies.soc = options_.soc;
    }
    std::vector<std::string> search_dirs = include_dirs_of(options_);
    search_dirs.insert(search_dirs.end(), {header_dir(), "/usr/local/include"});
    dependencies.add(unit, search_dirs, started_);
    std::erase_if(dependencies.stamps, [&](const auto& stamp) { return stamp.first.starts_with(dir_.string()); });
    for (const SourceFile& file : unit.files()) {
        if (file.is_users && !file.name.starts_with(dir_.string())) {
            // A source that has an epilogue is included, which puts "./" before its name.
            user_files.insert(file.name.substr(!options_.epilogue.empty() && file.name.starts_with("./") ? 2 : 0));
        }
    }
}

SharedUnit Preprocessor::read(size_t source, View view) {
    const Command command = command_for(source, view);
    return finish(command, run_process(command));
}

// The vendor compiles a kernel's .cpp file only for the cores, so it may not parse without their macros.
View Preprocessor::host_view_of(size_t source) const {
    const bool sees_macros = !options_.sources[source].ends_with(".asc") && !options_.links_as_libraries;
    return {.core = sees_macros ? std::optional(CoreKind::Vector) : std::nullopt};
}

SharedUnit Preprocessor::read_for_host(size_t source, bool has_device_code) {
    return read(source, has_device_code ? host_view_of(source) : View{});
}

std::vector<Source> Preprocessor::read_sources(size_t first) {
    if (first > 0) {
        write_project_headers();
    }
    const size_t count = options_.sources.size();
    const size_t views = options_.links_as_libraries ? 1 : 2;
    std::vector<Command> commands;
    for (size_t i = first; i < count; ++i) {
        supply_headers(read_file(options_.sources[i]), dir_);
        commands.push_back(command_for(i, host_view_of(i)));
        if (views == 2) {
            commands.push_back(command_for(i, {true, CoreKind::Vector}));
        }
    }
    std::vector<Outcome> outcomes = run_processes(commands);
    std::vector<Source> sources(count - first);
    for (size_t i = first; i < count; ++i) {
        Source& source = sources[i - first];
        const size_t command = views * (i - first);
        source.host = finish(commands[command], std::move(outcomes[command]));
        const bool names_macros = names_any(*source.host, {"__DAV_", "__NPU_ARCH__", "__CCE_AICORE__"});
        // A source of the host's alone need not suit the device's compiler.
        if (views == 1 || !(names_macros || has_device_code(*source.host))) {
            continue;
        }
        SharedUnit vector = finish(commands[command + 1], std::move(outcomes[command + 1]));
        if (!config::has(options_.architecture, Feature::Simt) && lacks_builtins(*vector)) {
            sources_with_builtins_.insert(i);
            source.host = read_for_host(i, true);
            vector = read(i, {true, CoreKind::Vector});
        }
        const bool may_differ = !config::has(options_.architecture, Feature::OneBuild);
        const SharedUnit cube =
            may_differ && names_macros && names_any(*vector, {"__DAV_"}) ? read(i, {true, CoreKind::Cube}) : vector;
        if (has_device_code(*source.host) || has_device_code(*vector) || has_device_code(*cube)) {
            source.device = {vector, cube};
            source.differs_by_core = may_differ && (cube != vector || asks_core_kind(*vector));
        } else if (host_view_of(i).core) {
            source.host = read_for_host(i, false);
        }
    }
    return sources;
}

} // namespace davsim::compile
