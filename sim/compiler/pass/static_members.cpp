// The chip runs no code before a kernel, yet libraries give a template's static members a value by an `__aicore__`
// constructor. An optimising compiler works such a value out, and so does this, with LLVM's evaluator.
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Evaluator.h>

#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

/// As in `const float lowest = *(float*)&bits`, which Clang leaves to the program's start.
bool only_reads_constants(const llvm::Function& initialiser) {
    return llvm::none_of(llvm::instructions(initialiser), [](const llvm::Instruction& one) {
        return llvm::isa<llvm::CallBase>(one) && !llvm::isa<llvm::IntrinsicInst>(one);
    });
}

/// The one variable that the code sets up, and its guard if it has one. Empty if it touches any other, whose value may
/// be to come.
std::vector<llvm::GlobalVariable*> member_and_guard(llvm::Function& initialiser) {
    std::vector<llvm::GlobalVariable*> variables;
    for (const auto& [global, from] : reach_of({&initialiser})) {
        if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global); variable && !variable->isConstant()) {
            variables.push_back(variable);
        }
    }
    const bool is_member = variables.size() == 2 && llvm::all_of(variables, [](const llvm::GlobalVariable* one) {
                               return one->hasLinkOnceODRLinkage();
                           });
    return is_member || (variables.size() == 1 && only_reads_constants(initialiser))
               ? variables
               : std::vector<llvm::GlobalVariable*>();
}

/// The evaluator follows no loop, and Clang clears the rest of an array in one.
void unroll_constructor(llvm::Function& initialiser) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(initialiser)) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
            calls.push_back(call);
        }
    }
    constexpr size_t most_calls = 256; // A recursive constructor would never end
    for (size_t i = 0; i < std::min(calls.size(), most_calls); ++i) {
        llvm::InlineFunctionInfo inlined;
        llvm::InlineFunction(*calls[i], inlined);
        llvm::append_range(calls, inlined.InlinedCallSites);
    }
    llvm::PassBuilder builder;
    llvm::ModuleAnalysisManager modules;
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager components;
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    llvm::FunctionPassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, "sroa,loop-unroll<O2>"));
    passes.run(initialiser, functions);
}

} // namespace

void evaluate_static_members(llvm::Module& module) {
    const llvm::TargetLibraryInfoImpl target{llvm::Triple(module.getTargetTriple())};
    const llvm::TargetLibraryInfo library(target);
    for (llvm::Function& function : module) {
        if (function.getSection() != ".text.startup") {
            continue;
        }
        const std::vector<llvm::GlobalVariable*> variables = member_and_guard(function);
        if (variables.empty()) {
            continue;
        }
        unroll_constructor(function);
        // The evaluator writes only to variables that no other module can have.
        for (llvm::GlobalVariable* variable : variables) {
            variable->setComdat(nullptr);
            variable->setLinkage(llvm::GlobalValue::InternalLinkage);
            // Nor does it write a part of a number, and only the first byte of a guard is used.
            if (variable->getName().starts_with("_ZGV")) {
                llvm::Constant* zero = llvm::ConstantInt::get(llvm::Type::getInt8Ty(module.getContext()), 0);
                variable->replaceAllUsesWith(
                    new llvm::GlobalVariable(module, zero->getType(), false, llvm::GlobalValue::InternalLinkage, zero));
            }
        }
        llvm::Evaluator evaluator(module.getDataLayout(), &library);
        llvm::Constant* result = nullptr;
        if (evaluator.EvaluateFunction(&function, result, llvm::SmallVector<llvm::Constant*>())) {
            for (const auto& [variable, value] : evaluator.getMutatedInitializers()) {
                variable->setInitializer(value);
            }
            function.dropAllReferences();
            llvm::IRBuilder<>(llvm::BasicBlock::Create(module.getContext(), "", &function)).CreateRetVoid();
        }
    }
}

} // namespace davsim::pass
