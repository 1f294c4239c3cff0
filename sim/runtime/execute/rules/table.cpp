// The rules, one to a row. A parameter's range has no row if its own type enforces it (see `narrow`), or if no memory
// is large enough to break it.
#include "runtime/execute/rules/table.h"

#include <algorithm>

#include "common/base/names.h"

namespace davsim::execute {
namespace rule_table {
namespace {

using enum Breach;
using enum Fault;
using enum Rule;

constexpr std::optional<Bounds> condition;
constexpr Bounds field_of(unsigned bits) { return {.most = (uint64_t{1} << bits) - 1}; }
constexpr Bounds multiple_of(uint64_t step) { return {.multiple = step}; }

constexpr std::optional<CoreKind> any_core;
constexpr CoreKind vector_core = CoreKind::Vector;
constexpr CoreKind cube_core = CoreKind::Cube;

constexpr std::string_view split = "split the work into several calls";
constexpr std::string_view pad_page = "DataCopyPad（GMToUB非对齐数据搬运）";
constexpr std::string_view to_nz_page = "DataCopy（GMToL1随路转换-ND2NZ搬运）";
constexpr std::string_view to_nd_page = "DataCopy（UBToGM随路转换NZ2ND搬运）";
constexpr std::string_view fixpipe_page = "Fixpipe（L0C到GM数据搬运）";
constexpr std::string_view to_ub_page = "Fixpipe（L0C到UB数据搬运）";
constexpr std::string_view flag_page = "CrossCoreSetFlag(ISASI)";
constexpr std::string_view space_page = "如何使用Kernel侧临时空间";
constexpr std::string_view one_repeat = "a mask covers one repeat: give more repeats, or use the form with a count";

// clang-format off
constexpr RuleRow rules[] = {
    {BurstCount, "blockCount", field_of(12), Wraps, Truncated, any_core, split, "DataCopy（GM与UB高维切分数据搬运）"},
    {PaddedLength, "blockLen", field_of(21), Wraps, Truncated, any_core, split, pad_page},
    {PaddedWholeElements, "DataCopyPad's blockLen is not a whole number of elements", condition, Tolerated, Misaligned,
     vector_core, "blockLen counts bytes: multiply by the element's size", pad_page},
    {PadMargin, "DataCopyPad's padding on one side, in bytes,", Bounds{0, 32}, Stops, Truncated, any_core,
     "the paddings count elements, not bytes", pad_page},
    {WidePadValue, "DataCopyPad cannot pad with a 64-bit value whose halves differ", condition, Wrong, Unsupported,
     vector_core, "pad with 0, and write the value afterwards", pad_page},
    {SliceOfWholeBursts, "a SliceInfo's bursts do not end at its endIndex, so the rest is not copied", condition,
     Tolerated, Truncated, vector_core, "endIndex is the last element of the last burst", "DataCopy（GM与UB切片数据搬运）"},
    {ToNzMatrices, "ndNum", field_of(12), Wraps, Truncated, any_core, split, to_nz_page},
    {ToNzRowStride, "srcDValue", Bounds{1, 65535}, Tolerated, Unsupported, any_core,
     "give the length of a row of the source", to_nz_page},
    {ToNzStripStride, "dstNzC0Stride", Bounds{1, 16384}, Tolerated, Unsupported, any_core,
     "give the rows of the destination, rounded up to 16", to_nz_page},
    {ToNzMatrixStride, "dstNzMatrixStride into L1", Bounds{0, 16384}, Tolerated, Unsupported, cube_core,
     "copy the matrices one by one", to_nz_page},
    {ToNdMatrices, "ndNum", Bounds{0, 4095}, Tolerated, Unsupported, vector_core, split, to_nd_page},
    {ToNdColumns, "dValue", Bounds{0, 8192, 16}, Wrong, Misaligned, vector_core,
     "copy whole strips of 16 columns, and the rest with DataCopyPad", to_nd_page},
    {ToNdStripStride, "srcNStride", Bounds{0, 4096}, Tolerated, Unsupported, vector_core, split, to_nd_page},
    {ToNdMatrixStride, "srcNdMatrixStride", Bounds{1, 512}, Tolerated, Unsupported, vector_core,
     "it counts fractals of 16 x 16 elements", to_nd_page},
    {DistinctDestinations, "this transfer writes some bytes more than once, in an order that the chip leaves open",
     condition, Tolerated, Overlap, any_core, "make each stride of the destination as long as what it steps over",
     fixpipe_page},
    {AtomicType, "this copy of {} is atomic in {}, so the chip combines its bits as numbers of that type", condition,
     Tolerated, Unsupported, any_core, "give SetAtomicAdd, or its kin, the tensor's type", "SetAtomicAdd"},

    {MaskOf16Bits, "the mask for 16-bit elements", Bounds{0, 128}, Tolerated, Truncated, vector_core, one_repeat, "掩码"},
    {MaskOf32Bits, "the mask for 32-bit elements", Bounds{0, 64}, Tolerated, Truncated, vector_core, one_repeat, "掩码"},
    {DestinationBlockStride, "dstBlkStride", Bounds{1, 65535}, Tolerated, Unsupported, vector_core,
     "give the destination a block stride of 1 or more", "Brcb"},
    {CopyRepeatStride, "Copy's repeat stride", field_of(12), Wraps, Truncated, vector_core, split,
     "Copy（UBToUB掩码式高维数据搬运）"},
    {ShiftOf16Bits, "the shift of 16-bit elements", Bounds{0, 16}, Wrong, Unsupported, vector_core,
     "shift by no more than the element's width, and never by a negative number", "ShiftLeft"},
    {ShiftOf32Bits, "the shift of 32-bit elements", Bounds{0, 32}, Wrong, Unsupported, vector_core,
     "shift by no more than the element's width, and never by a negative number", "ShiftLeft"},
    {ScalarCastMode, "ScalarCast lacks these types with this round mode, and gives 0 on the chip", condition, Wrong,
     Unsupported, any_core,
     "it takes float to half with CAST_ODD, and to int32_t with CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND",
     "Cast（float转half-int32_t）"},
    {CastThatRounds, "The chip has no Cast from {} to {} with CAST_{}", condition, Wrong, Unsupported, vector_core,
     "use CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC", "Cast"},
    {CastThatIsExact, "The chip has no Cast from {} to {} with CAST_{}", condition, Wrong, Unsupported, vector_core,
     "use CAST_NONE", "Cast"},
    {SelectBitsAddress, "the address of Select's bits", multiple_of(32), Wrong, Misaligned, any_core,
     "start the bits on a multiple of 32 B: pad each row of them to that size", "Select"},
    {SelectBitsApart, "Select has a destination that overlaps its bits, which the vendor's manual forbids", condition,
     Tolerated, Overlap, any_core, "give the bits a tensor of their own", "Select"},
    {SelectBitsKept, "Select overwrites bits that a later repeat still needs", condition, Wrong, Overlap, any_core,
     "give the bits a tensor of their own", "Select"},
    {BlockListAddress, "the distance in bytes between two addresses of TransDataTo5HD", multiple_of(32), Wrong,
     Misaligned, any_core, "start every entry of both lists on a multiple of 32 B", "TransDataTo5HD"},
    {TransposeChannels, "Transpose's cSize", Bounds{0, 4095}, Wrong, Truncated, vector_core, split, "Transpose"},
    {TransposePlane, "Transpose's hSize * wSize", Bounds{0, 4095}, Tolerated, Unsupported, vector_core, split,
     "Transpose"},
    {TransposePlaneBytes, "the size in bytes of Transpose's hSize * wSize", multiple_of(32), Wrong, Misaligned,
     any_core, "pad each plane to a multiple of 32 B", "Transpose"},
    {InterpolationStride, "vROffset", Bounds{128, 65520, 16}, Wrong, Misaligned, vector_core,
     "put each vertical repeat's results in whole blocks of their own", "BilinearInterpolation(ISASI)"},
    {MergeLength, "elementLengths", field_of(12), Wraps, Truncated, any_core, split, "MrgSort"},
    {MergeListAddress, "the distance in bytes between two lists of MrgSort", multiple_of(8), Wrong, Misaligned,
     any_core, "start each list on a record: GetSortOffset gives its place", "MrgSort"},
    {MergeValidBits, "MrgSort's validBit is not 3, 7 or 15", condition, Tolerated, Unsupported, vector_core,
     "merge the first two, three or four lists, and copy a single one", "MrgSort"},
    {MergeRepeats, "MrgSort repeats only over four neighbouring lists of one length that are merged to their ends, so "
     "this one runs once", condition, Tolerated, Unsupported, any_core, "call MrgSort once for each merge", "MrgSort"},

    {GivenSpace, "{} needs at least {} bytes of temporary space, and its temporary tensor has {}", condition, Stops,
     Capacity, any_core, "pass a larger temporary tensor; the function's host call for temporary sizes gives the range",
     space_page},
    {SpareSpace, "{} needs at least {} bytes of temporary space, and {} bytes of UB are unallocated", condition, Stops,
     Capacity, any_core, "make the kernel's buffers smaller, or pass a temporary tensor", space_page},
    {StackIsFree, "this call takes the UB that an earlier PopStackBuffer gave, and data there is overwritten before it "
     "is read", condition, Wrong, Overlap, any_core,
     "keep that data in a TBuf: every PopStackBuffer, and every function without a temporary tensor, gets the same "
     "bytes", "PopStackBuffer"},
    {PoolBuffers, "this is buffer {} of a TBufPool that keeps track of {}", condition, Tolerated, Capacity, any_core,
     "raise bufIDSize, the pool's second template argument", "TBufPool构造函数"},
    {WelfordLength, "the size in bytes of abLength", multiple_of(32), Tolerated, Misaligned, any_core,
     "round abLength up", "WelfordUpdate"},
    {WelfordParts, "headCountLength and tailCountLength do not add up to abLength", condition, Tolerated, Unsupported,
     any_core, "count each lane in one of the two", "WelfordFinalize"},
    {SoftmaxV3Rows, "the number of SoftmaxFlashV3's rows", multiple_of(8), Tolerated, Misaligned, any_core,
     "pad the matrix with rows", "SoftmaxFlashV3"},
    {ResultsApart, "two results of {} share their bytes, so one overwrites the other", condition, Tolerated, Overlap,
     any_core, "give each result a tensor of its own, unless it is never read", "通用说明和约束"},
    {FunctionDomain, "{} is given {}, and outside {} to {} its result on the chip is not valid", condition, Tolerated,
     Unsupported, vector_core, "clamp or reduce the source first; this is harmless in padding", "the function's own"},

    {MmadSide, "Mmad's m, n or k", field_of(12), Wraps, Truncated, any_core, split, "Mmad"},
    {FixpipeColumns, "nSize", field_of(12), Wraps, Truncated, any_core, split, fixpipe_page},
    {FixpipeNzColumns, "nSize of a result in NZ", multiple_of(16), Tolerated, Misaligned, cube_core,
     "round it up", fixpipe_page},
    {FixpipeSplitColumns, "nSize with a channel split", multiple_of(8), Tolerated, Misaligned, cube_core,
     "round it up", fixpipe_page},
    {SplitWithoutUnitFlag, "a channel split cannot have a unit flag", condition, Tolerated, Unsupported, cube_core,
     "order Mmad and Fixpipe with an M_FIX flag", "F32-Channel-Split"},
    {FixpipeScale, "the FixPipe's scale is infinite, NaN or subnormal", condition, Wrong, Unsupported, cube_core,
     "give the bits of a float, and not its value as an integer", fixpipe_page},
    {MxDepth, "MmadMx's k", multiple_of(64), Wrong, Misaligned, cube_core,
     "round it up, and fill the operands with zeros", "MmadMx"},
    {BlockLoadSteps, "a step of LoadData", field_of(8), Wraps, Truncated, cube_core, split, "LoadData_2D_V2"},
    {BiasUnits, "blockLen into the bias table", multiple_of(2), Tolerated, Misaligned, cube_core,
     "round it up", "DataCopy（L1ToBiasTable-Buffer数据搬运）"},
    {UbRowBytes, "the length in bytes of a row that Fixpipe writes to UB", multiple_of(32), Tolerated, Misaligned,
     cube_core, "round nSize up, or mSize for a column-major result", to_ub_page},
    {SplitRows, "mSize with dualDstCtl 1", multiple_of(2), Wrong, Misaligned, cube_core, "round it up", to_ub_page},
    {SplitColumns, "nSize with dualDstCtl 2", multiple_of(32), Wrong, Misaligned, cube_core, "round it up", to_ub_page},
    {SplitIsPlain, "a Fixpipe to both Vector cores cannot convert or rectify", condition, Wrong, Unsupported, cube_core,
     "send each its half, with subBlockId", to_ub_page},
    {RowStepWithoutUnitFlag, "a srcNzC0Stride other than 1 cannot have a unit flag", condition, Wrong, Unsupported,
     cube_core, "order Mmad and Fixpipe with an M_FIX flag", to_ub_page},
    {ImageSide, "l1H or l1W", Bounds{0, 32767}, Wrong, Truncated, cube_core, split, "LoadData_3D"},
    {WindowStride, "strideW or strideH", field_of(6), Wraps, Truncated, cube_core, split, "LoadData_3D"},
    {WindowStartBytes, "kStartPt, in bytes,", multiple_of(32), Wrong, Misaligned, cube_core,
     "start at a fractal's first column", "LoadData_3D"},
    {ImageBoundary, "SetLoadDataBoundary's value", Bounds{1024, UINT32_MAX}, Wrong, Unsupported, cube_core,
     "give 0 for no boundary", "SetLoadDataBoundary"},

    {MatmulTranspose, "this Matmul operand is given as transposed, but its MatmulType has no ISTRANS, and the "
     "manual promises no right result", condition, Tolerated, Unsupported, any_core,
     "give true as the fourth argument of its MatmulType", "SetTensorA"},
    {MatmulShapeFirst, "SetOrgShape comes after the operands of its product, and the manual wants it before", condition,
     Tolerated, Unsupported, any_core, "call it before SetTensorA and SetTensorB", "SetOrgShape"},
    {MatmulEnded, "this Matmul object starts a product while another still holds the Cube's buffers", condition,
     Tolerated, Unsupported, any_core, "call End on the other object first", "End"},
    {MatmulResult, "GetTensorC finds no result in L0C", condition, Stops, Uninitialized, any_core,
     "call it once after each Iterate that gave true", "GetTensorC"},
    {MatmulWorkspace, "Iterate<false> has no workspace for the results that are on their way to UB", condition, Wrong,
     Uninitialized, any_core, "call SetWorkspace first, with room for singleCoreM x singleCoreN elements",
     "SetWorkspace"},
    {MatmulPromise, "this waits for a signal that no Matmul call has asked the Cube core for, so the chip hangs",
     condition, Stops, Deadlock, any_core, "wait once for each IterateAll<false> whose waitIterateAll is true",
     "WaitIterateAll"},
    {MatmulStartFlag, "REGIST_MATMUL_OBJ waits on cross-core flag 15 for the Cube core to start, and this kernel uses "
     "that flag before it", condition, Wrong, FlagMisuse, any_core, "give the kernel's own flag an id from 8 to 10",
     "REGIST_MATMUL_OBJ"},
    {MatmulApartFromGroups, "a GroupBarrier cannot be used with REGIST_MATMUL_OBJ", condition, Tolerated, Unsupported,
     any_core, "order the cores with SyncAll or cross-core flags", "GroupBarrier构造函数"},
    {MatmulSystemSpace, "Matmul passes its requests through the system's workspace, which is null or too small for "
     "them", condition, Wrong, OutOfBounds, any_core,
     "allocate GetLibApiWorkSpaceSize bytes, and pass them as the kernel's workspace", "REGIST_MATMUL_OBJ"},
    {MatmulLeftOut, "the Cube core does not carry out {}, because this MatmulConfig's {} compiles it out", condition,
     Wrong, Unsupported, any_core, "leave that field at its default", "MatmulConfig"},
    {MatmulRowLength, "a row of this Matmul's {} has {} elements, and a copy into L1 steps over at most 65535",
     condition, Wrong, Truncated, any_core, "set intrinsicsCheck in the MatmulConfig", "MatmulConfig"},
    {MatmulWholeBlocks, "a basic-block Matmul has no tails, and this core's {} is no multiple of its base block",
     condition, Wrong, Misaligned, any_core, "use CFG_NORM or CFG_MDL, or pad the matrices", "GetBasicConfig"},
    {MatmulSteps, "with MDL, {} may exceed 1 only where one load of {} spans K", condition, Wrong, Unsupported, any_core,
     "set it to 1, or raise that operand's step along K", "TCubeTiling结构体"},
    {MatmulBatchInL1, "this batch holds {} B of A and B in L1 at once, and L1 has {} B", condition, Wrong, Capacity,
     any_core, "take fewer matrices in a call, or use LayoutMode::NORMAL with the batchMode that fits", "IterateBatch"},
    {MatmulOffered, "the manual does not allow a Matmul with {}", condition, Tolerated, Unsupported, any_core,
     "davsim computes the product, but the chip's library need not", "MatmulConfig, TCubeTiling结构体 and IterateBatch"},

    {BarrierPipe, "there is no PipeBarrier on PIPE_S", condition, Tolerated, Unsupported, any_core,
     "leave it out: the scalar unit runs in order", "PipeBarrier(ISASI)"},
    {SignalPipe, "a cross-core flag cannot be set from PIPE_S or PIPE_ALL", condition, Tolerated, Unsupported, any_core,
     "name the pipe that wrote the data, such as PIPE_MTE3 or PIPE_FIX", flag_page},
    {SignalKernelType, "this kernel is declared for one kind of core alone, and the manual says that the chip then "
     "passes no cross-core flags", condition, Tolerated, FlagMisuse, any_core,
     "declare it __mix__(0, 1) or __mix__(1, 0), or give it KERNEL_TYPE_MIX_AIV_1_0 or KERNEL_TYPE_MIX_AIC_1_0",
     flag_page},
    {SignalModeInTurn, "cross-core flag {} is in use in modes {} and {} at once, so a wait for one can take the signal "
     "of the other", condition, Wrong, FlagMisuse, any_core, "give each mode an id of its own", flag_page},
    {SignalModeReceived, "cross-core flag {} changes to mode {} while its set in mode 2 may not have been waited for",
     condition, Tolerated, FlagMisuse, any_core, "give each mode an id of its own", flag_page},
    {SignalApartFromSyncAll, "this core sets one cross-core flag both itself and in SyncAll, so either could end the "
     "other's wait", condition, Tolerated, FlagMisuse, any_core, "leave the flags 11 to 14 to SyncAll", "SyncAll"},
};
// clang-format on
static_assert(std::size(rules) == index_of(SignalApartFromSyncAll) + 1);
static_assert(std::ranges::is_sorted(rules, {}, &RuleRow::rule));

constexpr OverlapRow instructions[] = {
    {"Add", InPlace::Accumulates},     {"Sub", InPlace::Accumulates},  {"Mul", InPlace::Accumulates},
    {"Max", InPlace::Accumulates},     {"Min", InPlace::Accumulates},  {"AddRelu", InPlace::Accumulates},
    {"SubRelu", InPlace::Accumulates}, {"Brcb", InPlace::Forbidden},   {"Gather", InPlace::Forbidden},
    {"Gatherb", InPlace::Forbidden},   {"Sort32", InPlace::Forbidden}, {"MrgSort", InPlace::Forbidden},
};

/// Those that are wrong build a part of the result in the destination, and then read the source again.
constexpr OverlapRow functions[] = {
    {"Silu", InPlace::Wrong},
    {"Swish", InPlace::Wrong},
    {"Sign", InPlace::Wrong},
    {"Transpose between NCHW and NHWC", InPlace::Wrong},
    {"SwiGLU", InPlace::WrongInFloat},
    {"Frac", InPlace::WrongInFloat},
    {"Power", InPlace::WrongForNegativeFloats},
    {"RmsNorm, over gamma,", InPlace::WrongInFloat},
    {"Round", InPlace::Allowed},
    {"Trunc", InPlace::Allowed},
    {"Gelu", InPlace::Allowed},
    {"FasterGelu", InPlace::Allowed},
    {"FasterGeluV2", InPlace::Allowed},
    {"SoftMax", InPlace::Allowed},
    {"SimpleSoftMax", InPlace::Allowed},
    {"SoftmaxFlash", InPlace::Allowed},
    {"SoftmaxFlashV2", InPlace::Allowed},
    {"SoftmaxFlashV3", InPlace::Allowed},
    {"SoftmaxGrad", InPlace::Allowed},
    {"SoftmaxGradFront", InPlace::Allowed},
    {"LayerNorm", InPlace::Allowed},
    {"RmsNorm", InPlace::Allowed},
};

/// The manual also leaves out Atanh within 0.001 of 0, where only its relative error grows.
constexpr DomainRow domains[] = {
    {"Asin", -1, 1},          {"Acos", -1, 1},        {"Atanh", -0.99F, 0.99F}, {"Acosh", 1, 65504},
    {"Asinh", -65504, 65504}, {"Sin", -65504, 65504}, {"Cos", -65504, 65504},   {"Tan", -65504, 65504},
    {"ReduceAny", 0, 1},      {"ReduceAll", 0, 1},
};

} // namespace
} // namespace rule_table

std::span<const RuleRow> rule_rows() { return rule_table::rules; }
std::span<const OverlapRow> instruction_overlap_rows() { return rule_table::instructions; }
std::span<const OverlapRow> function_overlap_rows() { return rule_table::functions; }
std::span<const DomainRow> domain_rows() { return rule_table::domains; }

InPlace in_place_rule(std::span<const OverlapRow> rows, std::string_view call, InPlace without_row) {
    const auto row = std::ranges::find(rows, call, &OverlapRow::call);
    return row == rows.end() ? without_row : row->in_place;
}

} // namespace davsim::execute
