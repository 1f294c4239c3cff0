#include "compiler/pass/program_facts.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace davsim::pass {
namespace {

/// A library function has one role, which is this attribute's value.
constexpr const char* library_attribute = "davsim-library";

std::string attribute_for(Role role) { return "davsim-" + std::to_string(static_cast<int>(role)); }

std::string path_of(const llvm::DIFile& file) {
    return file.getFilename().starts_with("/") ? file.getFilename().str()
                                               : (file.getDirectory() + "/" + file.getFilename()).str();
}

bool has_line(const llvm::Instruction& instruction) {
    return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

} // namespace

void read_annotations(llvm::Module& module) {
    llvm::GlobalVariable* table = module.getGlobalVariable("llvm.global.annotations");
    if (table == nullptr) {
        return;
    }
    // A row is the function, the annotation's text, its file, its line and its arguments.
    for (const llvm::Use& use : table->getInitializer()->operands()) {
        const auto* row = llvm::cast<llvm::ConstantStruct>(use.get());
        auto* function = llvm::dyn_cast<llvm::Function>(row->getOperand(0)->stripPointerCasts());
        llvm::StringRef text;
        if (function == nullptr || !llvm::getConstantStringInfo(row->getOperand(1), text) || text != "davsim") {
            continue;
        }
        const llvm::Constant* arguments = llvm::cast<llvm::GlobalVariable>(row->getOperand(4))->getInitializer();
        const auto argument = [&](unsigned index) {
            return arguments->getAggregateElement(index)->getUniqueInteger().getZExtValue();
        };
        if (const auto role = static_cast<Role>(argument(0)); role >= Role::Invoker) {
            function->addFnAttr(attribute_for(role), std::to_string(argument(1)));
        } else {
            function->addFnAttr(library_attribute, std::to_string(argument(0)));
        }
    }
    table->eraseFromParent();
}

std::optional<uint32_t> annotated(const llvm::Function& function, Role role) {
    const std::string attribute = attribute_for(role);
    return function.hasFnAttribute(attribute) ? std::optional(function.getFnAttributeAsParsedInteger(attribute))
                                              : std::nullopt;
}

std::optional<Role> role_of_call(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || !callee->hasFnAttribute(library_attribute)) {
        return std::nullopt;
    }
    return static_cast<Role>(callee->getFnAttributeAsParsedInteger(library_attribute));
}

bool calls_own_function(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && !call->isInlineAsm() &&
           (call->getCalledFunction() == nullptr || !call->getCalledFunction()->isDeclaration());
}

bool is_own_memory(const llvm::Value* pointer) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects);
    return llvm::all_of(objects, [](const llvm::Value* object) {
        const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
        return llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(object) ||
               (argument != nullptr && (argument->hasByValAttr() || argument->hasStructRetAttr()));
    });
}

Reach reach_of(llvm::ArrayRef<llvm::Function*> roots) {
    Reach reach;
    llvm::SmallPtrSet<const llvm::Value*, 32> seen;
    const auto visit = [&](const auto& self, llvm::Value* value, const llvm::Instruction* from) -> void {
        auto* constant = llvm::dyn_cast<llvm::Constant>(value);
        if (constant == nullptr || llvm::isa<llvm::ConstantData>(constant) || !seen.insert(constant).second) {
            return;
        }
        if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant)) {
            reach.emplace_back(global, from);
        }
        // A variable's operand is its initial value.
        for (llvm::Value* operand : constant->operands()) {
            self(self, operand, from);
        }
    };
    for (llvm::Function* root : roots) {
        visit(visit, root, nullptr);
    }
    for (size_t next = 0; next < reach.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
        if (auto* function = llvm::dyn_cast<llvm::Function>(reach[next].first)) {
            for (llvm::Instruction& instruction : llvm::instructions(*function)) {
                for (llvm::Value* operand : instruction.operands()) {
                    visit(visit, operand, &instruction);
                }
            }
        }
    }
    return reach;
}

bool SourceLines::is_library(const llvm::DILocation* line) const {
    if (line == nullptr) {
        return true;
    }
    const auto [known, is_new] = is_library_file_.try_emplace(line->getFile());
    if (is_new) {
        known->second = path_of(*line->getFile()).starts_with(library_dir_);
    }
    return known->second;
}

std::vector<SourceLocation> SourceLines::lines_of(const llvm::Instruction& instruction) {
    std::vector<SourceLocation> lines;
    for (const llvm::DILocation* line = instruction.getDebugLoc().get(); line != nullptr; line = line->getInlinedAt()) {
        lines.push_back({path_of(*line->getFile()), line->getLine()});
    }
    return lines;
}

llvm::DebugLoc line_of(const llvm::Function& function) {
    llvm::DISubprogram* scope = function.getSubprogram();
    return scope != nullptr ? llvm::DILocation::get(function.getContext(), scope->getLine(), 0, scope) : nullptr;
}

void restore_lines(llvm::Function& function) {
    llvm::DebugLoc following = line_of(function);
    for (llvm::BasicBlock& block : llvm::reverse(function)) {
        for (llvm::Instruction& instruction : llvm::reverse(block)) {
            if (!has_line(instruction)) {
                const auto user = llvm::find_if(instruction.users(), [](const llvm::User* one) {
                    return !llvm::isa<llvm::PHINode>(one) && has_line(*llvm::cast<llvm::Instruction>(one));
                });
                instruction.setDebugLoc(
                    user == instruction.user_end() ? following : llvm::cast<llvm::Instruction>(*user)->getDebugLoc());
            }
            following = instruction.getDebugLoc();
        }
    }
}

} // namespace davsim::pass
