// Loop fusion. A chain is a run of element-wise calls with one count, and only Vector barriers or scalar code between
// them. It becomes one vector function, which loads each tensor once and stores only the last result for each. The
// calls share its time equally, and a call that is in different chains takes its mean.
#include "model/timing/registers/fusion.h"

#include <algorithm>
#include <map>

#include "common/config/architecture.h"
#include "model/timing/costs.h"
#include "model/timing/registers/function_timing.h"

namespace davsim::timing {
namespace {

using isa::RegisterCost;

/// The compiler stops where the code would grow too large, and does not say where.
constexpr size_t most_fused_calls = 32;

bool is_fusable(const isa::Shape& shape) {
    const isa::VectorShape& vector = shape.vector;
    return shape.opcode == isa::Opcode::Vector && shape.function.empty() && vector.counted && vector.repeats != 0 &&
           vector.cost <= isa::VectorCost::Cast && vector.operands[0].block_mask != 0;
}

RegisterCost register_cost_of(const isa::VectorShape& vector) {
    using enum isa::VectorCost;
    if (vector.cost >= Reciprocal && vector.cost <= Divide) {
        return bits_of(vector.type) >= 32 ? RegisterCost::Iterative : RegisterCost::Iterative16;
    }
    const bool sums_integers = vector.type < DataType::F16 && (vector.cost == Add || vector.cost == Multiply);
    return vector.cost == Cast || sums_integers ? RegisterCost::TwoPass : RegisterCost::Simple;
}

/// A call of a chain. The chain's tensors count from 1, and 0 is no operand.
struct FusedCall {
    uint32_t shape = 0;
    std::array<uint32_t, 3> tensors{};

    auto operator<=>(const FusedCall&) const = default;
};
using Chain = std::vector<FusedCall>;

class ChainFinder {
public:
    explicit ChainFinder(const isa::Launch& launch) : launch_(launch) {
        for (const isa::Stream& stream : launch.streams) {
            for (const isa::Instruction& instruction : stream.instructions) {
                const isa::Shape& shape = launch.shapes.at(instruction.shape);
                if (is_fusable(shape)) {
                    add(instruction, shape.vector);
                } else if (shape.opcode != isa::Opcode::ScalarWork &&
                           (shape.opcode != isa::Opcode::Barrier || shape.pipe != Pipe::Vector)) {
                    end_chain();
                }
            }
            end_chain();
        }
    }

    std::map<Chain, uint64_t> counts;

private:
    struct Tensor {
        uint64_t address = 0;
        uint64_t bytes = 0;
    };

    static Tensor tensor_of(const isa::Instruction& instruction, const isa::VectorShape& vector, size_t operand) {
        return {instruction.addresses[operand],
                uint64_t{vector.repeats} * vector.operands[operand].repeat_stride * block_bytes};
    }

    /// A round of the loop would need what another round makes.
    bool is_shifted(Tensor tensor) const {
        return std::ranges::any_of(tensors_, [&](Tensor known) {
            return known.address != tensor.address && known.address < tensor.address + tensor.bytes &&
                   tensor.address < known.address + known.bytes;
        });
    }

    void add(const isa::Instruction& instruction, const isa::VectorShape& vector) {
        bool fits = chain_.empty() || launch_.shapes[chain_[0].shape].vector.elements == vector.elements;
        for (size_t operand = 0; operand < vector.operands.size(); ++operand) {
            fits &= vector.operands[operand].block_mask == 0 || !is_shifted(tensor_of(instruction, vector, operand));
        }
        if (!fits || chain_.size() == most_fused_calls) {
            end_chain();
        }
        FusedCall& call = chain_.emplace_back(FusedCall{instruction.shape});
        for (size_t operand = 0; operand < vector.operands.size(); ++operand) {
            if (vector.operands[operand].block_mask != 0) {
                const auto known = std::ranges::find(tensors_, instruction.addresses[operand], &Tensor::address);
                call.tensors[operand] = known - tensors_.begin() + 1;
                if (known == tensors_.end()) {
                    tensors_.push_back(tensor_of(instruction, vector, operand));
                }
            }
        }
    }

    void end_chain() {
        if (!chain_.empty()) {
            ++counts[chain_];
        }
        chain_.clear();
        tensors_.clear();
    }

    const isa::Launch& launch_;
    Chain chain_;
    std::vector<Tensor> tensors_;
};

isa::VectorFunction fused_function(const isa::Launch& launch, const Chain& chain) {
    isa::VectorFunction function{.steps = {{}}};
    const auto add = [&](isa::RegisterInstruction instruction) {
        function.steps.push_back({static_cast<uint32_t>(function.instructions.size())});
        instruction.value = function.instructions.size() + 1;
        return function.instructions.emplace_back(instruction).value;
    };
    const uint32_t mask = add({.cost = RegisterCost::Mask, .masks = 1, .starts_block = true});
    std::map<uint32_t, uint32_t> values{{0, 0}};
    const auto value_of = [&](uint32_t tensor) {
        const auto [known, is_new] = values.try_emplace(tensor);
        return is_new ? known->second = add({.cost = RegisterCost::Load, .vectors = 1}) : known->second;
    };
    isa::RegisterStep loop;
    for (auto call = chain.begin(); call != chain.end(); ++call) {
        const isa::VectorShape& vector = launch.shapes[call->shape].vector;
        const auto [to, first, second] = call->tensors;
        const uint32_t sum = vector.cost == isa::VectorCost::MultiplyAccumulate ? to : 0;
        const std::array needs{mask, value_of(first), value_of(second), value_of(sum)};
        values[to] = add({.cost = register_cost_of(vector), .vectors = 1, .needs = needs});
        if (std::none_of(call + 1, chain.end(), [&](const FusedCall& later) { return later.tensors[0] == to; })) {
            add({.cost = RegisterCost::Store, .needs = {mask, values[to]}});
        }
        loop.rounds = std::max(loop.rounds, vector.repeats);
    }
    loop.body_steps = function.instructions.size();
    function.steps[0] = loop;
    return function;
}

} // namespace

WhatIf with_fused_calls(const config::Hardware& hardware, const isa::Launch& launch, WhatIf what_if) {
    if (!config::has(hardware.architecture, Feature::RegisterVectors)) {
        return what_if;
    }
    struct Total {
        double calls = 0;
        double cycles = 0;
        bool is_fused = false;
    };
    const auto cycles_alone = [&](const FusedCall& call) {
        return static_cast<double>(cost_of(hardware, launch.shapes[call.shape]).occupancy) / ticks_per_cycle;
    };
    std::map<uint32_t, Total> totals;
    const ChainFinder chains(launch);
    for (const auto& [chain, count] : chains.counts) {
        double apart = 0;
        for (const FusedCall& call : chain) {
            apart += cycles_alone(call);
        }
        const double fused = chain.size() > 1 ? function_timing(hardware, fused_function(launch, chain)).cycles : apart;
        for (const FusedCall& call : chain) {
            Total& total = totals[call.shape];
            total.calls += static_cast<double>(count);
            total.cycles += static_cast<double>(count) *
                            (fused < apart ? fused / static_cast<double>(chain.size()) : cycles_alone(call));
            total.is_fused |= fused < apart;
        }
    }
    for (const auto& [shape, total] : totals) {
        if (total.is_fused) {
            what_if.of(shape).vector_cycles = total.cycles / total.calls;
        }
    }
    return what_if;
}

} // namespace davsim::timing
