// As much of C++'s grammar as finding a kernel and its parameters takes.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

// What davsim/language.h turns the keywords into.
constexpr std::string_view global_marker = "__davsim_global";
constexpr std::string_view aicore_marker = "__davsim_aicore";
constexpr std::string_view host_marker = "__davsim_host";
constexpr std::string_view space_marker = "__davsim_space";
constexpr std::string_view core_type_marker = "__davsim_core_type";
constexpr std::string_view condition_marker = "__davsim_condition";
constexpr std::string_view gives_way_marker = "__davsim_gives_way";
constexpr std::string_view workspace_marker = "__davsim_workspace";

/// The marker of one of the Cube's memories has `_` and the memory's name after it.
constexpr bool is_space_marker(std::string_view token) { return token.starts_with(space_marker); }

/// Half-open, in tokens.
struct TokenRange {
    size_t begin = 0;
    size_t end = 0;
};

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices);

/// Throws InputError at a token's line.
[[noreturn]] void refuse(const TranslationUnit& unit, size_t index, std::string_view message);
/// TranslationUnit::partner, but a bracket with none is refused.
size_t partner_of(const TranslationUnit& unit, size_t index);

/// The partner of the bracket that opens at `index`; `index` itself for any other token, such as a `<` that compares.
size_t skip_brackets(const TranslationUnit& unit, size_t index);

/// The `{` or `;` that ends the declaration around `index`.
size_t declaration_end(const TranslationUnit& unit, size_t index);

struct Parameter {
    size_t begin = 0;
    size_t last = 0;                     ///< Before any default value
    size_t name = TranslationUnit::none; ///< If it has one
    bool is_pointer = false;
    bool is_pack = false;
    bool is_marked_workspace = false;
};

struct KernelDeclaration {
    size_t begin = 0;
    size_t body = 0; ///< Its `{`, or the `;` if it has none
    std::string_view name;
    bool is_template = false;
    std::vector<Parameter> parameters;
};

/// The declaration around a `__global__`.
KernelDeclaration parse_kernel(const TranslationUnit& unit, size_t marker);

struct Workspace {
    std::optional<size_t> position; ///< Among the kernel's parameters
    bool is_split = false;          ///< The kernel gets the address after the system's part
};

/// `from_end` is where the build puts every kernel's workspace, counting the last parameter as 1; or 0.
Workspace workspace_of(const TranslationUnit& unit, const KernelDeclaration& kernel, size_t from_end);

/// Whether the C library has a function of this name.
bool is_library_name(std::string_view name);

} // namespace davsim::compile
