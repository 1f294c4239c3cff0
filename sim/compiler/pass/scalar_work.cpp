// Cuts a function into segments, describes the operations of each, and has the runtime count how often each one runs.
//
// A segment ends with its basic block, or before a call that may issue an instruction, so that its work falls between
// the right instructions. Only the user's operations count: a library call charges its own stated cost. A value that
// passes through the library's code still ties its reader to its maker.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "common/protocol/device_code.h"
#include "compiler/pass/steps.h"

namespace davsim::pass {
namespace {

using isa::ScalarClass;
using isa::ScalarOperation;

/// Positions have 16 bits.
constexpr size_t most_segment_operations = 1 << 14;
/// The scalar unit copies or fills a word at a time. A longer block counts as one of so many.
constexpr uint64_t word_bytes = 8;
constexpr uint64_t most_block_words = 1 << 12;

using Needs = decltype(ScalarOperation::needs);

/// An operation's needs are the positions of earlier operations. Of too many, the latest are kept.
void merge(Needs& positions, const Needs& more) {
    for (const uint16_t position : more) {
        if (uint16_t& least = *llvm::min_element(positions);
            position > least && !llvm::is_contained(positions, position)) {
            least = position;
        }
    }
    llvm::sort(positions, std::greater());
}

/// A call of `load` passes its Address as two words, and the second begins with the memory. Only a LocalTensor's can
/// be unknown.
ScalarClass class_of_element_load(const llvm::Instruction& call) {
    const llvm::KnownBits memory = llvm::computeKnownBits(call.getOperand(1), call.getDataLayout()).trunc(8);
    return memory.isZero() ? ScalarClass::Load : ScalarClass::UbLoad;
}

struct Segment {
    llvm::Instruction* end = nullptr; ///< It is counted just before this
    llvm::DebugLoc line;
    std::vector<ScalarOperation> operations;
};

class BlockCutter {
public:
    BlockCutter(llvm::BasicBlock& block, bool jumps_back, const SourceLines& lines)
        : block_(block), jumps_back_(jumps_back), lines_(lines) {}

    std::vector<Segment> cut() {
        for (llvm::Instruction& instruction : llvm::make_range(block_.getFirstNonPHIIt(), block_.end())) {
            const std::optional<Role> role = role_of_call(instruction);
            if (instruction.isTerminator()) {
                add_jump(instruction);
            } else if (role == Role::Load || role == Role::Store) {
                add(instruction, role == Role::Load ? class_of_element_load(instruction) : ScalarClass::Store);
            } else if (const auto kind = lines_.is_library(instruction) ? std::nullopt : class_of(instruction)) {
                for (uint64_t word = 0; word < words_of(instruction); ++word) {
                    add(instruction, *kind);
                }
            } else {
                sources_[&instruction] = operands_of(instruction);
            }
            load_after_choosing(instruction);
            if (may_issue(instruction) || calls_own_function(instruction) ||
                operations_.size() >= most_segment_operations) {
                end_segment(instruction, instruction.getDebugLoc());
                sources_.clear();
            }
        }
        return std::move(segments_);
    }

private:
    /// LLVM's instruction selection turns a choice between two loaded values into one load from the chosen address.
    void load_after_choosing(const llvm::Instruction& instruction) {
        const auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction);
        const auto load_of = [&](const llvm::Value* value) {
            const Needs needs = sources_.lookup(value);
            const bool is_sole = value->hasOneUse() && needs[0] != 0 && needs[1] == 0;
            return is_sole && operations_[needs[0] - 1].kind == ScalarClass::UbLoad ? &operations_[needs[0] - 1]
                                                                                    : nullptr;
        };
        ScalarOperation* first = choice != nullptr ? load_of(choice->getTrueValue()) : nullptr;
        ScalarOperation* second = first != nullptr ? load_of(choice->getFalseValue()) : nullptr;
        if (second != nullptr && second != first) {
            first->kind = second->kind = ScalarClass::Simple;
            operations_.push_back({ScalarClass::UbLoad, sources_[choice]});
            sources_[choice] = {static_cast<uint16_t>(operations_.size())};
        }
    }

    static uint64_t words_of(const llvm::Instruction& instruction) {
        const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
        const auto* bytes = block != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(block->getLength()) : nullptr;
        return bytes != nullptr ? std::min(llvm::divideCeil(bytes->getZExtValue(), word_bytes), most_block_words) : 1;
    }

    /// Every loop of the user's has a segment, so the runtime also sees one that never ends.
    void add_jump(llvm::Instruction& jump) {
        llvm::DebugLoc line = jump.getDebugLoc();
        const llvm::MDNode* loop = jump.getMetadata(llvm::LLVMContext::MD_loop);
        const auto* head = loop != nullptr && loop->getNumOperands() > 1
                               ? llvm::dyn_cast_or_null<llvm::DILocation>(loop->getOperand(1))
                               : nullptr;
        if (jumps_back_ && (head == nullptr || !lines_.is_library(head))) {
            add(jump, ScalarClass::Loop);
            line = head != nullptr ? head : line.get();
        } else if (jump.getNumSuccessors() > 1 && !lines_.is_library(jump)) {
            add(jump, ScalarClass::Branch);
        }
        end_segment(jump, line);
    }

    Needs operands_of(const llvm::Instruction& instruction) const {
        Needs all{};
        for (const llvm::Value* operand : instruction.operands()) {
            merge(all, sources_.lookup(operand));
        }
        return all;
    }

    void add(const llvm::Instruction& instruction, ScalarClass kind) {
        operations_.push_back({kind, operands_of(instruction)});
        sources_[&instruction] = {static_cast<uint16_t>(operations_.size())};
    }

    void end_segment(llvm::Instruction& end, const llvm::DebugLoc& line) {
        if (!operations_.empty()) {
            segments_.push_back({&end, line, std::exchange(operations_, {})});
        }
    }

    llvm::BasicBlock& block_;
    bool jumps_back_;
    const SourceLines& lines_;
    std::vector<Segment> segments_;
    std::vector<ScalarOperation> operations_;
    /// For each value, the operations that it comes from.
    llvm::DenseMap<const llvm::Value*, Needs> sources_;
};

template <typename T>
void append_bytes(std::string& bytes, const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

} // namespace

void count_scalar_work(llvm::Function& function, const Target& target, uint32_t& next_segment, Hooks& hooks) {
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
    llvm::FindFunctionBackedges(function, back_edges);
    const auto latches = llvm::make_first_range(back_edges);
    std::vector<Segment> segments;
    for (llvm::BasicBlock& block : function) {
        for (Segment& segment : BlockCutter(block, llvm::is_contained(latches, &block), target.lines).cut()) {
            segments.push_back(std::move(segment));
        }
    }
    for (const Segment& segment : segments) {
        std::string bytes;
        append_bytes(bytes,
                     protocol::CompiledSegment{next_segment++, static_cast<uint32_t>(segment.operations.size())});
        for (const ScalarOperation& operation : segment.operations) {
            append_bytes(bytes, operation);
        }
        llvm::Value* description = hooks.constant(bytes);
        hooks.before(
            *segment.end, [=](llvm::IRBuilder<>& builder) { Hooks::call(builder, "davsim_ran", description); },
            segment.line);
    }
}

} // namespace davsim::pass
