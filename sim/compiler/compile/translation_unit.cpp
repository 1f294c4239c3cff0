#include "compiler/compile/translation_unit.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace davsim::compile {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

size_t quoted_length(std::string_view rest) {
    size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') {
        end += rest[end] == '\\' ? 2 : 1;
    }
    return std::min(end + 1, rest.size());
}

size_t raw_string_length(std::string_view rest) {
    const std::string closer = ')' + std::string(rest.substr(1, rest.find('(') - 1)) + '"';
    const size_t end = rest.find(closer);
    return end == std::string_view::npos ? rest.size() : end + closer.size();
}

size_t token_length(std::string_view rest) {
    if (rest[0] == '"' || rest[0] == '\'') {
        return quoted_length(rest);
    }
    if (is_word_character(rest[0])) {
        const bool number = is_digit(rest[0]);
        size_t end = 1;
        while (end < rest.size() &&
               (is_word_character(rest[end]) || (number && (rest[end] == '\'' || rest[end] == '.')))) {
            ++end;
        }
        const std::string_view word = rest.substr(0, end);
        const bool raw = rest.substr(end).starts_with('"') &&
                         (word == "R" || word == "u8R" || word == "uR" || word == "UR" || word == "LR");
        return raw ? end + raw_string_length(rest.substr(end)) : end;
    }
    // Each `>` stays a token of its own, as it may close a template's arguments.
    static constexpr std::string_view symbols[] = {"<<<", "...", "::", "->", "<<", "<=", ">="};
    for (const std::string_view symbol : symbols) {
        if (rest[0] == symbol[0] && rest.starts_with(symbol)) {
            return symbol.size();
        }
    }
    return 1;
}

/// A line marker spells its file as a string literal, with octal escapes from clang.
std::string unescaped(std::string_view literal) {
    std::string name;
    for (size_t i = 1; i + 1 < literal.size(); ++i) {
        if (literal[i] != '\\') {
            name += literal[i];
        } else if (is_digit(literal[++i])) {
            unsigned byte = 0;
            i = std::from_chars(&literal[i], &literal[std::min(i + 3, literal.size() - 1)], byte, 8).ptr - &literal[1];
            name += static_cast<char>(byte);
        } else {
            name += literal[i] == 'n' ? '\n' : literal[i] == 't' ? '\t' : literal[i];
        }
    }
    return name;
}

} // namespace

bool is_word_character(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || byte >= 0x80;
}

bool is_word(std::string_view token) {
    return !token.empty() && !is_digit(token[0]) && is_word_character(token[0]) && token.back() != '"';
}

std::optional<std::string> file_of_line_marker(std::string_view line) {
    const size_t open = line.starts_with("# ") && line.size() > 2 && is_digit(line[2]) ? line.find('"') : line.npos;
    return open == line.npos ? std::nullopt
                             : std::optional(unescaped(line.substr(open, quoted_length(line.substr(open)))));
}

TranslationUnit::TranslationUnit(std::string text, std::string_view own_headers) : text_(std::move(text)), files_(1) {
    constexpr size_t usual_token_bytes = 4;
    tokens_.reserve(text_.size() / usual_token_bytes);
    for (std::string_view rest = text_; !rest.empty();) {
        size_t length = 1;
        if (rest[0] == '\n') {
            ++line_;
        } else if (rest[0] == '#') {
            length = std::min(rest.find('\n'), rest.size());
            read_directive(rest.substr(0, length), own_headers);
        } else if (rest[0] != ' ' && std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
            length = token_length(rest);
            tokens_.push_back({rest.substr(0, length), file_, line_});
            line_ += is_word_character(rest[length - 1]) ? 0 : std::ranges::count(tokens_.back().text, '\n');
        }
        rest.remove_prefix(length);
    }
}

void TranslationUnit::read_directive(std::string_view directive, std::string_view own_headers) {
    const size_t open = directive.find_first_of("\"<");
    if (open == std::string_view::npos) {
        return;
    }
    if (directive.starts_with("#include")) {
        const bool quoted = directive[open] == '"';
        const size_t close = directive.find(quoted ? '"' : '>', open + 1);
        includes_.push_back({file_, directive.substr(open + 1, close - open - 1), quoted});
    } else if (std::optional<std::string> marked = file_of_line_marker(directive)) {
        // The marker gives the number of the line after it. Among its flags, 3 means a system header.
        std::from_chars(&directive[2], &directive[open], line_);
        --line_;
        const size_t length = quoted_length(directive.substr(open));
        std::string& name = *marked;
        file_ = std::ranges::find(files_, name, &SourceFile::name) - files_.begin();
        if (file_ == files_.size()) {
            const bool is_davsims = !own_headers.empty() && name.starts_with(own_headers);
            const bool is_users = directive.find('3', open + length) == std::string_view::npos &&
                                  !name.starts_with(own_headers) && !name.starts_with('<');
            files_.push_back({std::move(name), is_users, is_davsims});
        }
    }
}

SourceLocation TranslationUnit::location(size_t index) const {
    return {files_[tokens_[index].file].name, tokens_[index].line};
}

size_t TranslationUnit::partner(size_t index) const {
    constexpr std::string_view openers = "([{<";
    constexpr std::string_view closers = ")]}>";
    const char start = tokens_[index].text[0];
    const bool forward = openers.find(start) != std::string_view::npos;
    const std::string_view deeper = forward ? openers : closers;
    const std::string_view shallower = forward ? closers : openers;
    const bool angled = start == deeper.back();
    int depth = 0;
    int angles = 0;
    for (size_t i = index; i < tokens_.size(); forward ? ++i : --i) {
        if (tokens_[i].text.size() != 1) {
            continue;
        }
        const char c = tokens_[i].text[0];
        if (angled && depth == 0 && c == ';') {
            break; // It compares
        }
        if (c == '<' || c == '>') {
            angles += !angled || depth > 0 ? 0 : c == start ? 1 : -1;
        } else {
            depth += int(deeper.find(c) != std::string_view::npos) - int(shallower.find(c) != std::string_view::npos);
        }
        if (depth < 0) {
            break;
        }
        if (depth == 0 && angles == 0) {
            return i;
        }
    }
    return none;
}

} // namespace davsim::compile
