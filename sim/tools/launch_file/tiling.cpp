// Walks the YAML and the struct's described layout together, and stores each number at its member's offset. If the file
// names no struct, the one that shares most fields with it wins, and those that the entry names go first. A tie between
// different layouts is refused. Where a struct must be invented, each field gets the first of four types that holds its
// values.
#include "tools/launch_file/tiling.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/launch_file/expression.h"

namespace davsim::launch_file {
namespace {

using protocol::Described;
using Form = Described::Form;

std::vector<std::string> names_of_parts(const std::vector<Described>& parts) {
    std::vector<std::string> names;
    std::ranges::transform(parts, std::back_inserter(names), &Described::name);
    return names;
}

const Described* member_named(const Described& layout, const std::string& name) {
    const auto found = std::ranges::find(layout.children, name, &Described::name);
    return found == layout.children.end() ? nullptr : &*found;
}

bool same_layout(const Described& a, const Described& b) {
    return a.bytes == b.bytes && std::ranges::equal(a.children, b.children, [](const auto& x, const auto& y) {
               return x.name == y.name && x.type == y.type && x.offset == y.offset && same_layout(x, y);
           });
}

void store_field(const LaunchFile& file, const Described& layout, const Node& node, char* bytes) {
    if (layout.form == Form::Number) {
        const ElementType& type = *find_type(layout.type);
        type.store(file.number(node, type), bytes);
    } else if (layout.form == Form::Struct) {
        for (const Node& field : node.entries()) {
            const Described* member = member_named(layout, field.key);
            if (member == nullptr) {
                field.refuse(fmt::format("{} has no field '{}'{}", layout.type.empty() ? node.key : layout.type,
                                         field.key, suggestion(field.key, names_of_parts(layout.children))));
            }
            store_field(file, *member, field, bytes + member->offset);
        }
    } else if (layout.form == Form::Array) {
        const Described& element = layout.children[0];
        if (node.items().size() * element.bytes > layout.bytes) {
            node.refuse(fmt::format("{} has room for {} values, not {}", node.key, layout.bytes / element.bytes,
                                    node.children.size()));
        }
        for (size_t i = 0; i < node.children.size(); ++i) {
            store_field(file, element, node.children[i], bytes + i * element.bytes);
        }
    } else {
        node.refuse(fmt::format("{} is not a number, an array or a struct, so a launch file cannot set it", node.key));
    }
}

/// In order of range, so a list takes the greatest of its items'.
enum class InventedType { Unsigned, Signed, Long, Float };

InventedType invented_type(const LaunchFile& file, const Node& node) {
    if (node.kind == Node::Kind::List) {
        InventedType widest = InventedType::Unsigned;
        for (const Node& item : node.children) {
            widest = std::max(widest, invented_type(file, item));
        }
        return widest;
    }
    const Number value = file.number(node);
    return !is_whole(value) || node.scalar.find('.') != std::string::npos ? InventedType::Float
           : value > INT32_MAX || value < INT32_MIN                       ? InventedType::Long
           : value < 0                                                    ? InventedType::Signed
                                                                          : InventedType::Unsigned;
}

} // namespace

const Described& choose_struct(const protocol::Signature& signature, const Node& argument) {
    const std::vector<Described>& structs = signature.structs;
    const Node& fields = argument["tiling"];
    if (const Node* named = argument.find("struct")) {
        const auto found = std::ranges::find_if(structs, [&](const Described& one) {
            return one.name == named->text() || one.name.ends_with("::" + named->scalar);
        });
        if (found == structs.end()) {
            named->refuse(fmt::format("the source has no struct '{}'{}", named->scalar,
                                      suggestion(named->scalar, names_of_parts(structs))));
        }
        return *found;
    }
    // A misspelt field must not send the choice to a struct that the entry does not read.
    const auto rank = [&](const Described& one) {
        const auto shared =
            std::ranges::count_if(fields.entries(), [&](const Node& field) { return member_named(one, field.key); });
        const bool is_named = &one < structs.data() + signature.named_structs;
        return std::tuple(is_named && shared > 0, shared, is_named);
    };
    const auto best = std::ranges::max_element(structs, {}, rank);
    if (best == structs.end()) {
        fields.refuse(
            "the source defines no struct for these fields. Give the bytes as a tensor, with dtype and values");
    }
    for (const Described& other : structs) {
        if (rank(other) == rank(*best) && !same_layout(other, *best)) {
            fields.refuse(fmt::format("these fields fit {} no better than {}. Say which it is with 'struct: NAME'",
                                      best->name, other.name));
        }
    }
    return *best;
}

std::string struct_bytes(const LaunchFile& file, const Described& layout, const Node& fields) {
    std::string bytes = layout.initial;
    bytes.resize(layout.bytes);
    store_field(file, layout, fields, bytes.data());
    return bytes;
}

std::vector<std::string> zero_members(const Described& layout, const Node& fields) {
    std::vector<std::string> names;
    for (const Described& member : layout.children) {
        if (fields.find(member.name) == nullptr &&
            layout.initial.find_first_not_of('\0', member.offset) >= member.offset + member.bytes) {
            names.push_back(member.name);
        }
    }
    return names;
}

std::string invented_struct(const LaunchFile& file, const std::string& name, const Node& fields) {
    std::string text = fmt::format("struct {} {{ ", name);
    for (const Node& field : fields.entries()) {
        if (!is_identifier(field.key)) {
            field.refuse(fmt::format("'{}' is not the name of a field", field.key));
        }
        std::string extents;
        const Node* element = &field;
        for (; element->kind == Node::Kind::List && !element->children.empty(); element = element->children.data()) {
            extents += fmt::format("[{}]", element->children.size());
        }
        constexpr const char* type_names[] = {"uint32_t", "int32_t", "int64_t", "float"};
        text += fmt::format("{} {}{}; ",
                            element->kind != Node::Kind::Map ? type_names[static_cast<int>(invented_type(file, field))]
                            : element->find("usedCoreNum") != nullptr && element->find("baseM") != nullptr
                                ? "TCubeTiling"
                                : invented_struct(file, "", *element),
                            field.key, extents);
    }
    return text + '}';
}

} // namespace davsim::launch_file
