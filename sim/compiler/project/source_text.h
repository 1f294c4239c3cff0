// A source as it is written, before the preprocessor. It tells what a file holds even if the file cannot be compiled.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/compile/syntax.h"

namespace davsim::project {

/// `NAME(arguments)`
struct MacroUse {
    size_t end = 0; ///< The token after it
    std::vector<std::string> arguments;
};

/// The use whose name is the token at `index`, if a bracket follows.
std::optional<MacroUse> macro_use_at(const compile::TranslationUnit& unit, size_t index);

class SourceText {
public:
    explicit SourceText(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }
    /// Without comments and directives. Both sides of each `#if` are there.
    const compile::TranslationUnit& code() const { return *code_; }
    /// Of the code and the directives.
    const std::set<std::string, std::less<>>& words() const { return words_; }
    /// What `#define` gives each name that takes no arguments.
    const std::map<std::string, std::string, std::less<>>& macros() const { return macros_; }
    /// Whether an `#if` or one of its kin tests the word.
    bool tests(std::string_view word) const { return tested_.contains(word); }

    std::vector<MacroUse> uses(std::string_view macro) const;

private:
    void read_directive(std::string_view directive);

    std::filesystem::path path_;
    std::optional<compile::TranslationUnit> code_;
    std::map<std::string, std::string, std::less<>> macros_;
    std::set<std::string, std::less<>> words_;
    std::set<std::string, std::less<>> tested_;
};

using SourceTexts = std::vector<const SourceText*>;

bool any_has_word(const SourceTexts& files, std::string_view word);

} // namespace davsim::project
