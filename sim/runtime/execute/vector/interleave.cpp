// Interleave and DeInterleave.
#include <cstring>

#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/walk.h"

namespace davsim::execute {
namespace {

struct Interleave {
    uint32_t count;
    uint32_t first;
    DataType type;
    std::array<uint8_t, 3> unused{};

    isa::Shape describe() const {
        isa::Shape shape = packed_result("Interleave", isa::VectorCost::Move, type, count);
        const int64_t bytes = bits_of(type) / 8;
        for (const uint8_t source : {1, 2}) {
            shape.regions.push_back(
                {Memory::Ub, isa::Access::Read, source, first * bytes, uint64_t{count} / 2 * bytes});
        }
        return shape;
    }

    void apply(const Operands& at) const {
        const size_t bytes = bits_of(type) / 8;
        for (size_t i = 0; i < count; ++i) {
            std::memmove(at[0] + i * bytes, at[1 + i % 2] + (first + i / 2) * bytes, bytes);
        }
    }
};

struct Deinterleave {
    std::array<uint32_t, 2> counts;
    uint32_t first;
    DataType type;
    std::array<uint8_t, 3> unused{};

    isa::Shape describe() const {
        isa::Shape shape = packed_result("DeInterleave", isa::VectorCost::Move, type, (counts[0] + counts[1]) / 2);
        for (const uint8_t source : {1, 2}) {
            shape.regions.push_back(
                {Memory::Ub, isa::Access::Read, source, 0, uint64_t{counts[source - 1]} * bits_of(type) / 8});
        }
        return shape;
    }

    void apply(const Operands& at) const {
        const size_t bytes = bits_of(type) / 8;
        for (size_t i = first; i < counts[0] + counts[1]; i += 2) {
            std::memmove(at[0] + i / 2 * bytes, i < counts[0] ? at[1] + i * bytes : at[2] + (i - counts[0]) * bytes,
                         bytes);
        }
    }
};

void require_even(uint32_t count, const char* what) {
    if (count % 2 != 0) {
        unsupported(what, "give an even count");
    }
}

} // namespace
} // namespace davsim::execute

namespace davsim {

void interleave(DataType type, uint32_t count, Address d, Address a, Address b, uint32_t first) {
    const LibraryCall call;
    execute::require_all_in_ub("Interleave", d, a, b);
    execute::require_even(count, "Interleave of an odd count");
    execute::issue(execute::Interleave{count, first, type}, d, a, b);
}

void deinterleave(DataType type, Address d, Address a, uint32_t a_count, Address b, uint32_t b_count, uint32_t first) {
    const LibraryCall call;
    execute::require_all_in_ub("DeInterleave", d, a, b);
    execute::require_even(a_count, "DeInterleave of an odd count");
    execute::issue(execute::Deinterleave{{a_count, b_count}, first, type}, d, a, b);
}

} // namespace davsim
