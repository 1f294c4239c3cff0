// The steps of the pass. plugin.cpp has their order.
#pragma once

#include <vector>

#include <llvm/IR/IRBuilder.h>

#include "common/isa/scalar_code.h"
#include "common/protocol/device_report.h"
#include "compiler/pass/program_facts.h"

namespace davsim::pass {

struct Target {
    SourceLines lines;
    bool has_threads = false;       ///< The chip has SIMT, and a scalar unit with more types than A2's
    bool allows_host_calls = false; ///< As the vendor's build for the CPU does
};

struct Kernel {
    llvm::Function* function = nullptr;
    llvm::Function* invoker = nullptr;
    std::string place;
};

// kernel_table.cpp
std::vector<Kernel> find_kernel_functions(llvm::Module& module);
/// Exports the table of the kernels, and removes all that they do not reach.
void keep_only_kernels(llvm::Module& module, const std::vector<Kernel>& kernels);
protocol::KernelUse use_of(const Kernel& kernel);
void erase_calls(llvm::Module& module, Role role);

// static_members.cpp
void evaluate_static_members(llvm::Module& module);

// language_rules.cpp
using Refusals = std::vector<protocol::Refusal>;
/// The rules that the chip's compiler applies to the source, so whether or not optimising would remove the code.
void check_source(llvm::Module& module, const std::vector<Kernel>& kernels, const Target& target, Refusals& refusals);
/// For an answer that is graded: the host's machine code would do work that no hook counts.
void keep_out_assembly(llvm::Module& module, const std::vector<Kernel>& kernels, const Target& target,
                       Refusals& refusals);
/// The rules that apply only to the code that optimising leaves.
void check_optimised(const std::vector<Kernel>& kernels, const Target& target, Refusals& refusals);
/// The functions of davsim's headers that the user's code calls. Ask before optimising, which inlines them.
std::vector<protocol::LibraryCall> library_calls_of(const std::vector<Kernel>& kernels, const Target& target);
/// The most that the function's variables take at one time.
uint64_t frame_bytes_of(const llvm::Function& function);

// optimise.cpp
void optimise(llvm::Module& module, const Target& target, bool for_debugger);

// operation_classes.cpp
/// Empty if the chip needs no instruction for it, and for jumps and library calls.
std::optional<isa::ScalarClass> class_of(const llvm::Instruction& instruction);

/// The calls that a step adds. They go in when every step has seen the code without them.
class Hooks {
public:
    explicit Hooks(llvm::Module& module) : module_(module) {}

    using Insertion = std::function<void(llvm::IRBuilder<>&)>;
    /// Those before one instruction keep their order. They have its line, unless `line` gives another.
    void before(llvm::Instruction& instruction, Insertion insertion, const llvm::DebugLoc& line = {});
    void insert();

    /// A call of the runtime's function of this name.
    static llvm::CallInst* call(llvm::IRBuilder<>& builder, const char* name, llvm::ArrayRef<llvm::Value*> arguments,
                                llvm::Type* result = nullptr);
    /// The address of a constant with these bytes.
    llvm::Constant* constant(llvm::StringRef bytes) const;

private:
    llvm::Module& module_;
    std::vector<std::tuple<llvm::Instruction*, llvm::DebugLoc, Insertion>> pending_;
};

/// A load, a store, or one side of a block's copy or fill.
struct MemoryAccess {
    llvm::Use* pointer = nullptr;
    llvm::Value* bytes = nullptr;
    bool writes = false;
    llvm::Align alignment;
    bool is_volatile = false;
};

// hooks.cpp
/// The instruction's accesses that may be to one of the chip's memories.
std::vector<MemoryAccess> chip_accesses_of(llvm::Instruction& instruction);
void hook_access(const MemoryAccess& access, Hooks& hooks);
/// Has the runtime compute all values before whatever may touch the chip's memories with no hook: a call of code that
/// is not compiled here, a call of the library that is lent a pointer to global memory, or one of the compiler's
/// atomics.
void hook_unseen_accesses(llvm::Function& function, Hooks& hooks);
/// Before each access through a pointer into a local memory, has the runtime turn it into an address of the host's.
void map_local_pointers(llvm::Function& function, Hooks& hooks);

// library_calls.cpp
/// The directories are real paths that end in a slash.
void hook_library_calls(llvm::Module& module, llvm::ArrayRef<std::string> library_dirs, Hooks& hooks);

// scalar_work.cpp
void count_scalar_work(llvm::Function& function, const Target& target, uint32_t& next_segment, Hooks& hooks);

// divisions.cpp
void put_off_division_crashes(llvm::Function& function);

// thread_points.cpp
/// For SIMT. It hooks the function's accesses too, in place of `hook_access`.
void mark_thread_points(llvm::Function& function, uint32_t& last_rank, Hooks& hooks);

} // namespace davsim::pass
