#include "compiler/project/tiling_structs.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "compiler/compile/choices.h"
#include "compiler/compile/toolchain.h"
#include "compiler/project/repository.h"

namespace davsim::project {
namespace {

using operators::plain_name;
using operators::TilingStruct;

/// How well a struct suits an operator's key, from the best down.
enum class Fit : uint8_t { Key, Default, OtherKey, Name, None };

Fit fit_of(const TilingStruct& data, std::string_view op, std::string_view key) {
    Fit fit = plain_name(data.name) == plain_name(op) + "tilingdata" ? Fit::Name : Fit::None;
    for (const std::string& target : data.registered_for) {
        const size_t digits = target.find_last_not_of("0123456789") + 1;
        if (plain_name(target) == plain_name(op)) {
            fit = std::min(fit, Fit::Default);
        } else if (digits > 0 && target[digits - 1] == '_' && plain_name(target.substr(0, digits)) == plain_name(op)) {
            fit = std::min(fit, target.substr(digits) == key.substr(0, key.find_first_of("uUlL")) ? Fit::Key
                                                                                                  : Fit::OtherKey);
        }
    }
    return fit;
}

bool defines_type(const compile::TranslationUnit& code, std::string_view name) {
    for (size_t i = 0; i < code.tokens().size(); ++i) {
        // An attribute may come between the keyword and the name.
        if (code[i] == name && compile::is_one_of(code[i - 1], {"struct", "class", ")", "]"}) &&
            compile::is_one_of(code[i + 1], {"{", ":", "final"})) {
            return true;
        }
    }
    return false;
}

class StructWriter {
public:
    StructWriter(std::span<const TilingStruct> host, const SourceTexts& kernel, const compile::BuildOptions& options)
        : host_(host), kernel_(kernel), options_(options) {}

    /// After the structs that it holds. Of two with one name, the first is written.
    void write(const TilingStruct& data) {
        // One with no file is a plain struct that was registered all the same.
        if (!written_.insert(data.name).second || data.file.empty() || is_davsims(data) || has_own(data.name)) {
            return;
        }
        std::string fields;
        for (const operators::TilingField& field : data.fields) {
            const auto inner = std::ranges::find(host_, field.type_id, &TilingStruct::id);
            if (inner != host_.end()) {
                write(*inner);
            }
            fields += fmt::format(" {} {}{};", inner != host_.end() ? inner->name : field.type, field.name,
                                  field.count >= 0 ? fmt::format("[{}]", field.count) : "");
        }
        text += fmt::format("struct {} {{{} }};\n", data.name, fields);
    }

    std::string text;

private:
    /// A kernel's definition may be only for its tests, so the preprocessor has the last word.
    bool has_own(const std::string& name) {
        const auto seems_to = [&](const SourceText* file) {
            return file->words().contains(name) && defines_type(file->code(), name);
        };
        if (std::ranges::none_of(kernel_, seems_to)) {
            return false;
        }
        preprocessed_ = preprocessed_ ? preprocessed_ : compile::device_text(options_);
        return defines_type(*preprocessed_, name);
    }

    /// Kernels get these from davsim's headers too.
    static bool is_davsims(const TilingStruct& data) { return lies_in(data.file, compile::header_dir()); }

    std::span<const TilingStruct> host_;
    const SourceTexts& kernel_;
    const compile::BuildOptions& options_;
    std::shared_ptr<const compile::TranslationUnit> preprocessed_;
    std::set<std::string> written_;
};

} // namespace

void add_tiling_structs(std::span<const TilingStruct> host, const SourceTexts& kernel, std::string_view op,
                        std::string_view key, compile::BuildOptions& options) {
    std::vector<TilingStruct> by_fit(host.begin(), host.end());
    std::ranges::stable_sort(by_fit, {}, [&](const TilingStruct& data) { return fit_of(data, op, key); });
    StructWriter writer(host, kernel, options);
    std::string alias;
    if (!by_fit.empty() && fit_of(by_fit.front(), op, key) != Fit::None) {
        const TilingStruct& chosen = by_fit.front();
        writer.write(chosen);
        // REGISTER_TILING_DEFAULT hides a type of this name, and could not hide a macro.
        if (writer.text.find("struct " + chosen.name + " ") != std::string::npos) {
            alias = fmt::format("using DavsimTilingData = {};\n", chosen.name);
        } else if (!any_has_word(kernel, "REGISTER_TILING_DEFAULT")) {
            alias = fmt::format("#define DavsimTilingData {}\n", chosen.name);
        }
        options.choices.push_back(fmt::format("the host's tiling struct is {}, from {}:{}", chosen.name,
                                              compile::shown(chosen.file), chosen.line));
    }
    for (const TilingStruct& data : by_fit) {
        if (any_has_word(kernel, data.name)) {
            writer.write(data);
        }
    }
    const std::string_view library = "#include \"ascendc/cube_tiling.h\"\n#include \"ascendc/rows/tilings.h\"\n";
    options.prelude += (writer.text.empty() ? "" : std::string(library) + writer.text) + alias;
}

} // namespace davsim::project
