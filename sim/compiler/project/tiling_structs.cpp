#include "compiler/project/tiling_structs.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "davsim/operator_call.h"

namespace davsim::project {
namespace {

struct Registration {
    std::string key; ///< Empty for the default
    std::string name;
};

std::string unqualified(const std::string& name) { return name.substr(name.rfind(':') + 1); }

std::vector<Registration> registrations_in(const SourceText& file, std::string_view op) {
    std::vector<Registration> all;
    for (const SourceText::Use& use : file.uses("REGISTER_TILING_DATA_CLASS")) {
        const std::string& target = use.arguments.front();
        const size_t digits = target.find_last_not_of("0123456789") + 1;
        if (operators::plain_name(target) == operators::plain_name(op)) {
            all.push_back({"", unqualified(use.arguments.back())});
        } else if (digits > 0 && target[digits - 1] == '_' &&
                   operators::plain_name(target.substr(0, digits)) == operators::plain_name(op)) {
            all.push_back({target.substr(digits), unqualified(use.arguments.back())});
        }
    }
    return all;
}

bool defines_type(const SourceText& file, std::string_view name) {
    const compile::TranslationUnit& code = file.code();
    for (size_t i = 0; file.words().contains(name) && i < code.tokens().size(); ++i) {
        if (code[i] == name && compile::is_one_of(code[i - 1], {"struct", "class"}) && code[i + 1] == "{") {
            return true;
        }
    }
    return false;
}

class StructWriter {
public:
    StructWriter(SourceTexts host, const SourceTexts& kernel) : host_(std::move(host)), kernel_(kernel) {
        for (const SourceText* file : host_) {
            for (const SourceText::Use& use : file->uses("BEGIN_TILING_DATA_DEF")) {
                definitions_.try_emplace(use.arguments.front(), Place{file, use.end});
            }
        }
    }

    void write_those_in_kernel() {
        for (const auto& [name, place] : definitions_) {
            if (any_has_word(kernel_, name)) {
                write(name);
            }
        }
    }

    /// After the structs that it holds.
    void write(const std::string& name) {
        const auto found = definitions_.find(name);
        const auto has_own = [&](const SourceText* file) { return defines_type(*file, name); };
        if (found == definitions_.end() || !written_.insert(name).second || std::ranges::any_of(kernel_, has_own)) {
            return;
        }
        const SourceText& file = *found->second.file;
        std::string fields;
        for (size_t i = found->second.token; !compile::is_one_of(file.code()[i], {"END_TILING_DATA_DEF", ""}); ++i) {
            const auto use = file.code()[i].starts_with("TILING_DATA_FIELD_DEF") ? file.use_at(i) : std::nullopt;
            if (!use) {
                continue;
            }
            std::string type = unqualified(use->arguments.front());
            write(type);
            if (!definitions_.contains(type) && !type.ends_with("_t")) {
                type = value_of(type, file).value_or(type);
            }
            const std::string extent =
                use->arguments.size() == 3 ? fmt::format("[{}]", expanded(use->arguments[1], file, 0)) : "";
            fields += fmt::format(" {} {}{};", type, use->arguments.back(), extent);
        }
        text_ += fmt::format("struct {} {{{} }};\n", name, fields);
    }

    const std::string& text() const { return text_; }

private:
    struct Place {
        const SourceText* file = nullptr;
        size_t token = 0;
    };

    /// Of a macro, a constant or a type's alias. The file that asks is searched first.
    std::optional<std::string> value_of(std::string_view name, const SourceText& asking) const {
        SourceTexts files = host_;
        files.insert(files.begin(), &asking);
        for (const SourceText* file : files) {
            if (const auto macro = file->macros().find(name); macro != file->macros().end()) {
                return macro->second;
            }
            const compile::TranslationUnit& code = file->code();
            for (size_t i = 0; file->words().contains(name) && i < code.tokens().size(); ++i) {
                const bool is_braced = code[i + 1] == "{" && code[i - 1].ends_with("_t");
                if (code[i] == name && (is_braced || (code[i + 1] == "=" && code[i + 2] != "="))) {
                    size_t end = i + 2;
                    while (!compile::is_one_of(code[end], {";", ",", "}", ""})) {
                        ++end;
                    }
                    return file->spelling({i + 2, end});
                }
            }
        }
        return std::nullopt;
    }

    /// With the host's constants written out, since kernels give their own constants the same names.
    std::string expanded(const std::string& expression, const SourceText& file, int depth) const {
        const compile::TranslationUnit unit(expression, "");
        std::string text;
        for (size_t i = 0; i < unit.tokens().size(); ++i) {
            const std::string_view token = unit[i];
            if (token == "::" || unit[i + 1] == "::") {
                continue;
            }
            if (!compile::is_word(token) || token.ends_with("_t") ||
                compile::is_one_of(token, {"sizeof", "static_cast", "int", "unsigned", "long", "float"})) {
                text.append(token).append(compile::is_word(token) ? " " : "");
            } else if (const auto value = depth < 16 ? value_of(token, file) : std::nullopt) {
                text += "(" + expanded(*value, file, depth + 1) + ")";
            } else {
                throw InputError(fmt::format("{}: the length of a tiling array uses {}, which no host file gives a "
                                             "value with = or #define",
                                             file.path().string(), token));
            }
        }
        return text;
    }

    SourceTexts host_;
    const SourceTexts& kernel_;
    std::map<std::string, Place> definitions_;
    std::set<std::string> written_;
    std::string text_;
};

} // namespace

bool registers_tiling_struct(const SourceText& file, std::string_view op) {
    return !registrations_in(file, op).empty();
}

std::string tiling_structs(const SourceTexts& host, const SourceTexts& kernel, std::string_view op,
                           std::string_view key) {
    // Operators that share a directory often give their structs one name.
    SourceTexts files = host;
    std::ranges::stable_partition(files, [&](const SourceText* file) { return registers_tiling_struct(*file, op); });
    std::vector<Registration> all;
    for (const SourceText* file : files) {
        std::ranges::copy(registrations_in(*file, op), std::back_inserter(all));
    }
    // Unregistered, a struct is the operator's if it has its name.
    for (const SourceText* file : all.empty() ? files : SourceTexts()) {
        for (const SourceText::Use& use : file->uses("BEGIN_TILING_DATA_DEF")) {
            if (operators::plain_name(use.arguments.front()) == operators::plain_name(op) + "tilingdata") {
                all.push_back({"", use.arguments.front()});
            }
        }
    }
    StructWriter writer(files, kernel);
    writer.write_those_in_kernel();
    std::string alias;
    if (!all.empty() && !any_has_word(kernel, "REGISTER_TILING_DEFAULT")) {
        const auto chosen = std::ranges::min_element(all, {}, [&](const Registration& one) {
            return one.key == key.substr(0, key.find_first_of("uUlL")) ? 0 : one.key.empty() ? 1 : 2;
        });
        writer.write(chosen->name);
        alias = fmt::format("#define DavsimTilingData {}\n", chosen->name);
    }
    const std::string_view library = "#include \"ascendc/cube_tiling.h\"\n#include \"ascendc/rows/tilings.h\"\n";
    return (writer.text().empty() ? "" : std::string(library) + writer.text()) + alias;
}

} // namespace davsim::project
