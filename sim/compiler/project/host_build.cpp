// What to compile of an operator's host code. It starts from the sources that register something, and the linker then
// says what else it needs.
#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/config/architecture.h"
#include "compiler/project/definitions.h"
#include "compiler/project/operator_project.h"
#include "compiler/project/project_files.h"

namespace davsim::project {
namespace {

namespace fs = std::filesystem;
using operators::plain_name;

bool defines_structs(const SourceText* file) {
    return file->words().contains("BEGIN_TILING_DATA_DEF") || file->words().contains("REGISTER_TILING_DATA_CLASS");
}

class HostSources {
public:
    HostSources(const Operator& op, const compile::BuildOptions& options)
        : name_(plain_name(op.name)), own_folder_(config::row_of(op.architecture).source_folder),
          files_(op, ProjectFiles::Side::Host, options.include_dirs) {
        if (op.host_dir.empty()) {
            return;
        }
        SourceTexts own;
        for (const fs::path& file : code_files_in(op.host_dir)) {
            if (is_source_file(file) && !files_.read(file).words().contains("__global__")) {
                own.push_back(&files_.read(file));
            }
        }
        const bool is_shared = std::ranges::any_of(own, [&](const SourceText* file) {
            return file->words().contains("OP_ADD") && !registers(*file, {"OP_ADD"});
        });
        std::erase_if(own, [&](const SourceText* file) { return is_shared && !names_operator(*file); });
        for (const bool for_other_chips : {false, true}) {
            // Some operators have one tiling for all chips, and keep it with the latest's.
            const bool has_tiling = this->has_tiling();
            for (const SourceText* file : own) {
                if (is_for_other_chips(file->path()) == for_other_chips &&
                    (!for_other_chips || registers(*file, {"OP_ADD"}) || (!has_tiling && gives_tiling(*file)))) {
                    add_root(*file);
                }
            }
        }
        if (!has_tiling()) {
            add_shared_tiling();
        }
        // A source of templates for the tiling may be needed by nothing but its registration. all_ grows as this goes.
        for (size_t i = 0; i < all_.size(); ++i) {
            if (const SourceText* source = source_beside(*all_[i]);
                source != nullptr && names_operator(*source) && !is_for_other_chips(source->path())) {
                add_root(*source);
            }
        }
    }

    /// The sources of this part, and any header with tiling structs that none of them includes.
    SourceTexts files_of(HostPart part) {
        SourceTexts chosen;
        std::ranges::copy_if(roots_, std::back_inserter(chosen), [&](const SourceText* file) {
            return part == HostPart::Whole || (part == HostPart::Declarations && registers(*file, {"OP_ADD"}));
        });
        SourceTexts covered;
        const auto cover = [&](const SourceText* file) {
            std::ranges::copy(files_.closure_of(file->path()).files, std::back_inserter(covered));
        };
        std::ranges::for_each(chosen, cover);
        for (const SourceText* file : all_) {
            if (defines_structs(file) && std::ranges::count(covered, file) == 0) {
                cover(chosen.emplace_back(file));
            }
        }
        return chosen;
    }

    void add_to(compile::BuildOptions& options, const SourceText& file) {
        const ProjectFiles::Closure closure = files_.closure_of(file.path());
        options.sources.push_back(file.path());
        files_.add_headers(closure, options);
        compiled_.insert(closure.files.begin(), closure.files.end());
    }

    const std::set<std::string>& left_out() const { return left_out_; }

    /// For each symbol, adds the first source that seems to define it and is not there yet. False if there is none.
    bool add_definitions(const std::vector<std::string>& symbols, compile::BuildOptions& options) {
        const size_t before = options.sources.size();
        SourceTexts added;
        for (const std::string& symbol : symbols) {
            const DefinedName name(symbol);
            const auto defines = [&](const SourceText* file) { return name.is_defined_in(*file); };
            if (const SourceText* source = std::ranges::any_of(added, defines) ? nullptr : find_source(name)) {
                add_to(options, *added.emplace_back(source));
            }
        }
        options.hints["undefined reference"] = "no source of the repository defines that. " + files_.library_hint();
        return options.sources.size() > before;
    }

private:
    bool is_for_other_chips(const fs::path& file) const {
        return !marked_folder(file).empty() && marked_folder(file) != own_folder_;
    }

    bool registers(const SourceText& file, std::initializer_list<std::string_view> macros) const {
        return std::ranges::any_of(macros, [&](std::string_view macro) {
            return std::ranges::any_of(file.uses(macro), [&](const MacroUse& use) {
                return plain_name(use.arguments.front()) == name_ ||
                       plain_name(use.arguments.front()) == '"' + name_ + '"';
            });
        });
    }

    bool gives_tiling(const SourceText& file) const {
        return (file.words().contains("SetTiling") && file.words().contains("AICore")) ||
               registers(file, {"IMPL_OP_OPTILING"}) ||
               (file.words().contains("Tiling") && registers(file, {"IMPL_OP"}));
    }

    bool has_tiling() const {
        return std::ranges::any_of(all_, [&](const SourceText* file) { return gives_tiling(*file); });
    }

