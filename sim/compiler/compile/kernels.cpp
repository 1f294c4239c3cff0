#include "compiler/compile/kernels.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/config/architecture.h"
#include "common/protocol/kernel_name.h"
#include "compiler/compile/diagnostics.h"

namespace davsim::compile {
namespace {

using protocol::KernelUse;

/// By CoreKind; null where that build lacks the kernel.
using Uses = std::array<const KernelUse*, 2>;

struct Cores {
    KernelKind kind;
    bool passes_flags = true;
};

/// By the vendor's KernelMetaType.
constexpr std::array<Cores, 7> cores_by_task_type{{{KernelKind::VectorOnly, false},
                                                   {KernelKind::CubeOnly, false},
                                                   {KernelKind::VectorOnly},
                                                   {KernelKind::CubeOnly},
                                                   {KernelKind::Mixed1To1},
                                                   {KernelKind::Mixed1To2},
                                                   {KernelKind::VectorOnly}}};

/// The declarations of the highest authority decide. Without any, the library calls that the kernel reaches do.
Cores cores_from(const Uses& builds, const std::string& name) {
    KernelUse all;
    for (const KernelUse* use : builds) {
        if (use != nullptr) {
            all.roles |= use->roles;
            all.task_types.resize(use->authority > all.authority ? 0 : all.task_types.size());
            all.authority = std::max(all.authority, use->authority);
            std::ranges::copy_if(use->task_types, std::back_inserter(all.task_types),
                                 [&](auto) { return use->authority == all.authority; });
        }
    }
    if (!all.task_types.empty()) {
        Cores cores = cores_by_task_type.at(all.task_types.front());
        for (const uint8_t type : all.task_types) {
            if (cores_by_task_type.at(type).kind != cores.kind) {
                throw InputError(fmt::format("the kernel {} reaches KERNEL_TASK_TYPE statements that disagree", name));
            }
            cores.passes_flags |= cores_by_task_type.at(type).passes_flags;
        }
        return cores;
    }
    // If the Vector cores' build copies, yet has no use for the Cube, the copies are its own.
    const KernelUse* vector = builds[index_of(CoreKind::Vector)];
    const bool uses_vector =
        all.reaches(Role::Vector) || (vector != nullptr && vector->reaches(Role::Copy) && !vector->reaches(Role::Cube));
    if (all.reaches(Role::MatmulClient) || (all.reaches(Role::Cube) && uses_vector)) {
        return {KernelKind::Mixed1To2};
    }
    return {all.reaches(Role::Cube) ? KernelKind::CubeOnly : KernelKind::VectorOnly};
}

/// On a unified core, every kernel has the whole core, whatever it declares. One that never uses the Cube counts as a
/// Vector kernel.
Cores cores_of_one_build(const KernelUse& use) {
    const auto has_cube = [](uint8_t type) { return cores_by_task_type.at(type).kind != KernelKind::VectorOnly; };
    const bool uses_cube =
        use.reaches(Role::Cube) || use.reaches(Role::MatmulClient) || std::ranges::any_of(use.task_types, has_cube);
    return {uses_cube ? KernelKind::Unified : KernelKind::VectorOnly};
}

bool spells_standard_name(const TranslationUnit& unit, const SourceLocation& line, std::string_view name) {
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        if (unit[i] == name && unit[i - 1] == "::" && unit[i - 2] == "std" && unit.location(i) == line) {
            return true;
        }
    }
    return false;
}

} // namespace

std::vector<protocol::KernelEntry> kernels_of(std::span<const protocol::DeviceReport> reports,
                                              Architecture architecture) {
    const std::array by_core{&reports.front(), &reports.back()};
    std::map<std::string, Uses> kernels;
    for (size_t core = 0; core < by_core.size(); ++core) {
        for (const KernelUse& use : by_core[core]->kernels) {
            kernels[use.symbol][core] = &use;
        }
    }
    std::vector<protocol::KernelEntry> entries;
    for (const auto& [symbol, builds] : kernels) {
        const KernelUse& any = builds[0] != nullptr ? *builds[0] : *builds[1];
        protocol::KernelEntry entry{.name = protocol::readable_name(symbol), .place = any.place};
        const Cores cores =
            config::has(architecture, Feature::OneBuild) ? cores_of_one_build(any) : cores_from(builds, entry.name);
        entry.kind = cores.kind;
        entry.passes_flags = cores.passes_flags;
        entry.needs_threads = (any.reads_thread_index || any.reaches(Role::Warp)) && !any.reaches(Role::StartsThreads);
        for (const CoreKind core : {CoreKind::Vector, CoreKind::Cube}) {
            if (const KernelUse* use = builds[index_of(core)]) {
                entry.row[index_of(core)] = use - by_core[index_of(core)]->kernels.data();
            } else if (entry.kind != (core == CoreKind::Cube ? KernelKind::VectorOnly : KernelKind::CubeOnly)) {
                throw InputError(fmt::format("the kernel {} runs on {} cores, but is not defined for them", entry.name,
                                             name_of(core)));
            }
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

std::optional<SourceLocation> users_line(std::span<const SourceLocation> lines,
                                         std::span<const TranslationUnit* const> units) {
    const auto normal = [](const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); };
    for (const SourceLocation& line : lines) {
        for (const TranslationUnit* unit : units) {
            for (const SourceFile& file : unit->files()) {
                if (file.is_users && normal(file.name) == normal(line.file)) {
                    return SourceLocation{file.name, line.line};
                }
            }
        }
    }
    return std::nullopt;
}

void raise_refusals(std::span<const protocol::Refusal> refusals, std::span<const TranslationUnit* const> units,
                    std::string_view warnings) {
    std::map<SourceLocation, std::string> messages;
    for (const protocol::Refusal& refusal : refusals) {
        const SourceLocation line = users_line(refusal.lines, units).value_or(refusal.lines.at(0));
        using enum protocol::Refusal::Condition;
        const bool is_excused =
            refusal.condition != None &&
            (!users_line(std::span(refusal.lines).first(1), units) ||
             (refusal.condition == IsExplicitCast ? has_warning_at(warnings, line)
                                                  : std::ranges::none_of(units, [&](const TranslationUnit* unit) {
                                                        return spells_standard_name(*unit, line, refusal.name);
                                                    })));
        if (!is_excused) {
            messages.try_emplace(line, refusal.message);
        }
    }
    std::string errors; // As the compiler writes its own
    for (const auto& [line, message] : messages) {
        errors += fmt::format("{}:{}: error: {}\n", line.file, line.line, message);
    }
    if (!errors.empty()) {
        throw InputError(explain_compile_errors(errors, {}));
    }
}

} // namespace davsim::compile
