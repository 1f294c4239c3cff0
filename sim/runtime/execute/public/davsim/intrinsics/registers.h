// Vector functions, and the instructions that they run on registers. A register is a variable of the kernel's, and each
// instruction takes effect at once. Between `enter` and `leave` they add up to one instruction of the Vector pipe.
#pragma once

#include "davsim/intrinsics/vector.h"

namespace davsim::reg {

constexpr unsigned register_bytes = repeat_bytes;

/// A bit for each byte of a register.
struct ByteSet {
    uint64_t words[4];
};

struct Register {
    uint8_t bytes[register_bytes] = {};
    ByteSet undefined{{~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}}};
    uint32_t maker = 0; ///< Names the instruction that wrote it, which those that read it must wait for
};

/// A lane is active if the bit of its first byte is set.
struct Mask {
    ByteSet bits{};
    ByteSet undefined{{~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}}};
    uint32_t maker = 0;
    uint32_t leading_bytes = register_bytes; ///< No later lane is active, whatever the data
};

/// For unaligned loads and stores: the block around the address, which one access leaves for the next.
struct Remainder {
    uint8_t bytes[block_bytes] = {};
    uint32_t undefined = 0;
    int32_t address = -1;
    uint32_t count = 0; ///< Of bytes that wait to be stored
    uint32_t maker = 0;
};

/// How an operand is cut into lanes.
struct Form {
    DataType type = DataType::None;
    /// It is two registers, with the low and the high words of 64 lanes. Its masks are those of 32-bit lanes.
    bool is_pair = false;
};

/// The control register, as far as it bears on values.
struct Modes {
    bool saturates_floats = false;
    bool saturates_integers = true;
    bool casts_choose = false; ///< Each conversion says whether it saturates, in place of the first two
};

/// Starts a vector function. Calls may nest, and only the outermost counts. `frame` is an address on the caller's
/// stack. Gives false on a Cube core, which skips the function.
DAVSIM_EXPORT_AS(Vector) bool enter(Modes modes, const void* frame);
DAVSIM_EXPORT_AS(Vector) void leave();

/// `d` is the destination, and `a` and `b` are the sources.
enum class Op : uint8_t {
    // Lane by lane. Without `b`, the scalar stands in.
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Exp,
    Ln,
    Log2,
    Log10,
    Abs,
    Sqrt,
    Relu,
    LeakyRelu, ///< a if a > 0, else a * b
    Neg,
    AbsSub,
    ExpSub,
    MulAddDst,  ///< a * b + d, rounded once
    MulDstAdd,  ///< d * a + b, likewise
    ComplexAdd, ///< These four take the bits of complex numbers as U32 or U64
    ComplexSub,
    ComplexMul,
    ComplexDiv,
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,
    ShiftRight,
    Move,
    Fill,
    // Across lanes.
    Select,
    SpreadFirst,
    SpreadLast,
    CountUp,
    CountDown,
    Permute, ///< a[b]
    Squeeze,
    SqueezeCounted, ///< The next `store_counted` takes as many bytes
    Unsqueeze,
    PackLow,
    PackHigh,
    UnpackLow,
    UnpackHigh,
    Sum,
    Largest,
    Least,
    BlockSum,
    BlockLargest,
    BlockLeast,
    PairSum,
    Histogram,           ///< Of the 128 values from the scalar on
    CumulativeHistogram, ///< Likewise
    // With two results.
    Interleave,
    Deinterleave,
    MulWide,
};

struct Call {
    Op op = Op::Add;
    Form form;               ///< Of the destination
    Form source = form;      ///< Of `a`
    bool merges = false;     ///< Lanes that are masked off keep their values, and do not become 0
    bool subnormals = false; ///< Div, Exp, Sqrt and the logarithms do not take them for 0
    bool is_exact = false;   ///< The library refines the result, which takes time
};

/// A null mask has every lane. Types that the chip lacks stop the program.
DAVSIM_EXPORT_AS(Vector)
void compute(Call call, Register* d, const Register* a, const Register* b, const Mask* mask, uint64_t scalar = 0);
DAVSIM_EXPORT_AS(Vector)
void compute_two(Call call, Register* first, Register* second, const Register* a, const Register* b, const Mask* mask);
/// Of 32-bit integers: a + b + carry, or a + ~b + carry. Without `carry_in`, a + b or a - b.
DAVSIM_EXPORT_AS(Vector)
void add_with_carry(Call call, Mask* carry, Register* d, const Register* a, const Register* b, const Mask* carry_in,
                    const Mask* mask);

enum class Relation : uint8_t { Less, Greater, Equal, LessOrEqual, GreaterOrEqual, Unequal };
DAVSIM_EXPORT_AS(Vector)
void compare(Relation relation, Form form, Mask* d, const Register* a, const Register* b, const Mask* mask,
             uint64_t scalar = 0);

