// Traces written by hand, for tests of the timing model.
#pragma once

#include <map>
#include <utility>

#include "common/isa/trace.h"

namespace davsim::test {

/// `count` bursts of `bytes`, `stride` apart in global memory and packed in the local one.
struct Bursts {
    uint64_t bytes = 0;
    uint64_t count = 1;
    int64_t stride = 0;
};

inline isa::Shape plain(isa::Opcode opcode, Pipe pipe = Pipe::Scalar) {
    isa::Shape shape;
    shape.opcode = opcode;
    shape.pipe = pipe;
    return shape;
}

inline isa::Shape transfer(Pipe pipe, Memory from, Memory to, Bursts bursts) {
    isa::Shape shape = plain(isa::Opcode::Transfer, pipe);
    shape.transfer = {.from = from, .to = to};
    shape.transfer.bursts = bursts.count;
    shape.transfer.bytes = bursts.bytes * bursts.count;
    for (const Memory memory : {to, from}) {
        const auto operand = static_cast<uint8_t>(shape.regions.size());
        isa::Region region{memory, operand == 0 ? isa::Access::Write : isa::Access::Read, operand, 0, bursts.bytes};
        region.dimensions[0] = {bursts.count,
                                memory == Memory::Global ? bursts.stride : static_cast<int64_t>(bursts.bytes)};
        shape.regions.push_back(region);
    }
    return shape;
}

inline isa::Shape load(Bursts bursts) { return transfer(Pipe::Mte2, Memory::Global, Memory::Ub, bursts); }
inline isa::Shape store(Bursts bursts) { return transfer(Pipe::Mte3, Memory::Ub, Memory::Global, bursts); }

inline isa::Shape bypassing(isa::Shape shape) {
    shape.transfer.bypass_l2 = true;
    return shape;
}

/// With no operands in UB, and so no bank conflicts.
inline isa::Shape vector_op(uint32_t repeats, isa::VectorCost cost = isa::VectorCost::Add,
                            DataType type = DataType::F16) {
    isa::Shape shape = plain(isa::Opcode::Vector, Pipe::Vector);
    shape.vector = {.cost = cost, .type = type, .flops_per_element = 1, .repeats = repeats};
    shape.vector.elements = uint64_t{repeats} * repeat_bytes * 8 / bits_of(type);
    return shape;
}

inline isa::Shape dense_add(uint32_t repeats) {
    isa::Shape shape = vector_op(repeats);
    shape.vector.operands.fill({.block_mask = 0xFF});
    return shape;
}

inline isa::Shape mmad(uint16_t m, uint16_t n, uint16_t k, DataType type = DataType::F16) {
    isa::Shape shape = plain(isa::Opcode::Mmad, Pipe::Cube);
    shape.mmad = {.type = type, .m = m, .n = n, .k = k};
    shape.regions.push_back({Memory::L0C, isa::Access::Write, 0, 0, uint64_t{4} * m * n});
    return shape;
}

inline isa::Shape scalar_access(Memory memory, isa::Access access) {
    isa::Shape shape = plain(isa::Opcode::ScalarAccess);
    shape.regions.push_back({memory, access, 0, 0, 4});
    return shape;
}

class TraceBuilder {
public:
    explicit TraceBuilder(uint32_t blocks = 1, KernelKind kind = KernelKind::VectorOnly) {
        launch.kernel = "kernel";
        launch.kind = kind;
        launch.blocks = blocks;
        for (uint32_t block = 0; block < blocks; ++block) {
            for (unsigned place = 0; place < isa::streams_per_block(kind); ++place) {
                const bool is_cube = place == 0 && kind != KernelKind::VectorOnly;
                launch.streams.push_back({is_cube ? CoreKind::Cube : CoreKind::Vector, place == 2, block, {}});
            }
        }
    }

    /// Chooses the stream that instructions go to.
    TraceBuilder& on(uint32_t stream) {
        stream_ = stream;
        return *this;
    }

    uint32_t intern(isa::Shape shape) {
        launch.shapes.push_back(std::move(shape));
        return launch.shapes.size() - 1;
    }

    TraceBuilder& add(uint32_t shape, isa::Addresses addresses = {}, isa::Preamble preamble = {}) {
        launch.streams[stream_].instructions.push_back({shape, preamble, addresses});
        return *this;
    }
    TraceBuilder& add(isa::Shape shape, isa::Addresses addresses = {}, isa::Preamble preamble = {}) {
        return add(intern(std::move(shape)), addresses, preamble);
    }

