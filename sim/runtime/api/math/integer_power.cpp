// Power of integers by repeated squaring. Each round multiplies the result by the factor where the exponent is odd,
// halves the exponent, and squares the factor. The scalar unit reads the sum of the exponents that are left, and stops
// when it is 0.
#include "runtime/api/math/integer_power.h"

#include "davsim/intrinsics/reduce.h"

namespace davsim::ascendc {

void integer_power(const MathOperands& operands, Scratch scratch, uint64_t count) {
    using enum DataType;
    const uint64_t size = scratch.fit(count, integer_power_bytes, chunk_granule);
    const Rows factor{scratch.take(size * sizeof(int32_t)), I32}, rest{scratch.take(size * sizeof(int32_t)), I32};
    const Address work = Scratch(scratch).take(size * sizeof(float));
    for (const Chunk chunk : Chunks(count, size)) {
        const auto compute = [&](const Rows& into, auto expression) {
            Formula formula;
            formula.output(into, expression(formula));
            formula.run(scratch, chunk.count);
        };
        const Rows result{element_at(operands.dst.view.address(), I32, chunk.first), I32};
        const Steps v(I32, chunk.count);
        compute(rest, [&](Formula& f) { return read_source(f, operands.second, I32, chunk.first); });
        compute(factor, [&](Formula& f) {
            const Value base = read_source(f, operands.first, I32, chunk.first);
            // For a negative exponent the factor is 1 / base, which as an integer is 0 unless the base is 1 or -1.
            const Value inverse = where(equal(square(min(max(base, -2), 2)), 1), base, 0);
            return where(equal(f.input(rest) >> 31, 0), base, inverse);
        });
        v.fill(result.start, 1);
        do {
            compute(result, [&](Formula& f) {
                const Value so_far = f.input(result), product = so_far * f.input(factor);
                return where(equal(f.input(rest) << 31, 0), so_far, product);
            });
            compute(rest, [&](Formula& f) { return f.input(rest) >> 1; });
            v.mul(factor.start, factor.start, factor.start).cast_to(F32, work, rest.start);
            reduce({Reduction::Sum, ReduceSpan::All, F32}, chunk.count, work, work);
            vector_barrier();
        } while (read_sum_register() != 0);
    }
}

} // namespace davsim::ascendc
