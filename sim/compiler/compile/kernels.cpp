#include "compiler/compile/kernels.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include <cxxabi.h>
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "compiler/compile/toolchain.h"

namespace davsim::compile {
namespace {

/// davsim::language::declared<From, Kind>, up to the digit of From. The digit of Kind is four characters later.
constexpr std::string_view declared_prefix = "_ZN6davsim8language8declaredILi";
/// What is in these namespaces of the runtime shows which cores a kernel needs.
constexpr std::string_view cube_prefix = "davsim::cube::";
constexpr std::string_view matmul_client_prefix = "davsim::matmul_client::";
/// Whatever a header exports counts as Vector work, unless it is one of these or declares something of the Cube's. So a
/// new operation needs no entry here.
constexpr std::string_view any_core_headers[] = {
    "intrinsics/copy.h",    "intrinsics/core.h",    "intrinsics/library.h",
    "intrinsics/sync.h",    "intrinsics/fractal.h", "davsim/language.h",
    "ascendc/cross_core.h", "ascendc/data_copy.h",  "ascendc/data_copy_layout.h",
    "ascendc/debug.h",      "ascendc/element.h",    "ascendc/pipe.h",
    "ascendc/queue.h",      "ascendc/sync.h",       "ascendc/system.h",
    "ascendc/tensor.h",     "ascendc/tiling.h",     "ascendc/utilities.h"};
/// These only set a mode or convert one value, which kernels for the Cube do too.
constexpr std::string_view any_core_functions[] = {"reset_vector_state", "set_mask_mode",  "set_mask_words",
                                                   "set_mask_length",    "set_saturation", "saturation",
                                                   "cast_scalar",        "convert_scalar"};

/// The sections of a build's objects, joined by their relocations.
class CallGraph {
public:
    struct Node {
        size_t object = 0;
        uint32_t section = 0;
        auto operator<=>(const Node&) const = default;
    };
    struct Reach {
        std::set<Node> nodes;
        std::set<std::string> imports;
    };

    explicit CallGraph(const std::vector<ElfFile>& objects) : objects_(objects) {
        for (size_t object = 0; object < objects.size(); ++object) {
            for (const ElfSymbol& symbol : objects[object].symbols) {
                if (symbol.section != 0 && !symbol.is_local) {
                    globals_.try_emplace(symbol.name, Node{object, symbol.section});
                }
            }
        }
    }

    /// The function or variable in a section, which is named after it: ".text.NAME".
    std::string_view symbol_of(Node node) const {
        const std::string_view name = section(node).name;
        return name.substr(std::min(name.find('.', 1), name.size() - 1) + 1);
    }
    const ElfSection& section(Node node) const { return objects_[node.object].sections[node.section]; }

    Reach neighbours(Node node) const {
        Reach reach;
        for (const uint32_t index : section(node).references) {
            const ElfSymbol& symbol = objects_[node.object].symbols[index];
            if (symbol.section != 0) {
                reach.nodes.insert({node.object, symbol.section});
            } else if (const auto global = globals_.find(symbol.name); global != globals_.end()) {
                reach.nodes.insert(global->second);
            } else {
                reach.imports.insert(symbol.name);
            }
        }
        return reach;
    }

    Reach reach(Node start) const {
        Reach all{{start}, {}};
        for (std::vector<Node> pending{start}; !pending.empty();) {
            Reach near = neighbours(pending.back());
            pending.pop_back();
            all.imports.merge(near.imports);
            std::ranges::copy_if(near.nodes, std::back_inserter(pending),
                                 [&](Node node) { return all.nodes.insert(node).second; });
        }
        return all;
    }

