// A blocked, pipelined matrix product, in the instructions that the vendor's library would issue.
//
// `multiply` computes one tile of C, which is a base block. It finds the tile a place in L0C, and walks along K in
// steps of baseK. Each step has three parts, on three pipes:
// 1. MTE2 brings the blocks of A and B from global memory into L1, unless they are still there.
// 2. MTE1 moves a base block of each into L0A and L0B, whose halves take turns if they are double-buffered.
// 3. The Cube adds their product to the tile.
// `deliver` then has the FixPipe write the tile out.
//
// The pipes run at the same time. A Fence makes a pipe wait for the data that it reads. Each memory's Pieces remember
// who read what, so that a pipe waits before it overwrites a buffer, and only for that buffer's readers. A tile may
// instead pass from the Cube to the FixPipe by the unit flag, with which the hardware orders the two itself.
#include "runtime/api/matmul/engine.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ascendc/matmul.h"
#include "common/base/units.h"
#include "davsim/intrinsics.h"
#include "runtime/api/cube/fields.h"
#include "runtime/api/matmul/scales.h"
#include "runtime/api/queue_state.h"

namespace davsim::mm {
namespace {

constexpr int64_t sum_element_bytes = 4;
constexpr int64_t scale_word_bytes = 8;
/// The bias table and the FixPipe's buffer are filled in units of these sizes.
constexpr int64_t bias_unit_bytes = 64;
constexpr int64_t scale_unit_bytes = 128;
/// With fewer fractals of C, a product could read L0C before the one in front has written it.
constexpr int64_t fewest_self_ordered_fractals = 10;

/// In Residents, the MX scales follow A and B.
constexpr size_t first_scale_place = 2;

int64_t capacity_of(Memory memory) { return static_cast<int64_t>(memory_bytes(memory)); }

Address in(Memory memory, int64_t offset_bytes) { return {static_cast<uint64_t>(offset_bytes), memory}; }

void require_room(Memory memory, const char* name, int64_t bytes, const char* fix) {
    if (bytes > capacity_of(memory)) {
        stop_with(Fault::Capacity,
                  fmt::format("The Matmul's tiling needs {} B of {}, which has {} B", bytes, name, capacity_of(memory)),
                  fix);
    }
}

int64_t buffers_of(int32_t field) { return field == 2 ? 2 : 1; }

/// The halves of an L0 memory take turns, whichever object uses them.
Address half_of(Memory memory, bool is_double, uint64_t turn) {
    return in(memory, is_double && turn % 2 == 1 ? capacity_of(memory) / 2 : 0);
}

LibraryCost step_cost(const Problem& problem) {
    const MatmulConfig& config = problem.config();
    if (problem.spec().fixed.baseM > 0 || config.doBasicBlock || config.doSpecialBasicBlock) {
        return LibraryCost::MatmulStepStatic;
    }
    return problem.loads_many_blocks() ? LibraryCost::MatmulStepMdl : LibraryCost::MatmulStep;
}

/// Where in K this core starts, so that cores with the same operand do not ask for the same addresses at once.
int64_t first_step(const Problem& problem, int64_t steps) {
    if (!problem.config().enableKdimReorderLoad) {
        return 0;
    }
    const int64_t stride = std::max({1, problem.tiling().stepKa, problem.tiling().stepKb});
    return this_core().block % ceil_div(steps, stride) * stride;
}

/// A row of bias or scales, with nothing read past its end.
void copy_row(Address to, Address from, int64_t bytes) {
    const auto length = static_cast<uint32_t>(bytes);
    copy_nd_to_nz(
        to, from,
        {.rows = 1, .row_bytes = length, .nd_row_stride_bytes = length, .nz_strip_stride_bytes = block_bytes});
}

/// Hands the tile to the kernel's own callback, in place of a Fixpipe.
void call_copy_out(const Problem& problem, const Tile& tile, Address sum, Address to, const Footprint& footprint) {
    const int64_t row_blocks = fractal_rows * sum_element_bytes / block_bytes;
    const int64_t rows = round_up(tile.rows.count, fractal_rows);
    const int64_t strips = ceil_div(tile.columns.count, fractal_rows);
    const bool is_nz = problem.spec().c.format == CubeFormat::NZ;
    const AscendC::DataCopyOutParams params{
        .cBurstNum = static_cast<uint16_t>(strips),
        .burstLen = static_cast<uint16_t>(tile.rows.count * row_blocks),
        .srcStride = static_cast<uint16_t>((rows - tile.rows.count) * row_blocks),
        .dstStride = static_cast<uint32_t>(is_nz ? (footprint.stride_bytes - footprint.run_bytes) / block_bytes
                                                 : footprint.stride_bytes / bytes_of(problem.spec().c.type, 1)),
        .oriNSize = static_cast<uint16_t>(tile.columns.count),
        .quantScalar = problem.settings.scale};
    const AscendC::LocalTensor<int8_t> tensor({static_cast<uint32_t>(sum.value),
                                               static_cast<uint32_t>(rows * strips * row_blocks * block_bytes), 0, 0,
                                               Memory::L0C, static_cast<uint8_t>(AscendC::TPosition::CO1)});
    problem.callbacks->c(pointer_to(to), tensor, &params, problem.settings.user_info, problem.settings.user_data);
}

cube::Drain drain_of(const Problem& problem, const Tile& tile, const Footprint& footprint, Atomic atomic) {
    const OperandType& c = problem.spec().c;
    cube::Drain drain{.from = problem.sum_type(),
                      .to = c.type,
                      .rows = static_cast<uint32_t>(tile.rows.count),
                      .columns = static_cast<uint32_t>(written_columns(problem, tile.columns.count)),
                      .from_strip_rows = static_cast<uint32_t>(round_up(tile.rows.count, fractal_rows)),
                      .to_stride_bytes = static_cast<uint64_t>(footprint.stride_bytes)};
    drain.saturate = ascendc::saturates_floats();
    if (c.format == CubeFormat::NZ) {
        const bool is_split = c.type == DataType::F32 && footprint.run_bytes == tile.rows.count * block_bytes;
        drain.layout = is_split ? cube::Layout::NzSplit : cube::Layout::Nz;
    }
    if (c.format == CubeFormat::COLUMN_MAJOR) {
        drain.layout = cube::Layout::ColumnMajor;
    }
    drain.relu = problem.config().enableRelu;
    drain.receiver = problem.spec().extra == Extra::SplitRows ? cube::Receiver::SplitRows
                                                              : static_cast<cube::Receiver>(problem.pass.sub_block);
    if (problem.spec().extra == Extra::SplitColumns) {
        drain.receiver = cube::Receiver::SplitColumns;
        drain.columns = checked(Rule::SplitColumns, drain.columns);
        drain.to_stride_bytes /= drain.layout == cube::Layout::RowMajor ? 2 : 1;
    }
    if (problem.is_scaled()) {
        drain.scaling = problem.scales ? cube::Scaling::PerColumn : cube::Scaling::Uniform;
        drain.scale = problem.settings.scale;
    }
    if (atomic != Atomic::None) {
        drain.atomic = {atomic, c.type};
    }
    return drain;
}

} // namespace

/// Where a problem's buffers are. In L1 they follow the kernel's own, in this order: A, B, their MX scales, the bias,
/// and the scales of C.
struct Engine::Plan {
    std::array<Operand, 2> operands;
    std::array<Scales, 2> mx_scales;
    std::array<bool, 2> l0_is_double;
    Address bias;
    Address scales;
};

Engine::~Engine() {
    const LibraryCall call(LibraryCost::None, last_site_);
    for (Fence* fence : {&l1_read_, &l0_read_, &drained_, &scales_read_}) {
        fence->clear_flags();
    }
}

Engine::Plan Engine::plan_for(const Problem& problem) const {
    const TCubeTiling& tiling = problem.tiling();
    const Operand a(problem, MatrixA);
    const Operand b(problem, MatrixB);
    const int64_t base_m = tiling.baseM;
    const int64_t base_n = tiling.baseN;
    require_room(Memory::L0A, "L0A",
                 std::max(a.l0_bytes(), bytes_of(problem.type(), base_m * tiling.baseK) * buffers_of(tiling.dbL0A)),
                 "Lower baseM, baseK or dbL0A");
    require_room(Memory::L0B, "L0B",
                 std::max(b.l0_bytes(), bytes_of(problem.type(), base_n * tiling.baseK) * buffers_of(tiling.dbL0B)),
                 "Lower baseN, baseK or dbL0B");
    require_room(Memory::L0C, "L0C", base_m * base_n * sum_element_bytes * buffers_of(tiling.dbL0C),
                 "Lower baseM, baseN or dbL0C");

    const int64_t bias_bytes = problem.bias ? bytes_of(problem.spec().bias.type, base_n) : 0;
    const int64_t a_scale_bytes = Scales(problem, MatrixA, a).l1_bytes();
    const int64_t operand_bytes = a.l1_bytes() + b.l1_bytes() + a_scale_bytes + Scales(problem, MatrixB, b).l1_bytes();
    const int64_t bytes = operand_bytes + bias_bytes + (problem.scales ? base_n * scale_word_bytes : 0);
    const uint64_t own_bytes = core_state<ascendc::QueueState>().top_bytes[static_cast<unsigned>(Memory::L1)];
    auto start = static_cast<int64_t>(std::max(reserved_l1_bytes_, own_bytes));
    require_room(Memory::L1, "L1", start + bytes,
                 start == 0 ? "Lower depthA1, depthB1 or the steps"
                            : "Lower depthA1 or depthB1, or leave the kernel's own buffers out in SetBufferSpace");
    // If there is room, the two Vector cores do not evict each other's blocks.
    if (problem.pass.sub_block == 1 && !problem.a.shared && !problem.b.shared &&
        start + 2 * bytes <= capacity_of(Memory::L1)) {
        start += bytes;
    }
    const Address bias = in(Memory::L1, start + operand_bytes);
    const int64_t scales_start = start + a.l1_bytes() + b.l1_bytes();
    return {{Operand(problem, MatrixA, start), Operand(problem, MatrixB, start + a.l1_bytes())},
            {Scales(problem, MatrixA, a, scales_start), Scales(problem, MatrixB, b, scales_start + a_scale_bytes)},
            {tiling.dbL0A == 2 && 2 * a.l0_bytes() <= capacity_of(Memory::L0A),
             tiling.dbL0B == 2 && 2 * b.l0_bytes() <= capacity_of(Memory::L0B)},
            bias,
            bias + bias_bytes};
}

Engine::Sum* Engine::sum_of(const Pass& owner) {
    const auto sum = std::ranges::find_if(sums_, [&](const Sum& other) {
        return other.owner.object == owner.object && other.owner.sub_block == owner.sub_block;
    });
    return sum == sums_.end() ? nullptr : &*sum;
}

void Engine::drop(const Pass& owner) {
    if (const Sum* sum = sum_of(owner)) {
        if (!sum->delivered) {
            barrier(Pipe::Cube);
        }
        sums_.erase(sums_.begin() + (sum - sums_.data()));
    }
}

void Engine::drop_all_of(uint32_t sub_block) {
    if (holds_tile_of(sub_block)) {
        barrier(Pipe::Cube);
    }
    std::erase_if(sums_, [&](const Sum& sum) { return sum.owner.sub_block == sub_block; });
}

bool Engine::holds_tile_of(uint32_t sub_block) const {
    return std::ranges::any_of(sums_,
                               [&](const Sum& sum) { return sum.owner.sub_block == sub_block && !sum.delivered; });
}

void Engine::release_buffers() {
    for (Pieces* pieces : {&l1_, &l0_[MatrixA], &l0_[MatrixB], &l0c_, &bias_table_}) {
        pieces->release_all();
    }
    if (std::exchange(left_by_unit_flag_, false)) {
        drained_.pass();
    }
}

/// The tile's place in L0C. It tries the half whose turn it is, then the start and then the end, and takes the first
/// that holds no result which has yet to be delivered.
Address Engine::place_sum(const Problem& problem, const Tile& tile, const Summing& summing, bool by_unit_flag) {
    if (!by_unit_flag && std::exchange(left_by_unit_flag_, false)) {
        drained_.pass();
    }
    if (summing.adds) {
        Sum* sum = sum_of(problem.pass);
        if (sum == nullptr) {
            stop_with(Fault::Uninitialized, "The Matmul is to add to its last result, but L0C holds none",
                      "Pass false for enPartialSum the first time, and let no other object use L0C in between");
        }
        l0c_.overwrite(sum->at, sum->bytes);
        *sum = {problem.pass, tile, sum->at, sum->bytes, by_unit_flag};
        return sum->at;
    }
    drop(problem.pass);
    const int64_t bytes = sum_element_bytes * problem.tiling().baseM * problem.tiling().baseN;
    const int64_t preferred = static_cast<int64_t>(half_of(Memory::L0C, problem.tiling().dbL0C == 2, tile_turn_).value);
    for (const int64_t offset : {preferred, int64_t{0}, capacity_of(Memory::L0C) - bytes}) {
        const Address at = in(Memory::L0C, offset);
        const auto overlaps = [&](const Sum& sum) {
            return sum.at.value < (at + bytes).value && at.value < (sum.at + sum.bytes).value;
        };
        if (std::ranges::none_of(sums_, [&](const Sum& sum) { return !sum.delivered && overlaps(sum); })) {
            std::erase_if(sums_, overlaps);
            l0c_.overwrite(at, bytes);
            sums_.push_back({problem.pass, tile, at, bytes, by_unit_flag});
            return at;
        }
    }
    stop_with(Fault::Capacity, "L0C has no room for this Matmul beside a result that another one has not delivered",
              "Call GetTensorC or End on the other object first");
}

template <typename Loaded>
bool Engine::fetch(const Problem& problem, const Loaded& loaded, size_t place, Resident& resident, const Block& block) {
    if (block == resident.block) {
        return false;
    }
    const Matrix& matrix = loaded.matrix();
    resident = {block, matrix.at};
    if (loaded.lives_in_l1()) {
        return false;
    }
    BlockKey key{block.outer, block.k, matrix.at.value, static_cast<Input>(place % 2), problem.pass};
    key.pass.sub_block = matrix.shared ? 0 : key.pass.sub_block;
    if (const std::optional<uint64_t> kept = l1_.find(key)) {
        resident.at = {*kept, Memory::L1};
        return false;
    }
    resident.at = loaded.slot_of(block, l1_turn_[place]);
    l1_.overwrite(resident.at, loaded.slot_bytes(), key);
    loaded.load_l1(resident.at, block);
    return true;
}

Address Engine::load_bias(const Problem& problem, const Plan& plan, const Tile& tile) {
    const DataType type = problem.spec().bias.type;
    const int64_t table_bytes = sum_element_bytes * problem.tiling().baseN;
    require_room(Memory::Bias, "the bias table", table_bytes, "Lower baseN");
    Address row = problem.bias.value_or(Address{}) + bytes_of(type, tile.columns.first);
    if (row.memory == Memory::Global) {
        l1_.overwrite(plan.bias, bytes_of(type, problem.tiling().baseN));
        copy_row(plan.bias, row, bytes_of(type, tile.columns.count));
        l1_loaded_.pass();
        row = plan.bias;
    }
    const Address table = half_of(Memory::Bias, 2 * table_bytes <= capacity_of(Memory::Bias), tile_turn_);
    bias_table_.overwrite(table, table_bytes);
    const int64_t columns = round_up(tile.columns.count, bias_unit_bytes / sum_element_bytes);
    cube::load_table(table, row, {.bytes = static_cast<uint32_t>(bytes_of(type, columns))},
                     bits_of(type) == 16 ? type : DataType::None);
    l1_.read(row, l1_read_);
    l1_read_.set();
    bias_table_.read(table, l0_read_);
    return table;
}

void Engine::load_scales(const Problem& problem, Address scales, const Tile& tile) {
    const int64_t bytes = tile.columns.count * scale_word_bytes;
    Address row = scales + tile.columns.first * scale_word_bytes;
    if (row.memory == Memory::Global) {
        const Address kept = plan_for(problem).scales;
        l1_.overwrite(kept, problem.tiling().baseN * scale_word_bytes);
        copy_row(kept, row, bytes);
        row = kept;
    }
    scales_loaded_.pass();
    barrier(Pipe::Fixpipe);
    cube::load_table(in(Memory::FixBuffer, 0), row,
                     {.bytes = static_cast<uint32_t>(round_up(bytes, scale_unit_bytes))});
    l1_.read(row, scales_read_);
    scales_read_.set();
    barrier(Pipe::Fixpipe);
}

void Engine::step(const Plan& plan, const Residents& blocks, const Tile& part, Address c, const cube::Product& product,
                  Address bias) {
    std::array<Address, 2> halves;
    for (const Input input : {MatrixA, MatrixB}) {
        const Operand& operand = plan.operands[input];
        halves[input] = half_of(input == MatrixA ? Memory::L0A : Memory::L0B, plan.l0_is_double[input], l0_turn_);
        l0_[input].overwrite(halves[input], operand.l0_bytes());
        const Range& outer = input == MatrixA ? part.rows : part.columns;
        operand.load_l0(halves[input], blocks[input].at, blocks[input].block, outer, part.k);
        if (product.scaled) {
            const Resident& scales = blocks[first_scale_place + input];
            plan.mx_scales[input].load_l0(halves[input], scales.at, scales.block, outer, part.k);
            l1_.read(scales.at, l1_read_);
        }
        l1_.read(blocks[input].at, l1_read_);
        l0_[input].read(halves[input], l0_read_);
    }
    ++l0_turn_;
    l0_loaded_.pass();
    if (product.start == cube::Start::Accumulate &&
        (product.m / fractal_rows) * (product.n / fractal_rows) < fewest_self_ordered_fractals) {
        barrier(Pipe::Cube);
    }
    cube::mmad(c, halves[MatrixA], halves[MatrixB], product, bias);
    l0_read_.set();
}

void Engine::multiply(const Problem& problem, const Tile& tile, const Summing& summing) {
    last_site_ = current_site();
    const Plan plan = plan_for(problem);
    const bool by_unit_flag = problem.config().enUnitFlag && summing.is_final && !summing.adds && !summing.into &&
                              problem.callbacks->c == nullptr;
    const Address c = summing.into ? *summing.into : place_sum(problem, tile, summing, by_unit_flag);
    const bool has_bias = problem.bias && !summing.adds && tile.k.first == 0;
    const Address bias = has_bias ? load_bias(problem, plan, tile) : Address{};
    ++tile_turn_;

    const cube::Hf32 rounding = problem.settings.hf32_ties_away ? cube::Hf32::TiesAway : cube::Hf32::TiesToEven;
    // With m = 1 the Cube would read A as a vector, and not as fractals.
    cube::Product product{.type = problem.type(),
                          .m = static_cast<uint16_t>(tile.rows.count == 1 ? 2 : tile.rows.count),
                          .n = static_cast<uint16_t>(written_columns(problem, tile.columns.count)),
                          .start = summing.adds ? cube::Start::Accumulate
                                                : (has_bias ? cube::Start::Bias : cube::Start::Zero),
                          .hf32 = problem.settings.hf32 ? rounding : cube::Hf32::Off,
                          .k_in_pairs = problem.type() == DataType::F32 && problem.a.rows_along_k,
                          .sparse = problem.sparse_index.has_value(),
                          .saturate = ascendc::saturates_floats(),
                          .b_type = problem.spec().b.type,
                          .scaled = problem.has_mx_scales()};
    const int64_t base_k = problem.tiling().baseK;
    const int64_t steps = ceil_div(tile.k.count, base_k);
    const int64_t first = first_step(problem, steps);
    const LibraryCost cost = step_cost(problem);
    Residents blocks;
    for (int64_t done = 0; done < steps; ++done) {
        charge(cost);
        const int64_t skipped = (first + done) % steps * base_k;
        const Tile part{tile.rows, tile.columns, {tile.k.first + skipped, std::min(base_k, tile.k.count - skipped)}};
        const std::array wanted{plan.operands[MatrixA].block_of(part.rows, part.k),
                                plan.operands[MatrixB].block_of(part.columns, part.k)};
        if (done > 0 && (wanted[MatrixA] != blocks[MatrixA].block || wanted[MatrixB] != blocks[MatrixB].block)) {
            l1_read_.set();
        }
        bool loaded = false;
        for (const Input input : {MatrixA, MatrixB}) {
            loaded |= fetch(problem, plan.operands[input], input, blocks[input], wanted[input]);
            if (product.scaled) {
                const Scales& scales = plan.mx_scales[input];
                const size_t place = first_scale_place + input;
                loaded |= fetch(problem, scales, place, blocks[place],
                                scales.block_of(input == MatrixA ? part.rows : part.columns, part.k));
            }
        }
        if (loaded) {
            l1_loaded_.pass();
        }
        product.k = static_cast<uint16_t>(part.k.count);
        if (by_unit_flag) {
            product.unit_flag = done + 1 == steps ? cube::UnitFlag::Last : cube::UnitFlag::More;
        }
        step(plan, blocks, part, c, product, bias);
        product.start = cube::Start::Accumulate;
    }
    l1_read_.set();
}

void Engine::deliver(const Problem& problem, const Output& output) {
    Sum* sum = sum_of(problem.pass);
    if (sum == nullptr) {
        stop_with(Fault::Uninitialized, "GetTensorC finds no result in L0C", "Call it after an Iterate that gave true");
    }
    const Tile whole = whole_of(problem);
    const bool is_alone = sum->tile.rows == whole.rows && sum->tile.columns == whole.columns;
    if (is_split(problem.spec()) && (!(output.packed || is_alone) || output.at.memory != Memory::Ub)) {
        unsupported(
            "A policy that splits the result, other than into UB with a sequential GetTensorC or one base block,");
    }
    const Footprint footprint = footprint_of(problem, sum->tile, output);
    const Address to = output.at + footprint.offset_bytes;
    if (problem.scales) {
        load_scales(problem, *problem.scales, sum->tile);
    }
    const bool by_unit_flag = std::exchange(sum->by_unit_flag, false);
    if (!by_unit_flag) {
        summed_.pass();
    }
    if (to.memory == Memory::L1) {
        before_l1_write(Pipe::Fixpipe);
    }
    if (problem.callbacks->c != nullptr) {
        call_copy_out(problem, sum->tile, sum->at, to, footprint);
    } else {
        cube::Drain drain = drain_of(problem, sum->tile, footprint, output.atomic);
        drain.unit_flag = by_unit_flag ? cube::UnitFlag::Last : cube::UnitFlag::Off;
        cube::fixpipe(to, sum->at, drain, in(Memory::FixBuffer, 0));
    }
    if (to.memory == Memory::L1) {
        after_l1_write(Pipe::Fixpipe);
    }
    sum->delivered = true;
    left_by_unit_flag_ |= by_unit_flag;
    if (!by_unit_flag) {
        l0c_.read(sum->at, drained_);
        drained_.set();
    }
}

} // namespace davsim::mm
