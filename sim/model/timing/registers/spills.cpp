// Liveness analysis, from the last instruction to the first. A value is live from where it is made to its last use. A
// result spills if it raises the number of live registers, and that number is then more than the chip has. A loop's
// body is passed twice, so that what the next round needs is live at the end of this one.
#include "model/timing/registers/spills.h"

#include <algorithm>
#include <span>

namespace davsim::timing {
namespace {

class Liveness {
public:
    Liveness(const config::Hardware::Registers& chip, const isa::VectorFunction& function)
        : spills(function.instructions.size()), chip_(chip), function_(function),
          values_(function.instructions.size() + 1) {
        for (const isa::RegisterInstruction& instruction : function.instructions) {
            values_[instruction.value] = {instruction.vectors, instruction.masks};
        }
        values_[0] = {};
    }

    void pass(std::span<const isa::RegisterStep> steps) {
        std::vector<size_t> heads;
        for (size_t at = 0; at < steps.size(); at += 1 + steps[at].body_steps) {
            heads.push_back(at);
        }
        for (auto head = heads.rbegin(); head != heads.rend(); ++head) {
            const isa::RegisterStep& step = steps[*head];
            if (step.body_steps == 0) {
                pass(step.instruction);
            } else {
                pass(steps.subspan(*head + 1, step.body_steps));
                pass(steps.subspan(*head + 1, step.body_steps));
            }
        }
    }

    std::vector<bool> spills;

private:
    struct Value {
        int vectors = 0;
        int masks = 0;
        bool is_live = false;
    };

    void pass(uint32_t index) {
        const isa::RegisterInstruction& instruction = function_.instructions[index];
        const int64_t vectors_after = vectors_;
        const int64_t masks_after = masks_;
        set_live(values_[instruction.value], false);
        for (const uint32_t need : instruction.needs) {
            set_live(values_[need], true);
        }
        if (vectors_after > std::max<int64_t>(vectors_, chip_.vectors) ||
            masks_after > std::max<int64_t>(masks_, chip_.masks)) {
            spills[index] = true;
        }
    }

    void set_live(Value& value, bool is_live) {
        const int64_t change = int64_t{is_live} - int64_t{value.is_live};
        vectors_ += change * value.vectors;
        masks_ += change * value.masks;
        value.is_live = is_live;
    }

    const config::Hardware::Registers& chip_;
    const isa::VectorFunction& function_;
    std::vector<Value> values_;
    int64_t vectors_ = 0;
    int64_t masks_ = 0;
};

} // namespace

std::vector<bool> spills_of(const config::Hardware::Registers& chip, const isa::VectorFunction& function) {
    Liveness liveness(chip, function);
    liveness.pass(function.steps);
    return std::move(liveness.spills);
}

} // namespace davsim::timing