    /// The variables that start as zeros and that code sets up before `main`.
    std::set<Node> initialised_at_start() const {
        std::set<Node> variables;
        for (size_t object = 0; object < objects_.size(); ++object) {
            for (const ElfSymbol& symbol : objects_[object].symbols) {
                const auto has = [&](const char* part) { return symbol.name.find(part) != std::string::npos; };
                if (symbol.is_function &&
                    (has("_GLOBAL__sub_I") || has("__static_initialization_and") || has("__cxx_global_var_init"))) {
                    std::ranges::copy_if(neighbours({object, symbol.section}).nodes,
                                         std::inserter(variables, variables.end()),
                                         [&](Node node) { return section(node).name.starts_with(".bss."); });
                }
            }
        }
        return variables;
    }

private:
    const std::vector<ElfFile>& objects_;
    std::map<std::string, Node> globals_;
};

/// Kernels with internal linkage may share a symbol. Every link keeps them in the order of the sources.
struct KernelSymbol {
    std::string name;
    size_t occurrence = 0;
    auto operator<=>(const KernelSymbol&) const = default;
};

/// What the builds of one kernel say about its kind.
struct KindClues {
    std::map<int, std::set<KernelKind>> declared; ///< By davsim::language::Authority
    bool uses_cube = false;
    bool uses_vector = false;
    bool uses_matmul_client = false;
    bool has_thread_code = false;
    bool starts_threads = false;
};

void gather_evidence(const std::vector<ElfFile>& objects, CoreKind core, const std::set<std::string>& vector_functions,
                     std::map<KernelSymbol, KindClues>& kernels) {
    const CallGraph graph(objects);
    const auto is_declaration = [&](CallGraph::Node node) {
        return graph.symbol_of(node).starts_with(declared_prefix);
    };
    const std::set<CallGraph::Node> initialised_by_host = graph.initialised_at_start();
    std::map<std::string, size_t> occurrences;
    for (size_t object = 0; object < objects.size(); ++object) {
        for (const ElfSymbol& symbol : objects[object].symbols) {
            const CallGraph::Node node{object, symbol.section};
            if (!symbol.is_function || symbol.section == 0 || !graph.section(node).is_retained) {
                continue;
            }
            const CallGraph::Reach reach = graph.reach(node);
            if (std::ranges::none_of(reach.nodes, is_declaration)) {
                continue;
            }
            KindClues& evidence = kernels[{symbol.name, symbol.is_local ? occurrences[symbol.name]++ : 0}];
            for (const CallGraph::Node reached : reach.nodes) {
                const std::string_view name = graph.symbol_of(reached);
                if (is_declaration(reached)) {
                    const std::string_view digits = name.substr(declared_prefix.size());
                    evidence.declared[digits[0] - '0'].insert(static_cast<KernelKind>(digits[4] - '0'));
                } else if (initialised_by_host.contains(reached)) {
                    throw InputError(fmt::format("the kernel {} uses the global '{}', which is set up when the program "
                                                 "starts. No core runs that code: make it constexpr, or pass it in",
                                                 readable_name(symbol.name), readable_name(std::string(name))));
                }
            }
            bool copies = false;
            for (const std::string& import : reach.imports) {
                const std::string name = readable_name(import);
                evidence.has_thread_code |= name == "davsim_thread_index" || name.starts_with("davsim::simt::warp::");
                evidence.starts_threads |= name == "davsim::simt::call_threads";
                if (name.starts_with(cube_prefix)) {
                    evidence.uses_cube = true;
                } else if (name.starts_with(matmul_client_prefix)) {
                    evidence.uses_matmul_client = true;
                } else if (name.starts_with("davsim::")) {
                    evidence.uses_vector |= vector_functions.contains(name.substr(name.rfind(':') + 1));
                    copies |= name.find("copy") != std::string::npos;
                }
            }
            // The Vector cores' build comes first. If it copies, yet has no use for the Cube, the copies are its own.
            evidence.uses_vector |= core == CoreKind::Vector && copies && !evidence.uses_cube;
        }
    }
}

KernelKind kind_from(const KindClues& evidence, const std::string& name) {
    const auto& [authority, kinds] = *evidence.declared.rbegin();
    if (authority > 0 && kinds.size() > 1) {
        throw InputError(fmt::format("the kernel {} reaches KERNEL_TASK_TYPE statements that disagree", name));
    }
    if (authority > 0) {
        return *kinds.begin();
    }
    if (evidence.uses_matmul_client || (evidence.uses_cube && evidence.uses_vector)) {
        return KernelKind::Mixed1To2;
    }
    return evidence.uses_cube ? KernelKind::CubeOnly : KernelKind::VectorOnly;
}

const ElfSymbol* find_function(const ElfFile& file, const KernelSymbol& wanted) {
    size_t seen = 0;
    const auto found = std::ranges::find_if(file.symbols, [&](const ElfSymbol& symbol) {
        return symbol.is_function && symbol.name == wanted.name && seen++ == wanted.occurrence;
    });
    return found == file.symbols.end() ? nullptr : &*found;
}

/// Demangled integers carry their types: "128u", "(unsigned char)3".
std::string without_integer_types(std::string name) {
    for (size_t i = 1; i < name.size(); ++i) {
        const bool starts_argument = name[i - 1] == '<' || name[i - 1] == ' ';
        if (starts_argument && name[i] == '(') {
            name.erase(i, name.find(')', i) + 1 - i);
        }
        if (const size_t end = name.find_first_not_of("-0123456789", i);
            starts_argument && end > i && end < name.size()) {
            name.erase(end, name.find_first_not_of("ul", end) - end);
        }
    }
    return name;
}

} // namespace

std::string readable_name(const std::string& symbol) {
    // Older demanglers do not know _Float16; "Dh" is the type that they call `half`.
    std::string mangled = symbol;
    mangled = replaced(mangled, "DF16_", "Dh");
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    if (!demangled) {
        return symbol;
    }
    std::string name = demangled.get();
    name = replaced(name, "(anonymous namespace)::", "");
    size_t begin = 0;
    size_t end = 0;
    for (int depth = 0; end < name.size() && (depth > 0 || name[end] != '('); ++end) {
        depth += int(name[end] == '<') - int(name[end] == '>');
        begin = depth == 0 && name[end] == ' ' ? end + 1 : begin;
    }
    return without_integer_types(name.substr(begin, end - begin));
}

std::set<std::string> vector_functions_in(const TranslationUnit& unit) {
    std::set<uint32_t> cube_headers;
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        if (unit[i] == "namespace" && unit[i + 1] == "davsim" && unit[i + 3] == "cube") {
            cube_headers.insert(unit.tokens()[i].file);
        }
    }
    std::set<std::string> names;
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        // DAVSIM_EXPORT is __attribute__((visibility("default"))), and the name is before the next bracket.
        if (unit[i] != "visibility" || unit[i + 2] != "\"default\"") {
            continue;
        }
        const std::string file = unit.location(i).file;
        if (file.starts_with(header_dir().string()) && !cube_headers.contains(unit.tokens()[i].file) &&
            std::ranges::none_of(any_core_headers, [&](std::string_view header) { return file.ends_with(header); })) {
            for (i += 3; !unit[i + 1].empty() && unit[i + 1] != "("; ++i) {
            }
            names.emplace(unit[i]);
        }
    }
    std::erase_if(names, [](const std::string& name) { return std::ranges::count(any_core_functions, name) > 0; });
    return names;
}

