// The places where SIMT threads stop, the order in which a warp takes the paths between them, and the arithmetic on
// each.
//
// A warp always runs the lanes whose next point has the lowest rank, so lanes that get ahead wait for the rest where
// their paths join. The ranks are a weak topological order of each function's basic blocks (Bourdoncle, 1993).
// Post-dominators would not do: an early return moves the join past a later shuffle.
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/protocol/device_code.h"
#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

using Block = llvm::BasicBlock*;

class WeakOrder {
public:
    explicit WeakOrder(llvm::Function& function) { visit(&function.getEntryBlock(), nullptr); }

    std::vector<Block> backwards;               ///< The blocks that can be reached, last first
    llvm::DenseMap<Block, Block> loop_of;       ///< The head of the innermost loop around a block, which may be itself
    llvm::DenseMap<Block, Block> last_block_of; ///< By the head of a loop

private:
    size_t visit(Block block, Block loop) {
        stack_.push_back(block);
        size_t head = numbers_[block] = ++visits_;
        bool is_loop = false;
        for (Block next : llvm::successors(block)) {
            if (const size_t lowest = numbers_[next] == 0 ? visit(next, loop) : numbers_[next]; lowest <= head) {
                head = lowest;
                is_loop = true;
            }
        }
        if (head != numbers_[block]) {
            return head;
        }
        numbers_[block] = SIZE_MAX;
        for (; stack_.back() != block; stack_.pop_back()) {
            numbers_[stack_.back()] = 0;
        }
        stack_.pop_back();
        const size_t last = backwards.size();
        for (Block next : llvm::successors(block)) {
            if (is_loop && numbers_[next] == 0) {
                visit(next, block);
            }
        }
        backwards.push_back(block);
        loop_of[block] = is_loop ? block : loop;
        last_block_of[block] = backwards[last];
        return head;
    }

    llvm::DenseMap<Block, size_t> numbers_;
    std::vector<Block> stack_;
    size_t visits_ = 0;
};

/// A function of numbers that is a sequence of instructions, or as slow as a division. The manual lists the few that
/// are one instruction.
std::optional<Role> role_of_mathematics(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (const std::optional<Role> role = role_of_call(instruction); role || call == nullptr) {
        return role == Role::ThreadDivision || role == Role::ThreadRoutine ? role : std::nullopt;
    }
    switch (call->getIntrinsicID()) {
    case llvm::Intrinsic::exp:
    case llvm::Intrinsic::exp2:
    case llvm::Intrinsic::pow: return Role::ThreadDivision;
    case llvm::Intrinsic::exp10:
    case llvm::Intrinsic::log:
    case llvm::Intrinsic::log2:
    case llvm::Intrinsic::log10:
    case llvm::Intrinsic::sin:
    case llvm::Intrinsic::cos:
    case llvm::Intrinsic::tan: return Role::ThreadRoutine;
    case llvm::Intrinsic::not_intrinsic:
        // One of the C library's.
        return !calls_own_function(*call) &&
                       llvm::any_of(call->args(),
                                    [](const llvm::Use& argument) { return argument->getType()->isFloatTy(); })
                   ? std::optional(Role::ThreadRoutine)
                   : std::nullopt;
    default: return std::nullopt;
    }
}

/// A thread's own variables are registers, and its accesses are instructions of their own.
void charge(const llvm::Instruction& instruction, protocol::CodePoint& point) {
    using enum isa::ScalarClass;
    const std::optional<Role> mathematics = role_of_mathematics(instruction);
    const std::optional<isa::ScalarClass> kind = class_of(instruction);
    if (mathematics == Role::ThreadRoutine) {
        ++point.routines;
    } else if (mathematics == Role::ThreadDivision || kind == Divide) {
        ++point.divisions;
    } else if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) {
        point.operations += 2; // A comparison, and the branch
    } else if (kind == Simple || kind == Multiply || kind == Float || kind == Branch ||
               role_of_call(instruction) == Role::ThreadOperation) {
        ++point.operations;
    }
}

struct Point {
    llvm::Instruction* instruction = nullptr;
    bool only_joins = false; ///< Nothing else stops the lanes here
    std::optional<MemoryAccess> access;
    protocol::CodePoint code;
};

