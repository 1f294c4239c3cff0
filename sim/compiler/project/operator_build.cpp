// What to compile for an operator's kernel, and for its host code.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "compiler/project/operator_project.h"
#include "compiler/project/project_files.h"
#include "compiler/project/tiling_structs.h"
#include "davsim/operator_call.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;
using operators::ElementType;
using operators::plain_name;
using Closure = ProjectFiles::Closure;

std::optional<std::string> defined_as(const compile::BuildOptions& options, const std::string& name) {
    for (const std::string& define : options.defines) {
        if (define == name || define.starts_with(name + "=")) {
            return define.substr(std::min(name.size() + 1, define.size()));
        }
    }
    return std::nullopt;
}

bool is_type_number(const std::string& define) {
    return define.starts_with("ORIG_DTYPE_") || define.starts_with("FORMAT_");
}

bool any_has_word_from(const SourceTexts& files, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(files, [&](const SourceText* file) {
        return std::ranges::any_of(starts, [&](std::string_view start) {
            const auto word = file->words().lower_bound(start);
            return word != file->words().end() && word->starts_with(start);
        });
    });
}

/// As a constant or an enumerator.
bool declares(const SourceText& file, std::string_view name) {
    const compile::TranslationUnit& code = file.code();
    for (size_t i = 0; file.words().contains(name) && i < code.tokens().size(); ++i) {
        if (code[i] == name && code[i + 1] == "=" && code[i + 2] != "=") {
            return true;
        }
    }
    return false;
}

/// The vendor's build defines these for each input and output.
void add_default_types(const SourceTexts& kernel, compile::BuildOptions& options) {
    std::set<std::string> wanted;
    for (const SourceText* file : kernel) {
        std::ranges::copy_if(file->words(), std::inserter(wanted, wanted.end()), [](const std::string& word) {
            return word.starts_with("DTYPE_") || word.starts_with("ORIG_DTYPE_") ||
                   (word.starts_with("FORMAT_") &&
                    row_with(operators::tensor_formats, &operators::TensorFormat::name, word.substr(7)) == nullptr);
        });
    }
    const compile::BuildOptions given = options;
    for (const std::string& name : wanted) {
        const auto has_own = [&](const SourceText* file) {
            return declares(*file, name) || (file->macros().contains(name) && file->tests(name));
        };
        if (defined_as(given, name) || std::ranges::any_of(kernel, has_own)) {
            continue;
        }
        const bool is_original = name.starts_with("ORIG_");
        const std::string twin = defined_as(given, is_original ? name.substr(5) : "ORIG_" + name).value_or("");
        const ElementType* type =
            row_with(operators::element_types, is_original ? &ElementType::in_kernel : &ElementType::constant, twin);
        type = type != nullptr ? type : &operators::element_types[0];
        options.defines.push_back(fmt::format("{}={}", name,
                                              name.starts_with("FORMAT_") ? "FORMAT_ND"
                                              : is_original               ? type->constant
                                                                          : type->in_kernel));
    }
}