std::vector<protocol::KernelEntry> find_kernels(const std::array<DeviceBuild, 2>& builds,
                                                const std::set<std::string>& vector_functions,
                                                const ElfFile& executable) {
    std::map<KernelSymbol, KindClues> kernels;
    for (const CoreKind core : {CoreKind::Vector, CoreKind::Cube}) {
        gather_evidence(builds[index_of(core)].objects, core, vector_functions, kernels);
    }
    std::vector<protocol::KernelEntry> entries;
    for (const auto& [symbol, evidence] : kernels) {
        protocol::KernelEntry entry{.name = readable_name(symbol.name)};
        entry.kind = kind_from(evidence, entry.name);
        entry.needs_threads = evidence.has_thread_code && !evidence.starts_threads;
        if (const ElfSymbol* stub = find_function(executable, symbol)) {
            entry.stub_begin = stub->value;
            entry.stub_end = stub->value + stub->size;
        }
        for (const CoreKind core : {CoreKind::Vector, CoreKind::Cube}) {
            const DeviceBuild& own = builds[index_of(core)];
            const DeviceBuild& build = own.objects.empty() ? builds[index_of(CoreKind::Vector)] : own;
            const KernelKind without = core == CoreKind::Cube ? KernelKind::VectorOnly : KernelKind::CubeOnly;
            if (const ElfSymbol* kernel = find_function(build.module, symbol)) {
                entry.offset[index_of(core)] = kernel->value;
            } else if (entry.kind != without) {
                throw InputError(fmt::format("the kernel {} runs on {} cores, but is not defined for them", entry.name,
                                             name_of(core)));
            }
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

} // namespace davsim::compile
