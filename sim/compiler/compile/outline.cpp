// A scan of declarations that descends into namespaces and structs, and skips all other brackets. A word counts as a
// member if what follows it could end a declarator. That errs towards too many, which the compiler later drops.
#include "compiler/compile/outline.h"

#include <algorithm>

namespace davsim::compile {
namespace {

bool is_struct_keyword(std::string_view token) { return is_one_of(token, {"struct", "class", "union"}); }

/// Whether a word that stands where a member's name would can be one.
bool may_name_member(std::string_view token) {
    return is_word(token) && !token.starts_with("__") &&
           !is_one_of(token,
                      {"public",   "private", "protected", "const", "volatile", "noexcept", "override", "final",
                       "operator", "struct",  "class",     "union", "enum",     "int",      "long",     "short",
                       "char",     "signed",  "unsigned",  "bool",  "float",    "double",   "void",     "auto",
                       "new",      "delete",  "try",       "true",  "false",    "nullptr",  "this",     "_Float16"});
}

} // namespace

Outline::Outline(const TranslationUnit& unit) : unit_(unit) { scan_namespace({0, unit.tokens().size()}, ""); }

int Outline::type_named(std::string_view name) const {
    const auto found = types_.find(name);
    return found == types_.end() ? 0 : found->second;
}

int Outline::type_in(TokenRange span) const {
    int type = 0;
    for (size_t i = span.begin; i < span.end; i = skip_brackets(unit_, i) + 1) {
        type = type_named(unit_[i]) != 0 ? type_named(unit_[i]) : type;
    }
    return type;
}

void Outline::scan_namespace(TokenRange span, const std::string& scope) {
    bool is_template = false;
    for (size_t i = span.begin; i < span.end; ++i) {
        const std::string_view token = unit_[i];
        if (token == "namespace" && unit_[declaration_end(unit_, i)] == "{") {
            std::string name;
            for (++i; is_word(unit_[i]) ? unit_[i] != "__attribute__" : unit_[i] == "::"; ++i) {
                name += unit_[i];
            }
            const size_t open = declaration_end(unit_, i);
            i = partner_of(unit_, open);
            if (name != "std" && !name.starts_with("__")) {
                scan_namespace({open + 1, i}, name.empty() ? scope : scope + name + "::");
            }
        } else if (token == "{" && unit_[i - 2] == "extern") {
            continue;
        } else if (token == global_marker) {
            const KernelDeclaration kernel = parse_kernel(unit_, i);
            const std::string name = scope + std::string(kernel.name);
            if (unit_[kernel.body] == "{" && std::ranges::find(kernels_, name, &Kernel::name) == kernels_.end()) {
                kernels_.push_back({name, kernel});
            }
        } else if (token == "typedef" || token == "using") {
            const size_t keyword = i;
            i = scan_alias(i);
            if (const int type = type_named(unit_[i - 1]);
                token == "typedef" && type != 0 && unit_[declaration_end(unit_, keyword)] == "{") {
                definitions_.push_back(
                    {scope + std::string(unit_[i - 1]), type, unit_.files()[unit_.tokens()[i].file].is_users});
            }
            is_template = false;
        } else if (is_struct_keyword(token) && unit_[i - 1] != "enum") {
            int type = 0;
            const bool is_users = unit_.files()[unit_.tokens()[i].file].is_users;
            i = scan_struct(i, type);
            if (type != 0 && !is_template && !structs_[type].name.empty()) {
                definitions_.push_back({scope + std::string(structs_[type].name), type, is_users});
            }
        } else {
            is_template = token == "template" || (is_template && token != ";" && token != "{");
            i = skip_brackets(unit_, i);
        }
    }
}

size_t Outline::scan_struct(size_t keyword, int& type) {
    size_t i = keyword + 1;
    while (is_one_of(unit_[i], {"__attribute__", "alignas", "["})) {
        i = skip_brackets(unit_, unit_[i] == "[" ? i : i + 1) + 1;
    }
    const std::string_view name = is_word(unit_[i]) ? unit_[i++] : "";
    i = unit_[i] == "<" ? skip_brackets(unit_, i) + 1 : i;
    i += unit_[i] == "final" ? 1 : 0;
    const size_t open = unit_[i] == ":" ? declaration_end(unit_, i) : i;
    if (unit_[open] != "{") {
        return keyword;
    }
    type = name.empty() ? 0 : type_named(name);
    if (type == 0 || structs_[type].name != name) {
        type = static_cast<int>(structs_.size());
        structs_.push_back({name});
        types_[name] = name.empty() ? 0 : type;
    }
    for (; i < open; i = skip_brackets(unit_, i) + 1) {
        if (const int base = type_named(unit_[i]); base != 0 && base != type) {
            std::ranges::copy(structs_[base].members, std::back_inserter(structs_[type].members));
        }
    }
    const size_t close = partner_of(unit_, open);
    scan_members({open + 1, close}, type);
    std::set<std::string_view> seen;
    std::erase_if(structs_[type].members, [&](const Member& member) { return !seen.insert(member.name).second; });
    return close;
}

size_t Outline::scan_alias(size_t keyword) {
    int type = 0;
    size_t end = keyword;
    for (; unit_[end] != ";" && !unit_[end].empty(); ++end) {
        end = is_struct_keyword(unit_[end]) && unit_[end - 1] != "enum" ? scan_struct(end, type)
                                                                        : skip_brackets(unit_, end);
    }
    const size_t name = unit_[keyword] == "using" ? keyword + 1 : end - 1;
    if (type == 0) {
        type = type_in(unit_[keyword] == "using" ? TokenRange{name + 1, end} : TokenRange{keyword, name});
    }
    if (type != 0 && is_word(unit_[name]) && unit_[name] != "namespace" && unit_[name + 1] != "::") {
        types_[unit_[name]] = type;
        structs_[type].name = structs_[type].name.empty() ? unit_[name] : structs_[type].name;
    }
    return end;
}

void Outline::scan_members(TokenRange span, int owner) {
    size_t begin = span.begin;
    int defined = 0;       // The struct that this declaration defines
    bool is_data = true;   // It may declare members that each object has
    bool is_value = false; // In an initialiser
    for (size_t i = span.begin; i < span.end; ++i) {
        const std::string_view token = unit_[i];
        bool ends = token == ";";
        if (token == "typedef" || token == "using") {
            i = scan_alias(i);
            ends = true;
        } else if (is_struct_keyword(token) && unit_[i - 1] != "enum") {
            i = scan_struct(i, defined);
            if (defined != 0 && structs_[defined].name.empty() && unit_[i + 1] == ";") {
                std::ranges::copy(structs_[defined].members, std::back_inserter(structs_[owner].members));
            }
        } else if (token == "=" || token == ",") {
            is_value = token == "=";
        } else if (is_one_of(token, {"static", "friend", "template", "operator", aicore_marker})) {
            is_data = false;
        } else if (is_data && !is_value && may_name_member(token) &&
                   is_one_of(unit_[i + 1], {";", ",", "[", "=", "{", "__attribute__"})) {
            structs_[owner].members.push_back({token, defined != 0 ? defined : type_in({begin, i})});
        } else {
            ends |= token == "{" && !is_one_of(unit_[skip_brackets(unit_, i) + 1], {";", ","});
            i = skip_brackets(unit_, i);
        }
        if (ends) {
            begin = i + 1;
            defined = 0;
            is_data = true;
            is_value = false;
        }
    }
}

} // namespace davsim::compile
