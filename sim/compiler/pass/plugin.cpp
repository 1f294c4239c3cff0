// The LLVM pass that turns a Clang compilation into davsim's build of the device code.
//
// It runs before any of Clang's own passes, and switches those off: they are tuned for the host's processor, and what
// a kernel costs must not depend on that. It keeps what the kernels reach, checks it against the chip's language,
// optimises it in one fixed way, and adds the hooks through which the runtime counts work and sees accesses.
#include <fstream>

#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include "common/protocol/device_report_file.h"
#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

llvm::cl::opt<std::string> own_header_dir("davsim-headers");
llvm::cl::list<std::string> library_header_dirs("davsim-library");
llvm::cl::opt<std::string> report_file("davsim-report");
llvm::cl::opt<uint32_t> first_segment("davsim-first-segment");
llvm::cl::opt<bool> has_threads("davsim-threads");
llvm::cl::opt<bool> lists_calls("davsim-lists-calls");
llvm::cl::opt<bool> is_graded("davsim-graded");
llvm::cl::opt<bool> allows_host_calls("davsim-host-calls");

std::string compiler_of(const llvm::Module& module) {
    const llvm::MDNode* ident = module.getNamedMetadata("llvm.ident")->getOperand(0);
    return llvm::cast<llvm::MDString>(ident->getOperand(0))->getString().str();
}

void add_hooks(llvm::Module& module, const Target& target) {
    Hooks hooks(module);
    uint32_t next_segment = first_segment;
    uint32_t last_rank = 0;
    for (llvm::Function& function : module) {
        if (function.isDeclaration() || annotated(function, Role::Invoker)) {
            continue;
        }
        count_scalar_work(function, target, next_segment, hooks);
        map_local_pointers(function, hooks);
        hook_unseen_accesses(function, hooks);
        if (target.has_threads) {
            mark_thread_points(function, last_rank, hooks);
            continue;
        }
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            for (const MemoryAccess& access : chip_accesses_of(instruction)) {
                hook_access(access, hooks);
            }
        }
    }
    hook_library_calls(module, library_header_dirs, hooks);
    hooks.insert();
    if (llvm::Function* clock = module.getFunction("clock"); clock != nullptr && target.has_threads) {
        clock->setName("davsim_clock");
    }
}

struct DevicePass : llvm::PassInfoMixin<DevicePass> {
    static bool isRequired() { return true; }

    llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) const {
        const Target target{SourceLines(own_header_dir), has_threads, allows_host_calls};
        protocol::DeviceReport report{.compiler = compiler_of(module)};
        read_annotations(module);
        const std::vector<Kernel> kernels = find_kernel_functions(module);
        evaluate_static_members(module);
        check_source(module, kernels, target, report.refusals);
        if (is_graded) {
            keep_out_assembly(module, kernels, target, report.refusals);
        }
        if (lists_calls) {
            report.library_calls = library_calls_of(kernels, target);
        }
        erase_calls(module, Role::DeclaresKernel);
        erase_calls(module, Role::DeclaresHost);
        keep_only_kernels(module, kernels);
        optimise(module, target, for_debugger);
        if (!for_debugger) {
            check_optimised(kernels, target, report.refusals);
        }
        for (const Kernel& kernel : kernels) {
            report.kernels.push_back(use_of(kernel));
        }
        erase_calls(module, Role::DeclaresKind);
        add_hooks(module, target);
        llvm::for_each(module, put_off_division_crashes);
        std::ofstream file(report_file);
        protocol::transfer_report(file, report);
        return llvm::PreservedAnalyses::none();
    }

    bool for_debugger = false;
};

void register_pass(llvm::PassBuilder& builder) {
    builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
        [](llvm::StringRef /*pass*/, const llvm::Any& /*code*/) { return false; });
    builder.registerPipelineStartEPCallback([](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
        passes.addPass(DevicePass{.for_debugger = level == llvm::OptimizationLevel::O0});
    });
}

} // namespace
} // namespace davsim::pass

extern "C" DAVSIM_HOST_EXPORT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "davsim", "1", davsim::pass::register_pass};
}
