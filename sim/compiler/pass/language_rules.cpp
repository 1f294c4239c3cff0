// What the chip's compiler refuses in device code. Clang has folded the constant expressions by now, so they stay
// legal.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/StackLifetime.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

using Condition = protocol::Refusal::Condition;

constexpr uint64_t most_frame_bytes = 32768;

/// The C library's functions that device code has too.
constexpr std::string_view functions_of_every_core[] = {"printf", "__assert_fail", "sqrt",  "sqrtf",
                                                        "abs",    "labs",          "llabs", "fabsf"};

std::string name_of(const llvm::GlobalValue& global) {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(&global); function && function->getSubprogram()) {
        return function->getSubprogram()->getName().str();
    }
    const std::string name = llvm::demangle(global.getName());
    return name.substr(0, name.find('(', name.starts_with("(anonymous") ? 1 : 0));
}

class Checker {
public:
    Checker(const std::vector<Kernel>& kernels, const Target& target, Refusals& refusals)
        : target(target), refusals_(refusals) {
        std::vector<llvm::Function*> roots;
        llvm::transform(kernels, std::back_inserter(roots), std::mem_fn(&Kernel::function));
        reach = reach_of(roots);
        reached_from_.insert(reach.begin(), reach.end());
    }

    void refuse(const llvm::Instruction* at, std::string message, Condition condition = {}, std::string name = {}) {
        protocol::Refusal refusal{std::move(message), {}, condition, std::move(name)};
        for (; at != nullptr; at = reached_from_.lookup(at->getFunction())) {
            llvm::append_range(refusal.lines, SourceLines::lines_of(*at));
        }
        refusals_.push_back(std::move(refusal));
    }

    void for_each_function(llvm::function_ref<void(llvm::Function&, const llvm::Instruction* caller)> visit) const {
        for (const auto& [global, from] : reach) {
            if (auto* function = llvm::dyn_cast<llvm::Function>(global); function && !function->isDeclaration()) {
                visit(*function, from);
            }
        }
    }

    const Target& target;
    Reach reach;

private:
    Refusals& refusals_;
    llvm::DenseMap<const llvm::GlobalValue*, const llvm::Instruction*> reached_from_;
};

/// A float holds every number of so many bits, so the compiler does not call their conversion an implicit one.
bool is_narrow_number(const llvm::Instruction& conversion) {
    constexpr unsigned float_bits = 24;
    return llvm::computeKnownBits(conversion.getOperand(0), conversion.getDataLayout()).countMaxActiveBits() <=
           float_bits;
}

void check_arithmetic(const llvm::Instruction& instruction, Checker& checker) {
    if (llvm::isa<llvm::BinaryOperator, llvm::FCmpInst>(instruction)) {
        if (const llvm::Type* type = instruction.getOperand(0)->getType(); type->isHalfTy()) {
            checker.refuse(&instruction,
                           "this chip's scalar unit cannot compute in half: convert each operand to float, "
                           "or use a Vector call");
        } else if (type->isBFloatTy()) {
            checker.refuse(&instruction, "this chip's scalar unit cannot compute in bfloat16_t: use AscendC::ToFloat "
                                         "and ToBfloat16, or a Vector call");
        } else if (type->isDoubleTy()) {
            checker.refuse(&instruction, "this chip cannot compute in double: use float, and write constants as 0.5f");
        }
    } else if (llvm::isa<llvm::FPToUIInst>(instruction) ||
               (llvm::isa<llvm::UIToFPInst>(instruction) && !is_narrow_number(instruction))) {
        checker.refuse(&instruction,
                       "this chip's compiler has no cast between a float and an unsigned integer: go through int32_t "
                       "or int64_t",
                       Condition::IsExplicitCast);
    }
}

/// A constant, a call on constants, or a temporary that holds one for a `const T&` parameter.
bool is_constant_argument(const llvm::Value* value) {
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(value)) {
        return llvm::all_of(call->args(), is_constant_argument);
    }
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
        return llvm::isa<llvm::CallInst>(load->getOperand(0)) && is_constant_argument(load->getOperand(0));
    }
    const auto is_store = [](const llvm::User* user) { return llvm::isa<llvm::StoreInst>(user); };
    if (llvm::isa<llvm::AllocaInst>(value) && llvm::count_if(value->users(), is_store) == 1) {
        return is_constant_argument(llvm::find_if(value->users(), is_store)->getOperand(0));
    }
    return llvm::isa<llvm::Constant>(value);
}

