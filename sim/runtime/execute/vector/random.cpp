// PhiloxRandom, which is Salmon et al.'s Philox 4x32 (SC 2011). The generator has no state: each four numbers come from
// a 128-bit counter, which a few rounds of multiplication mix with the key.
#include <array>

#include "davsim/float_bits.h"
#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/device.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/walk.h"

namespace davsim::execute {
namespace {

struct FillRandom {
    RandomRows rows;
    DataType type;
    std::array<uint8_t, 3> unused{};

    using Words = std::array<uint32_t, 4>;

    Words words_of(uint64_t step) const {
        const uint64_t low = (uint64_t{rows.counter[1]} << 32 | rows.counter[0]) + step;
        const uint64_t high = (uint64_t{rows.counter[3]} << 32 | rows.counter[2]) + (low < step ? 1 : 0);
        Words words{uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32)};
        for (uint32_t round = 0; round < rows.rounds; ++round) {
            const uint64_t first = uint64_t{0xD2511F53} * words[0];
            const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
            words = {uint32_t(second >> 32) ^ words[1] ^ (rows.key[0] + round * 0x9E3779B9), uint32_t(second),
                     uint32_t(first >> 32) ^ words[3] ^ (rows.key[1] + round * 0xBB67AE85), uint32_t(first)};
        }
        return words;
    }

    isa::Shape describe() const {
        isa::Shape shape = packed_result("PhiloxRandom", isa::VectorCost::Multiply, type, rows.rows * rows.columns);
        // A round is two multiplications, four exclusive ors and two additions, for four registers of results.
        shape.vector.repeats *= 2 * rows.rounds;
        return shape;
    }

    void apply(const Operands& at) const {
        Words words{};
        for (uint64_t row = 0; row < rows.rows; ++row) {
            for (uint32_t column = 0; column < rows.columns; ++column) {
                words = column % 4 == 0 ? words_of((row * rows.row_stride + column) / 4) : words;
                const uint32_t word = words[column % 4];
                set_value_at(at[0], row * rows.columns + column,
                             type == DataType::F32 ? float_to_bits(static_cast<float>(word & 0x7fffff) * 0x1p-23F)
                                                   : word);
            }
        }
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void fill_random(DataType type, Address d, const RandomRows& rows) {
    const LibraryCall call;
    execute::require_in_ub(d, "PhiloxRandom");
    if (rows.rows > 1 && (rows.columns % 4 != 0 || rows.row_stride % 4 != 0 || rows.columns > rows.row_stride)) {
        unsupported("PhiloxRandom with these rows", "make column and stride multiples of 4, and stride no smaller");
    }
    if (uint64_t{rows.rows} * rows.columns > execute::device().bytes_of(Memory::Ub)) {
        stop({Fault::OutOfBounds, Severity::Error, "PhiloxRandom makes more numbers than UB holds"});
    }
    execute::issue(execute::FillRandom{rows, type}, d);
}

} // namespace davsim
