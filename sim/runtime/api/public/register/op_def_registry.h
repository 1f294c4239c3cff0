// An operator's definition: its inputs, outputs and attributes, and its functions.
#pragma once

#include "register/op_impl_registry.h"
#include "register/op_param_def.h"

namespace ops {

enum class CommentSection : uint8_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class FormatCheckOption : uint8_t { DEFAULT, STRICT };

/// What differs on one chip. Its inputs and outputs replace the OpDef's of the same name.
class OpAICoreConfig {
public:
    OpAICoreConfig() = default;
    OpAICoreConfig(const char* /*soc*/) {}

    OpParamDef& Input(const char* name) { return davsim::operators::named(davsim_inputs, name); }
    OpParamDef& Output(const char* name) { return davsim::operators::named(davsim_outputs, name); }
    DAVSIM_NOT_FOR_A_LAUNCH(DynamicCompileStaticFlag)
    DAVSIM_NOT_FOR_A_LAUNCH(DynamicFormatFlag)
    DAVSIM_NOT_FOR_A_LAUNCH(DynamicRankSupportFlag)
    DAVSIM_NOT_FOR_A_LAUNCH(DynamicShapeSupportFlag)
    DAVSIM_NOT_FOR_A_LAUNCH(NeedCheckSupportFlag)
    DAVSIM_NOT_FOR_A_LAUNCH(PrecisionReduceFlag)
    DAVSIM_NOT_FOR_A_LAUNCH(ExtendCfgInfo)

    std::list<OpParamDef> davsim_inputs;
    std::list<OpParamDef> davsim_outputs;
};

class OpAICoreDef {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
        davsim_functions.tile = function;
        return *this;
    }
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
        davsim_configs[soc] = config;
        return *this;
    }
    DAVSIM_NOT_FOR_A_LAUNCH(SetCheckSupport)
    DAVSIM_NOT_FOR_A_LAUNCH(SetOpSelectFormat)
    DAVSIM_NOT_FOR_A_LAUNCH(SetOpSupportInfo)
    DAVSIM_NOT_FOR_A_LAUNCH(SetOpSpecInfo)
    DAVSIM_NOT_FOR_A_LAUNCH(SetParamGeneralize)
    DAVSIM_NOT_FOR_A_LAUNCH(LaunchWithZeroEleOutputTensors)

    davsim::operators::Functions davsim_functions;
    std::map<std::string, OpAICoreConfig> davsim_configs;
};

/// For operators that talk to other chips. Their kernels are refused where they do.
class OpMC2Def {
public:
    OpMC2Def& HcclGroup(const char* /*group*/) { return *this; }
    OpMC2Def& HcclGroup(const std::vector<const char*>& /*groups*/) { return *this; }
    DAVSIM_NOT_FOR_A_LAUNCH(HcclServerType)
};
enum class HcclServerType : uint8_t { AICPU, AICORE, CCU };

/// The same operator for the chip's CPU, or the host's. A launch takes the AI Core's.
class OpAICPUDef {
public:
    DAVSIM_NOT_FOR_A_LAUNCH(Engine)
    DAVSIM_NOT_FOR_A_LAUNCH(FlagPartial)
    DAVSIM_NOT_FOR_A_LAUNCH(FlagAsync)
    DAVSIM_NOT_FOR_A_LAUNCH(ComputeCost)
    DAVSIM_NOT_FOR_A_LAUNCH(OpKernelLib)
    DAVSIM_NOT_FOR_A_LAUNCH(KernelSo)
    DAVSIM_NOT_FOR_A_LAUNCH(FunctionName)
    DAVSIM_NOT_FOR_A_LAUNCH(UserDefined)
    DAVSIM_NOT_FOR_A_LAUNCH(ExtendCfgInfo)
};
using OpHostCPUDef = OpAICPUDef;

class OpDef {
public:
    explicit OpDef(const char* /*name*/) {}

    OpParamDef& Input(const char* name) { return davsim_ports.Input(name); }
    OpParamDef& Output(const char* name) { return davsim_ports.Output(name); }
    OpAttrDef& Attr(const char* name) { return davsim::operators::named(davsim_attributes, name); }
    OpAICoreDef& AICore() { return davsim_core; }
    OpMC2Def& MC2() { return collectives_; }
    OpAICPUDef& AICPU() { return on_cpu_; }
    OpHostCPUDef& HostCPU() { return on_cpu_; }
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
        davsim_core.davsim_functions.infer_shapes = function;
        return *this;
    }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
        davsim_core.davsim_functions.infer_types = function;
        return *this;
    }
    DAVSIM_NOT_FOR_A_LAUNCH(SetInferShapeRange)
    DAVSIM_NOT_FOR_A_LAUNCH(Comment)
    DAVSIM_NOT_FOR_A_LAUNCH(EnableFallBack)
    DAVSIM_NOT_FOR_A_LAUNCH(FormatMatchMode)

    OpAICoreConfig davsim_ports;
    std::list<OpAttrDef> davsim_attributes;
    OpAICoreDef davsim_core;

private:
    OpMC2Def collectives_;
    OpAICPUDef on_cpu_;
};

} // namespace ops

namespace davsim::operators {
DAVSIM_EXPORT bool add_definition(const char* name, ops::OpDef (*make)(const char* name));
DAVSIM_EXPORT bool add_config(const char* name, const char* soc, ops::OpAICoreConfig (*make)());
} // namespace davsim::operators

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class
#define OP_ADD(Name, ...)                                                                                              \
    [[maybe_unused]] static const bool DAVSIM_JOIN(davsim_definition_, __COUNTER__) =                                  \
        ::davsim::operators::add_definition(#Name, [](const char* name) -> ::ops::OpDef { return Name(name); });
// NOLINTEND(bugprone-macro-parentheses)
#define REGISTER_OP_AICORE_CONFIG(Name, soc, ...)                                                                      \
    [[maybe_unused]] static const bool DAVSIM_JOIN(davsim_config_, __COUNTER__) =                                      \
        ::davsim::operators::add_config(#Name, #soc, __VA_ARGS__)
