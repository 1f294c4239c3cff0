#include "compiler/compile/device_build.h"

#include <algorithm>
#include <fstream>
#include <list>

#include <fmt/core.h>

#include "common/base/files.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "common/protocol/device_report_file.h"
#include "compiler/compile/chip_warnings.h"
#include "compiler/compile/diagnostics.h"
#include "compiler/compile/functions.h"
#include "compiler/compile/kernels.h"
#include "compiler/compile/precompiled.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

/// The chip's compiler looks for `this->name` only in a function that is used, and published kernels have wrong names
/// in others. Clang 19 looks at once, unless it leaves all of a function template for later.
std::string run_device_compilers(std::vector<Command> commands, const fs::path& work) {
    try {
        return run_compilers(commands, work);
    } catch (const InputError& error) {
        const std::string members = replaced(error.what(), ": error: no member named", "");
        if (members == error.what() || members.find(": error: ") != std::string::npos) {
            throw;
        }
    }
    for (Command& command : commands) {
        command.arguments.emplace_back("-fdelayed-template-parsing");
    }
    return run_compilers(commands, work);
}

bool is_in_host_function(const TranslationUnit& unit, const std::vector<Function>& functions,
                         const SourceLocation& place) {
    return std::ranges::any_of(functions, [&](const Function& function) {
        const SourceLocation first = unit.location(function.body);
        return function.for_host && (!function.for_device || function.is_static) && first.file == place.file &&
               first.line <= place.line && place.line <= unit.location(function.last).line;
    });
}

/// Gives the warnings. Throws HostCodeMixesSpaces if address spaces are at fault, and only in the host's functions.
std::string compile_units(const std::vector<Command>& commands, std::span<const TranslationUnit* const> units,
                          const fs::path& work) {
    try {
        return run_device_compilers(commands, work);
    } catch (CompileFailure& failure) {
        if (!failure.names_address_space) {
            throw;
        }
        for (const TranslationUnit* unit : units) {
            const std::vector<Function> functions = functions_in(*unit);
            std::erase_if(failure.places,
                          [&](const SourceLocation& place) { return is_in_host_function(*unit, functions, place); });
        }
        if (failure.places.empty()) {
            throw HostCodeMixesSpaces(failure.what());
        }
        throw;
    }
}

} // namespace

void build_device_code(const std::vector<Source>& sources, const BuildFacts& facts, const Toolchain& toolchain,
                       const Cache& cache, const fs::path& work, Program& program) {
    std::vector cores{CoreKind::Vector};
    if (std::ranges::any_of(sources, &Source::differs_by_core)) {
        cores.push_back(CoreKind::Cube);
    }
    const auto precompile = std::bind_front(&Toolchain::precompile_device, &toolchain);
    std::list<Precompiled> headers;
    std::vector<const TranslationUnit*> units;
    std::vector<Command> to_bitcode; // Every source but the first
    std::vector<Command> to_objects; // The first, with that bitcode
    std::vector<Command> links;
    for (const CoreKind core : cores) {
        const std::string stem = work / name_of(core);
        std::vector<std::string> bitcode;
        const auto first = std::ranges::find_if(sources, [](const Source& one) { return one.device[0] != nullptr; });
        for (auto source = sources.end(); source != first;) {
            --source;
            if (!source->device[0]) {
                continue;
            }
            units.push_back(source->device[index_of(core)].get());
            const SplitSource text = rewrite(*units.back(), core, facts, source - sources.begin());
            const std::string input = fmt::format("{}{}.ii", stem, bitcode.size());
            write_file(input, text.rest);
            const fs::path header = headers.emplace_back(cache, work, text.headers, precompile).file();
            if (source != first) {
                to_bitcode.push_back(toolchain.compile_to_bitcode(input, header, input + ".bc"));
                bitcode.insert(bitcode.begin(), input + ".bc");
            } else {
                to_objects.push_back(toolchain.compile_module(input, header, bitcode, core, stem + ".o"));
            }
        }
        // Without a build of their own, the Cube cores use the Vector cores' module.
        program.modules[1] = program.modules[index_of(core)] = program.dir / fmt::format("{}.so", name_of(core));
        links.push_back(Toolchain::link_module(stem + ".o", program.modules[1]));
    }
    std::string warnings = compile_units(to_bitcode, units, work);
    warnings += compile_units(to_objects, units, work);
    std::vector<protocol::DeviceReport> reports(cores.size());
    for (const CoreKind core : cores) {
        std::ifstream file(work / fmt::format("{}.o.report", name_of(core)));
        protocol::transfer_report(file, reports[index_of(core)]);
        raise_refusals(reports[index_of(core)].refusals, units, warnings);
    }
    run_linkers(links);
    program.kernels = kernels_of(reports, facts.architecture);
    program.warnings = chip_warnings(facts.architecture, reports.front().library_calls, units);
    program.device_compiler = reports.front().compiler;
}

} // namespace davsim::compile