/// The C library writes these results itself.
std::vector<MemoryAccess> results_of(llvm::Instruction& instruction) {
    std::vector<MemoryAccess> results;
    if (role_of_mathematics(instruction)) {
        for (llvm::Use& argument : llvm::cast<llvm::CallInst>(instruction).args()) {
            if (argument->getType()->isPointerTy() && !is_own_memory(argument)) {
                auto* bytes = llvm::ConstantInt::get(llvm::Type::getInt64Ty(argument->getContext()), sizeof(float));
                results.push_back({&argument, bytes, true, llvm::Align(sizeof(float))});
            }
        }
    }
    return results;
}

std::vector<Point> points_of(llvm::BasicBlock& block) {
    std::vector<Point> points{{.instruction = &*block.getFirstNonPHIOrDbgOrAlloca(), .only_joins = true}};
    llvm::SmallPtrSet<const llvm::Value*, 16> loaded; // What the warp has not yet waited for
    for (llvm::Instruction& instruction : block) {
        if (role_of_mathematics(instruction)) {
            points.push_back({.instruction = &instruction, .only_joins = true}); // Its time belongs to its own line
        } else if (role_of_call(instruction) == Role::Warp || calls_own_function(instruction)) {
            points.push_back({.instruction = &instruction});
        }
        std::vector<MemoryAccess> accesses = chip_accesses_of(instruction);
        llvm::append_range(accesses, results_of(instruction));
        const size_t place = points.size() - (calls_own_function(instruction) ? 1 : 0);
        for (const MemoryAccess& access : llvm::reverse(accesses)) {
            const bool needs_load = !access.writes && loaded.contains(access.pointer->get());
            points.insert(points.begin() + place, {&instruction, false, access, {.needs_load = needs_load}});
            if (needs_load) {
                loaded.clear();
            }
        }
        const bool passes_on =
            llvm::any_of(instruction.operands(), [&](const llvm::Use& operand) { return loaded.contains(operand); });
        if (passes_on || (!accesses.empty() && llvm::isa<llvm::LoadInst>(instruction))) {
            loaded.insert(&instruction);
        }
        charge(instruction, points.back().code);
    }
    return points;
}

void hook_point(const Point& point, Hooks& hooks) {
    llvm::Value* code = hooks.constant({reinterpret_cast<const char*>(&point.code), sizeof point.code});
    hooks.before(*point.instruction, [code, joins = point.only_joins](llvm::IRBuilder<>& builder) {
        llvm::Module& module = *builder.GetInsertBlock()->getModule();
        builder.CreateStore(code, module.getOrInsertGlobal("davsim_next_point", builder.getPtrTy()), true);
        if (joins) {
            Hooks::call(builder, "davsim_join", {});
        }
    });
    if (point.access) {
        hook_access(*point.access, hooks);
    }
}

void hook_entry(llvm::Function& function, uint64_t frame_bytes, Hooks& hooks) {
    const std::optional<uint32_t> bound = annotated(function, Role::ThreadBound);
    hooks.before(
        *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
        [=](llvm::IRBuilder<>& builder) {
            llvm::Value* caller = builder.CreateIntrinsic(llvm::Intrinsic::returnaddress, {}, builder.getInt32(0));
            Hooks::call(builder, "davsim_enter",
                        {caller, builder.getInt64(frame_bytes), builder.getInt32(bound.value_or(0))});
        },
        line_of(function));
}

} // namespace

void mark_thread_points(llvm::Function& function, uint32_t& last_rank, Hooks& hooks) {
    const uint64_t frame_bytes = frame_bytes_of(function);
    hook_entry(function, frame_bytes, hooks);
    const WeakOrder order(function);
    llvm::DenseMap<Block, std::vector<Point>> points;
    for (Block block : llvm::reverse(order.backwards)) {
        for (Point& point : points[block] = points_of(*block)) {
            point.code.rank = ++last_rank;
        }
    }
    for (Block block : order.backwards) {
        Block loop = order.loop_of.lookup(block);
        const uint32_t loop_end = loop == nullptr ? 0 : points[order.last_block_of.lookup(loop)].back().code.rank;
        for (Point& point : points[block]) {
            point.code.loop_end = loop_end;
            hook_point(point, hooks);
        }
        if (llvm::isa<llvm::ReturnInst>(block->getTerminator())) {
            hooks.before(*block->getTerminator(), [=](llvm::IRBuilder<>& builder) {
                Hooks::call(builder, "davsim_leave", builder.getInt64(frame_bytes));
            });
        }
    }
}

} // namespace davsim::pass
