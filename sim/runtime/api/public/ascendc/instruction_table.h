// The Vector unit's regular instructions, each with its three spellings: Ascend C's, which is also its VectorOp, the
// compiler's raw intrinsic, and the C API's. Each spelling's header expands these rows into its own overloads.
#pragma once

// clang-format off
#define DAVSIM_UNARY_ROWS(Row)                                                                                         \
    Row(Exp, vexp, asc_exp)                                                                                            \
    Row(Ln, vln, asc_log)                                                                                              \
    Row(Abs, vabs, asc_abs)                                                                                            \
    Row(Sqrt, vsqrt, asc_sqrt)                                                                                         \
    Row(Rsqrt, vrsqrt, asc_rsqrt)                                                                                      \
    Row(Reciprocal, vrec, asc_rcp)                                                                                     \
    Row(Relu, vrelu, asc_relu)                                                                                         \
    Row(Not, vnot, asc_not)

#define DAVSIM_BINARY_ROWS(Row)                                                                                        \
    Row(Add, vadd, asc_add)                                                                                            \
    Row(Sub, vsub, asc_sub)                                                                                            \
    Row(Mul, vmul, asc_mul)                                                                                            \
    Row(Div, vdiv, asc_div)                                                                                            \
    Row(Max, vmax, asc_max)                                                                                            \
    Row(Min, vmin, asc_min)                                                                                            \
    Row(And, vand, asc_and)                                                                                            \
    Row(Or, vor, asc_or)                                                                                               \
    Row(AddRelu, vaddrelu, asc_add_relu)                                                                               \
    Row(SubRelu, vsubrelu, asc_sub_relu)                                                                               \
    Row(FusedMulAdd, vmadd, asc_mul_add)                                                                               \
    Row(MulAddRelu, vmaddrelu, asc_mul_add_relu)

#define DAVSIM_WITH_SCALAR_ROWS(Row)                                                                                   \
    Row(Adds, vadds, asc_add_scalar)                                                                                   \
    Row(Muls, vmuls, asc_mul_scalar)                                                                                   \
    Row(Maxs, vmaxs, asc_max_scalar)                                                                                   \
    Row(Mins, vmins, asc_min_scalar)                                                                                   \
    Row(LeakyRelu, vlrelu, asc_leakyrelu)                                                                              \
    Row(ShiftLeft, vshl, asc_shiftleft)                                                                                \
    Row(ShiftRight, vshr, asc_shiftright)

// Ascend C chooses among the rest by an argument, so their rows start with its value.

/// The CMPMODE, and the end of both other names.
#define DAVSIM_COMPARISON_ROWS(Row) Row(LT, lt) Row(GT, gt) Row(EQ, eq) Row(LE, le) Row(GE, ge) Row(NE, ne)

/// The ReduceType and the lanes that give one result.
#define DAVSIM_REDUCTION_ROWS(Row)                                                                                     \
    Row(SUM, Block, vcgadd, asc_datablock_reduce_sum)                                                                  \
    Row(MAX, Block, vcgmax, asc_datablock_reduce_max)                                                                  \
    Row(MIN, Block, vcgmin, asc_datablock_reduce_min)                                                                  \
    Row(SUM, Pair, vcpadd, asc_pair_reduce_sum)