    TraceBuilder& set(Pipe from, Pipe to, uint8_t id = 0) { return flag(isa::Opcode::SetFlag, {from, to, id}); }
    TraceBuilder& wait(Pipe from, Pipe to, uint8_t id = 0) { return flag(isa::Opcode::WaitFlag, {from, to, id}); }
    TraceBuilder& hand_over(Pipe from, Pipe to, uint8_t id = 0) { return set(from, to, id).wait(from, to, id); }
    TraceBuilder& barrier(Pipe pipe) { return add(plain(isa::Opcode::Barrier, pipe)); }
    /// Of an empty loop, each at `scalar.basic_block`.
    TraceBuilder& basic_blocks(uint64_t count) { return add(plain(isa::Opcode::ScalarWork), {count, 0, one_round}); }

    /// The path of one round of an empty loop.
    static constexpr uint16_t one_round = 1;

    isa::Launch launch{.code = {.segments = {{{{isa::ScalarClass::Loop}}}}, .paths = {{}, {{0, 1}}}}};

private:
    TraceBuilder& flag(isa::Opcode opcode, isa::FlagShape flag) {
        const auto [entry, is_new] = flag_shapes_.try_emplace({int(opcode), int(flag.from), int(flag.to), flag.id});
        if (is_new) {
            isa::Shape shape = plain(opcode, opcode == isa::Opcode::SetFlag ? flag.from : flag.to);
            shape.flag = flag;
            entry->second = intern(shape);
        }
        return add(entry->second);
    }

    uint32_t stream_ = 0;
    std::map<std::array<int, 4>, uint32_t> flag_shapes_;
};

struct MatrixTiles {
    uint64_t row_bytes = 0;
    uint64_t rows = 0;
    uint64_t tile_rows = 0;
    uint64_t tile_bytes = 0;
    uint64_t read_bytes = 0; ///< Of each row
    unsigned passes = 1;
};

/// Each block loads its share of a matrix's rows, tile by tile.
inline isa::Launch read_matrix(uint32_t blocks, const MatrixTiles& matrix) {
    TraceBuilder trace(blocks);
    const uint32_t tile =
        trace.intern(load({matrix.tile_bytes, matrix.tile_rows, static_cast<int64_t>(matrix.row_bytes)}));
    const uint64_t share = matrix.rows / blocks;
    for (uint32_t block = 0; block < blocks; ++block) {
        trace.on(block);
        for (unsigned pass = 0; pass < matrix.passes; ++pass) {
            for (uint64_t row = block * share; row < (block + 1) * share; row += matrix.tile_rows) {
                for (uint64_t column = 0; column < matrix.read_bytes; column += matrix.tile_bytes) {
                    trace.add(tile, {0, row * matrix.row_bytes + column});
                }
            }
        }
    }
    return std::move(trace.launch);
}

/// z = x + y, with `buffers` tiles of each in UB.
inline isa::Launch tiled_add(uint32_t blocks, uint64_t tiles_per_block, uint64_t tile_bytes, uint8_t buffers,
                             bool bypass_inputs = false) {
    using enum Pipe;
    TraceBuilder trace(blocks);
    const uint32_t in = trace.intern(bypass_inputs ? bypassing(load({tile_bytes})) : load({tile_bytes}));
    const uint32_t sum = trace.intern(dense_add(tile_bytes / repeat_bytes));
    const uint32_t out = trace.intern(store({tile_bytes}));
    const uint64_t tensor_bytes = blocks * tiles_per_block * tile_bytes;
    trace.launch.high_water_bytes[static_cast<size_t>(Memory::Ub)] = 3 * tile_bytes * buffers;
    for (uint32_t block = 0; block < blocks; ++block) {
        trace.on(block);
        for (uint8_t id = 0; id < buffers; ++id) {
            trace.set(Vector, Mte2, id).set(Mte3, Vector, id);
        }
        for (uint64_t tile = 0; tile < tiles_per_block; ++tile) {
            const auto id = static_cast<uint8_t>(tile % buffers);
            const uint64_t gm = (block * tiles_per_block + tile) * tile_bytes;
            const uint64_t x = 3 * tile_bytes * id;
            const uint64_t y = x + tile_bytes;
            const uint64_t z = y + tile_bytes;
            trace.wait(Vector, Mte2, id).add(in, {x, gm}).add(in, {y, tensor_bytes + gm}).hand_over(Mte2, Vector, id);
            trace.wait(Mte3, Vector, id).add(sum, {z, x, y}).set(Vector, Mte2, id).hand_over(Vector, Mte3, id);
            trace.add(out, {2 * tensor_bytes + gm, z}).set(Mte3, Vector, id);
        }
    }
    return std::move(trace.launch);
}

} // namespace davsim::test
