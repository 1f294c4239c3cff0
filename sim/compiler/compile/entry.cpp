// A marker at the end of the first source becomes the `main`. C++ cannot list a struct's members, so the `Outline`
// guesses their names from the tokens, and the generated code tries each name in a template, which drops the wrong
// guesses. The compiler thus supplies every type and offset.
#include "compiler/compile/entry.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "compiler/compile/outline.h"

namespace davsim::compile {
namespace {

/// The marker is followed by three pairs of brackets.
enum MarkerPart { DescribesStructs, EntryName, TemplateArguments };

TokenRange marker_part(const TranslationUnit& unit, size_t marker, MarkerPart part) {
    size_t open = marker + 1;
    for (int i = 0; i < part; ++i) {
        open = partner_of(unit, open) + 1;
    }
    return {open + 1, partner_of(unit, open)};
}

std::string text_of(const TranslationUnit& unit, TokenRange span) {
    return span.begin == span.end ? "" : std::string(unit[span.begin].begin(), unit[span.end - 1].end());
}

class EntryWriter {
public:
    EntryWriter(const TranslationUnit& unit, size_t marker)
        : unit_(unit), marker_(marker), outline_(unit), kernel_(choose()) {
        const std::string arguments = text_of(unit, marker_part(unit, marker, TemplateArguments));
        if (!arguments.empty() && !kernel_.declaration.is_template) {
            refuse(unit, marker, fmt::format("{} is not a template, so it takes no template arguments", kernel_.name));
        }
        if (std::ranges::any_of(kernel_.declaration.parameters, &Parameter::is_pack)) {
            refuse(unit, marker, fmt::format("{} has a parameter pack, which a launch file cannot fill", kernel_.name));
        }
        instance_ = "::" + kernel_.name + (kernel_.declaration.is_template ? '<' + arguments + '>' : "");
    }

    std::string pointer() const {
        if (kernel_.declaration.is_template || !is_library_name(kernel_.name)) {
            return fmt::format("constexpr auto davsim_entry = &{};", instance_);
        }
        // Its type picks it from among the library's overloads.
        std::vector<std::string> parameters;
        for (const Parameter& parameter : kernel_.declaration.parameters) {
            std::string& text = parameters.emplace_back();
            for (size_t i = parameter.begin; i <= parameter.last; ++i) {
                text.append(is_space_marker(unit_[i]) || unit_[i] == workspace_marker ? "" : unit_[i]).append(" ");
            }
        }
        return fmt::format("constexpr void (*davsim_entry)({}) = &{};", join(parameters, ","), instance_);
    }

    std::string host_code(size_t workspace_from_end) {
        std::vector<std::string> guesses;
        std::vector<std::string> positions;
        std::string names;
        for (const Parameter& parameter : kernel_.declaration.parameters) {
            guesses.push_back(std::to_string(wanted(outline_.type_in({parameter.begin, parameter.last + 1}))));
            positions.push_back(std::to_string(positions.size()));
            names += fmt::format("\"{}\",", unit_[parameter.name]);
        }
        std::string structs;
        size_t named = 0;
        if (text_of(unit_, marker_part(unit_, marker_, DescribesStructs)) == "1") {
            for (const Outline::Definition* definition : likely_structs(named)) {
                structs += fmt::format("::davsim::harness::describe<::{0}, {1}, true>(\"{0}\", 0);", definition->name,
                                       wanted(definition->type));
            }
        }
        const std::optional<size_t> workspace = workspace_of(unit_, kernel_.declaration, workspace_from_end).position;
        return pointer() + member_code() +
               fmt::format(
                   "int main(int, char** argv) {{ return ::davsim::harness::serve(argv, {{\"{}\", "
                   "{}, {}, {}, "
                   "[] {{ const char* const names[] = {{{} nullptr}}; "
                   "::davsim::harness::describe_parameters<{}>(davsim_entry, names); {} }}, "
                   "[](void* const* arguments) {{ ::davsim::harness::call<{}>(davsim_entry, arguments); }} }}); }}",
                   kernel_.name, positions.size(), workspace ? static_cast<int>(*workspace) : -1, named, names,
                   join(guesses, ","), structs, join(positions, ","));
    }

private:
    const Outline::Kernel& choose() const {
        const std::string name = text_of(unit_, marker_part(unit_, marker_, EntryName));
        std::vector<std::string> names;
        std::vector<const Outline::Kernel*> matches;
        for (const Outline::Kernel& kernel : outline_.kernels()) {
            names.push_back(kernel.name);
            if (kernel.name == name) {
                return kernel;
            }
            if (name.empty() || kernel.declaration.name == name) {
                matches.push_back(&kernel);
            }
        }
        if (matches.size() == 1) {
            return *matches[0];
        }
        refuse(unit_, marker_,
               names.empty()     ? "the source defines no __global__ kernel"
               : matches.empty() ? fmt::format("the source has no kernel '{}'; did you mean '{}'? It has {}", name,
                                               nearest(name, names), join(names, ", "))
                                 : "the source has several kernels. Choose one with 'entry': " + join(names, ", "));
    }

