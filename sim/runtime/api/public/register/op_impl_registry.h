// Registers an operator's functions apart from its OpDef.
#pragma once

// Host code counts on getting these from here.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "exe_graph/runtime/tiling_context.h"
#include "graph/operator.h"
#include "register/tilingdata_base.h"

// NOLINTBEGIN(misc-unused-using-decls): and on these being global
using std::map;
using std::string;
using std::vector;
// NOLINTEND(misc-unused-using-decls)

namespace davsim::operators {

struct Functions {
    ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    void* (*compile_info)() = nullptr; ///< What `parse` fills in
    ge::graphStatus (*infer_shapes)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_types)(gert::InferDataTypeContext*) = nullptr;
    std::vector<int32_t> inputs_with_values;
};

DAVSIM_EXPORT Functions& functions_of(const char* name);

} // namespace davsim::operators

namespace gert {

class OpImplRegisterV2 {
public:
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);

    explicit OpImplRegisterV2(const char* name) : functions_(&davsim::operators::functions_of(name)) {}

    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t /*max_tiling_data_size*/ = 0) {
        functions_->tile = function;
        return *this;
    }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        functions_->parse = function;
        functions_->compile_info = []() -> void* {
            static CompileInfo info{};
            return &info;
        };
        return *this;
    }
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) {
        functions_->infer_shapes = function;
        return *this;
    }
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() {
        return InferDataType([](InferDataTypeContext* context) {
            for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output) {
                context->SetOutputDataType(output, context->GetInputDataType(0));
            }
            return ge::GRAPH_SUCCESS;
        });
    }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) {
        functions_->infer_types = function;
        return *this;
    }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
        functions_->inputs_with_values.insert(functions_->inputs_with_values.end(), inputs);
        return *this;
    }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<int> /*placements*/ = {}) {
        return InputsDataDependency(inputs);
    }
    // These serve the compiler of graphs.
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc /*function*/) { return *this; }
    template <typename... Default>
    OpImplRegisterV2& PrivateAttr(const char* /*name*/, Default... /*value*/) {
        return *this;
    }
    OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (* /*function*/)(TilingContext*, char*)) { return *this; }
    OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> /*outputs*/) { return *this; }

private:
    davsim::operators::Functions* functions_;
};

enum TilingPlacement : uint8_t { TILING_ON_HOST, TILING_ON_AICPU };

} // namespace gert

#define IMPL_OP(Name)                                                                                                  \
    [[maybe_unused]] static ::gert::OpImplRegisterV2 DAVSIM_JOIN(davsim_functions_, __COUNTER__) =                     \
        ::gert::OpImplRegisterV2(#Name)
#define IMPL_OP_OPTILING(Name) IMPL_OP(Name)
#define IMPL_OP_INFERSHAPE(Name) IMPL_OP(Name)
/// A tiling function that the chip's own CPU would run is run by the host.
#define DEVICE_IMPL_OP_OPTILING(Name) IMPL_OP(Name)
