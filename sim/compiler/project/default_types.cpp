#include "compiler/project/default_types.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "compiler/project/project_files.h"

namespace davsim::project {
namespace {

using operators::element_types;
using operators::ElementType;
using Defines = std::vector<std::string>;

/// Of the tensor called `port`, by either of its two macros.
const ElementType* given_type(const Defines& defines, const std::string& port) {
    const ElementType* type =
        row_with(element_types, &ElementType::in_kernel, defined_as(defines, "DTYPE_" + port).value_or(""));
    return type != nullptr ? type
                           : row_with(element_types, &ElementType::constant,
                                      defined_as(defines, "ORIG_DTYPE_" + port).value_or(""));
}

void define(Defines& defines, const std::string& name, std::string_view value) {
    if (!defined_as(defines, name)) {
        defines.push_back(fmt::format("{}={}", name, value));
    }
}

std::string_view at_or(const std::vector<std::string>& values, size_t index, std::string_view otherwise) {
    return index < values.size() ? values[index] : otherwise;
}

} // namespace

std::optional<std::string> defined_as(const Defines& defines, const std::string& name) {
    for (const std::string& one : defines) {
        if (one == name || one.starts_with(name + "=")) {
            return one.substr(std::min(name.size() + 1, one.size()));
        }
    }
    return std::nullopt;
}

bool declares(const SourceText& file, const std::string& name) {
    const compile::TranslationUnit& code = file.code();
    for (size_t i = 0; file.words().contains(name) && i < code.tokens().size(); ++i) {
        if (code[i] == name && (compile::is_one_of(code[i - 1], {"using", "typename", "class"}) ||
                                (code[i + 1] == "=" && code[i + 2] != "=") ||
                                (code[i + 1] == ";" && code[i - 1] != "=" && code[i - 1] != "return"))) {
            return true;
        }
    }
    return file.macros().contains(name) && file.tests(name);
}

Defines with_port_types(const operators::Definition& definition, Defines defines) {
    std::map<std::string, const operators::Port*> ports; // By the end of their macros' names
    size_t combinations = 1;
    for (const auto* list : {&definition.inputs, &definition.outputs}) {
        for (const operators::Port& port : *list) {
            const std::string name = operators::macro_suffix(port.name);
            ports.emplace(ports.contains(name) ? name + "_REF" : name, &port);
            combinations = std::max(combinations, port.types.size());
        }
    }
    // Compared in order: how many ports agree with the given types, how many are half, and how many are ND.
    std::vector<std::array<int, 3>> merits(combinations);
    for (size_t row = 0; row < combinations; ++row) {
        for (const auto& [name, port] : ports) {
            const ElementType* given = given_type(defines, name);
            merits[row][0] += given != nullptr && given->name == at_or(port->types, row, "") ? 1 : 0;
            merits[row][1] += at_or(port->types, row, "") == "float16" ? 1 : 0;
            merits[row][2] += at_or(port->formats, row, "") == "ND" ? 1 : 0;
        }
    }
    const size_t row = std::ranges::max_element(merits) - merits.begin();
    for (const auto& [name, port] : ports) {
        const ElementType* type = given_type(defines, name);
        type = type != nullptr ? type : row_with(element_types, &ElementType::name, at_or(port->types, row, "float16"));
        if (type != nullptr) {
            define(defines, "DTYPE_" + name, type->in_kernel);
            define(defines, "ORIG_DTYPE_" + name, std::to_string(type->number));
        }
        if (const auto* format =
                row_with(operators::tensor_formats, &operators::TensorFormat::name, at_or(port->formats, row, "ND"))) {
            define(defines, "FORMAT_" + name, std::to_string(format->number));
        }
    }
    return defines;
}

Defines with_default_types(const SourceTexts& kernel, Defines defines) {
    std::set<std::string> words;
    for (const SourceText* file : kernel) {
        words.insert(file->words().begin(), file->words().end());
    }
    for (const std::string& word : words) {
        const bool is_original = word.starts_with("ORIG_DTYPE_");
        const bool is_format =
            word.starts_with("FORMAT_") &&
            row_with(operators::tensor_formats, &operators::TensorFormat::name, word.substr(7)) == nullptr;
        if ((is_original || is_format || word.starts_with("DTYPE_")) &&
            std::ranges::none_of(kernel, [&](const SourceText* file) { return declares(*file, word); })) {
            const ElementType* given = given_type(defines, word.substr(is_original ? 11 : 6));
            const ElementType& type = given != nullptr ? *given : element_types[0];
            define(defines, word, is_format ? "FORMAT_ND" : is_original ? type.constant : type.in_kernel);
        }
    }
    return defines;
}

Defines with_default_types(const compile::BuildOptions& options) {
    ProjectFiles files(options.include_dirs);
    SourceTexts all;
    for (const std::string& source : options.sources) {
        if (std::error_code error; is_source_file(source) && std::filesystem::is_regular_file(source, error)) {
            std::ranges::copy(files.closure_of(source).files, std::back_inserter(all));
        }
    }
    return any_has_word(all, "main") ? options.defines : with_default_types(all, options.defines);
}

} // namespace davsim::project