    /// Notes that the struct's members are needed, and those of the structs in it.
    int wanted(int type) {
        if (type != 0 && wanted_.insert(type).second) {
            std::ranges::for_each(outline_.at(type).members, [&](auto& member) { wanted(member.type); });
        }
        return type;
    }

    std::set<int> types_in(TokenRange span, bool only_users) const {
        std::set<int> types;
        for (size_t i = span.begin; i < span.end; ++i) {
            if (!only_users || unit_.files()[unit_.tokens()[i].file].is_users) {
                types.insert(outline_.type_named(unit_[i]));
            }
        }
        return types;
    }

    /// Whether it holds queues or tensors, as the class that does a kernel's work does.
    bool is_worker(int type) const {
        return std::ranges::any_of(outline_.at(type).members, [&](const Outline::Member& member) {
            return is_one_of(outline_.at(member.type).name, {"TPipe", "TQue", "TBuf", "GlobalTensor", "LocalTensor"});
        });
    }

    /// The user's plain structs, and the library's tilings that the user names. The first `named` are in the entry.
    std::vector<const Outline::Definition*> likely_structs(size_t& named) const {
        const size_t body = kernel_.declaration.body;
        const std::set<int> in_entry = types_in({body, partner_of(unit_, body)}, false);
        const std::set<int> in_source = types_in({0, marker_}, true);
        std::vector<const Outline::Definition*> likely;
        for (const Outline::Definition& definition : outline_.definitions()) {
            const int type = definition.type;
            const bool is_tiling = lower_case(definition.name).find("tiling") != std::string::npos;
            if (!outline_.at(type).members.empty() && !is_worker(type) &&
                (definition.is_users || (is_tiling && in_source.contains(type)) ||
                 type == outline_.type_named("DavsimTilingData"))) {
                likely.push_back(&definition);
            }
        }
        const auto others =
            std::ranges::stable_partition(likely, [&](auto* one) { return in_entry.contains(one->type); });
        named = likely.size() - others.size();
        return likely;
    }

    std::string member_code() const {
        std::string lists;
        std::string names;
        for (const int type : wanted_) {
            names += fmt::format("guess == {} ? \"{}\" : ", type, outline_.at(type).name);
            lists += fmt::format("if constexpr (Guess == {}) {{", type);
            for (const Outline::Member& member : outline_.at(type).members) {
                lists += fmt::format("describe_member<T, {1}>(\"{0}\", [](auto* t) -> decltype(&t->{0}) "
                                     "{{ return &t->{0}; }});",
                                     member.name, member.type);
            }
            lists += '}';
        }
        return fmt::format(
            "namespace davsim::harness {{ template <int Guess, typename T> void describe_members() {{{}}}"
            "const char* struct_name(int guess) {{ return {} \"\"; }} }}",
            lists, names);
    }

    const TranslationUnit& unit_;
    size_t marker_;
    Outline outline_;
    const Outline::Kernel& kernel_;
    std::string instance_;
    std::set<int> wanted_;
};

} // namespace

BuildOptions with_entry(BuildOptions options, const EntryChoice& choice) {
    options.prelude.insert(0, "#include \"davsim/entry.h\"\n");
    options.epilogue +=
        fmt::format("\n#line 1 \"{}\"\n{} ({}) ({}) ({})", entry_place.substr(0, entry_place.find(':')), entry_marker,
                    int(choice.describes_structs), choice.name, join(choice.template_arguments, ", "));
    options.optimise_host = false;
    return options;
}

TokenRange entry_span(const TranslationUnit& unit, size_t marker) {
    return {marker, marker_part(unit, marker, TemplateArguments).end + 1};
}

std::string entry_code(const TranslationUnit& unit, size_t marker, bool for_host, size_t workspace_from_end) {
    EntryWriter writer(unit, marker);
    return for_host ? writer.host_code(workspace_from_end)
                    : writer.pointer() + "auto davsim_keep_entry() { return davsim_entry; }";
}

} // namespace davsim::compile
