// Mmad: its parameters and the core's HF32 mode become one cube::Product.
#include "ascendc/mmad.h"

#include "runtime/api/cube/fields.h"

namespace davsim::ascendc {
namespace {

/// What the product is added to: zeros, the bias table, or what L0C holds.
cube::Start start_of(const AscendC::MmadParams& params, Address c, const Address* bias) {
    if (params.cmatrixInitVal && !params.isBias) {
        return cube::Start::Zero;
    }
    if (!bias) {
        return params.cmatrixSource ? cube::Start::Bias : cube::Start::Accumulate;
    }
    if (bias->memory != Memory::L0C) {
        return cube::Start::Bias;
    }
    if (bias->value != c.value) {
        unsupported("Mmad with a bias in L0C that is not the result itself", "put the bias in the bias table (C2)");
    }
    return cube::Start::Accumulate;
}

} // namespace

void set_hf32(bool enabled) {
    const LibraryCall call(LibraryCost::Call);
    core_state<ProductRegisters>().hf32 = enabled;
}

void set_hf32_ties_to_zero(bool to_zero) {
    const LibraryCall call(LibraryCost::Call);
    core_state<ProductRegisters>().ties_to_zero = to_zero;
}

} // namespace davsim::ascendc

namespace davsim::cube {

void ascendc_mmad(Address c, Address a, Address b, const Address* bias, OperandTypes types,
                  const AscendC::MmadParams& params, Form form) {
    const LibraryCall call;
    if ((types.a != types.b && !is_small_float(types.a)) || types.c != sum_type_of(types.a)) {
        unsupported("Mmad on this combination of element types",
                    "two operands of half, bfloat16_t or float give float; two of int8_t or int4b_t give int32_t");
    }
    if (form.scaled) {
        checked(Rule::MxDepth, params.k);
    }
    const auto side = [](uint16_t length) { return static_cast<uint16_t>(checked(Rule::MmadSide, length)); };
    mmad(c, a, b,
         {.type = types.a,
          .m = side(params.m),
          .n = side(params.n),
          .k = side(params.k),
          .start = ascendc::start_of(params, c, bias),
          .unit_flag = ascendc::unit_flag_field(params.unitFlag),
          .hf32 = core_state<ascendc::ProductRegisters>().hf32_mode(),
          .k_in_pairs = params.kDirectionAlign,
          .sparse = form.sparse,
          .saturate = ascendc::saturates_floats(),
          .b_type = types.b,
          .scaled = form.scaled,
          .row_in_fractals = form.row_in_fractals},
         bias ? *bias : Address{0, Memory::Bias});
}

} // namespace davsim::cube
