#include "davsim/operator_call.h"

#include <cstring>
#include <stdexcept>
#include <tuple>
#include <type_traits>

#include "base/text.h"

namespace davsim::operators {
namespace {

template <typename T, typename Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

auto members(Is<Port> auto& v) { return std::tie(v.name, v.presence, v.types, v.formats, v.needs_values, v.is_scalar); }
auto members(Is<Attribute> auto& v) { return std::tie(v.name, v.type, v.required, v.values); }
auto members(Is<Definition> auto& v) { return std::tie(v.name, v.inputs, v.outputs, v.attributes, v.infers_shapes); }
auto members(Is<Tensor> auto& v) { return std::tie(v.name, v.type, v.shape, v.has_shape, v.format, v.bytes); }
auto members(Is<Call> auto& v) { return std::tie(v.inputs, v.outputs, v.attributes); }
auto members(Is<Argument> auto& v) { return std::tie(v.kind, v.name, v.tensors, v.is_list, v.in_place, v.initial); }
auto members(Is<Plan> auto& v) {
    return std::tie(v.inputs, v.outputs, v.arguments, v.tiling, v.blocks, v.key, v.workspace_bytes,
                    v.output_shapes_bytes, v.defines, v.template_arguments, v.questions);
}
auto members(Is<Request> auto& v) { return std::tie(v.name, v.wants_plan, v.call); }
auto members(Is<Answer> auto& v) { return std::tie(v.refusal, v.definition, v.plan); }

template <typename T>
void put(std::string& bytes, const T& value) {
    if constexpr (std::is_scalar_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (requires { value.size(); }) {
        put(bytes, value.size());
        for (const auto& element : value) {
            put(bytes, element);
        }
    } else {
        std::apply([&](const auto&... member) { (put(bytes, member), ...); }, members(value));
    }
}

template <typename T>
void take(std::string_view& bytes, T& value) {
    if constexpr (std::is_scalar_v<T>) {
        if (bytes.size() < sizeof(value)) {
            throw std::runtime_error("a message about an operator ends early");
        }
        std::memcpy(&value, bytes.data(), sizeof(value));
        bytes.remove_prefix(sizeof(value));
    } else if constexpr (requires { value.size(); }) {
        size_t size = 0;
        take(bytes, size);
        value.resize(size);
        for (auto& element : value) {
            take(bytes, element);
        }
    } else {
        std::apply([&](auto&... member) { (take(bytes, member), ...); }, members(value));
    }
}

} // namespace

std::string encode(const Request& request) {
    std::string bytes;
    put(bytes, request);
    return bytes;
}

std::string encode(const Answer& answer) {
    std::string bytes;
    put(bytes, answer);
    return bytes;
}

void decode(std::string_view bytes, Request& request) { take(bytes, request); }
void decode(std::string_view bytes, Answer& answer) { take(bytes, answer); }

std::string plain_name(std::string_view name) {
    std::string plain = lower_case(name);
    std::erase(plain, '_');
    return plain;
}

} // namespace davsim::operators
