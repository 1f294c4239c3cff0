// A preprocessed source as tokens, each with its line in the file that it came from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/source_location.h"

namespace davsim::compile {

struct Token {
    std::string_view text;
    uint32_t file = 0;
    uint32_t line = 0;
};

struct SourceFile {
    std::string name;
    bool is_users = false; ///< Neither davsim's nor the system's
    bool is_davsims = false;
};

struct Include {
    uint32_t from_file = 0;
    std::string_view name;
    bool quoted = false;
};

bool is_word_character(char c);
bool is_word(std::string_view token);

/// The file in `# LINE "FILE" FLAGS`; empty for any other line.
std::optional<std::string> file_of_line_marker(std::string_view line);

class TranslationUnit {
public:
    /// `text` is the output of `-E -dI`. Headers below `own_headers` are davsim's.
    TranslationUnit(std::string text, std::string_view own_headers);
    TranslationUnit(const TranslationUnit&) = delete;
    TranslationUnit& operator=(const TranslationUnit&) = delete;

    const std::string& text() const { return text_; }
    const std::vector<Token>& tokens() const { return tokens_; }
    const std::vector<SourceFile>& files() const { return files_; }
    const std::vector<Include>& includes() const { return includes_; }

    /// A token's text; empty before the first and after the last.
    std::string_view operator[](size_t index) const { return index < tokens_.size() ? tokens_[index].text : ""; }
    SourceLocation location(size_t index) const;

    /// The bracket that pairs with the one at `index`, in either direction; `none` if there is none.
    /// `<` and `>` count as brackets only when `index` is one of them.
    size_t partner(size_t index) const;
    static constexpr size_t none = SIZE_MAX;

private:
    void read_directive(std::string_view directive, std::string_view own_headers);

    std::string text_;
    std::vector<Token> tokens_;
    std::vector<SourceFile> files_;
    std::vector<Include> includes_;
    uint32_t file_ = 0;
    uint32_t line_ = 1;
};

} // namespace davsim::compile
