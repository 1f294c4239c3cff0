// Lets a division by zero crash where its result is used, and not before.
//
// Published kernels divide by the size of a next tile that may not exist, drop the result, and work on the chip. So
// the division gets a divisor that is never zero, and a shadow bit says whether the true one was. The bit follows the
// quotient through the arithmetic that it feeds, and is tested at each use with an effect: a store, a call or a jump.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

/// A quotient that spreads further is taken to be used.
constexpr size_t most_values_followed = 256;

/// A phi uses a value as its block is left.
llvm::Instruction* place_of(const llvm::Use& use) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
    return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : llvm::cast<llvm::Instruction>(use.getUser());
}

class Quotient {
public:
    explicit Quotient(llvm::Instruction& division) : division_(division) {
        values_.insert(&division);
        for (size_t i = 0; i < values_.size() && i <= most_values_followed; ++i) {
            for (llvm::Use& use : values_[i]->uses()) {
                auto* user = llvm::cast<llvm::Instruction>(use.getUser());
                if (user->isIntDivRem() || llvm::isSafeToSpeculativelyExecute(user)) {
                    values_.insert(user);
                } else {
                    effects_.push_back(&use);
                }
            }
        }
    }

    bool may_be_dropped() const {
        const auto follows_at_once = [&](llvm::Use* use) {
            return place_of(*use)->getParent() == division_.getParent();
        };
        return values_.size() <= most_values_followed &&
               (llvm::any_of(values_, llvm::IsaPred<llvm::SelectInst>) || llvm::none_of(effects_, follows_at_once));
    }

    void put_off_crash() {
        llvm::IRBuilder<> builder(&division_);
        llvm::Value* divisor = division_.getOperand(1);
        llvm::Value* is_zero = shadows_[&division_] = builder.CreateIsNull(divisor);
        for (const llvm::Use* use : effects_) {
            builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(shadow_of(use->get()), place_of(*use), true));
            builder.SetCurrentDebugLocation(division_.getDebugLoc());
            // The store keeps the division, and crashes on a processor whose divisions do not.
            llvm::Value* nowhere = llvm::ConstantPointerNull::get(builder.getPtrTy());
            builder.CreateStore(builder.Insert(division_.clone()), nowhere, true);
        }
        builder.SetInsertPoint(&division_);
        division_.setOperand(1, builder.CreateSelect(is_zero, llvm::ConstantInt::get(divisor->getType(), 1), divisor));
    }

private:
    llvm::Value* shadow_of(llvm::Value* value) {
        if (!values_.contains(value)) {
            return llvm::ConstantInt::getFalse(value->getContext());
        }
        if (llvm::Value* known = shadows_.lookup(value)) {
            return known;
        }
        auto* instruction = llvm::cast<llvm::Instruction>(value);
        llvm::SmallVector<llvm::Value*> shadows;
        for (llvm::Value* operand : instruction->operand_values()) {
            shadows.push_back(shadow_of(operand));
        }
        llvm::IRBuilder<> builder(instruction);
        if (llvm::isa<llvm::SelectInst>(instruction) && instruction->getOperand(0)->getType()->isIntegerTy()) {
            shadows = {shadows[0], builder.CreateSelect(instruction->getOperand(0), shadows[1], shadows[2])};
        }
        return shadows_[value] = builder.CreateOr(shadows);
    }

    llvm::Instruction& division_;
    llvm::SmallSetVector<llvm::Value*, 8> values_; ///< The quotient, and all that is computed from it
    std::vector<llvm::Use*> effects_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> shadows_;
};

} // namespace

void put_off_division_crashes(llvm::Function& function) {
    std::vector<llvm::Instruction*> divisions;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() &&
            !llvm::isa<llvm::Constant>(instruction.getOperand(1))) {
            divisions.push_back(&instruction);
        }
    }
    for (llvm::Instruction* division : divisions) {
        if (Quotient quotient(*division); quotient.may_be_dropped()) {
            quotient.put_off_crash();
        }
    }
}

} // namespace davsim::pass
