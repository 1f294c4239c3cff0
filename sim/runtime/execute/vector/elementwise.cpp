// An element-wise instruction takes one of two ways. If its operands are contiguous and none is overwritten before it
// is read, repeats make no difference, and the elements stream through the arithmetic in long batches, straight in UB.
// Otherwise it steps through the repeats as the chip does: it gathers each source's lanes, computes them, and scatters
// the result.
#include "runtime/execute/vector/elementwise.h"

#include <algorithm>
#include <bit>
#include <string>

#include "davsim/architecture.h"
#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/scalar_in_ub.h"
#include "davsim/rules.h"
#include "runtime/execute/device.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/table.h"
#include "runtime/execute/vector/walk.h"

namespace davsim::execute {
namespace {

constexpr unsigned dequantizer_table_bytes = 128;

DataType wider_type(const Arithmetic& arithmetic) {
    return bits_of(arithmetic.source_type) > bits_of(arithmetic.type) ? arithmetic.source_type : arithmetic.type;
}

bool fills_half_blocks(VectorOp op) { return op == VectorOp::CastDeq || op == VectorOp::CastDeqVector; }

bool is_estimated(VectorOp op) {
    return (op == VectorOp::Reciprocal || op == VectorOp::Rsqrt) && !chip_has(Feature::FullReciprocal);
}

/// davsim shows this finding only if the run's results are then found wrong.
void note_estimate(const VectorOpInfo& info) {
    const std::string message = std::string(info.name) +
                                " is an estimate on this chip, with a relative error of up to 3.3e-3, which may be why "
                                "the run failed";
    report({Fault::Precision, Severity::Warning, message.c_str(),
            info.op == VectorOp::Rsqrt
                ? "divide by the result of Sqrt, refine the estimate by Newton's method, or widen the tolerance"
                : "use Div, refine the estimate by Newton's method, or widen the tolerance"});
}

/// Copies halves or floats, with zeros in place of the subnormal ones.
const void* without_subnormals(unsigned bits, size_t lanes, void* to, const void* from) {
    if (bits == 16) {
        map_lanes<uint16_t, uint16_t>(lanes, [](uint16_t x) { return (x & 0x7c00) != 0 ? x : x & 0x8000; }, to, from);
    } else {
        map_lanes<uint32_t, uint32_t>(
            lanes, [](uint32_t x) { return (x & 0x7f800000) != 0 ? x : x & 0x80000000; }, to, from);
    }
    return to;
}

/// An instruction with the walks of its operands.
class ElementwiseWalk {
public:
    explicit ElementwiseWalk(const Elementwise& instruction, uint64_t scalar = 0)
        : instruction_(instruction), scalar_(scalar), info_(info_of(instruction.arithmetic.op)),
          destination_bits_(bits_of(instruction.arithmetic.type)),
          source_bits_(bits_of(instruction.arithmetic.source_type)),
          walk_(instruction.lanes, std::max(destination_bits_, source_bits_)),
          operands_{{{walk_, destination_layout()},
                     {walk_, {source_bits_, instruction.strides[1]}},
                     {walk_, {source_bits_, instruction.strides[2]}}}} {}

    isa::Shape describe() const {
        isa::Shape shape =
            walk_.shape(info_.name, info_.cost, wider_type(instruction_.arithmetic), info_.flops_per_element);
        if (walk_.repeats() == 0) {
            return shape;
        }
        require_whole_bytes();
        operands_[0].describe(shape, 0, info_.reads_destination() ? isa::Access::ReadWrite : isa::Access::Write);
        for (uint8_t source = 1; source <= info_.sources; ++source) {
            operands_[source].describe(shape, source, isa::Access::Read);
        }
        if (info_.op == VectorOp::CastDeqVector) {
            shape.regions.push_back({Memory::Ub, isa::Access::Read, 2, 0, dequantizer_table_bytes});
        }
        if (instruction_.scalar_is_in_ub) {
            shape.regions.push_back({Memory::Ub, isa::Access::Read, 2, 0, source_bits_ / 8});
        }
        if (instruction_.is_estimate) {
            note_estimate(info_);
        }
        if (std::popcount(shape.vector.operands[0].block_mask) > 1) {
            checked(Rule::DestinationBlockStride, instruction_.strides[0].block);
        }
        return shape;
    }

