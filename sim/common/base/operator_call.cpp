#include "davsim/operator_call.h"

#include <algorithm>
#include <cctype>

#include "common/base/bytes.h"
#include "common/base/text.h"

namespace davsim::operators {

static auto parts_of(MaybeConst<Port> auto& v) {
    return std::tie(v.name, v.presence, v.types, v.formats, v.needs_values, v.is_scalar, v.shape_is_computed);
}
static auto parts_of(MaybeConst<Attribute> auto& v) { return std::tie(v.name, v.type, v.required, v.values); }
static auto parts_of(MaybeConst<TilingField> auto& v) { return std::tie(v.name, v.type, v.type_id, v.count); }
static auto parts_of(MaybeConst<TilingStruct> auto& v) {
    return std::tie(v.id, v.name, v.file, v.line, v.fields, v.registered_for);
}
static auto parts_of(MaybeConst<Definition> auto& v) {
    return std::tie(v.name, v.inputs, v.outputs, v.attributes, v.infers_shapes, v.tiling_structs);
}
static auto parts_of(MaybeConst<Tensor> auto& v) {
    return std::tie(v.name, v.type, v.shape, v.has_shape, v.format, v.bytes);
}
static auto parts_of(MaybeConst<Call> auto& v) { return std::tie(v.inputs, v.outputs, v.attributes); }
static auto parts_of(MaybeConst<Argument> auto& v) {
    return std::tie(v.kind, v.name, v.tensors, v.is_list, v.in_place, v.initial);
}
static auto parts_of(MaybeConst<WrittenStruct> auto& v) { return std::tie(v.name, v.bytes); }
static auto parts_of(MaybeConst<Plan> auto& v) {
    return std::tie(v.inputs, v.outputs, v.arguments, v.tiling, v.tiling_bytes, v.tiling_struct, v.blocks,
                    v.blocks_code, v.key, v.workspace_bytes, v.output_shapes_bytes, v.defines, v.template_arguments,
                    v.questions);
}
static auto parts_of(MaybeConst<Request> auto& v) {
    return std::tie(v.name, v.wants_plan, v.wants_template, v.key, v.call);
}
static auto parts_of(MaybeConst<Answer> auto& v) { return std::tie(v.refusal, v.definition, v.plan); }

std::string encode(const Request& request) {
    std::string bytes;
    put_bytes(bytes, request);
    return bytes;
}

std::string encode(const Answer& answer) {
    std::string bytes;
    put_bytes(bytes, answer);
    return bytes;
}

void decode(std::string_view bytes, Request& request) { take_bytes(bytes, request); }
void decode(std::string_view bytes, Answer& answer) { take_bytes(bytes, answer); }

std::string plain_name(std::string_view name) {
    std::string plain = lower_case(name);
    std::erase(plain, '_');
    return plain;
}

std::string macro_suffix(std::string_view port_name) {
    std::string suffix = upper_case(port_name);
    std::ranges::replace_if(suffix, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return suffix;
}

} // namespace davsim::operators
