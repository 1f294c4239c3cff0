#include "compiler/compile/launchers.h"

#include <fmt/core.h>

namespace davsim::compile {
namespace {

/// The launcher's caller may not know the kernel's own types, so only those of the language are spelt out.
std::string launcher_type(const TranslationUnit& unit, const Parameter& parameter) {
    if (parameter.is_pointer) {
        return "const void*";
    }
    std::string type;
    for (size_t i = parameter.begin; i <= parameter.last && i != parameter.name; ++i) {
        if (is_one_of(unit[i], {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "half",
                                "bfloat16_t", "int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t",
                                "uint32_t", "uint64_t"})) {
            type.append(unit[i]).push_back(' ');
        } else if (!is_one_of(unit[i], {"const", "std", "::"})) {
            return "::davsim::language::Opaque";
        }
    }
    return type;
}

} // namespace

void Launchers::survey(const TranslationUnit& unit) {
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        if (unit[i].starts_with(launcher_prefix)) {
            wanted_.emplace(unit[i].substr(launcher_prefix.size()));
        } else if (unit[i] == "aclrtBinaryGetFunction") {
            uses_handles_ |= unit.files()[unit.tokens()[i].file].is_users;
        } else if (unit[i] == global_marker) {
            const KernelDeclaration kernel = parse_kernel(unit, i);
            std::string list;
            for (size_t n = 0; n < kernel.parameters.size(); ++n) {
                list += fmt::format(", {} davsim_{}", launcher_type(unit, kernel.parameters[n]), n);
            }
            if (unit[kernel.body] == "{" && !kernel.is_template) {
                parameters_.emplace(kernel.name, list);
            }
        }
    }
}

std::string Launchers::declaration(std::string_view kernel) const {
    const auto found = parameters_.find(kernel);
    return found == parameters_.end()
               ? ""
               : fmt::format("extern \"C\" uint32_t {}{}(uint32_t davsim_blocks, void* davsim_stream{})",
                             launcher_prefix, kernel, found->second);
}

std::string Launchers::definitions(const KernelDeclaration& kernel) const {
    std::string text;
    if (!kernel.is_template && wanted_.contains(kernel.name)) {
        text = fmt::format(" {} {{ ::davsim::language::launch_named({}, davsim_blocks, davsim_stream",
                           declaration(kernel.name), kernel.name);
        for (size_t n = 0; n < kernel.parameters.size(); ++n) {
            text += fmt::format(", davsim_{}", n);
        }
        text += "); return 0; }";
    }
    if (!kernel.is_template && uses_handles_) {
        text += fmt::format(" static const bool davsim_offered_{0} = ::davsim::language::offer(\"{0}\", {0});",
                            kernel.name);
    }
    return text;
}

} // namespace davsim::compile
