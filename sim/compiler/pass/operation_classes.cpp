// Which instruction of the chip an operation of the IR stands for.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

using isa::ScalarClass;

std::optional<ScalarClass> class_of_intrinsic(const llvm::IntrinsicInst& call) {
    if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
        return is_own_memory(block->getRawDest()) ? ScalarClass::OwnStore : ScalarClass::Store;
    }
    if (call.isAssumeLikeIntrinsic() || call.getType()->isVoidTy()) {
        return std::nullopt;
    }
    return call.getIntrinsicID() == llvm::Intrinsic::sqrt ? ScalarClass::Divide
           : call.getType()->isFPOrFPVectorTy()           ? ScalarClass::Float
                                                          : ScalarClass::Simple;
}

/// A branch compares for itself.
bool is_part_of_its_user(const llvm::Instruction& comparison) {
    return comparison.hasOneUser() && llvm::isa<llvm::BranchInst>(comparison.user_back());
}

} // namespace

std::optional<ScalarClass> class_of(const llvm::Instruction& instruction) {
    using llvm::Instruction;
    switch (instruction.getOpcode()) {
    case Instruction::ICmp: return is_part_of_its_user(instruction) ? std::nullopt : std::optional(ScalarClass::Simple);
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::Select: return ScalarClass::Simple;
    case Instruction::GetElementPtr:
        // A constant offset is part of the access.
        return llvm::cast<llvm::GetElementPtrInst>(instruction).hasAllConstantIndices()
                   ? std::nullopt
                   : std::optional(ScalarClass::Simple);
    case Instruction::Mul: return ScalarClass::Multiply;
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
        return llvm::isa<llvm::Constant>(instruction.getOperand(1)) ? ScalarClass::Multiply : ScalarClass::Divide;
    case Instruction::FDiv:
    case Instruction::FRem: return ScalarClass::Divide;
    case Instruction::FNeg:
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FCmp:
    case Instruction::FPExt:
    case Instruction::FPTrunc:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
    case Instruction::SIToFP:
    case Instruction::UIToFP: return ScalarClass::Float;
    case Instruction::Load:
        return is_own_memory(instruction.getOperand(0))                                ? ScalarClass::OwnLoad
               : llvm::cast<llvm::LoadInst>(instruction).getPointerAddressSpace() == 0 ? ScalarClass::Load
                                                                                       : ScalarClass::UbLoad;
    case Instruction::Store:
        return is_own_memory(instruction.getOperand(1)) ? ScalarClass::OwnStore : ScalarClass::Store;
    case Instruction::Call:
        if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
            return class_of_intrinsic(*intrinsic);
        }
        return calls_own_function(instruction) ? std::optional(ScalarClass::Branch) : std::nullopt;
    default: return std::nullopt;
    }
}

} // namespace davsim::pass
