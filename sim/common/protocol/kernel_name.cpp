// A kernel and the host's stub for it are built by different compilers, so their symbols differ. Both are demangled,
// and then brought to one spelling with no return type and no parameters, by which they are matched.
#include "common/protocol/kernel_name.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

#define HAVE_DECL_BASENAME 1 // Or libiberty declares its own
#include <libiberty/demangle.h>

#include "common/base/text.h"

namespace davsim::protocol {
namespace {

/// A host's compiler without the chip's 16-bit types has structs for them. The demangler knows neither built-in type,
/// so each borrows the code of another.
constexpr std::pair<std::string_view, std::string_view> borrowed_codes[] = {{"DF16_", "Dh"}, {"DF16b", "Dd"}};
constexpr std::pair<std::string_view, std::string_view> spellings[] = {
    {"decimal64", "bfloat16_t"},
    {"davsim::numbers::Float16<(davsim::DataType)10>", "half"},
    {"davsim::numbers::Float16<(davsim::DataType)11>", "bfloat16_t"},
    {"half >", "half>"},
    {"bfloat16_t >", "bfloat16_t>"},
    {" CLgeneric", ""},
    {"davsim::language::PlacedLambda", "at"},
    {"(anonymous namespace)::", ""},
    {"::davsim_local", ""}};
static_assert(DataType::F16 == DataType{10} && DataType::Bf16 == DataType{11});

/// Where the scopes and the name that open a symbol end. Each follows its length, and may hold any letters.
size_t end_of_leading_names(std::string_view symbol) {
    size_t at = std::min(symbol.find_first_not_of("_ZNL"), symbol.size());
    while (true) {
        size_t length = 0;
        const auto [name, error] = std::from_chars(symbol.data() + at, symbol.data() + symbol.size(), length);
        if (error != std::errc{}) {
            return at;
        }
        at = name - symbol.data();
        at += std::min(length, symbol.size() - at);
        // Clang marks a static function of a namespace with an L.
        at += symbol.substr(at).starts_with('L') ? 1 : 0;
    }
}

/// Demangled integers carry their types: "128u", "(unsigned char)3".
std::string without_integer_types(std::string name) {
    for (size_t i = 1; i < name.size(); ++i) {
        const bool starts_argument = name[i - 1] == '<' || name[i - 1] == ' ';
        if (starts_argument && name[i] == '(') {
            name.erase(i, name.find(')', i) + 1 - i);
        }
        if (const size_t end = name.find_first_not_of("-0123456789", i);
            starts_argument && end > i && end < name.size()) {
            name.erase(end, name.find_first_not_of("ul", end) - end);
        }
    }
    return name;
}

} // namespace

std::string readable_name(const std::string& symbol) {
    const size_t names_end = end_of_leading_names(symbol);
    std::string types = symbol.substr(names_end);
    for (const auto& [code, borrowed] : borrowed_codes) {
        types = replaced(types, code, borrowed);
    }
    const std::string mangled = symbol.substr(0, names_end) + types;
    // The C++ library has the same demangler, but gives up on over 1,024 characters, which nested templates exceed.
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        cplus_demangle_v3(mangled.c_str(), DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT), std::free);
    if (!demangled) {
        return symbol;
    }
    std::string name = demangled.get();
    for (const auto& [from, to] : spellings) {
        name = replaced(name, from, to);
    }
    // Clang calls a lambda "$_3", and g++ "{lambda(int)#4}".
    for (size_t at = 0; (at = std::min(name.find("$_", at), name.find("{lambda", at))) != std::string::npos;) {
        const size_t after = name[at] == '$' ? name.find_first_not_of("0123456789", at + 2) : name.find('}', at) + 1;
        name.replace(at, after - at, "lambda");
    }
    // The name lies between the return type and the parameters. A space or a bracket within <> ends neither.
    size_t begin = 0;
    size_t end = 0;
    for (int depth = 0; end < name.size() && (depth > 0 || name[end] != '('); ++end) {
        depth += int(name[end] == '<') - int(name[end] == '>');
        begin = depth == 0 && name[end] == ' ' ? end + 1 : begin;
    }
    return without_integer_types(name.substr(begin, end - begin));
}

const KernelEntry* kernel_of_stub(std::span<const KernelEntry> kernels, const std::string& local_type,
                                  std::string_view place) {
    const std::string name = readable_name("_Z" + local_type);
    const auto likeness = [&](const KernelEntry& kernel) {
        return std::tuple(kernel.name == name, kernel.place == place,
                          kernel.place.starts_with(place.substr(0, place.find(' ') + 1)));
    };
    const auto best = std::ranges::max_element(kernels, {}, likeness);
    const auto is_as_good = [&](const KernelEntry& kernel) { return likeness(kernel) == likeness(*best); };
    return best != kernels.end() && best->name == name && std::ranges::count_if(kernels, is_as_good) == 1 ? &*best
                                                                                                          : nullptr;
}

} // namespace davsim::protocol
