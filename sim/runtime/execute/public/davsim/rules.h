// How a library holds its caller to the rules of the vendor's manual. Their table is in execute/rules/table.cpp.
#pragma once

#include <initializer_list>
#include <string_view>

#include "davsim/intrinsics/core.h"

namespace davsim {

// clang-format off
enum class Rule : uint8_t {
    BurstCount, PaddedLength, PaddedWholeElements, PadMargin, WidePadValue, SliceOfWholeBursts,
    ToNzMatrices, ToNzRowStride, ToNzStripStride, ToNzMatrixStride,
    ToNdMatrices, ToNdColumns, ToNdStripStride, ToNdMatrixStride, DistinctDestinations, AtomicType,
    MaskOf16Bits, MaskOf32Bits, DestinationBlockStride, CopyRepeatStride, ShiftOf16Bits, ShiftOf32Bits, ScalarCastMode,
    CastThatRounds, CastThatIsExact, SelectBitsAddress, SelectBitsApart, SelectBitsKept,
    BlockListAddress, TransposeChannels, TransposePlane, TransposePlaneBytes, InterpolationStride,
    MergeLength, MergeListAddress, MergeValidBits, MergeRepeats,
    GivenSpace, SpareSpace, StackIsFree, PoolBuffers, WelfordLength, WelfordParts, SoftmaxV3Rows,
    ResultsApart, FunctionDomain,
    MmadSide, FixpipeColumns, FixpipeNzColumns, FixpipeSplitColumns, SplitWithoutUnitFlag, FixpipeScale,
    MxDepth, BlockLoadSteps, BiasUnits, UbRowBytes, SplitRows, SplitColumns, SplitIsPlain, RowStepWithoutUnitFlag,
    ImageSide, WindowStride, WindowStartBytes, ImageBoundary,
    MatmulTranspose, MatmulShapeFirst, MatmulEnded, MatmulResult, MatmulWorkspace, MatmulPromise, MatmulStartFlag,
    MatmulApartFromGroups, MatmulSystemSpace, MatmulLeftOut, MatmulRowLength, MatmulWholeBlocks, MatmulSteps,
    MatmulBatchInL1, MatmulOffered,
    BarrierPipe, SignalPipe, SignalKernelType, SignalModeInTurn, SignalModeReceived, SignalApartFromSyncAll,
};
// clang-format on

/// Reports a value that is outside the rule's bounds. Gives it back as the chip takes it, wrapped if need be.
DAVSIM_EXPORT_AS(Query) uint64_t checked(Rule rule, uint64_t value);

/// For a rule that has no bounds, and either holds or does not.
DAVSIM_INLINE void check_rule(Rule rule, bool holds) {
    if (!holds) {
        checked(rule, 0);
    }
}

/// Reports that a rule is broken. The particulars take the places of the `{}` in its message.
DAVSIM_EXPORT void report_breach(Rule rule, std::initializer_list<std::string_view> particulars);

/// As `Padding::bits`: nothing has set a value, so the padding is undefined.
constexpr uint64_t unset_padding = 0xCDCDCDCDCDCDCDCD;

/// The bytes of UB that an operand of a high-level function covers. One that is absent has none.
struct OperandBytes {
    uint64_t offset = 0;
    uint64_t count = 0;
};

/// At the entry of a high-level function that computes in `type`: reports operands that may not share their bytes.
DAVSIM_EXPORT void check_overlap(const char* function, DataType type, OperandBytes destination,
                                 std::initializer_list<OperandBytes> sources, OperandBytes temporary = {});

/// Reports two results of one function that share bytes.
DAVSIM_EXPORT void check_results_apart(const char* function, std::initializer_list<OperandBytes> results);

/// Reports a defined element of the source that is outside the function's domain, if the manual gives it one.
DAVSIM_EXPORT void check_domain(const char* function, DataType type, OperandBytes source);

/// After `check_overlap`: the running function may work in this source, which is then undefined unless it is a result.
DAVSIM_EXPORT void note_source_reused(OperandBytes source);

/// The running function works in these bytes. They are undefined after it, unless they hold one of its operands.
DAVSIM_EXPORT void note_temporary_use(OperandBytes bytes);

/// The stack is handed out: the UB above all buffers, which the kernel gets from PopStackBuffer.
DAVSIM_EXPORT void note_stack_taken(OperandBytes stack);

/// While an object of this class exists, instructions are a library's own steps. An overlap among their operands is
/// then not held against the caller.
class OwnSteps {
public:
    DAVSIM_EXPORT OwnSteps();
    DAVSIM_EXPORT ~OwnSteps();
    OwnSteps(const OwnSteps&) = delete;
    OwnSteps& operator=(const OwnSteps&) = delete;
};

} // namespace davsim
