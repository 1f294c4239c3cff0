// Finds the kernels, and what each says and shows of the cores that it needs.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "common/protocol/device_code.h"
#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

/// As davsim/simt.h declares it.
constexpr const char* thread_index_symbol = "davsim_thread_index";

void note_kind(protocol::KernelUse& use, uint64_t authority, uint64_t task_type) {
    if (static_cast<Authority>(authority) > use.authority) {
        use.authority = static_cast<Authority>(authority);
        use.task_types.clear();
    }
    if (static_cast<Authority>(authority) == use.authority && use.authority != Authority::None) {
        use.task_types.push_back(static_cast<uint8_t>(task_type));
    }
}

} // namespace

std::vector<Kernel> find_kernel_functions(llvm::Module& module) {
    std::vector<Kernel> kernels;
    for (llvm::Function& function : module) {
        if (function.isDeclaration()) {
            continue;
        }
        for (llvm::Instruction& instruction : function.getEntryBlock()) {
            if (role_of_call(instruction) == Role::DeclaresKernel) {
                llvm::StringRef place;
                llvm::getConstantStringInfo(instruction.getOperand(0), place);
                kernels.push_back({&function, llvm::cast<llvm::Function>(instruction.getOperand(1)), place.str()});
            }
        }
    }
    return kernels;
}

void keep_only_kernels(llvm::Module& module, const std::vector<Kernel>& kernels) {
    for (const char* list : {"llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"}) {
        if (llvm::GlobalVariable* variable = module.getGlobalVariable(list)) {
            variable->eraseFromParent();
        }
    }
    for (llvm::GlobalValue& global : module.global_values()) {
        if (!global.isDeclaration()) {
            global.setLinkage(llvm::GlobalValue::InternalLinkage);
        }
        if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&global)) {
            object->setComdat(nullptr);
        }
    }
    std::vector<llvm::Constant*> rows;
    for (const Kernel& kernel : kernels) {
        rows.insert(rows.end(), {kernel.function, kernel.invoker});
    }
    auto* type = llvm::ArrayType::get(llvm::PointerType::get(module.getContext(), 0), rows.size());
    auto* table = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(protocol::kernel_table_symbol, type));
    table->setInitializer(llvm::ConstantArray::get(type, rows));
    table->setConstant(true);
}

protocol::KernelUse use_of(const Kernel& kernel) {
    protocol::KernelUse use{.symbol = kernel.function->getName().str(), .place = kernel.place};
    if (const auto kind = annotated(*kernel.function, Role::KindOfCores)) {
        note_kind(use, static_cast<uint64_t>(Authority::Qualifier), *kind);
    }
    for (const auto& [global, from] : reach_of(kernel.function)) {
        use.reads_thread_index |= global->getName() == thread_index_symbol;
        auto* function = llvm::dyn_cast<llvm::Function>(global);
        if (function == nullptr) {
            continue;
        }
        for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
            const std::optional<Role> role = role_of_call(instruction);
            use.roles |= role ? 1U << static_cast<unsigned>(*role) : 0;
            if (role == Role::DeclaresKind) {
                const auto argument = [&](unsigned index) {
                    return llvm::cast<llvm::ConstantInt>(instruction.getOperand(index))->getZExtValue();
                };
                note_kind(use, argument(0), argument(1));
            }
        }
    }
    return use;
}

void erase_calls(llvm::Module& module, Role role) {
    for (llvm::Function& function : module) {
        for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
            if (auto* call = llvm::dyn_cast<llvm::CallInst>(user); call != nullptr && role_of_call(*call) == role) {
                call->eraseFromParent();
            }
        }
    }
}

} // namespace davsim::pass
