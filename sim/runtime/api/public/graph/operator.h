// An operator as a node of a graph. Only a graph's compiler calls the functions that take one, such as those of
// SetCheckSupport, so this is here for them to compile.
#pragma once

#include "davsim/intrinsics/library.h"
#include "graph/tensor.h"
#include "graph/utils/type_utils.h"

#define DAVSIM_ONLY_IN_A_GRAPH(Result, Name)                                                                           \
    template <typename... Arguments>                                                                                   \
    Result Name(Arguments&&...) const {                                                                                \
        ::davsim::unsupported("an operator in a graph (" #Name ")");                                                   \
    }

namespace ge {

class TensorDesc {
public:
    DAVSIM_ONLY_IN_A_GRAPH(Shape, GetShape)
    DAVSIM_ONLY_IN_A_GRAPH(Shape, GetOriginShape)
    DAVSIM_ONLY_IN_A_GRAPH(DataType, GetDataType)
    DAVSIM_ONLY_IN_A_GRAPH(Format, GetFormat)
    DAVSIM_ONLY_IN_A_GRAPH(Format, GetOriginFormat)
};

class Tensor {
public:
    DAVSIM_ONLY_IN_A_GRAPH(const uint8_t*, GetData)
    DAVSIM_ONLY_IN_A_GRAPH(size_t, GetSize)
    DAVSIM_ONLY_IN_A_GRAPH(TensorDesc, GetTensorDesc)
};

class Operator {
public:
    DAVSIM_ONLY_IN_A_GRAPH(TensorDesc, GetInputDesc)
    DAVSIM_ONLY_IN_A_GRAPH(TensorDesc, GetInputDescByName)
    DAVSIM_ONLY_IN_A_GRAPH(TensorDesc, GetDynamicInputDesc)
    DAVSIM_ONLY_IN_A_GRAPH(TensorDesc, GetOutputDesc)
    DAVSIM_ONLY_IN_A_GRAPH(TensorDesc, GetOutputDescByName)
    DAVSIM_ONLY_IN_A_GRAPH(size_t, GetInputsSize)
    DAVSIM_ONLY_IN_A_GRAPH(size_t, GetOutputsSize)
    DAVSIM_ONLY_IN_A_GRAPH(graphStatus, GetInputConstData)
    DAVSIM_ONLY_IN_A_GRAPH(graphStatus, GetAttr)
    DAVSIM_ONLY_IN_A_GRAPH(graphStatus, GetName)
    DAVSIM_ONLY_IN_A_GRAPH(graphStatus, GetOpType)
};

} // namespace ge
