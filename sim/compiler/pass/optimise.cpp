// LLVM's -O2 for no particular processor, without vectorising, and with only short scalar loops unrolled. It stands for
// the chip's compiler, which is a Clang too, so it is part of the model: a change here changes what kernels cost.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Vectorize/LoadStoreVectorizer.h>

#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

/// The sizes and alignments that x86-64 and AArch64 share, with registers of 32 and 64 bits.
constexpr const char* common_layout = "e-m:e-i64:64-i128:128-n32:64-S128";

/// The address that a call returns to gives its line, so calls must stay apart.
void keep_calls_apart(llvm::Module& module) {
    for (llvm::Function& function : module) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            const std::optional<Role> role = role_of_call(instruction);
            auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            if (role) {
                call->setCannotMerge();
            }
            // No thread makes such a call, and with this mark LLVM would refuse to unroll a loop around it.
            if (role == Role::Vector) {
                call->setNotConvergent();
                call->getCalledFunction()->setNotConvergent();
            }
        }
    }
}

/// On the chip a library call is inlined, which makes a loop around it too long to unroll. So of the loops with a fixed
/// number of rounds, only those that load or store elements and call nothing else are left to the unroller.
struct KeepLoopsWithCalls : llvm::PassInfoMixin<KeepLoopsWithCalls> {
    static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
        for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
            bool has_elements = false;
            bool has_calls = false;
            for (llvm::BasicBlock* block : loop->blocks()) {
                for (llvm::Instruction& instruction : *block) {
                    const std::optional<Role> role = role_of_call(instruction);
                    has_elements |= role == Role::Load || role == Role::Store || !chip_accesses_of(instruction).empty();
                    has_calls |= may_issue(instruction) || calls_own_function(instruction);
                }
            }
            if (has_calls || !has_elements) {
                loop->setLoopAlreadyUnrolled();
            }
        }
        return llvm::PreservedAnalyses::all();
    }
};

llvm::FunctionPassManager unrolling() {
    llvm::FunctionPassManager passes;
    passes.addPass(KeepLoopsWithCalls());
    passes.addPass(llvm::LoopUnrollPass(
        llvm::LoopUnrollOptions().setPartial(false).setRuntime(false).setPeeling(false).setUpperBound(false)));
    passes.addPass(llvm::InstCombinePass());
    passes.addPass(llvm::SimplifyCFGPass());
    return passes;
}

void run(llvm::Module& module, const std::function<llvm::ModulePassManager(llvm::PassBuilder&)>& make_passes) {
    llvm::PipelineTuningOptions tuning;
    tuning.LoopInterleaving = tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopUnrolling = false;
    tuning.CallGraphProfile = false;
    llvm::PassBuilder builder(nullptr, tuning);
    // The chip has no C library, so a loop that fills or copies stays a loop.
    llvm::TargetLibraryInfoImpl library{llvm::Triple(module.getTargetTriple())};
    for (const llvm::LibFunc function : {llvm::LibFunc_memset, llvm::LibFunc_memcpy, llvm::LibFunc_memmove}) {
        library.setUnavailable(function);
    }
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager components;
    llvm::ModuleAnalysisManager modules;
    functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    make_passes(builder).run(module, modules);
}

} // namespace

void optimise(llvm::Module& module, const Target& target, bool for_debugger) {
    const llvm::DataLayout host_layout = module.getDataLayout();
    module.setDataLayout(common_layout);
    keep_calls_apart(module);
    run(module, [&](llvm::PassBuilder& builder) {
        llvm::ModulePassManager passes;
        passes.addPass(llvm::GlobalDCEPass());
        if (for_debugger) {
            passes.addPass(llvm::AlwaysInlinerPass());
            return passes;
        }
        passes.addPass(builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2));
        if (target.has_threads) {
            // `float4` and its kin are structs here, and one access on the chip.
            passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::LoadStoreVectorizerPass()));
        } else {
            passes.addPass(llvm::createModuleToFunctionPassAdaptor(unrolling()));
        }
        return passes;
    });
    module.setDataLayout(host_layout);
    for (llvm::Function& function : module) {
        restore_lines(function);
    }
}

} // namespace davsim::pass
