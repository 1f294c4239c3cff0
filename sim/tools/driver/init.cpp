#include "tools/driver/init.h"

#include <algorithm>
#include <regex>
#include <utility>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/config/load.h"
#include "compiler/compile/entry.h"
#include "compiler/project/default_types.h"
#include "compiler/project/project_files.h"
#include "tools/driver/launching.h"
#include "tools/driver/operator_host.h"
#include "tools/launch_file/draft.h"
#include "tools/launch_file/launch_file.h"

namespace davsim::driver {
namespace {

namespace fs = std::filesystem;
using compile::TranslationUnit;
using project::SourceText;

/// A kernel or an operator to write a launch file for.
struct Subject {
    fs::path source;
    std::string entry;
    std::optional<project::Operator> op;
};

struct NewFile {
    fs::path path;
    std::string text;
};

/// By its text, since a template cannot be compiled before its arguments are known.
std::map<std::string, compile::KernelDeclaration> kernels_in(const SourceText& text) {
    std::map<std::string, compile::KernelDeclaration> kernels;
    const TranslationUnit& code = text.code();
    for (size_t i = 0; i < code.tokens().size(); ++i) {
        if (code[i] == "__global__" && code[compile::declaration_end(code, i)] == "{") {
            const compile::KernelDeclaration kernel = compile::parse_kernel(code, i);
            kernels.emplace(kernel.name, kernel);
        }
    }
    return kernels;
}

/// For the parameters that have no default.
std::vector<std::string> guess_template_arguments(const TranslationUnit& code,
                                                  const compile::KernelDeclaration& kernel) {
    size_t open = kernel.begin;
    while (open < kernel.body && code[open - 1] != "template") {
        ++open;
    }
    std::vector<std::string> arguments;
    const size_t close = kernel.is_template ? compile::partner_of(code, open) : 0;
    for (size_t i = open + 1, begin = i; i <= close && code[i] != "="; ++i) {
        if (code[i] == "," || i == close) {
            const std::string guess = launch_file::guess_for(std::string(code[i - 1]));
            arguments.emplace_back(compile::is_one_of(code[begin], {"typename", "class"}) ? "half"
                                   : code[begin] == "bool"                                ? "false"
                                   : guess == "length"                                    ? "16384"
                                   : guess == "blocks"                                    ? "8"
                                   : guess.starts_with("length") || guess == "8"          ? "128"
                                                                                          : guess);
            begin = i + 1;
        }
    }
    return arguments;
}

/// From casts such as `(__gm__ half*)x` and `reinterpret_cast<__gm__ half*>(x)`.
std::map<std::string, std::string> guess_element_types(const project::SourceTexts& texts) {
    std::map<std::string, std::string> types;
    for (const SourceText* text : texts) {
        const TranslationUnit& code = text->code();
        for (size_t i = 0; i < code.tokens().size(); ++i) {
            if (code[i] == "__gm__" && code[i + 2] == "*" && compile::is_one_of(code[i + 3], {")", ">"}) &&
                launch_file::find_type(code[i + 1]) != nullptr && code[i + 1] != "uint8_t") {
                const std::string name(code[i + 4] == "(" ? code[i + 5] : code[i + 4]);
                types.emplace(name, code[i + 1]);
                if (lower_case(name).find("tiling") == std::string::npos) {
                    types.emplace("", code[i + 1]);
                }
            }
        }
    }
    types.emplace("", "half");
    return types;
}

/// A struct with the fields that the source reads from what GET_TILING_DATA gives it.
std::string struct_from_uses(const SourceText& text) {
    std::set<std::string_view> seen;
    std::string fields;
    for (const project::MacroUse& use : text.uses("GET_TILING_DATA")) {
        const TranslationUnit& code = text.code();
        for (size_t i = use.end; i < code.tokens().size(); ++i) {
            if (code[i] == use.arguments.front() && code[i + 1] == "." && seen.insert(code[i + 2]).second) {
                fields += fmt::format("unsigned {};", code[i + 2]);
            }
        }
    }
    return "struct DavsimTilingData {" + fields + "};\n";
}

class Initialiser {
public:
    explicit Initialiser(const InitOptions& options)
        : options_(options), hardware_(config::load_hardware(options.build.hardware, options.build.overrides)),
          path_(options.build.inputs.front()), output_(options.output) {
        if (launch_file::is_launch_file(path_) && output_.empty()) {
            output_ = std::exchange(path_, path_.has_parent_path() ? path_.parent_path() : ".");
        }
        if (!output_.empty() && !launch_file::is_launch_file(output_)) {
            throw InputError(fmt::format("a launch file's name ends in .yaml, unlike {}", output_.string()));
        }
        is_file_ = fs::is_regular_file(path_) || (!fs::is_directory(path_) && project::is_source_file(path_));
    }

