// Calls into the runtime (runtime/execute/process/hooks.cpp), and those that show it each access to memory.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/protocol/device_code.h"
#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

bool is_local_pointer(const llvm::Value& value) {
    return value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() != 0;
}

void map_pointer(llvm::Use& pointer, Hooks& hooks) {
    hooks.before(*llvm::cast<llvm::Instruction>(pointer.getUser()), [&pointer](llvm::IRBuilder<>& builder) {
        llvm::Value* offset = builder.CreatePtrToInt(pointer.get(), builder.getInt32Ty());
        llvm::Value* memory = builder.getInt32(pointer->getType()->getPointerAddressSpace());
        pointer.set(Hooks::call(builder, "davsim_local_pointer", {offset, memory}, pointer->getType()));
    });
}

} // namespace

void Hooks::before(llvm::Instruction& instruction, Insertion insertion, const llvm::DebugLoc& line) {
    pending_.emplace_back(&instruction, line ? line : instruction.getDebugLoc(), std::move(insertion));
}

void Hooks::insert() {
    for (const auto& [instruction, line, insertion] : pending_) {
        llvm::IRBuilder<> builder(instruction);
        builder.SetCurrentDebugLocation(line);
        insertion(builder);
    }
    // What the optimiser has learnt of the functions no longer holds: any of them may now call the runtime.
    for (llvm::Function& function : module_) {
        if (!function.isDeclaration()) {
            function.removeFnAttr(llvm::Attribute::Memory);
            function.removeFnAttr(llvm::Attribute::WillReturn);
        }
    }
}

llvm::CallInst* Hooks::call(llvm::IRBuilder<>& builder, const char* name, llvm::ArrayRef<llvm::Value*> arguments,
                            llvm::Type* result) {
    llvm::SmallVector<llvm::Type*> parameters;
    for (const llvm::Value* argument : arguments) {
        parameters.push_back(argument->getType());
    }
    auto* type = llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(), parameters, false);
    llvm::FunctionCallee hook = builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type);
    llvm::cast<llvm::Function>(hook.getCallee())->addFnAttr(llvm::Attribute::NonLazyBind);
    llvm::CallInst* call = builder.CreateCall(hook, arguments);
    call->setCannotMerge();
    call->setDoesNotThrow();
    return call;
}

llvm::Constant* Hooks::constant(llvm::StringRef bytes) const {
    llvm::Constant* value = llvm::ConstantDataArray::getString(module_.getContext(), bytes, false);
    auto* variable =
        new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
    variable->setAlignment(llvm::Align(4));
    return variable;
}

std::vector<MemoryAccess> chip_accesses_of(llvm::Instruction& instruction) {
    const auto size_of = [&](llvm::Type* type) {
        return llvm::ConstantInt::get(llvm::Type::getInt64Ty(type->getContext()),
                                      instruction.getDataLayout().getTypeStoreSize(type));
    };
    std::vector<MemoryAccess> accesses;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
        accesses = {{&load->getOperandUse(0), size_of(load->getType()), false, load->getAlign(), load->isVolatile()}};
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        accesses = {{&store->getOperandUse(1), size_of(store->getValueOperand()->getType()), true, store->getAlign(),
                     store->isVolatile()}};
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
        if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block)) {
            accesses = {{&copy->getRawSourceUse(), copy->getLength(), false, copy->getSourceAlign().valueOrOne()}};
        }
        accesses.push_back({&block->getRawDestUse(), block->getLength(), true, block->getDestAlign().valueOrOne()});
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        // The optimiser may pass a struct by value straight from where it lies.
        for (llvm::Use& argument : call->args()) {
            if (const unsigned index = argument.getOperandNo(); call->isByValArgument(index)) {
                accesses.push_back({&argument, size_of(call->getParamByValType(index)), false,
                                    call->getParamAlign(index).valueOrOne()});
            }
        }
    }
    std::erase_if(accesses, [](const MemoryAccess& access) { return is_own_memory(access.pointer->get()); });
    return accesses;
}

void hook_access(const MemoryAccess& access, Hooks& hooks) {
    using enum protocol::AccessManner;
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
    const bool is_aligned = bytes != nullptr && llvm::isPowerOf2_64(bytes->getZExtValue()) &&
                            access.alignment.value() >= bytes->getZExtValue();
    const auto manner = static_cast<uint32_t>(access.is_volatile ? Volatile : is_aligned ? Plain : Unaligned);
    hooks.before(*llvm::cast<llvm::Instruction>(access.pointer->getUser()), [=](llvm::IRBuilder<>& builder) {
        Hooks::call(builder, access.writes ? "davsim_write" : "davsim_read",
                    {builder.CreatePointerBitCastOrAddrSpaceCast(access.pointer->get(), builder.getPtrTy()),
                     builder.CreateZExt(access.bytes, builder.getInt64Ty()), builder.getInt32(manner)});
    });
}

void hook_unseen_accesses(llvm::Function& function, Hooks& hooks) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        const bool leaves_module = call != nullptr && !call->isInlineAsm() &&
                                   (callee == nullptr || (callee->isDeclaration() && !callee->isIntrinsic()));
        if (const std::optional<Role> role = role_of_call(instruction); role && may_issue(instruction)) {
            for (llvm::Value* argument : call->args()) {
                if (argument->getType()->isPointerTy() && !is_local_pointer(*argument) && !is_own_memory(argument)) {
                    hooks.before(instruction,
                                 [=](llvm::IRBuilder<>& builder) { Hooks::call(builder, "davsim_lend", argument); });
                }
            }
        } else if (leaves_module ? !role && !call->doesNotAccessMemory()
                                 : llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
            hooks.before(instruction, [](llvm::IRBuilder<>& builder) { Hooks::call(builder, "davsim_catch_up", {}); });
        }
    }
}

void map_local_pointers(llvm::Function& function, Hooks& hooks) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        for (const MemoryAccess& access : chip_accesses_of(instruction)) {
            if (is_local_pointer(**access.pointer)) {
                map_pointer(*access.pointer, hooks);
            }
        }
    }
}

} // namespace davsim::pass
