// The small moves around a product: constants, MX scales, the bias table and the FixPipe's buffer.
#include <cstring>

#include "davsim/architecture.h"
#include "davsim/float_bits.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/core.h"
#include "runtime/execute/cube/scale_buffers.h"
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
    DataType widened;
    std::array<uint8_t, 3> unused{};

    isa::Shape describe() const {
        const uint32_t growth = widened == DataType::None ? 1 : 2;
        if (widened == DataType::Bf16) {
            require_feature(Feature::FineTables, "A bias of bfloat16_t", "use half or float");
        }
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
            if (widened == DataType::None) {
                std::memcpy(to, from, runs.bytes);
                continue;
            }
            for (size_t i = 0; i < runs.bytes / sizeof(uint16_t); ++i) {
                uint16_t bits = 0;
                std::memcpy(&bits, from + i * sizeof bits, sizeof bits);
                const float value =
                    widened == DataType::F16 ? half_bits_to_float(bits) : bits_to_float(uint32_t{bits} << 16U);
                std::memcpy(to + i * sizeof value, &value, sizeof value);
            }
        }
    }
};

/// The buffer for scales has no addresses, so their region is placed from the source's address. The immediate points to
/// them.
struct LoadScales {
    int64_t to_past_from_bytes;
    cube::Runs runs;
    Route route;

    isa::Shape describe() const {
        isa::Shape shape =
            route.transfer("LoadData", isa::Reformat::None, runs.count, uint64_t{runs.count} * runs.bytes);
        // The source comes first, because an operand's first region says which memory it is in.
        shape.regions = {route.read(runs.bytes, {steps(runs.count, runs.from_stride_bytes)}),
                         route.written(runs.bytes, {steps(runs.count, runs.to_stride_bytes)})};
        shape.regions[1].operand = 1;
        shape.regions[1].offset_bytes = to_past_from_bytes;
        return shape;
    }

    void apply(const Operands& at, uint64_t scales = 0) const {
        for (uint64_t run = 0; run < runs.count; ++run) {
            std::memcpy(reinterpret_cast<std::byte*>(scales) + run * runs.to_stride_bytes,
                        at[1] + run * runs.from_stride_bytes, runs.bytes);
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

void load_table(Address to, Address from, const Runs& runs, DataType widened) {
    const LibraryCall call;
    execute::issue(execute::LoadTable{runs, execute::Route::between(to, from), widened}, to, from);
}

void load_scales(Address operand, Address from, const Runs& runs) {
    const LibraryCall call;
    require_feature(Feature::MxScales, "LoadData of MX scales", "scale the result on the Vector unit");
    const auto route = execute::Route::between(operand, from);
    route.require("LoadData of MX scales", {Memory::L1}, {Memory::L0A, Memory::L0B});
    if (runs.count == 0 || this_core().core != CoreKind::Cube) {
        return;
    }
    const int64_t offset =
        execute::scales_offset_of(operand, uint64_t{runs.count - 1} * runs.to_stride_bytes + runs.bytes);
    const std::byte* scales = execute::running_core().resources.memory[index_of(operand.memory)] + offset;
    execute::issue(execute::LoadScales{offset - static_cast<int64_t>(from.value), runs, route}, {}, from, {},
                   reinterpret_cast<uint64_t>(scales));
}

} // namespace davsim::cube
