// Tells the runtime of each call into a library's function that was not inlined, so that it can find the user's line
// behind an instruction. The debug information already shows the calls that were inlined.
#include <filesystem>

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

bool is_defined_in(const llvm::Function& function, llvm::ArrayRef<std::string> dirs) {
    const llvm::DISubprogram* scope = function.getSubprogram();
    if (scope == nullptr || function.isDeclaration()) {
        return false;
    }
    std::error_code error;
    const std::string file = std::filesystem::weakly_canonical(
        std::filesystem::path(scope->getDirectory().str()) / scope->getFilename().str(), error);
    return llvm::any_of(dirs, [&](const std::string& dir) { return file.starts_with(dir); });
}

void hook_call(llvm::CallInst& call, Hooks& hooks) {
    hooks.before(call, [&call](llvm::IRBuilder<>& builder) {
        llvm::Value* outer = Hooks::call(builder, "davsim_call_library", {}, builder.getPtrTy());
        builder.SetInsertPoint(call.getNextNode());
        Hooks::call(builder, "davsim_library_returned", outer);
    });
}

} // namespace

void hook_library_calls(llvm::Module& module, llvm::ArrayRef<std::string> library_dirs, Hooks& hooks) {
    llvm::SmallPtrSet<const llvm::Function*, 16> callees;
    for (const llvm::Function& function : module) {
        if (!library_dirs.empty() && is_defined_in(function, library_dirs)) {
            callees.insert(&function);
        }
    }
    for (llvm::Function& function : module) {
        if (callees.empty() || annotated(function, Role::Invoker)) {
            continue;
        }
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call != nullptr && (call->isIndirectCall() || callees.contains(call->getCalledFunction()))) {
                hook_call(*call, hooks);
            }
        }
    }
}

} // namespace davsim::pass
