// Compiles a Formula to Vector instructions and runs it, in three stages.
//
// 1. The operators append Steps, one for each instruction. Each step notes the last step that reads its result.
// 2. `assign_places` is linear-scan register allocation. A place is a tensor, or a register: a piece of the scratch
//    that holds one value for a chunk of elements. A step takes the first place whose value is no longer needed.
// 3. `run` cuts the tensors into chunks for which the registers fit the scratch, and issues all the steps for each
//    chunk, with a barrier after each step.
#include "runtime/api/math/formula.h"

#include <utility>

#include "runtime/api/vector/state.h"

namespace davsim::ascendc {

using Kind = Formula::Kind;

DataType Value::type() const { return formula->type_of_value(index); }

Value Value::to(DataType wanted) const {
    return wanted == type()
               ? *this
               : formula->append({.kind = Kind::Elementwise, .type = wanted, .a = index, .op = VectorOp::Cast});
}

Value Value::apply(VectorOp op, double scalar) const {
    return formula->append({.kind = Kind::Elementwise, .type = type(), .a = index, .scalar = scalar, .op = op});
}

Value Value::apply(VectorOp op, Value second) const {
    return formula->append({.kind = Kind::Elementwise, .type = type(), .a = index, .b = second.index, .op = op});
}

Value axpy(Value sum, Value a, double s) {
    return a.formula->append({.kind = Kind::Elementwise,
                              .type = a.type(),
                              .a = a.index,
                              .third = sum.index,
                              .scalar = s,
                              .op = VectorOp::Axpy});
}

Value whole(Value a, Rounding rounding) {
    return a.formula->append(
        {.kind = Kind::Elementwise, .type = a.type(), .a = a.index, .op = VectorOp::Cast, .rounding = rounding});
}

Condition compared(Value a, Comparison comparison, double s) {
    return {a.formula->append(
        {.kind = Kind::Compare, .type = a.type(), .a = a.index, .scalar = s, .comparison = comparison})};
}

Condition operator<(Value a, Value b) {
    return {a.formula->append(
        {.kind = Kind::Compare, .type = a.type(), .a = a.index, .b = b.index, .comparison = Comparison::Less})};
}

Value where(Condition condition, Value then, Value otherwise) {
    return then.formula->append({Kind::Select, then.type(), then.index, otherwise.index, condition.bits.index});
}

Value where(Condition condition, Value then, double otherwise) {
    return then.formula->append(
        {Kind::Select, then.type(), then.index, Formula::none, condition.bits.index, otherwise});
}

Value Formula::input(const Rows& rows) {
    tensors_.push_back(rows);
    return append({.kind = Kind::Input, .type = rows.type, .place = static_cast<int>(tensors_.size()) - 1});
}

Value Formula::constant(DataType type, double value) {
    return append({.kind = Kind::Elementwise, .type = type, .scalar = value, .op = VectorOp::Duplicate});
}

Value Formula::append(const Step& step) {
    const auto index = static_cast<int>(steps_.size());
    for (const int source : {step.a, step.b, step.third}) {
        if (source != none) {
            steps_[source].last_reader = index;
        }
    }
    steps_.push_back(step);
    return {this, index};
}

void Formula::output(const Rows& rows, Value result, uint64_t most_bytes_each) {
    result = result.to(rows.type);
    const Step& last = steps_[result.index];
    // The last step writes the destination. If the result is not such a step's, a Copy becomes that step.
    if (&last != &steps_.back() || last.kind == Kind::Input || last.op == VectorOp::Axpy) {
        result.apply(VectorOp::Copy);
    }
    tensors_.push_back(rows);
    assign_places(true);
    if (scratch_bytes_per_element() > most_bytes_each) {
        assign_places(false);
    }
}

/// The destination serves as a register too, to save scratch. With `keeps_inputs`, a destination that is also an input
/// is not used so until that input has been read for the last time.
void Formula::assign_places(bool keeps_inputs) {
    const Rows& out = tensors_.back();
    std::vector<int> busy_until(tensors_.size(), none);
    bool destination_is_spare = true;
    for (const Step& step : steps_) {
        if (keeps_inputs && step.kind == Kind::Input && tensors_[step.place].start.value == out.start.value) {
            busy_until.back() = std::max(busy_until.back(), step.last_reader);
            destination_is_spare &= bits_of(step.type) == bits_of(out.type);
        }
    }

    for (int index = 0; index + 1 < std::ssize(steps_); ++index) {
        Step& step = steps_[index];
        if (step.kind == Kind::Input) {
            continue;
        }
        // An instruction may write over its own source only if each lane is written where it is read.
        const bool lane_for_lane = step.kind != Kind::Compare && step.op != VectorOp::Axpy &&
                                   (step.a == none || bits_of(steps_[step.a].type) == bits_of(step.type));
        const int own_bits = step.kind == Kind::Select ? steps_[step.third].place : none;
        const auto is_free = [&](int place) {
            return busy_until[place] < index || (busy_until[place] == index && lane_for_lane && place != own_bits);
        };
        const bool fits_destination =
            destination_is_spare && step.kind != Kind::Compare && bits_of(step.type) == bits_of(out.type);

        int place = fits_destination ? destination() : destination() + 1;
        // An Axpy adds to its destination, so it takes the place of that operand if no later step reads it.
        if (step.op == VectorOp::Axpy && steps_[step.third].kind != Kind::Input &&
            steps_[step.third].last_reader == index) {
            place = steps_[step.third].place;
        } else {
            while (place < std::ssize(busy_until) && !is_free(place)) {
                ++place;
            }
        }
        busy_until.resize(std::max<size_t>(busy_until.size(), place + 1));
        busy_until[place] = step.last_reader;
        step.place = place;
        if (place != destination()) {
            register_bytes_ = std::max<uint64_t>(register_bytes_, bits_of(step.type) / 8);
        }
    }
    steps_.back().place = destination();
    registers_ = busy_until.size() - tensors_.size();
}

void Formula::run(Scratch scratch, uint64_t width, uint64_t rows, const Chunking& chunking) const {
    if (width == 0 || rows == 0) {
        return;
    }
    // Rows with no gaps between them are one long row.
    if (std::ranges::all_of(tensors_, [&](const Rows& t) { return t.pitch_elements == width && !t.one_block; })) {
        width *= std::exchange(rows, 1);
    }
    const bool has_bits = std::ranges::any_of(steps_, [](const Step& step) { return step.kind == Kind::Compare; });
    // A register that holds a comparison's bits needs a second block, for `load_select_operand`.
    uint64_t granule = std::max(chunking.granule, (has_bits ? 2 : 1) * uint64_t{block_bytes} / register_bytes_);
    uint64_t longest_pitch_bytes = 0;
    for (const Rows& tensor : tensors_) {
        granule = std::max(granule, elements_per_block(tensor.type));
        longest_pitch_bytes = std::max(longest_pitch_bytes, tensor.pitch_elements * bits_of(tensor.type) / 8);
    }
    const uint64_t chunk_width =
        scratch.fit(width, std::max(chunking.bytes_each, scratch_bytes_per_element()), granule);
    const bool by_row =
        chunking.by_row || chunk_width < width || has_bits || longest_pitch_bytes / block_bytes >= Strides::packed;
    const uint64_t chunk_rows = by_row || rows == 1 ? 1 : scratch.fit(rows, chunk_width * scratch_bytes_per_element());

    std::vector<Strided> places(tensors_.size());
    const uint64_t register_pitch_bytes = chunk_width * register_bytes_;
    const auto strides = [](uint64_t chunk_rows, uint16_t block, uint64_t pitch_bytes) {
        return Strides{block, chunk_rows > 1 || block == 0 ? static_cast<uint16_t>(pitch_bytes / block_bytes)
                                                           : Strides::packed};
    };
    for (uint64_t i = 0; i < registers_; ++i) {
        places.emplace_back(scratch.take(chunk_rows * register_pitch_bytes));
    }
    for (const Chunk down : Chunks(rows, chunk_rows)) {
        for (size_t i = tensors_.size(); i < places.size(); ++i) {
            places[i].strides = strides(down.count, 1, register_pitch_bytes);
        }
        for (const Chunk across : Chunks(width, chunk_width)) {
            for (size_t i = 0; i < tensors_.size(); ++i) {
                const Rows& t = tensors_[i];
                const uint64_t pitch = down.count > 1 ? t.pitch_elements : 0;
                places[i] = {
                    element_at(t.start, t.type, down.first * t.pitch_elements + (t.one_block ? 0 : across.first)),
                    strides(down.count, t.one_block ? 0 : 1, pitch * bits_of(t.type) / 8)};
            }
            for (const Step& step : steps_) {
                if (step.kind == Kind::Select && down.first == 0) {
                    load_select_operand(step, places, register_pitch_bytes);
                }
                if (step.kind != Kind::Input) {
                    issue(step, across.count, down.count, places);
                    vector_barrier();
                }
            }
        }
    }
}

/// On the chip a Select takes its scalar, or the address of its bits, from the compare register, which is loaded from a
/// block of UB. If the second source is a constant, its first block serves. Otherwise the word is first written to the
/// last block of the register that holds the bits.
void Formula::load_select_operand(const Step& step, std::span<const Strided> places, uint64_t register_bytes) const {
    const bool is_filled = step.b != none && steps_[step.b].op == VectorOp::Duplicate;
    Address block = places[steps_[is_filled ? step.b : step.third].place].address;
    if (!is_filled) {
        const uint64_t word = step.b == none ? scalar_bits(step.type, step.scalar) : block.value;
        block = block + static_cast<int64_t>(register_bytes - block_bytes);
        elementwise({VectorOp::Duplicate, DataType::U32}, Lanes::leading(block_bytes / sizeof(uint32_t), 1), block, {},
                    {}, word);
        vector_barrier();
    }
    load_compare_register(block);
    vector_barrier();
}

void Formula::issue(const Step& step, uint64_t width, uint64_t rows, std::span<const Strided> places) const {
    const auto place_of = [&](int value) { return value == none ? Strided{} : places[steps_[value].place]; };
    const auto lanes_of = [&](uint64_t count) { return rows > 1 ? Lanes::rows(count, rows) : Lanes(count); };
    const Strided& d = places[step.place];
    const Strided a = place_of(step.a);
    const Strided b = place_of(step.b);
    const Strided third = place_of(step.third);
    const uint64_t scalar = scalar_bits(step.type, step.scalar);
    Lanes lanes = lanes_of(width);

    if (step.kind == Kind::Compare) {
        return step.b == none ? compare_scalar(step.comparison, step.type, lanes, d.address, a, scalar)
                              : compare(step.comparison, step.type, lanes, d.address, a, b);
    }
    if (step.kind == Kind::Select) {
        return step.b == none ? select_scalar(step.type, lanes, d, third.address, a, scalar)
                              : select(step.type, lanes, d, third.address, a, b);
    }
    Arithmetic arithmetic{step.op, step.type, step.type, step.rounding, core_state<VectorState>().saturate_floats};
    switch (step.op) {
    case VectorOp::Cast:
        arithmetic.source_type = steps_[step.a].type;
        return elementwise(arithmetic, lanes, d, a, {}, float_to_half_bits(1));
    case VectorOp::ShiftLeft:
    case VectorOp::ShiftRight:
        return elementwise({step.op, DataType::U32}, lanes, d, a, {}, static_cast<uint64_t>(step.scalar));
    case VectorOp::And:
    case VectorOp::Or:
    case VectorOp::Not:
        return elementwise({step.op, DataType::U16}, lanes_of(width * bits_of(step.type) / 16), d, a, b);
    case VectorOp::Axpy:
        if (third.address.value != d.address.value) {
            Steps(step.type, lanes).copy(d, third);
        }
        [[fallthrough]];
    default: elementwise(arithmetic, lanes, d, a, b, scalar);
    }
}

} // namespace davsim::ascendc
