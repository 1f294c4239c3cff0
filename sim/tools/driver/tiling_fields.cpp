// Reads a tiling's bytes by the DWARF of the host program: finds the struct among the entries of its units, and
// descends through members, bases and arrays to the numbers.
#include "tools/driver/tiling_fields.h"

#include <cstring>
#include <functional>
#include <map>

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/core.h>

#include "common/base/process.h"
#include "davsim/float_bits.h"
#include "tools/driver/mentions.h"

namespace davsim::driver {
namespace {

using results::TilingField;

void for_each_child(Dwarf_Die parent, const std::function<void(Dwarf_Die)>& visit) {
    Dwarf_Die child;
    for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        visit(child);
    }
}

Dwarf_Word attribute_of(Dwarf_Die entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
    return number;
}

std::string entry_name(Dwarf_Die entry) {
    const char* name = dwarf_diename(&entry);
    return name != nullptr ? name : "";
}

/// Without its aliases and qualifiers.
Dwarf_Die type_of_entry(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    dwarf_formref_die(dwarf_attr(&entry, DW_AT_type, &attribute), &entry);
    dwarf_peel_type(&entry, &entry);
    return entry;
}

size_t size_of(Dwarf_Die type) {
    Dwarf_Word bytes = 0;
    dwarf_aggregate_size(&type, &bytes);
    return bytes;
}

bool has_members(Dwarf_Die type) {
    const int tag = dwarf_tag(&type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/// By their names, without scope or template arguments.
void add_structs_of_size(Dwarf_Die scope, size_t bytes, std::map<std::string, Dwarf_Die>& found) {
    for_each_child(scope, [&](Dwarf_Die entry) {
        const std::string name = entry_name(entry);
        if (has_members(entry) && !name.empty() && size_of(entry) == bytes) {
            found.try_emplace(name.substr(0, name.find('<')), entry);
        }
        if (has_members(entry) || (dwarf_tag(&entry) == DW_TAG_namespace && name != "std")) {
            add_structs_of_size(entry, bytes, found);
        }
    });
}

template <typename Number>
Number number_in(std::string_view bytes) {
    Number number{};
    bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
    return number;
}

TilingField::Value value_of(Dwarf_Die type, std::string_view bytes) {
    const auto bits = number_in<uint64_t>(bytes);
    const size_t spare_bits = 64 - 8 * std::min(bytes.size(), sizeof(bits));
    switch (attribute_of(dwarf_tag(&type) == DW_TAG_enumeration_type ? type_of_entry(type) : type, DW_AT_encoding)) {
    case DW_ATE_boolean: return bits != 0;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return static_cast<int64_t>(bits << spare_bits) >> spare_bits;
    case DW_ATE_float:
        if (bytes.size() == sizeof(double)) {
            return number_in<double>(bytes);
        }
        return bytes.size() == sizeof(float) ? number_in<float>(bytes) : half_bits_to_float(bits);
    default: return bits;
    }
}

void add_fields(Dwarf_Die type, const std::string& name, std::string_view bytes, std::vector<TilingField>& fields);

void add_members(Dwarf_Die type, const std::string& name, std::string_view bytes, std::vector<TilingField>& fields) {
    for_each_child(type, [&](Dwarf_Die member) {
        const int tag = dwarf_tag(&member);
        const size_t offset = attribute_of(member, DW_AT_data_member_location);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dwarf_hasattr(&member, DW_AT_declaration) != 0 ||
            dwarf_hasattr(&member, DW_AT_bit_size) != 0 || offset > bytes.size()) {
            return;
        }
        constexpr std::string_view prefix_of_macros = "davsim_field_";
        std::string own = entry_name(member);
        own.erase(0, own.starts_with(prefix_of_macros) ? prefix_of_macros.size() : 0);
        own = own == "_M_elems" ? "" : own; // Of a std::array
        add_fields(type_of_entry(member), name.empty() || own.empty() ? name + own : name + "." + own,
                   bytes.substr(offset), fields);
    });
}

/// An array of several dimensions is given as one of all its elements.
void add_fields(Dwarf_Die type, const std::string& name, std::string_view bytes, std::vector<TilingField>& fields) {
    bytes = bytes.substr(0, size_of(type));
    Dwarf_Die element = type;
    while (dwarf_tag(&element) == DW_TAG_array_type) {
        element = type_of_entry(element);
    }
    const bool is_array = dwarf_tag(&type) == DW_TAG_array_type;
    const size_t step = size_of(element);
    TilingField field{.name = name, .is_array = is_array};
    for (size_t at = 0; step > 0 && at + step <= bytes.size(); at += step) {
        if (has_members(element)) {
            add_members(element, is_array ? fmt::format("{}[{}]", name, at / step) : name, bytes.substr(at), fields);
        } else {
            field.values.push_back(value_of(element, bytes.substr(at, step)));
        }
    }
    if (!field.values.empty()) {
        fields.push_back(std::move(field));
    }
}

} // namespace

results::Tiling tiling_of(const operators::Plan& plan, const compile::Program& host, const compile::Program& kernel) {
    results::Tiling tiling{.key = plan.key,
                           .template_arguments = plan.template_arguments,
                           .blocks = plan.blocks,
                           .workspace_bytes = plan.workspace_bytes,
                           .size_bytes = plan.tiling_bytes};
    const Descriptor file(::open(host.executable.c_str(), O_RDONLY | O_CLOEXEC));
    const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(file.number(), DWARF_C_READ), dwarf_end);
    const operators::WrittenStruct& written = plan.tiling_struct;
    std::map<std::string, Dwarf_Die> structs;
    Dwarf_Die unit;
    for (Dwarf_CU* next = nullptr; dwarf_get_units(dwarf.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
        add_structs_of_size(unit, written.name.empty() ? plan.tiling_bytes : written.bytes, structs);
    }
    std::erase_if(structs, [&](const auto& one) {
        return written.name.empty() ? !mentions(kernel.user_files, {}, one.first) : one.first != written.name;
    });

    std::string_view bytes = std::string_view(plan.tiling).substr(0, plan.tiling_bytes);
    if (structs.size() == 1) {
        const auto& [name, type] = *structs.begin();
        tiling.struct_name = name;
        add_fields(type, "", bytes, tiling.fields);
        bytes.remove_prefix(size_of(type));
    }
    if (!bytes.empty()) {
        TilingField& rest = tiling.fields.emplace_back(TilingField{.name = "(words)", .is_array = true});
        for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
            rest.values.emplace_back(uint64_t{number_in<uint32_t>(bytes.substr(at))});
        }
    }
    return tiling;
}

} // namespace davsim::driver
