#include "compiler/compile/pragma_macros.h"

#include <optional>
#include <regex>

namespace davsim::compile {
namespace {

/// A macro may name itself.
constexpr unsigned deepest_macro = 16;

std::string expanded(std::string rest, const std::function<const std::string&()>& macros, unsigned depth = 0) {
    static const std::regex identifier(R"(\b[A-Za-z_]\w*)");
    std::string text;
    for (std::smatch name; depth < deepest_macro && std::regex_search(rest, name, identifier); rest = name.suffix()) {
        const std::string start = "\n#define " + name.str() + ' ';
        const size_t at = macros().find(start);
        const size_t value = at + start.size();
        text += name.prefix();
        text += at == std::string::npos
                    ? name.str()
                    : expanded(macros().substr(value, macros().find('\n', value) - value), macros, depth + 1);
    }
    return text + rest;
}

} // namespace

std::string with_pragma_macros_expanded(std::string text, const std::function<std::string()>& list_macros) {
    constexpr std::string_view pragma = "#pragma unroll";
    std::optional<std::string> listed;
    const auto macros = [&]() -> const std::string& { return listed ? *listed : listed.emplace('\n' + list_macros()); };
    for (size_t at = text.find(pragma); at != std::string::npos; at = text.find(pragma, at)) {
        at += pragma.size();
        const size_t length = text.find('\n', at) - at;
        text.replace(at, length, expanded(text.substr(at, length), macros));
    }
    return text;
}

} // namespace davsim::compile
