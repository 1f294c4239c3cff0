// The entry point of an operator's host program. It reads davsim's request from a file, binds the call, and runs the
// operator's tiling function. Its answer is the Plan of what the vendor's framework would launch: the kernel's
// arguments, the macros to compile it with, the tiling's bytes, the workspace and the number of blocks.
#include <algorithm>
#include <fstream>
#include <numeric>

#include <dlfcn.h>
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "davsim/numbers.h"
#include "davsim/operator_host.h"
#include "davsim/template_keys.h"
#include "runtime/api/operators/bound_call.h"
#include "runtime/api/operators/host_state.h"
#include "runtime/api/tiling/questions.h"

namespace davsim::operators {
namespace {

constexpr size_t tiling_capacity_bytes = 256 * 1024;
/// For each output whose shape the kernel computes, it writes a rank and up to eight extents.
constexpr uint64_t computed_shape_bytes = 9 * sizeof(uint64_t);

void add_type_defines(const std::string& port_name, ge::DataType type, ge::Format format, Plan& plan) {
    const std::string name = macro_suffix(port_name);
    if (const ElementType* row = row_with(element_types, &ElementType::number, type)) {
        plan.defines.push_back(fmt::format("DTYPE_{}={}", name, row->in_kernel));
    }
    plan.defines.push_back(fmt::format("ORIG_DTYPE_{}={}", name, static_cast<int>(type)));
    plan.defines.push_back(fmt::format("FORMAT_{}={}", name, static_cast<int>(format)));
}

std::string bytes_of(const ops::ScalarVar& value) {
    const auto as_bytes = [](auto number, size_t size) { return std::string(reinterpret_cast<char*>(&number), size); };
    switch (value.scalar_type) {
    case ops::ScalarType::FLOAT32: return as_bytes(value.real, sizeof(float));
    case ops::ScalarType::FLOAT16: return as_bytes(static_cast<half>(value.real), sizeof(half));
    // The integer types come in pairs, from the widest down.
    default: return as_bytes(value.integer, sizeof(int64_t) >> static_cast<int>(value.scalar_type) / 2);
    }
}

/// Returns the new argument.
Argument& add_port(const PortSpec& spec, const gert::AnchorInstanceInfo& place, Tensors& all, Argument::Kind kind,
                   Plan& plan) {
    Argument& argument = plan.arguments.emplace_back();
    argument = {.kind = kind, .name = spec.name, .is_list = spec.option == ops::DYNAMIC};
    std::vector<Tensor>& described = kind == Argument::Kind::Input ? plan.inputs : plan.outputs;
    for (size_t i = 0; i < place.GetInstanceNum(); ++i) {
        const gert::Tensor& tensor = *all.at(place.GetInstanceStart() + i);
        const gert::Shape& shape = tensor.GetStorageShape();
        argument.tensors.push_back(described.size());
        described.push_back({.name = spec.name,
                             .type = type_name(tensor.GetDataType()),
                             .shape = {&shape[0], &shape[0] + shape.GetDimNum()},
                             .format = ge::TypeUtils::FormatToSerialString(tensor.GetStorageFormat())});
    }
    return argument;
}

void add_ports(const Signature& signature, BoundCall& call, Plan& plan) {
    Node& node = call.node();
    const size_t row = call.combination();
    for (size_t port = 0; port < signature.inputs.size(); ++port) {
        const PortSpec& spec = signature.inputs[port];
        add_port(spec, node.inputs.ports[port], node.inputs, Argument::Kind::Input, plan);
        add_type_defines(spec.name, spec.types.values[row], spec.formats.values[row], plan);
    }
    for (size_t port = 0; port < signature.outputs.size(); ++port) {
        const PortSpec& spec = signature.outputs[port];
        Argument& argument = add_port(spec, node.outputs.ports[port], node.outputs, Argument::Kind::Output, plan);
        argument.in_place = std::ranges::count(signature.inputs, spec.name, &PortSpec::name) > 0;
        if (!spec.initial.empty()) {
            argument.initial = bytes_of(spec.initial[row % spec.initial.size()]);
        }
        add_type_defines(spec.name + (argument.in_place ? "_ref" : ""), spec.types.values[row],
                         spec.formats.values[row], plan);
        plan.output_shapes_bytes += spec.shape_is_computed ? computed_shape_bytes : 0;
    }
    if (plan.output_shapes_bytes > 0) {
        plan.arguments.push_back({.kind = Argument::Kind::OutputShapes, .name = "shape_out"});
    }
    plan.arguments.push_back({.kind = Argument::Kind::Workspace, .name = "workspace"});
    plan.arguments.push_back({.kind = Argument::Kind::Tiling, .name = "tiling"});
}

void add_template(const TemplateChoice& choice, Plan& plan) {
    plan.template_arguments = choice.arguments;
    if (choice.kernel_type) {
        plan.defines.push_back(fmt::format("DAVSIM_KERNEL_TYPE=KernelMetaType({})", *choice.kernel_type));
    }
}

void add_key(uint64_t key, Plan& plan) {
    plan.key = key;
    plan.defines.insert(plan.defines.end(),
                        {fmt::format("DAVSIM_TILING_KEY={}ULL", key), "HAVE_WORKSPACE", "HAVE_TILING"});
    if (const auto choice = host_state().template_choices.find(key); choice != host_state().template_choices.end()) {
        add_template(choice->second, plan);
    }
}

void tile(const Signature& signature, Node& node, Plan& plan) {
    const Functions& functions = signature.functions;
    if (functions.tile == nullptr) {
        throw InputError(
            fmt::format("{} has no tiling function: neither SetTiling nor IMPL_OP_OPTILING names one", signature.name));
    }
    void* const compile_info = functions.parse != nullptr ? functions.compile_info() : nullptr;
    if (functions.parse != nullptr) {
        gert::TilingParseContext context(node, compile_info);
        check_status(functions.parse(&context), signature, "TilingParse");
    }
    plan.tiling.resize(tiling_capacity_bytes);
    gert::TilingContext context(node, compile_info, {plan.tiling.data(), plan.tiling.size()});
    const ge::graphStatus status = functions.tile(&context);
    check_status(context.GetTilingKey() == invalid_template_key ? ge::GRAPH_FAILED : status, signature,
                 "tiling function");

    plan.tiling_bytes = context.GetRawTilingData()->GetDataSize();
    if (const WrittenStruct& written = host_state().written_structs[plan.tiling.data()];
        written.bytes <= plan.tiling_bytes) {
        plan.tiling_struct = written;
    }
    // A kernel may read the default struct where its key has a smaller one.
    const size_t bytes =
        std::max({context.GetRawTilingData()->GetDataSize(), host_state().largest_tiling_bytes, size_t{1}});
    if (bytes > tiling_capacity_bytes) {
        throw InputError(fmt::format("the tiling of {} is {} B, and the limit is {} B", signature.name, bytes,
                                     tiling_capacity_bytes));
    }
    plan.tiling.resize(round_up<size_t>(bytes, block_bytes));
    plan.blocks = context.GetBlockDim();
    if (plan.blocks == 0) {
        throw InputError(
            fmt::format("the tiling function of {} asks for no blocks: SetBlockDim got 0, or no call", signature.name));
    }
    // The place of the call of SetBlockDim, as an offset in the program, from which davsim finds its line. The return
    // address is one past the call.
    if (Dl_info program; dladdr(context.davsim_blocks_caller(), &program) != 0) {
        plan.blocks_code =
            static_cast<const char*>(context.davsim_blocks_caller()) - 1 - static_cast<char*>(program.dli_fbase);
    }
    const size_t count = context.GetWorkspaceNum();
    const size_t* const sizes = context.GetWorkspaceSizes(count);
    plan.workspace_bytes = std::accumulate(sizes, sizes + count, uint64_t{0});
    add_key(context.GetTilingKey(), plan);
    plan.questions = tiling::questions_so_far();
}

} // namespace

int answer_request(const char* request_file, const char* answer_file) {
    Request request;
    decode(read_file(request_file), request);
    Answer answer;
    try {
        const Signature signature = request.name.empty() ? Signature() : signature_of(request.name);
        answer.definition = definition_of(signature);
        answer.definition.tiling_structs = host_state().tiling_structs;
        if (request.wants_plan) {
            BoundCall call(signature, request.call);
            add_ports(signature, call, answer.plan);
            tile(signature, call.node(), answer.plan);
        } else if (request.wants_template) {
            add_template(template_choice_of(request.key), answer.plan);
        }
    } catch (const InputError& error) {
        answer.refusal = error.what();
    } catch (const std::exception& error) {
        answer.refusal = fmt::format("the host code of {} threw an exception: {}", request.name, error.what());
    }
    std::ofstream(answer_file, std::ios::binary) << encode(answer);
    return 0;
}

} // namespace davsim::operators