    bool names_operator(const SourceText& file) const {
        return std::ranges::any_of(file.words(), [&](const std::string& word) {
            return (word == "OP_ADD" || word.starts_with("IMPL_OP") || word.starts_with("REGISTER_")) &&
                   registers(file, {word});
        });
    }

    /// A source for a framework, or one that includes a header which is nowhere, is left out. If the operator's
    /// definition or tiling is in it, it stays, and the compiler names the header.
    void add_root(const SourceText& source) {
        const auto& words = source.words();
        const bool is_essential =
            gives_tiling(source) || registers(source, {"OP_ADD"}) || words.contains("TilingContext");
        if (std::ranges::count(all_, &source) > 0 ||
            (!is_essential &&
             (words.contains("aclTensor") || words.contains("OpExecuteContext") || words.contains("OpExecuteFunc") ||
              has_part(source.path().parent_path().filename(), {"op_api"})))) {
            return;
        }
        const ProjectFiles::Closure closure = files_.closure_of(source.path());
        if (!is_essential && !closure.missing.empty()) {
            left_out_.insert(fmt::format("to leave out {}, which needs {}", source.path().filename().string(),
                                         closure.missing.front()));
            return;
        }
        // One source may include another.
        for (const SourceText* file : closure.files) {
            std::erase(roots_, file);
            if (std::ranges::count(all_, file) == 0) {
                all_.push_back(file);
            }
        }
        roots_.push_back(&source);
    }

    /// A family of operators may have one tiling source among them.
    void add_shared_tiling() {
        for (const OwnedFile& file : files_.repository()) {
            if (is_source_file(file.path) && plain_name(read_file(file.path)).find(name_) != std::string::npos &&
                registers(files_.read(file.path), {"IMPL_OP_OPTILING", "IMPL_OP"}) &&
                gives_tiling(files_.read(file.path))) {
                add_root(files_.read(file.path));
                return;
            }
        }
    }

    const SourceText* source_beside(const SourceText& header) {
        for (const char* extension : {".cpp", ".cc"}) {
            const fs::path source = fs::path(header.path()).replace_extension(extension);
            if (std::error_code error; fs::is_regular_file(source, error)) {
                return &files_.read(source);
            }
        }
        return nullptr;
    }

    /// What a header declares is most likely defined in the source of its name.
    const SourceText* find_source(const DefinedName& name) {
        const auto serves = [&](const SourceText* file) {
            return file != nullptr && !compiled_.contains(file) && !file->words().contains("__global__") &&
                   name.is_defined_in(*file);
        };
        for (const SourceText* header : all_) {
            if (const SourceText* source = source_beside(*header); serves(source)) {
                return source;
            }
        }
        for (const OwnedFile& file : files_.repository()) {
            // Searching is far quicker than reading the tokens.
            if (is_source_file(file.path) && name.may_be_in(read_file(file.path)) && serves(&files_.read(file.path))) {
                return &files_.read(file.path);
            }
        }
        // A source may know the class only by an alias that its header gives it.
        for (const SourceText* header : all_) {
            if (is_source_file(header->path()) || !name.is_named_in(*header)) {
                continue;
            }
            for (const OwnedFile& file : files_.repository()) {
                if (file.owner != Owner::OtherOperator && is_source_file(file.path) &&
                    file.path.stem() == header->path().stem() && !compiled_.contains(&files_.read(file.path)) &&
                    !files_.read(file.path).words().contains("__global__")) {
                    return &files_.read(file.path);
                }
            }
        }
        return nullptr;
    }

    std::string name_;
    std::string_view own_folder_;
    ProjectFiles files_;
    SourceTexts roots_;
    SourceTexts all_; ///< The roots and what they include
    std::set<const SourceText*> compiled_;
    std::set<std::string> left_out_;
};

} // namespace

bool is_type_number(const std::string& define) {
    return define.starts_with("ORIG_DTYPE_") || define.starts_with("FORMAT_");
}

compile::BuildOptions host_build(const Operator& op, compile::BuildOptions options, HostPart part) {
    const auto host = std::make_shared<HostSources>(op, options);
    options.sources.clear();
    for (const SourceText* file : host->files_of(part)) {
        host->add_to(options, *file);
    }
    if (options.sources.empty()) {
        throw InputError(fmt::format("the operator {} has no host code: no source in an op_host/ beside {} defines it",
                                     op.name, op.kernel_dir.string()));
    }
    std::ranges::copy(host->left_out(), std::back_inserter(options.choices));
    std::erase_if(options.defines, is_type_number);
    // The vendor's CMake files define the two names for the log.
    options.defines.insert(options.defines.begin(), {"DAVSIM_OPERATOR_HOST", "OPS_UTILS_LOG_SUB_MOD_NAME=\"OP_TILING\"",
                                                     "OPS_UTILS_LOG_PACKAGE_TYPE=\"\""});
    options.epilogue = "#include \"davsim/operator_host.h\"\n"
                       "int main(int, char** argv) { return davsim::operators::answer_request(argv[1], argv[2]); }\n";
    options.optimise_host = false;
    options.links_as_libraries = true;
    options.add_definitions = [host](const std::vector<std::string>& symbols, compile::BuildOptions& build) {
        return host->add_definitions(symbols, build);
    };
    return options;
}

} // namespace davsim::project
