#include "runtime/api/math/matrices.h"

namespace davsim::ascendc {

void combine(VectorOp op, DataType type, const Strided& d, const Strided& a, const Strided& b, uint64_t rows,
             uint64_t columns, Walking walking) {
    const auto issue = [&](const Lanes& lanes, auto operand) {
        elementwise({op, type}, lanes, operand(d), operand(a), operand(b));
    };
    if (walking == Walking::ByRow ||
        (walking == Walking::Shorter && rows <= ceil_div<uint64_t>(columns, lanes_of(type)))) {
        for (uint64_t row = 0; row < rows; ++row) {
            issue(columns, [&](const Strided& whole) { return part(whole, type, row).address; });
        }
    } else {
        for (const Chunk strip : Chunks(columns, lanes_of(type))) {
            issue(Lanes::leading(strip.count, rows),
                  [&](const Strided& whole) { return part(whole, type, 0, strip.first); });
        }
    }
    vector_barrier();
}

} // namespace davsim::ascendc
