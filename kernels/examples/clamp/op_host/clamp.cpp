// The host's side of y = min(max(x, low), high): what the operator takes, and how it is cut into tiles.
#include <algorithm>

#include "clamp_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t BUFFERS = 4;      // Two for the input and two for the output
constexpr uint32_t LINE_BYTES = 512; // Copies are fastest from the start of a line of L2

static ge::graphStatus Tile(gert::TilingContext* context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

    const uint32_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const uint32_t lineLength = LINE_BYTES / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const uint32_t lines = std::max(1U, (length + lineLength - 1) / lineLength);
    const uint32_t linesPerCore = (lines + platform.GetCoreNumAiv() - 1) / platform.GetCoreNumAiv();
    // Several tiles on each core let its copies overlap its arithmetic.
    const uint32_t linesPerTile = std::min<uint32_t>(ubBytes / BUFFERS / LINE_BYTES, (linesPerCore + 3) / 4);

    ClampTilingData tiling;
    tiling.set_totalLength(length);
    tiling.set_coreLength(linesPerCore * lineLength);
    tiling.set_tileLength(linesPerTile * lineLength);
    tiling.set_low(*context->GetAttrs()->GetFloat(0));
    tiling.set_high(*context->GetAttrs()->GetFloat(1));
    if (tiling.get_low() > tiling.get_high() || linesPerTile == 0) {
        return ge::GRAPH_FAILED;
    }
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim((lines + linesPerCore - 1) / linesPerCore);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

} // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}

class Clamp : public OpDef {
public:
    explicit Clamp(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("low").AttrType(OPTIONAL).Float(0);
        Attr("high").AttrType(OPTIONAL).Float(6);
        SetInferShape(InferShape).SetInferDataType(InferDataType);
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};

OP_ADD(Clamp);

} // namespace ops