    void apply(const Operands& at) const {
        if (can_stream(at)) {
            stream(at);
        } else {
            step_through_repeats(at);
        }
    }

private:
    void compute_batch(Batch batch) const {
        if (!instruction_.flushes_subnormals) {
            return compute(instruction_.arithmetic, batch, instruction_.is_estimate);
        }
        BatchBuffer<uint32_t> a;
        BatchBuffer<uint32_t> b;
        batch.a = without_subnormals(source_bits_, batch.lanes, a.data(), batch.a);
        batch.b = batch.b ? without_subnormals(source_bits_, batch.lanes, b.data(), batch.b) : nullptr;
        compute(instruction_.arithmetic, batch);
        without_subnormals(destination_bits_, batch.lanes, batch.d, batch.d);
    }

    Layout destination_layout() const {
        Layout layout{destination_bits_, instruction_.strides[0]};
        if (fills_half_blocks(info_.op)) {
            layout.used_block_bytes = block_bytes / 2;
            layout.block_offset_bytes = instruction_.arithmetic.upper_half ? block_bytes / 2 : 0;
        }
        return layout;
    }

    void require_whole_bytes() const {
        if (std::min(destination_bits_, source_bits_) >= 8) {
            return;
        }
        for (const uint64_t word : walk_.mask_of(walk_.repeats() - 1).words) {
            if (((word ^ word >> 1) & 0x5555555555555555) != 0) {
                unsupported("A Cast of one int4b_t of a byte without the other",
                            "Use an even count, or a mask whose bits come in equal pairs");
            }
        }
    }

    /// Repeats do not matter if the lanes are contiguous and none is written before another reads it.
    bool can_stream(const Operands& at) const {
        const uint64_t elements = walk_.elements();
        for (unsigned source = 1; source <= info_.sources; ++source) {
            const bool in_place = at[source] == at[0] && source_bits_ == destination_bits_;
            const bool apart = at[source] + elements * source_bits_ / 8 <= at[0] ||
                               at[0] + elements * destination_bits_ / 8 <= at[source];
            if (!operands_[source].contiguous() || !(in_place || apart)) {
                return false;
            }
        }
        return operands_[0].contiguous();
    }

    Batch batch_of(const Operands& at, size_t first_lane, size_t lanes) const {
        return {at[0], at[1],   info_.sources == 2 || info_.op == VectorOp::CastDeqVector ? at[2] : nullptr,
                lanes, scalar_, first_lane};
    }

    Operands staged_in(std::array<RepeatBuffer, 3>& buffers, const Operands& at) const {
        return {buffers[0].data(), buffers[1].data(), info_.sources == 2 ? buffers[2].data() : at[2]};
    }

    void stream(const Operands& at) const {
        const uint64_t elements = walk_.elements();
        const auto advanced = [&](size_t lane) {
            Operands moved = at;
            moved[0] += lane * destination_bits_ / 8;
            for (unsigned source = 1; source <= info_.sources; ++source) {
                moved[source] += lane * source_bits_ / 8;
            }
            return moved;
        };
        const size_t bulk = elements - elements % granule_lanes;
        for (size_t lane = 0; lane < bulk; lane += max_batch_lanes) {
            compute_batch(batch_of(advanced(lane), lane, std::min(max_batch_lanes, bulk - lane)));
        }
        if (bulk < elements) {
            const Operands rest = advanced(bulk);
            std::array<RepeatBuffer, 3> buffers{};
            for (unsigned operand = info_.reads_destination() ? 0 : 1; operand <= info_.sources; ++operand) {
                const unsigned bits = operand == 0 ? destination_bits_ : source_bits_;
                std::memcpy(buffers[operand].data(), rest[operand], (elements - bulk) * bits / 8);
            }
            compute_batch(batch_of(staged_in(buffers, at), bulk, granule_lanes));
            std::memcpy(rest[0], buffers[0].data(), (elements - bulk) * destination_bits_ / 8);
        }
    }

