#include "compiler/compile/chip_warnings.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/config/architecture.h"
#include "compiler/compile/kernels.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

/// The calls whose pages say that the Ascend 310B lacks them, under their earlier names too. Left out are those that
/// the manual's own recipes for the chip need (SetFlag, WaitFlag, the event ids, GetTPipePtr, GetSysWorkSpacePtr),
/// names of which it has another form (DataCopy, Exp, ReduceSum, Ceil), and what the table of architectures refuses.
// clang-format off
constexpr std::string_view missing_on_310b[] = {
    "AddDeqRelu", "BilinearInterpolation", "Brcb", "CastDeq", "CastDequant", "GetAccVal", "GetCmpMask",
    "GetReduceMaxMinCount", "GetReduceRepeatMaxMinSpr", "GetReduceRepeatSumSpr", "SetCmpMask", "SetDeqScale",
    "SetPadValue",
    "SetAtomicMax", "SetAtomicMin", "IBSet", "IBWait", "InitDetermineComputeWorkspace", "NotifyNextBlock", "SyncAll",
    "WaitPreBlock", "GroupBarrier",
    "GetArchVersion", "GetDataBlockSizeInBytes", "GetProgramCounter", "GetSubBlockIdx", "GetSubBlockNum",
    "GetSystemCycle", "GetTaskRatio", "InitSocState", "GetCtrlSpr", "SetCtrlSpr", "GetSaturationFlag",
    "SetSaturationFlag", "GetICachePreloadStatus", "ICachePreLoad", "SetL2CacheHint",
    "CountBitsCntSameAsSignBit", "CountLeadingZero", "GetBitCount", "GetSFFValue", "ReadGmByPassDCache",
    "WriteGmByPassDCache", "ScalarCast", "ScalarCountLeadingZero", "ScalarGetCountOfValue", "ScalarGetSFFValue",
    "ToBfloat16", "ToFloat",
    "DumpAccChkPoint", "MetricsProfStart", "MetricsProfStop", "Trap", "GetUserWorkspace", "InitBufPool",
    "InitSpmBuffer", "ReadSpmBuffer", "WriteSpmBuffer", "ListTensorDesc", "LocalMemAllocator", "TBufPool",
    "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "ClampMax", "ClampMin", "Cos", "Cosh", "CumSum", "Digamma",
    "Erf", "Erfc", "Fmod", "Frac", "Lgamma", "Log", "Power", "Round", "Sign", "Sin", "Sinh", "Tan", "Tanh", "Trunc",
    "AdjustSoftMaxRes", "FasterGelu", "FasterGeluV2", "GeGLU", "Gelu", "LogSoftMax", "ReGlu", "Sigmoid", "Silu",
    "SoftmaxFlash", "SoftmaxFlashV3", "SwiGLU", "Swish",
    "BatchNorm", "DeepNorm", "GroupNorm", "LayerNorm", "LayerNormGrad", "LayerNormGradBeta", "Normalize", "RmsNorm",
    "WelfordFinalize", "WelfordUpdate",
    "Mean", "ReduceAll", "ReduceAny", "ReduceMean", "ReduceProd", "ReduceXorSum", "Sum", "Concat", "Extract", "Sort",
    "TopK",
    "Arange", "ArithProgression", "AscendAntiQuant", "AscendDequant", "AscendQuant", "BroadCast", "Broadcast",
    "DropOut", "Pad", "TransData", "UnPad",
    "AsyncGetTensorC", "GetBatchC", "GetBatchTensorC", "IterateBatch", "IterateNBatch", "SetBatchNum", "SetHF32",
    "SetSelfDefineData", "SetSubBlockIdx", "SetUserDefInfo", "SetWorkspace", "WaitGetTensorC", "WaitIterateAll",
    "WaitIterateBatch"};
// clang-format on

/// It has none of the C API either.
bool is_missing(std::string_view call) {
    return call.starts_with("asc_") || std::ranges::count(missing_on_310b, call) != 0;
}

/// Whether the test at `marker` guards more than a return, which a unified core rightly never takes.
bool guards_work(const TranslationUnit& unit, size_t marker) {
    if (unit[marker + 1] != "=") {
        return false;
    }
    size_t next = marker;
    while (next < unit.tokens().size() && unit[next] != ")") {
        ++next;
    }
    while (unit[next] == ")" || unit[next] == "{") {
        ++next;
    }
    return unit[next] != "return";
}

std::optional<SourceLocation> first_guard(std::span<const TranslationUnit* const> units) {
    for (const TranslationUnit* unit : units) {
        for (size_t i = 0; i < unit->tokens().size(); ++i) {
            if ((*unit)[i] == core_type_marker && guards_work(*unit, i)) {
                return unit->location(i);
            }
        }
    }
    return std::nullopt;
}

} // namespace

bool lacks_calls(Architecture architecture) { return architecture == Architecture::Ascend310B; }

std::vector<Warning> chip_warnings(Architecture architecture, std::span<const protocol::LibraryCall> calls,
                                   std::span<const TranslationUnit* const> units) {
    const config::ArchitectureRow& chip = config::row_of(architecture);
    std::vector<Warning> warnings;
    std::set<std::string> named;
    for (const protocol::LibraryCall& call : calls) {
        if (is_missing(call.name) && named.insert(call.name).second) {
            warnings.push_back({users_line(call.lines, units).value_or(call.lines.at(0)),
                                fmt::format("the vendor's manual says that {} lacks {}", chip.title, call.name),
                                "davsim runs it as on Atlas A2. Some of these marks are wrong: try it on the board"});
        }
    }
    if (const auto guard = chip.has(Feature::OneBuild) ? first_guard(units) : std::nullopt) {
        warnings.push_back(
            {*guard,
             fmt::format("ASCEND_IS_AIC and ASCEND_IS_AIV are both false on {}, so code behind them never runs",
                         chip.title),
             "one core does the Cube's work and the Vector unit's: leave the tests out"});
    }
    return warnings;
}

void print_warnings(const Program& program) {
    for (const Warning& warning : program.warnings) {
        fmt::print(stderr, "{}:{}: warning: {}\n", warning.line.file, warning.line.line, warning.message);
    }
}

} // namespace davsim::compile
