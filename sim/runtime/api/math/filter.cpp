// The high-level Select and DropOut, which keep or replace each element as a mask says. A mask with an element for each
// is compared with 0 first. A mask of bits goes straight to the Select instruction.
#include "ascendc/filter.h"

#include "runtime/api/math/formula.h"
#include "runtime/api/math/operands.h"

namespace davsim::ascendc {
namespace {

/// Whether each element of a mask is 0, or is not. Narrow ones become floats, since those are what the unit compares.
Condition mask_is(Formula& formula, const MathOperand& mask, uint64_t pitch_elements, bool zero) {
    const unsigned bits = bits_of(mask.type);
    const DataType stored = bits == 8 ? DataType::U8 : bits == 16 ? DataType::I16 : DataType::I32;
    const Value value = formula.input({mask.view.address(), stored, pitch_elements});
    return compared(value.to(bits == 32 ? DataType::F32 : DataType::F16),
                    zero ? Comparison::Equal : Comparison::NotEqual, 0);
}

} // namespace

void select_by_elements(const MathOperand& dst, const MathOperand& if_zero, const MathOperand& otherwise,
                        const MathOperand& mask, const MathOperand& tmp,
                        const AscendC::SelectWithBytesMaskShapeInfo& shape) {
    const HighLevelCall call;
    const bool tensor_if_zero = if_zero.tensor() != nullptr;
    const MathOperand& tensor = tensor_if_zero ? if_zero : otherwise;

    Formula formula;
    const Value source = formula.input({tensor.view.address(), dst.type, shape.srcLastAxis});
    const Condition kept = mask_is(formula, mask, shape.maskLastAxis, tensor_if_zero);
    formula.output({dst.view.address(), dst.type, shape.srcLastAxis},
                   where(kept, source, value_of(tensor_if_zero ? otherwise : if_zero)));
    formula.run(Scratch("Select", tmp.tensor()), shape.srcLastAxis, shape.firstAxis);
}

void dropout_call(const MathOperand& dst, const MathOperand& src, const MathOperand& mask, const MathOperand& tmp,
                  float keep_probability, const AscendC::DropOutShapeInfo& shape, uint32_t mode) {
    const HighLevelCall call;
    require_type("DropOut", dst.type, {DataType::F16, DataType::F32});
    const double gain = 1.0F / keep_probability;
    const uint64_t width = shape.srcLastAxis;
    // Modes 1 and 2 have a byte of mask for each element, and 3 and 4 a bit. Mode 0 leaves it to the mask's width.
    if (mode == 0 ? shape.maskLastAxis >= width : mode <= 2) {
        Formula formula;
        const Value source = formula.input({src.view.address(), dst.type, width});
        const Condition kept = mask_is(formula, mask, mode == 2 ? width : shape.maskLastAxis, false);
        formula.output({dst.view.address(), dst.type, width}, where(kept, source, 0) * gain);
        return formula.run(Scratch("DropOut", tmp.tensor()), width, shape.firstAxis);
    }

    const uint64_t count = width * shape.firstAxis;
    const bool dense = mode == 3 || uint64_t{shape.maskLastAxis} * 8 == width;
    Address bits = mask.view.address();
    for (const Chunk row : Chunks(count, dense ? count : width)) {
        select_scalar(dst.type, row.count, element_at(dst.view.address(), dst.type, row.first), bits,
                      element_at(src.view.address(), dst.type, row.first), 0);
        bits = bits + shape.maskLastAxis;
    }
    vector_barrier();
    Steps(dst.type, count).muls(dst.view.address(), dst.view.address(), gain);
}

} // namespace davsim::ascendc
