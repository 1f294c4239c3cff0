// What to compile for an operator's kernel.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "compiler/compile/outline.h"
#include "compiler/project/default_types.h"
#include "compiler/project/operator_project.h"
#include "compiler/project/project_files.h"
#include "compiler/project/tiling_structs.h"

namespace davsim::project {
namespace {

using operators::ElementType;

bool any_has_word_from(const SourceTexts& files, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(files, [&](const SourceText* file) {
        return std::ranges::any_of(starts, [&](std::string_view start) {
            const auto word = file->words().lower_bound(start);
            return word != file->words().end() && word->starts_with(start);
        });
    });
}

/// The first values of the first ASCENDC_TPL_ARGS_SEL, in the order of their declarations.
std::vector<std::string> first_template_arguments(const compile::TranslationUnit& code) {
    constexpr std::string_view plain_list = "1"; // ASCENDC_TPL_UI_LIST. The other kinds start with a count of ranges.
    std::vector<std::string> names;
    std::map<std::string, std::string> values;
    for (size_t i = 0; i < code.tokens().size(); ++i) {
        const auto use = code[i].starts_with("ASCENDC_TPL_") ? macro_use_at(code, i) : std::nullopt;
        if (!use || use->arguments.size() < 2 || code[i].starts_with("ASCENDC_TPL_ARGS")) {
            continue;
        }
        const std::vector<std::string>& given = use->arguments;
        if (code[i].ends_with("_DECL")) {
            std::erase(names, given[0]); // A header with no guard may come twice
            names.push_back(given[0]);
        } else if (code[i] == "ASCENDC_TPL_UINT_SEL") {
            values.try_emplace(given[0], given[std::min<size_t>(given[1] == plain_list ? 2 : 3, given.size() - 1)]);
        } else if (code[i] == "ASCENDC_TPL_DATATYPE_SEL") {
            const ElementType* type = row_with(operators::element_types, &ElementType::constant,
                                               given[1].starts_with("C_") ? given[1].substr(2) : "");
            values.try_emplace(given[0], type != nullptr ? type->in_kernel : "half");
        } else {
            values.try_emplace(given[0], given[1]);
        }
    }
    for (std::string& name : names) {
        if (!values.contains(name)) {
            return {};
        }
        name = values[name];
    }
    return names;
}

/// With no launch to choose its arguments, a template would not be compiled at all.
void add_first_instance(const Operator& op, compile::BuildOptions& options) {
    compile::BuildOptions with_lists = options;
    with_lists.defines.emplace_back("DAVSIM_KEEP_TEMPLATE_LISTS");
    const auto code = compile::device_text(with_lists);
    const std::vector<std::string> arguments = first_template_arguments(*code);
    const compile::Outline outline(*code);
    for (const compile::Outline::Kernel& kernel : outline.kernels()) {
        if (kernel.declaration.is_template && kernel.declaration.name == op.entry && !arguments.empty()) {
            options.epilogue += fmt::format("auto davsim_instance = &{}<{}>;\n", kernel.name, join(arguments, ", "));
            options.choices.push_back(fmt::format("the entry is {}<{}>", kernel.name, join(arguments, ", ")));
            return;
        }
    }
}

} // namespace

compile::BuildOptions kernel_build(const Operator& op, const operators::Definition& definition,
                                   compile::BuildOptions options, KernelUse use) {
    ProjectFiles files(op, ProjectFiles::Side::Kernel, options.include_dirs);
    const ProjectFiles::Closure kernel = files.closure_of(op.kernel);
    const std::string key = defined_as(options.defines, "DAVSIM_TILING_KEY").value_or("");
    options.sources = {op.kernel};
    options.drops_launchers = true;
    files.add_headers(kernel, options);
    for (const std::string& define : op.cmake.kernel_defines) {
        if (!defined_as(options.defines, define.substr(0, define.find('=')))) {
            options.defines.push_back(define);
            options.choices.push_back(fmt::format("-D {}, from the operator's CMake file", define));
        }
    }
    // `half` is a keyword to the vendor's compiler, so a header may use it before it includes anything.
    options.prelude += "#include \"davsim/complex.h\"\n";

    const size_t given = options.defines.size();
    if (!definition.inputs.empty() || !definition.outputs.empty()) {
        options.defines = with_port_types(definition, options.defines);
    } else if (use == KernelUse::Compile) {
        options.defines = with_default_types(kernel.files, options.defines);
    }
    std::vector<std::string> types;
    std::copy_if(options.defines.begin() + static_cast<ptrdiff_t>(given), options.defines.end(),
                 std::back_inserter(types),
                 [&](const std::string& one) { return any_has_word(kernel.files, one.substr(0, one.find('='))); });
    if (!types.empty()) {
        options.choices.push_back("with no call to give them, the types are " + join(types, " "));
    }
    // They bring macros such as DT_FLOAT with them, which a kernel that reads none may use as its own names.
    if (!any_has_word_from(kernel.files, {"ORIG_DTYPE_", "FORMAT_", "DT_"})) {
        std::erase_if(options.defines, is_type_number);
    }
    const auto tests_key = [](const SourceText* file) { return file->tests("TILING_KEY_VAR"); };
    if (key.empty() && std::ranges::any_of(kernel.files, tests_key)) {
        const auto keys = kernel.files.front()->uses("TILING_KEY_IS");
        options.defines.push_back("DAVSIM_TILING_KEY=" + (keys.empty() ? "0" : keys.front().arguments.front()));
    }
    add_tiling_structs(definition.tiling_structs, kernel.files, op.name, key, options);
    if (use == KernelUse::Compile && any_has_word(kernel.files, "ASCENDC_TPL_ARGS_DECL")) {
        add_first_instance(op, options);
    }
    return options;
}

} // namespace davsim::project