    std::vector<NewFile> files() const {
        if (!options_.new_operator.empty()) {
            return operator_starter();
        }
        const std::vector<Subject> subjects = chosen(find_subjects());
        if (subjects.empty()) {
            return starter();
        }
        std::vector<NewFile> files;
        for (const Subject& subject : subjects) {
            const fs::path path = launch_path(subjects.size() > 1 || !options_.name.empty() ? subject.entry : "");
            refuse_existing(path);
            files.push_back({path, subject.op ? operator_text(*subject.op, path) : kernel_text(subject, path)});
        }
        return files;
    }

private:
    static void refuse_existing(const fs::path& path) {
        if (std::error_code error; fs::exists(fs::symlink_status(path, error))) {
            throw InputError(
                fmt::format("{} exists already, and init replaces nothing. Name another with -o", path.string()));
        }
    }

    std::vector<Subject> find_subjects() const {
        std::vector<Subject> subjects;
        if (!fs::exists(path_)) {
            return subjects;
        }
        std::vector<fs::path> sources;
        if (project::is_operator_path(path_)) {
            for (const project::Operator& op : project::find_operators(path_)) {
                subjects.push_back({op.kernel, op.entry, op.host_dir.empty() ? std::nullopt : std::optional(op)});
            }
        } else if (is_file_) {
            check_source_name(path_);
            sources.push_back(path_);
        } else {
            std::copy_if(fs::directory_iterator(path_), {}, std::back_inserter(sources), [](const fs::path& file) {
                return project::is_source_file(file) && fs::is_regular_file(file);
            });
            std::ranges::sort(sources);
        }
        for (const fs::path& source : sources) {
            for (const auto& kernel : kernels_in(SourceText(source))) {
                subjects.push_back({source, kernel.first});
            }
        }
        // A header or a macro may define it, which the compiler will find.
        return subjects.empty() && is_file_ ? std::vector<Subject>{{path_, options_.name}} : subjects;
    }

    std::vector<Subject> chosen(std::vector<Subject> subjects) const {
        std::vector<std::string> names;
        std::ranges::transform(subjects, std::back_inserter(names), &Subject::entry);
        std::erase_if(subjects, [&](const Subject& one) {
            return !options_.name.empty() && operators::plain_name(one.entry) != operators::plain_name(options_.name);
        });
        if (subjects.empty() && !options_.name.empty()) {
            throw InputError(fmt::format("{} has no kernel '{}'{}", path_.string(), options_.name,
                                         launch_file::suggestion(options_.name, names)));
        }
        const std::set<std::string> distinct(names.begin(), names.end());
        if (subjects.size() > 1 && (!output_.empty() || distinct.size() < names.size())) {
            throw InputError(fmt::format("{} has several kernels: {}. Name one's file, or choose it with --entry",
                                         path_.string(), join(names, ", ")));
        }
        return subjects;
    }

    fs::path launch_path(const std::string& stem) const {
        if (!output_.empty()) {
            return output_;
        }
        fs::path dir = is_file_ ? path_.parent_path() : path_;
        return dir / ((!stem.empty() ? stem : is_file_ ? path_.stem().string() : "launch") + ".yaml");
    }

    static std::string seen_from(const fs::path& launch_file, const fs::path& target) {
        return fs::proximate(fs::absolute(target), fs::absolute(launch_file).parent_path());
    }

    launch_file::DraftSettings settings(const fs::path& launch_file, const fs::path& target) const {
        launch_file::DraftSettings settings{seen_from(launch_file, target), options_.build.defines};
        for (const std::string& dir : options_.build.include_dirs) {
            settings.include_dirs.push_back(seen_from(launch_file, dir));
        }
        return settings;
    }

    std::string operator_text(const project::Operator& op, const fs::path& launch_file) const {
        return launch_file::operator_draft(
            settings(launch_file, op.kernel_dir.filename() == "op_kernel" ? op.kernel_dir / ".." : op.kernel_dir),
            OperatorHost(op, hardware_, options_.build).definition());
    }

