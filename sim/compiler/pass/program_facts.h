// What every step of the pass asks of the IR: a function's role, and whose source an instruction is from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include "common/base/source_location.h"
#include "davsim/annotations.h"

namespace davsim::pass {

/// Turns the annotations of davsim/annotations.h into attributes, which follow a function through optimisation.
void read_annotations(llvm::Module& module);

/// The value of the function's annotation, if it has one for this role.
std::optional<uint32_t> annotated(const llvm::Function& function, Role role);

/// The role of the library function that the instruction calls, if it calls one.
std::optional<Role> role_of_call(const llvm::Instruction& instruction);

/// Whether it is a library call that may issue an instruction.
inline bool may_issue(const llvm::Instruction& instruction) {
    const std::optional<Role> role = role_of_call(instruction);
    return role && role != Role::Query && role != Role::Load && role != Role::Store;
}

/// Whether it calls code that is compiled with the kernel, directly or through a pointer.
bool calls_own_function(const llvm::Instruction& instruction);

/// Whether a pointer is known to be into the stack or a global variable, and so into none of the chip's memories.
bool is_own_memory(const llvm::Value* pointer);

/// The function and all that it calls or names, each with the instruction through which it was first reached.
using Reach = std::vector<std::pair<llvm::GlobalValue*, const llvm::Instruction*>>;
Reach reach_of(llvm::ArrayRef<llvm::Function*> roots);

class SourceLines {
public:
    explicit SourceLines(std::string library_dir) : library_dir_(std::move(library_dir)) {}

    /// Whether the line is in one of davsim's headers. Code without a line counts as theirs.
    bool is_library(const llvm::DILocation* line) const;
    bool is_library(const llvm::Instruction& instruction) const { return is_library(instruction.getDebugLoc().get()); }

    /// The instruction's line, and those of the calls that were inlined around it.
    static std::vector<SourceLocation> lines_of(const llvm::Instruction& instruction);

private:
    std::string library_dir_;
    mutable std::map<const llvm::DIFile*, bool> is_library_file_;
};

/// The line that declares it; none if it has no debug information.
llvm::DebugLoc line_of(const llvm::Function& function);

/// Moving or merging an instruction takes its line away. This gives it the line of a user, or else of what follows it.
void restore_lines(llvm::Function& function);

} // namespace davsim::pass
