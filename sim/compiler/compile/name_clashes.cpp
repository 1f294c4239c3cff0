#include "compiler/compile/name_clashes.h"

#include <set>

#include "compiler/compile/syntax.h"

namespace davsim::compile {

std::vector<size_t> names_that_give_way(const TranslationUnit& unit) {
    // The vendor declares it only in Matmul's own header. It is global, so only a global type clashes.
    constexpr std::string_view cube_format = "CubeFormat";
    std::set<std::string_view> users_types;
    std::vector<size_t> names;
    int depth = 0;
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        const SourceFile& file = unit.files()[unit.tokens()[i].file];
        depth += unit[i] == "{" ? 1 : unit[i] == "}" ? -1 : 0;
        if (file.is_users) {
            if (is_one_of(unit[i - 1], {"class", "struct"}) && is_one_of(unit[i + 1], {"{", ":", "final"}) &&
                (unit[i] != cube_format || depth == 0)) {
                users_types.insert(unit[i]);
            }
        } else if (unit[i] == cube_format ? file.name.find("/ascendc/") != std::string::npos
                                          : unit[i + 1] == "(" && file.name.ends_with("ascendc/later_math.h")) {
            names.push_back(i);
        }
    }
    std::erase_if(names, [&](size_t name) { return !users_types.contains(unit[name]); });
    return names;
}

} // namespace davsim::compile
