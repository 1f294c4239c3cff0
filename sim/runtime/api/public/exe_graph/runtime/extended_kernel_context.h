// One call of an operator, and the contexts through which its functions infer shapes and types.
#pragma once

#include <string>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

/// Where the tensors of one port are among all that are present: none for an absent one, and several for a list.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

} // namespace gert

namespace davsim::operators {

/// An operator's inputs, or its outputs. What is not there is null.
struct Tensors {
    std::vector<gert::Tensor> present;
    std::vector<gert::AnchorInstanceInfo> ports;

    gert::Tensor* at(size_t index) { return index < present.size() ? &present[index] : nullptr; }
    const gert::AnchorInstanceInfo* port(size_t index) const { return index < ports.size() ? &ports[index] : nullptr; }
    gert::Tensor* at(size_t port_index, size_t element) {
        const gert::AnchorInstanceInfo* found = port(port_index);
        return found != nullptr && element < found->GetInstanceNum() ? at(found->GetInstanceStart() + element)
                                                                     : nullptr;
    }
};

struct Node {
    std::string type;
    Tensors inputs;
    Tensors outputs;
    gert::RuntimeAttrs attributes;
};

} // namespace davsim::operators

namespace gert {

class ComputeNodeInfo {
public:
    explicit ComputeNodeInfo(davsim::operators::Node& node) : node_(&node) {}

    const char* GetNodeType() const { return node_->type.c_str(); }
    const char* GetNodeName() const { return GetNodeType(); }
    const RuntimeAttrs* GetAttrs() const { return &node_->attributes; }
    size_t GetIrInputsNum() const { return inputs().ports.size(); }
    size_t GetIrOutputsNum() const { return outputs().ports.size(); }
    size_t GetInputsNum() const { return inputs().present.size(); }
    size_t GetOutputsNum() const { return outputs().present.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t port) const { return inputs().port(port); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t port) const { return outputs().port(port); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs().at(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs().at(index); }

protected:
    davsim::operators::Tensors& inputs() const { return node_->inputs; }
    davsim::operators::Tensors& outputs() const { return node_->outputs; }

private:
    davsim::operators::Node* node_;
};

/// `GetInputX(i)` counts the tensors that are present. `GetRequiredInputX(i)`, `GetOptionalInputX(i)` and
/// `GetDynamicInputX(i, element)` count the OpDef's ports.
#define DAVSIM_INPUT_GETTERS(Result, What, of)                                                                         \
    Result GetInput##What(size_t index) const { return of(inputs().at(index)); }                                       \
    Result GetRequiredInput##What(size_t port) const { return of(inputs().at(port, 0)); }                              \
    Result GetOptionalInput##What(size_t port) const { return of(inputs().at(port, 0)); }                              \
    Result GetDynamicInput##What(size_t port, size_t element) const { return of(inputs().at(port, element)); }

class ExtendedKernelContext : public ComputeNodeInfo {
public:
    using ComputeNodeInfo::ComputeNodeInfo;

    DAVSIM_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
    DAVSIM_INPUT_GETTERS(const Tensor*, Tensor, )
    // A launch passes whole tensors, and no views of them.
    DAVSIM_INPUT_GETTERS(const Stride*, Stride, none_of<Stride>)
    bool InputIsView(size_t /*index*/) const { return false; }
    bool RequiredInputIsView(size_t /*port*/) const { return false; }
    bool OptionalInputIsView(size_t /*port*/) const { return false; }
    bool DynamicInputIsView(size_t /*port*/, size_t /*element*/) const { return false; }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return outputs().at(index); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t port) const { return inputs().port(port); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t port) const { return outputs().port(port); }

protected:
    template <typename T>
    static T* none_of(Tensor* /*tensor*/) {
        return nullptr;
    }
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    DAVSIM_INPUT_GETTERS(const Shape*, Shape, shape_of)
    Shape* GetOutputShape(size_t index) const { return shape_of(outputs().at(index)); }

private:
    static Shape* shape_of(Tensor* tensor) { return tensor != nullptr ? &tensor->MutableOriginShape() : nullptr; }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    DAVSIM_INPUT_GETTERS(ge::DataType, DataType, type_of)
    ge::DataType GetOutputDataType(size_t index) const { return type_of(outputs().at(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        if (outputs().at(index) == nullptr) {
            return ge::GRAPH_PARAM_INVALID;
        }
        outputs().at(index)->SetDataType(type);
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType type_of(Tensor* tensor) { return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED; }
};

/// Ranges are for graphs whose shapes are not known yet. A launch knows them, so no function gets this context.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    InferShapeRangeContext() = delete;

    DAVSIM_INPUT_GETTERS(const Range<Shape>*, ShapeRange, none_of<Range<Shape>>)
    DAVSIM_INPUT_GETTERS(const TensorRange*, TensorRange, none_of<TensorRange>)
    Range<Shape>* GetOutputShapeRange(size_t /*index*/) const { return nullptr; }
};

} // namespace gert
