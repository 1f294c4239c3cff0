// What the ASCENDC_TPL_* macros become in an operator's host code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "davsim/intrinsics/core.h"

namespace davsim::operators {

struct TemplateParameter {
    enum Kind : uint8_t {
        Number,
        Type,   ///< A ge::DataType to the host, and a type to the kernel
        Listed, ///< The values start with their mode. The key holds the argument's place among them.
        KernelType
    };
    Kind kind = Number;
    std::string name;
    unsigned bits = 0;
    std::vector<uint64_t> values;
};
using TemplateParameters = std::vector<TemplateParameter>;

constexpr uint64_t any_template_value = UINT64_MAX;
constexpr uint64_t invalid_template_key = UINT64_MAX;

/// Packs the arguments into a tiling key. Unless one of the selections allows them, it gives `invalid_template_key` and
/// logs the cause.
DAVSIM_EXPORT uint64_t template_key(const TemplateParameters& declared,
                                    const std::vector<TemplateParameters>& selections,
                                    const std::vector<uint64_t>& arguments);

/// These two remember the lists, for a tiling function that makes its key in some other way, and return them.
DAVSIM_EXPORT TemplateParameters note_parameters(const TemplateParameters& declared);
DAVSIM_EXPORT std::vector<TemplateParameters> note_selections(const std::vector<TemplateParameters>& selections);

/// Published operators also have a parameter's values outside any ASCENDC_TPL_ARGS_SEL.
struct Selection : TemplateParameters {
    Selection(TemplateParameters parameters) : TemplateParameters(std::move(parameters)) {}
    Selection(const TemplateParameter& parameter) : TemplateParameters{parameter} {}
};
inline std::vector<TemplateParameters> selections_of(std::initializer_list<Selection> selections) {
    return note_selections(std::vector<TemplateParameters>(selections.begin(), selections.end()));
}

/// Any number or enumerator.
struct KeyArgument {
    template <typename T>
    KeyArgument(T given) : value(static_cast<uint64_t>(given)) {}
    operator uint64_t() const { return value; }
    uint64_t value;
};

inline uint64_t template_key_of(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections,
                                std::initializer_list<KeyArgument> arguments) {
    return template_key(declared, selections, std::vector<uint64_t>(arguments.begin(), arguments.end()));
}

} // namespace davsim::operators