    std::string kernel_text(const Subject& subject, const fs::path& launch_file) const {
        compile::BuildOptions build = build_options(options_.build, hardware_);
        build.sources = {subject.source};
        project::ProjectFiles files(build.include_dirs);
        const project::SourceTexts texts = files.closure_of(subject.source).files;
        const SourceText& text = *texts.front();
        build.defines = project::with_default_types(build);
        if (any_has_word(texts, "GET_TILING_DATA") && !any_has_word(texts, "REGISTER_TILING_DEFAULT")) {
            build.prelude = struct_from_uses(text);
        }
        launch_file::KernelDraft draft{.element_types = guess_element_types(texts)};
        for (const std::string& define : build.defines) {
            if (const size_t equals = define.find('='); define.starts_with("DTYPE_") && equals != std::string::npos) {
                draft.element_types[lower_case(define.substr(6, equals - 6))] = define.substr(equals + 1);
            }
        }
        if (const auto kernels = kernels_in(text); kernels.contains(subject.entry)) {
            draft.template_arguments = guess_template_arguments(text.code(), kernels.at(subject.entry));
        }
        if (const auto keys = text.uses("TILING_KEY_IS"); !keys.empty()) {
            const std::string& key = keys.front().arguments.front();
            const std::string& value = text.macros().contains(key) ? text.macros().at(key) : key;
            draft.tiling_key = std::to_string(std::strtoull(value.c_str(), nullptr, 0));
        }
        try {
            const compile::EntryChoice choice{subject.entry, draft.template_arguments, true};
            const compile::Program program = compile::build_program(with_entry(build, choice));
            draft.signature = signature_of(program, hardware_);
            const protocol::KernelEntry* kernel = kernel_of(program, draft.signature);
            draft.has_threads = kernel != nullptr && kernel->needs_threads;
        } catch (const InputError& error) {
            throw InputError(replaced(error.what(), compile::entry_place, subject.source.string()));
        }
        return launch_file::kernel_draft(settings(launch_file, subject.source), draft);
    }

    std::vector<NewFile> starter() const {
        const fs::path source = is_file_ ? path_ : path_ / "scale.cpp";
        const fs::path launch_file = launch_path("");
        refuse_existing(source);
        refuse_existing(launch_file);
        return {{source, read_file(data_dir() / "kernels/examples/scale.cpp")},
                {launch_file, replaced(read_file(data_dir() / "kernels/examples/scale.yaml"), "kernel: scale.cpp",
                                       "kernel: " + launch_file::yaml_text(seen_from(launch_file, source)))}};
    }

    /// The example `clamp`, under another name.
    std::vector<NewFile> operator_starter() const {
        const std::string& name = options_.new_operator;
        if (!std::regex_match(name, std::regex("[A-Z][A-Za-z0-9]+")) || name == upper_case(name)) {
            throw InputError(fmt::format("an operator's name is in CamelCase, such as AddBias, unlike '{}'", name));
        }
        const std::string snake_name = lower_case(std::regex_replace(name, std::regex("([a-z0-9])([A-Z])"), "$1_$2"));
        const auto renamed = [&](const std::string& text) {
            return replaced(replaced(text, "clamp", snake_name), "Clamp", name);
        };
        const fs::path example = data_dir() / "kernels/examples/clamp";
        std::vector<NewFile> files;
        for (const char* file :
             {"op_host/clamp.cpp", "op_host/clamp_tiling.h", "op_kernel/clamp.cpp", "reference.py", "test_clamp.py"}) {
            files.push_back({path_ / renamed(file), renamed(read_file(example / file))});
        }
        const fs::path launch_file = launch_path("");
        std::string text = replaced(read_file(example.string() + ".yaml"), "operator: clamp/",
                                    "operator: " + launch_file::yaml_text(seen_from(launch_file, path_)));
        text = replaced(replaced(text, ", expect: 1.5", ""), "low: 2, high: 9", "low: -3, high: 3");
        files.push_back(
            {launch_file,
             text + "reference: " + launch_file::yaml_text(seen_from(launch_file, path_ / "reference.py")) + "\n"});
        std::ranges::for_each(files, refuse_existing, &NewFile::path);
        return files;
    }

    const InitOptions& options_;
    config::Hardware hardware_;
    fs::path path_;
    fs::path output_;
    bool is_file_ = false;
};

} // namespace

std::vector<std::string> init(const InitOptions& options) try {
    std::vector<std::string> written;
    for (const NewFile& file : Initialiser(options).files()) {
        fs::create_directories(fs::absolute(file.path).parent_path());
        write_file(file.path, file.text);
        written.push_back(file.path);
    }
    return written;
} catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot use {}: {}", error.path1().string(), error.code().message()));
}

} // namespace davsim::driver
