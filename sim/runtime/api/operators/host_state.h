// What an operator's host code has registered, asked and logged.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "davsim/operator_call.h"
#include "davsim/template_keys.h"
#include "register/op_def_registry.h"

namespace davsim::operators {

struct Registered {
    std::string name;
    ops::OpDef (*define)(const char* name) = nullptr;
    std::map<std::string, ops::OpAICoreConfig (*)()> configs; ///< By chip
    Functions functions;
};

struct TemplateChoice {
    std::vector<std::string> arguments;
    std::optional<uint64_t> kernel_type;
};

struct HostState {
    std::map<std::string, Registered> operators;         ///< By plain name
    std::map<uint64_t, TemplateChoice> template_choices; ///< By key
    std::vector<std::string> errors;
    std::vector<TilingStruct> tiling_structs;
    std::map<const void*, WrittenStruct> written_structs; ///< By the buffer that each was written to
    TemplateParameters template_parameters;
    std::vector<TemplateParameters> template_selections;
    size_t largest_tiling_bytes = 0;
};

HostState& host_state();

/// For a key that GET_TPL_TILING_KEY did not make. Throws InputError if no selection has it.
TemplateChoice template_choice_of(uint64_t key);

} // namespace davsim::operators