    void step_through_repeats(const Operands& at) const {
        std::array<RepeatBuffer, 3> buffers{};
        const Operands staged = staged_in(buffers, at);
        for (uint32_t repeat = 0, repeats = walk_.repeats(); repeat < repeats; ++repeat) {
            for (unsigned operand = info_.reads_destination() ? 0 : 1; operand <= info_.sources; ++operand) {
                operands_[operand].gather(repeat, at[operand], buffers[operand]);
            }
            const size_t lanes = (walk_.mask_of(repeat).end() + granule_lanes - 1) / granule_lanes * granule_lanes;
            compute_batch(batch_of(staged, size_t{repeat} * walk_.lanes_per_repeat(), lanes));
            operands_[0].scatter(repeat, buffers[0], at[0]);
        }
    }

    const Elementwise& instruction_;
    uint64_t scalar_;
    const VectorOpInfo& info_;
    unsigned destination_bits_;
    unsigned source_bits_;
    Walk walk_;
    std::array<OperandWalk, 3> operands_;
};

} // namespace

isa::Shape Elementwise::describe() const {
    require_supported(arithmetic);
    return ElementwiseWalk(*this).describe();
}

void Elementwise::apply(const Operands& at, uint64_t scalar) const {
    if (scalar_is_in_ub) {
        std::memcpy(&scalar, at[2], bits_of(arithmetic.source_type) / 8);
    }
    ElementwiseWalk(*this, scalar).apply(at);
}

} // namespace davsim::execute

namespace davsim {

void elementwise(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a, const Strided& b,
                 uint64_t scalar) {
    const LibraryCall call;
    execute::require_all_in_ub(execute::info_of(arithmetic.op).name, d.address, a.address, b.address);
    execute::issue(
        execute::Elementwise{
            lanes, {d.strides, a.strides, b.strides}, arithmetic, execute::is_estimated(arithmetic.op)},
        d.address, a.address, b.address, scalar);
}

void elementwise_flushing(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a,
                          const Strided& b) {
    const LibraryCall call;
    execute::require_all_in_ub(execute::info_of(arithmetic.op).name, d.address, a.address, b.address);
    execute::issue(execute::Elementwise{.lanes = lanes,
                                        .strides = {d.strides, a.strides, b.strides},
                                        .arithmetic = arithmetic,
                                        .flushes_subnormals = true},
                   d.address, a.address, b.address);
}

void elementwise_with_scalar_at(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a,
                                Address scalar) {
    const LibraryCall call;
    execute::require_all_in_ub(execute::info_of(arithmetic.op).name, d.address, a.address, scalar);
    execute::issue(
        execute::Elementwise{
            .lanes = lanes, .strides = {d.strides, a.strides}, .arithmetic = arithmetic, .scalar_is_in_ub = true},
        d.address, a.address, scalar);
}

uint64_t convert_scalar(DataType to, DataType from, uint64_t bits, Rounding rounding) {
    const LibraryCall call;
    const Arithmetic cast{VectorOp::Cast, to, from, rounding};
    execute::require_supported(cast);
    execute::RepeatBuffer source{};
    execute::RepeatBuffer result{};
    std::memcpy(source.data(), &bits, sizeof(bits));
    execute::compute_cast(cast, {result.data(), source.data(), nullptr, execute::granule_lanes, float_to_half_bits(1)});
    std::memcpy(&bits, result.data(), sizeof(bits));
    return bits & (~uint64_t{0} >> (64 - bits_of(to)));
}

} // namespace davsim
