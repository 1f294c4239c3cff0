// The small moves around a product: constants, the bias table and the FixPipe's buffer.
#include <cstring>

#include "davsim/float_bits.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/fractal/route.h"

namespace davsim::execute {
namespace {

struct FillRuns {
    cube::Runs runs;
    Route route;

    isa::Shape describe() const {
        if (route.to != Memory::L1 && route.to != Memory::L0A && route.to != Memory::L0B) {
            unsupported("Fill or InitConstValue outside L1, L0A and L0B", "in UB, use Duplicate");
        }
        if (runs.bytes % block_bytes != 0) {
            stop({.kind = Fault::Misaligned, .message = "the length of a fill is not a multiple of 32 B"});
        }
        isa::Shape shape = route.transfer("Fill", isa::Reformat::Fill, runs.count, uint64_t{runs.count} * runs.bytes);
        shape.regions = {route.written(runs.bytes, {steps(runs.count, runs.to_stride_bytes)})};
        return shape;
    }

    void apply(const Operands& at, uint64_t pattern = 0) const {
        std::array<uint32_t, block_bytes / sizeof(uint32_t)> block{};
        block.fill(static_cast<uint32_t>(pattern));
        for (uint64_t run = 0; run < runs.count; ++run) {
            for (uint32_t done = 0; done < runs.bytes; done += block_bytes) {
                std::memcpy(at[0] + run * runs.to_stride_bytes + done, block.data(), block_bytes);
            }
        }
    }
};

struct LoadTable {
    cube::Runs runs;
    Route route;
    uint32_t growth; ///< Bytes written for each that is read

    isa::Shape describe() const {
        if (growth == 1) {
            route.require("DataCopy", {Memory::L1}, {Memory::Bias, Memory::FixBuffer});
        } else {
            route.require("A DataCopy that widens half to float", {Memory::L1}, {Memory::Bias});
        }
        const uint64_t written_bytes = uint64_t{runs.bytes} * growth;
        isa::Shape shape = route.transfer("DataCopy", isa::Reformat::None, runs.count, runs.count * written_bytes);
        shape.regions = {route.written(written_bytes, {steps(runs.count, runs.to_stride_bytes)}),
                         route.read(runs.bytes, {steps(runs.count, runs.from_stride_bytes)})};
        return shape;
    }

    Alignment alignment() const { return {cube::table_entry_bytes(route.to), 0, 0}; }

    void apply(const Operands& at) const {
        for (uint64_t run = 0; run < runs.count; ++run) {
            std::byte* to = at[0] + run * runs.to_stride_bytes;
            const std::byte* from = at[1] + run * runs.from_stride_bytes;
            if (growth == 1) {
                std::memcpy(to, from, runs.bytes);
                continue;
            }
            for (size_t i = 0; i < runs.bytes / sizeof(uint16_t); ++i) {
                uint16_t bits = 0;
                std::memcpy(&bits, from + i * sizeof bits, sizeof bits);
                const float value = half_bits_to_float(bits);
                std::memcpy(to + i * sizeof value, &value, sizeof value);
            }
        }
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim::cube {

void fill(Address to, const Runs& runs, uint32_t pattern) {
    const LibraryCall call;
    execute::issue(execute::FillRuns{runs, execute::Route::between(to, to)}, to, {}, {}, pattern);
}

void load_table(Address to, Address from, const Runs& runs, bool widen) {
    const LibraryCall call;
    execute::issue(execute::LoadTable{runs, execute::Route::between(to, from), widen ? 2U : 1U}, to, from);
}

} // namespace davsim::cube