/// The name of the standard library's function, without its scope; empty for any other.
std::string standard_name_of(const llvm::Function& function) {
    const std::string symbol = function.getName().str();
    llvm::ItaniumPartialDemangler parts;
    if (parts.partialDemangle(symbol.c_str()) || !parts.isFunction()) {
        return "";
    }
    using Text = std::unique_ptr<char, decltype(&std::free)>;
    const Text scope(parts.getFunctionDeclContextName(nullptr, nullptr), std::free);
    const Text name(parts.getFunctionBaseName(nullptr, nullptr), std::free);
    return scope && name && std::string_view(scope.get()) == "std" ? name.get() : "";
}

void check_call(const llvm::CallBase& call, Checker& checker) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr || callee->isIntrinsic() || role_of_call(call)) {
        return;
    }
    if (!callee->isDeclaration()) {
        const std::string name = checker.target.has_threads ? "" : standard_name_of(*callee);
        if (!name.empty() && !llvm::all_of(call.args(), is_constant_argument)) {
            checker.refuse(&call,
                           "device code has no standard library, so it cannot call std::" + name +
                               ": use Ascend C's function, or write one that is __aicore__",
                           Condition::IsSpelledOut, name);
        }
        return;
    }
    // The C library's mathematics.
    const bool is_mathematics =
        llvm::any_of(call.args(), [](auto& one) { return one->getType()->isFloatingPointTy(); });
    if (!llvm::is_contained(functions_of_every_core, std::string_view(callee->getName())) &&
        !(checker.target.has_threads && (is_mathematics || callee->getName() == "clock"))) {
        checker.refuse(&call, "device code cannot call " + name_of(*callee) +
                                  ": it is the host's, or no source defines it as __aicore__");
    }
}

/// The global variables that start as zeros, and that code sets up before `main`.
llvm::DenseSet<const llvm::Value*> set_up_at_start(const llvm::Module& module) {
    llvm::DenseSet<const llvm::Value*> variables;
    for (const llvm::Function& function : module) {
        if (function.getSection() != ".text.startup") {
            continue;
        }
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            for (const llvm::Value* operand : instruction.operands()) {
                const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(operand));
                if (variable != nullptr && !variable->isConstant() && !llvm::isa<llvm::LoadInst>(instruction) &&
                    variable->hasInitializer() && variable->getInitializer()->isNullValue()) {
                    variables.insert(variable);
                }
            }
        }
    }
    return variables;
}

void check_variables(const llvm::Module& module, Checker& checker) {
    const llvm::DenseSet<const llvm::Value*> set_up = set_up_at_start(module);
    for (const auto& [global, from] : checker.reach) {
        // The C++ ABI gives these names to a class's table of virtual functions, and to its type_info.
        if (global->getName().starts_with("_ZTV") && !global->isDeclaration()) {
            checker.refuse(from, "device code cannot have virtual functions or virtual bases: pass the class as a "
                                 "template's argument");
        } else if (global->getName().starts_with("_ZTI")) {
            checker.refuse(from, "device code has no typeid, dynamic_cast or exceptions");
        } else if (set_up.contains(global)) {
            checker.refuse(from, "a kernel uses the global '" + name_of(*global) +
                                     "', which is set up when the program starts. No core runs that code: make it "
                                     "constexpr, or pass it in");
        } else if (global->getAddressSpace() != 0) {
            checker.refuse(from, "a global variable in a local memory is not supported by davsim: take its room from a "
                                 "TPipe or a LocalTensor");
        }
    }
}

void check_conversion(const llvm::CastInst& cast, Checker& checker) {
    const auto has = [&](bool (llvm::Type::*is)() const) {
        return (cast.getSrcTy()->*is)() || (cast.getDestTy()->*is)();
    };
    const bool is_printed = llvm::all_of(cast.users(), [](const llvm::User* user) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
        return call != nullptr && call->getFunctionType()->isVarArg();
    });
    if (has(&llvm::Type::isBFloatTy)) {
        checker.refuse(&cast, "this chip's scalar unit cannot cast bfloat16_t: use AscendC::ToFloat and ToBfloat16");
    } else if (has(&llvm::Type::isDoubleTy) && !is_printed) {
        checker.refuse(&cast, "this chip cannot convert to or from double: use float");
    }
}

void check_recursion(llvm::Module& module, Checker& checker) {
    const llvm::CallGraph graph(module);
    for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
        for (const auto& [call, callee] : *component->front()) {
            if (component.hasCycle() && call && llvm::is_contained(*component, callee)) {
                checker.refuse(llvm::cast<llvm::Instruction>(*call), "this chip has no recursion: write it as a loop");
            }
        }
    }
}

} // namespace

