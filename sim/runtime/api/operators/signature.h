// An OpDef as it holds on the current chip, with its combinations of types and formats written out.
#pragma once

#include "davsim/operator_call.h"
#include "register/op_def_registry.h"

namespace davsim::operators {

struct Signature {
    std::string name;
    /// Each has `combinations` types, and as many formats.
    std::vector<PortSpec> inputs;
    std::vector<PortSpec> outputs;
    size_t combinations = 1;
    std::vector<Attribute> attributes;
    Functions functions;
};

/// Of the operator that the host code registers by this name, or else of its only one. Throws InputError.
Signature signature_of(const std::string& name);

Definition definition_of(const Signature& signature);

/// As NumPy names it.
std::string type_name(ge::DataType type);

} // namespace davsim::operators