struct Conversion {
    Form to;
    Form from;
    Rounding rounding = Rounding::NearestEven;
    uint8_t place = 0; ///< Where the narrow element lies within the wide lane
    bool saturates = false;
    bool merges = false;
    bool is_hybrid = false; ///< HiF8's stochastic rounding comes first
};
/// Between the same types it rounds to whole numbers. The mask is the source's.
DAVSIM_EXPORT_AS(Vector) void convert(Conversion conversion, Register* d, const Register* a, const Mask* mask);
/// exp(a - b) in float, of the halves at `place` in each 32-bit lane.
DAVSIM_EXPORT_AS(Vector)
void exp_of_difference(unsigned place, Register* d, const Register* a, const Register* b, const Mask* mask);
/// a * scale, from float to the half at `place`.
DAVSIM_EXPORT_AS(Vector)
void scale_to_half(unsigned place, Register* d, const Register* a, float scale, const Mask* mask);

/// Every `step`th of the first `count` lanes.
DAVSIM_EXPORT_AS(Vector) void make_mask(Mask* d, unsigned lane_bytes, uint32_t count, unsigned step = 1);
/// From a bit for each lane.
DAVSIM_EXPORT_AS(Vector) void spread_mask(Mask* d, unsigned lane_bytes, uint64_t low, uint64_t high);
/// The same from the `part`th such string of bits in a register.
DAVSIM_EXPORT_AS(Vector) void extract_mask(Mask* d, unsigned lane_bytes, const Register* a, unsigned part);
/// And, Or, Xor, Not, Move, Select, or one of the packs and unpacks, on bits.
DAVSIM_EXPORT_AS(Vector) void combine_masks(Op op, Mask* d, const Mask* a, const Mask* b, const Mask* mask);
DAVSIM_EXPORT_AS(Vector)
void shuffle_masks(Op op, unsigned lane_bytes, Mask* first, Mask* second, const Mask* a, const Mask* b);

using Pointer = const volatile void*;

/// How the elements in UB map to lanes.
enum class Layout : uint8_t {
    Plain,
    Single,      ///< A load spreads one element, and a store takes the first lane
    Doubled,     ///< Each element fills two lanes
    EveryOther,  ///< Half of twice as many
    Halves,      ///< Each element is the low half of a lane
    Quarters,    ///< Or its low quarter
    Blocks,      ///< Each element fills a block
    Interleaved, ///< The even elements are one register's, and the odd ones another's
    Pair,        ///< The same for the words of a pair, with its mask
};
struct Distribution {
    Layout layout = Layout::Plain;
    uint8_t element_bytes = 1; ///< In UB
};

DAVSIM_EXPORT_AS(Vector) void load(Distribution distribution, Register* d, Register* second, Pointer from);
DAVSIM_EXPORT_AS(Vector)
void store(Distribution distribution, Pointer to, const Register* a, const Register* second, const Mask* mask);
DAVSIM_EXPORT_AS(Vector) void load_blocks(Form form, Register* d, Pointer from, uint32_t stride, const Mask* mask);
DAVSIM_EXPORT_AS(Vector) void store_blocks(Form form, Pointer to, const Register* a, uint32_t stride, const Mask* mask);
/// Plain, Doubled or EveryOther, of bits.
DAVSIM_EXPORT_AS(Vector) void load_mask(Layout layout, Mask* d, Pointer from);
DAVSIM_EXPORT_AS(Vector) void store_mask(Layout layout, Pointer to, const Mask* a);

struct Indexing {
    Form lanes;
    Form indices;
    uint8_t element_bytes = 0; ///< In UB, which may be less than a lane
};
DAVSIM_EXPORT_AS(Vector)
void gather(Indexing how, Register* d, Pointer base, const Register* indices, const Mask* mask);
DAVSIM_EXPORT_AS(Vector)
void scatter(Indexing how, Pointer base, const Register* a, const Register* indices, const Mask* mask);
DAVSIM_EXPORT_AS(Vector) void gather_blocks(Register* d, Pointer base, const Register* offsets, const Mask* mask);

DAVSIM_EXPORT_AS(Vector) void start_unaligned(Remainder* remainder, Pointer from);
/// It leaves the remainder ready for a load `step_bytes` further on.
DAVSIM_EXPORT_AS(Vector)
void load_unaligned(Form form, Register* d, Remainder* remainder, Pointer from, int64_t step_bytes);
/// What lies past the last whole block stays in the remainder.
DAVSIM_EXPORT_AS(Vector)
void store_unaligned(Form form, Pointer to, const Register* a, Remainder* remainder, uint64_t bytes);
/// A bit for each lane.
DAVSIM_EXPORT_AS(Vector)
void store_mask_unaligned(unsigned lane_bytes, Pointer to, const Mask* a, Remainder* remainder);
/// At the core's count of bytes past `base`, which then grows if it `advances`.
DAVSIM_EXPORT_AS(Vector) void store_counted(Pointer base, const Register* a, Remainder* remainder, bool advances);
DAVSIM_EXPORT_AS(Vector) void end_unaligned(Remainder* remainder);
DAVSIM_EXPORT_AS(Vector) void clear_count();
/// The scalar unit waits for the Vector pipe.
DAVSIM_EXPORT_AS(Vector) int64_t read_count();

/// Accesses to UB in a vector function.
struct Accesses {
    bool is_scalar = false;
    bool loads = false;
    bool stores = false;
};
DAVSIM_EXPORT_AS(Vector) void barrier(Accesses before, Accesses after);

} // namespace davsim::reg