void check_source(llvm::Module& module, const std::vector<Kernel>& kernels, const Target& target, Refusals& refusals) {
    Checker checker(kernels, target, refusals);
    checker.for_each_function([&](llvm::Function& function, const llvm::Instruction* caller) {
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            if (role_of_call(instruction) == Role::DeclaresHost && !target.allows_host_calls) {
                checker.refuse(caller, "device code cannot call " + name_of(function) +
                                           ", which is the host's: declare it __aicore__");
                return;
            }
            if (target.lines.is_library(instruction)) {
                continue;
            }
            if (!target.has_threads) {
                check_arithmetic(instruction, checker);
            }
            if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && !target.allows_host_calls) {
                check_call(*call, checker);
            }
        }
    });
    check_variables(module, checker);
}

void keep_out_assembly(llvm::Module& module, const std::vector<Kernel>& kernels, const Target& target,
                       Refusals& refusals) {
    module.setModuleInlineAsm("");
    Checker checker(kernels, target, refusals);
    for (const auto& [global, from] : checker.reach) {
        if (global->hasSection() && from != nullptr) {
            checker.refuse(from, "an answer's device code cannot choose its sections");
        }
    }
    checker.for_each_function([&](llvm::Function& function, const llvm::Instruction* /*caller*/) {
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            const auto* assembly =
                call != nullptr ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
            if (assembly != nullptr && !assembly->getAsmString().empty()) {
                checker.refuse(call, "an answer's device code cannot have assembly");
            }
        }
    });
}

std::vector<protocol::LibraryCall> library_calls_of(const std::vector<Kernel>& kernels, const Target& target) {
    std::vector<protocol::LibraryCall> calls;
    llvm::StringSet<> seen;
    Refusals unused;
    Checker(kernels, target, unused)
        .for_each_function([&](llvm::Function& function, const llvm::Instruction* /*caller*/) {
            for (const llvm::Instruction& instruction : llvm::instructions(function)) {
                const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
                const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
                if (callee == nullptr || target.lines.is_library(instruction) ||
                    !target.lines.is_library(line_of(*callee).get())) {
                    continue;
                }
                const std::string name = name_of(*callee);
                if (const std::string plain = name.substr(0, name.find('<')); seen.insert(plain).second) {
                    calls.push_back({plain, SourceLines::lines_of(instruction)});
                }
            }
        });
    return calls;
}

void check_optimised(const std::vector<Kernel>& kernels, const Target& target, Refusals& refusals) {
    if (kernels.empty()) {
        return;
    }
    Checker checker(kernels, target, refusals);
    checker.for_each_function([&](llvm::Function& function, const llvm::Instruction* /*caller*/) {
        if (const uint64_t bytes = frame_bytes_of(function); bytes > most_frame_bytes) {
            checker.refuse(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                           "the variables of " + name_of(function) + " take " + std::to_string(bytes) +
                               " B of stack, and the limit is " + std::to_string(most_frame_bytes) +
                               " B: keep large arrays in UB");
        }
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            const auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction);
            if (cast != nullptr && !target.has_threads && !llvm::isa<llvm::BitCastInst>(cast) &&
                !target.lines.is_library(instruction)) {
                check_conversion(*cast, checker);
            }
        }
    });
    if (!target.has_threads) {
        check_recursion(*kernels.front().function->getParent(), checker);
    }
}

uint64_t frame_bytes_of(const llvm::Function& function) {
    std::vector<const llvm::AllocaInst*> variables;
    for (const llvm::Instruction& instruction : function.getEntryBlock()) {
        if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
            variable && variable->isStaticAlloca()) {
            variables.push_back(variable);
        }
    }
    llvm::StackLifetime lifetimes(function, variables, llvm::StackLifetime::LivenessType::May);
    lifetimes.run();
    const auto bytes_after = [&](const llvm::Instruction& instruction) {
        uint64_t bytes = 0;
        for (const llvm::AllocaInst* variable : variables) {
            if (lifetimes.isAliveAfter(variable, &instruction)) {
                bytes += variable->getAllocationSize(function.getDataLayout())->getFixedValue();
            }
        }
        return bytes;
    };
    uint64_t most = bytes_after(function.getEntryBlock().front());
    for (const llvm::IntrinsicInst* marker : lifetimes.getMarkers()) {
        most = std::max(most, bytes_after(*marker));
    }
    return most;
}

} // namespace davsim::pass
