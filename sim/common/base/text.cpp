#include "common/base/text.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace davsim {
namespace {

/// The length of the longest common subsequence, as a share of both lengths. Unlike an edit distance, it brings an
/// abbreviation close to the word that it shortens.
double similarity(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    for (const char letter : a) {
        size_t diagonal = 0;
        for (size_t j = 0; j < b.size(); ++j) {
            const size_t longest = letter == b[j] ? diagonal + 1 : std::max(row[j], row[j + 1]);
            diagonal = std::exchange(row[j + 1], longest);
        }
    }
    return static_cast<double>(row.back()) / static_cast<double>(a.size() + b.size());
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string_view without_bom(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return lower;
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    std::ranges::transform(upper, upper.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return upper;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    const std::string original = std::exchange(text, {});
    size_t done = 0;
    for (size_t at = 0; (at = original.find(from, done)) != std::string::npos; done = at + from.size()) {
        text.append(original, done, at - done).append(to);
    }
    text.append(original, done);
    return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        text.append(&part == parts.data() ? "" : separator).append(part);
    }
    return text;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr size_t compared_letters = 100;
    const std::string typed = lower_case(word.substr(0, compared_letters));
    return *std::ranges::max_element(candidates, {}, [&](const std::string& name) { return similarity(typed, name); });
}

std::string shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-+=.,:/@%").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    return !text.empty() && std::ranges::all_of(text, is_plain) ? text : "'" + replaced(text, "'", R"('\'')") + "'";
}

} // namespace davsim