/// The first values of the first ASCENDC_TPL_ARGS_SEL, in the order of their declarations.
std::vector<std::string> first_template_arguments(const SourceText& file) {
    const compile::TranslationUnit& code = file.code();
    std::vector<std::string> names;
    std::map<std::string, std::string> values;
    for (size_t i = 0; i < code.tokens().size(); ++i) {
        const auto use = code[i].starts_with("ASCENDC_TPL_") ? file.use_at(i) : std::nullopt;
        if (!use || use->arguments.size() < 2 || code[i].starts_with("ASCENDC_TPL_ARGS")) {
            continue;
        }
        const std::vector<std::string>& given = use->arguments;
        if (code[i].ends_with("_DECL")) {
            names.push_back(given[0]);
        } else if (code[i] == "ASCENDC_TPL_UINT_SEL") {
            values.try_emplace(given[0], given[std::min<size_t>(given[1].ends_with("LIST") ? 2 : 3, given.size() - 1)]);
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

/// Gathers the sources that one operator's host code needs.
class HostSources {
public:
    HostSources(const Operator& op, const compile::BuildOptions& options)
        : name_(plain_name(op.name)), files_(ProjectFiles::Side::Host, op.host_dir, options.include_dirs) {
        if (op.host_dir.empty()) {
            return;
        }
        for (const fs::path& file : code_files_in(op.host_dir)) {
            own_files_.push_back(&files_.read(file));
        }
        const bool is_shared = std::ranges::any_of(own_files_, [&](const SourceText* file) {
            return file->words().contains("OP_ADD") && !registers(*file, {"OP_ADD"});
        });
        for (const SourceText* file : own_files_) {
            if (is_source_file(file->path()) && !file->words().contains("__global__") &&
                (!is_shared || names_operator(*file))) {
                add(*file);
            }
        }
        if (std::ranges::none_of(all_, [&](const SourceText* file) { return gives_tiling(*file); })) {
            add_shared_tiling();
        }
        // all_ grows as this goes.
        for (size_t i = 0; i < all_.size(); ++i) {
            add_source_beside(all_[i]->path());
        }
    }

    const std::vector<std::string>& sources() const { return sources_; }
    const std::map<std::string, fs::path>& headers() const { return headers_; }

    /// The files that may define its tiling structs.
    SourceTexts texts() const {
        SourceTexts texts = all_;
        std::ranges::copy_if(own_files_, std::back_inserter(texts),
                             [&](const SourceText* file) { return std::ranges::count(all_, file) == 0; });
        return texts;
    }

private:
    bool registers(const SourceText& file, std::initializer_list<std::string_view> macros) const {
        return std::ranges::any_of(macros, [&](std::string_view macro) {
            return std::ranges::any_of(file.uses(macro), [&](const SourceText::Use& use) {
                return plain_name(use.arguments.front()) == name_;
            });
        });
    }

    bool gives_tiling(const SourceText& file) const {
        return file.words().contains("SetTiling") || registers(file, {"IMPL_OP_OPTILING", "IMPL_OP"});
    }

    bool names_operator(const SourceText& file) const {
        return registers(file, {"OP_ADD", "IMPL_OP_OPTILING", "IMPL_OP_INFERSHAPE", "IMPL_OP"}) ||
               registers(file, {"REGISTER_TILING_TEMPLATE", "REGISTER_OPS_TILING_TEMPLATE"}) ||
               std::ranges::any_of(file.uses("REGISTER_TILING_TEMPLATE"), [&](const SourceText::Use& use) {
                   return plain_name(use.arguments.front()) == '"' + name_ + '"';
               });
    }

    /// A source that includes a header which is nowhere, such as aclnn's, is for a framework. If the operator's
    /// definition or tiling is in it, it stays, and the compiler names the header.
    void add(const SourceText& source) {
        if (!considered_.insert(&source).second) {
            return;
        }
        Closure closure = files_.closure_of(source.path());
        const bool is_essential = gives_tiling(source) || registers(source, {"OP_ADD"}) ||
                                  (source.words().contains("TilingContext") && !is_for_later_chips(source.path()));
        if (!is_essential && (!closure.missing.empty() || source.words().contains("aclTensor"))) {
            return;
        }
        // One source may include another.
        for (const SourceText* file : closure.files) {
            std::erase(sources_, file->path().string());
            considered_.insert(file);
            if (std::ranges::count(all_, file) == 0) {
                all_.push_back(file);
            }
        }
        sources_.push_back(source.path());
        headers_.merge(closure.headers);
    }

    static bool is_for_later_chips(const fs::path& file) {
        return file.parent_path().filename() == "arch35" || file.stem().native().ends_with("_arch35");
    }

    /// A family of operators may have one tiling source among them.
    void add_shared_tiling() {
        for (const fs::path& file : files_.repository()) {
            if (is_source_file(file) && plain_name(read_file(file)).find(name_) != std::string::npos &&
                registers(files_.read(file), {"IMPL_OP_OPTILING", "IMPL_OP"})) {
                add(files_.read(file));
                return;
            }
        }
    }

    /// What a header declares is defined in the source of its name.
    void add_source_beside(const fs::path& header) {
        for (const char* extension : {".cpp", ".cc"}) {
            const fs::path source = fs::path(header).replace_extension(extension);
            if (std::error_code error;
                fs::is_regular_file(source, error) && !files_.read(source).words().contains("__global__")) {
                add(files_.read(source));
            }
        }
    }

    std::string name_;
    ProjectFiles files_;
    SourceTexts own_files_; ///< In op_host/
    SourceTexts all_;       ///< The sources and what they include
    std::set<const SourceText*> considered_;
    std::vector<std::string> sources_;
    std::map<std::string, fs::path> headers_;
};

} // namespace

std::vector<std::string> defines_with_default_types(compile::BuildOptions options) {
    ProjectFiles files(ProjectFiles::Side::Kernel, "", options.include_dirs);
    SourceTexts all;
    for (const std::string& source : options.sources) {
        if (std::error_code error; is_source_file(source) && fs::is_regular_file(source, error)) {
            std::ranges::copy(files.closure_of(source).files, std::back_inserter(all));
        }
    }
    if (!any_has_word(all, "main")) {
        add_default_types(all, options);
    }
    return options.defines;
}

compile::BuildOptions kernel_build(const Operator& op, compile::BuildOptions options) {
    ProjectFiles files(ProjectFiles::Side::Kernel, op.kernel_dir, options.include_dirs);
    Closure kernel = files.closure_of(op.kernel);
    const std::string key = defined_as(options, "DAVSIM_TILING_KEY").value_or("");
    options.sources = {op.kernel};
    options.headers.merge(kernel.headers);
    // `half` is a keyword to the vendor's compiler, so a header may use it before it includes anything.
    options.prelude += "#include \"davsim/numbers.h\"\n";
    options.prelude += tiling_structs(HostSources(op, options).texts(), kernel.files, op.name, key);
    // They bring macros such as DT_FLOAT with them, which a kernel that reads none may use as its own names.
    if (!any_has_word_from(kernel.files, {"ORIG_DTYPE_", "FORMAT_", "DT_"})) {
        std::erase_if(options.defines, is_type_number);
    }
    add_default_types(kernel.files, options);
    for (const SourceText* file : kernel.files) {
        // With no launch to choose its arguments, a template would not be compiled at all.
        if (const auto arguments = first_template_arguments(*file); key.empty() && !arguments.empty()) {
            options.epilogue += fmt::format("auto davsim_instance = &{}<{}>;\n", op.entry, join(arguments, ", "));
            break;
        }
    }
    const auto tests_key = [](const SourceText* file) { return file->tests("TILING_KEY_VAR"); };
    if (key.empty() && std::ranges::any_of(kernel.files, tests_key)) {
        const auto keys = kernel.files.front()->uses("TILING_KEY_IS");
        options.defines.push_back("DAVSIM_TILING_KEY=" + (keys.empty() ? "0" : keys.front().arguments.front()));
    }
    return options;
}

compile::BuildOptions host_build(const Operator& op, compile::BuildOptions options) {
    const HostSources host(op, options);
    if (host.sources().empty()) {
        throw InputError(fmt::format("the operator {} has no host code: no source in an op_host/ beside {} defines it",
                                     op.name, op.kernel_dir.string()));
    }
    std::erase_if(options.defines, is_type_number);
    // The vendor's CMake files define the two names for the log.
    options.defines.insert(options.defines.begin(), {"DAVSIM_OPERATOR_HOST", "OPS_UTILS_LOG_SUB_MOD_NAME=\"OP_TILING\"",
                                                     "OPS_UTILS_LOG_PACKAGE_TYPE=\"\""});
    options.sources = host.sources();
    options.headers.insert(host.headers().begin(), host.headers().end());
    options.epilogue = "#include \"davsim/operator_host.h\"\n"
                       "int main(int, char** argv) { return davsim::operators::answer_request(argv[1], argv[2]); }\n";
    options.optimise_host = false;
    options.links_as_libraries = true;
    return options;
}

} // namespace davsim::project