/// The end of a conversion's name gives its RoundMode.
#define DAVSIM_ROUNDED_ROWS(Row, From, To, raw, c_name)                                                                \
    Row(From, To, RINT, raw##r, c_name##_rn)                                                                           \
    Row(From, To, FLOOR, raw##f, c_name##_rd)                                                                          \
    Row(From, To, CEIL, raw##c, c_name##_ru)                                                                           \
    Row(From, To, ROUND, raw##a, c_name##_rna)                                                                         \
    Row(From, To, TRUNC, raw##z, c_name##_rz)
#define DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, From, To, raw, c_name)                                                       \
    Row(From, To, NONE, raw, c_name) DAVSIM_ROUNDED_ROWS(Row, From, To, raw, c_name)

#define DAVSIM_CONVERSION_ROWS(Row)                                                                                    \
    Row(I4, F16, NONE, vconv_s42f16, asc_int42half)                                                                    \
    Row(I8, F16, NONE, vconv_s82f16, asc_int82half)                                                                    \
    Row(U8, F16, NONE, vconv_u82f16, asc_uint82half)                                                                   \
    Row(I16, F32, NONE, vconv_s162f32, asc_int162float)                                                                \
    Row(I32, I16, NONE, vconv_s322s16, asc_int322int16)                                                                \
    Row(I32, I64, NONE, vconv_s322s64, asc_int322int64)                                                                \
    Row(I32, F16, NONE, vconv_deq, asc_deq_int322half)                                                                 \
    Row(I64, I32, NONE, vconv_s642s32, asc_int642int32)                                                                \
    Row(F16, F32, NONE, vconv_f162f32, asc_half2float)                                                                 \
    Row(Bf16, F32, NONE, vconv_bf162f32, asc_bfloat162float)                                                           \
    Row(F32, F16, ODD, vconv_f322f16o, asc_float2half_ro)                                                              \
    DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, I16, F16, vconv_s162f16, asc_int162half)                                         \
    DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, I32, F32, vconv_s322f32, asc_int322float)                                        \
    DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, F16, I4, vconv_f162s4, asc_half2int4)                                            \
    DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, F16, I8, vconv_f162s8, asc_half2int8)                                            \
    DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, F16, U8, vconv_f162u8, asc_half2uint8)                                           \
    DAVSIM_PLAIN_OR_ROUNDED_ROWS(Row, F32, F16, vconv_f322f16, asc_float2half)                                         \
    DAVSIM_ROUNDED_ROWS(Row, I64, F32, vconv_s642f32, asc_int642float)                                                 \
    DAVSIM_ROUNDED_ROWS(Row, F16, I16, vconv_f162s16, asc_half2int16)                                                  \
    DAVSIM_ROUNDED_ROWS(Row, F16, I32, vconv_f162s32, asc_half2int32)                                                  \
    DAVSIM_ROUNDED_ROWS(Row, Bf16, I32, vconv_bf162s32, asc_bfloat162int32)                                            \
    DAVSIM_ROUNDED_ROWS(Row, F32, I16, vconv_f322s16, asc_float2int16)                                                 \
    DAVSIM_ROUNDED_ROWS(Row, F32, I32, vconv_f322s32, asc_float2int32)                                                 \
    DAVSIM_ROUNDED_ROWS(Row, F32, I64, vconv_f322s64, asc_float2int64)                                                 \
    DAVSIM_ROUNDED_ROWS(Row, F32, Bf16, vconv_f322bf16, asc_float2bfloat16)                                            \
    DAVSIM_ROUNDED_ROWS(Row, F32, F32, vconv_f322f32, asc_float2float)

/// CastDeq: whether each lane has its own scale, and whether it fills the upper half of each block.
#define DAVSIM_DEQUANTIZATION_ROWS(Row)                                                                                \
    Row(false, false, vconv_deqs162b8l, asc_deq_int162b8_l)                                                            \
    Row(false, true, vconv_deqs162b8h, asc_deq_int162b8_h)                                                             \
    Row(true, false, vconv_vdeqs162b8l, asc_vdeq_int162b8_l)                                                           \
    Row(true, true, vconv_vdeqs162b8h, asc_vdeq_int162b8_h)

/// The type of an atomic store, and the end of both other names.
#define DAVSIM_ATOMIC_TYPE_ROWS(Row)                                                                                   \
    Row(F32, f32, float) Row(F16, f16, float16) Row(Bf16, bf16, bfloat)                                                \
    Row(I32, s32, int) Row(I16, s16, int16) Row(I8, s8, int8)
// clang-format on
