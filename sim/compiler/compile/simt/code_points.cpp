#include "compiler/compile/simt/code_points.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/compile/simt/disassembly.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

using MachineKind = MachineInstruction::Kind;

bool names_any(std::string_view callee, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return callee.find(part) != callee.npos; });
}

bool ends_path(const MachineInstruction& instruction) {
    return instruction.kind == MachineKind::Jump || instruction.kind == MachineKind::Return ||
           (instruction.kind == MachineKind::Call &&
            names_any(instruction.callee, {"fail_assertion", "__assert_fail", "abort@", "_Unwind_Resume", "__throw_",
                                           "__stack_chk_fail", "davsim4stop", "davsim11unsupported"}));
}

bool is_read_hook(std::string_view callee) { return callee.starts_with("__tsan_") && names_any(callee, {"read"}); }

/// Whether threads stop in the call, or at the entry of the user's function that it calls.
bool stops_threads(std::string_view callee) {
    const bool is_library = callee.ends_with("@plt") || callee.starts_with("__extend") || callee.starts_with("__trunc");
    return !is_library || (names_any(callee, {"__sanitizer_cov", "__tsan_", "__wrap_", "davsim4simt4warp"}) &&
                           !callee.starts_with("__wrap_clock"));
}

/// The manual lists a few functions as single instructions; the others are sequences.
void charge_function(std::string_view callee, protocol::CodePoint& point) {
    std::string_view name = callee.substr(0, callee.find('@'));
    name.remove_prefix(name.starts_with("__wrap_") ? 7 : 0);
    if (is_one_of(name, {"expf", "exp2f", "powf", "sqrtf", "rsqrtf"})) {
        ++point.divisions;
    } else if (is_one_of(name, {"fmaf", "floorf", "ceilf", "truncf", "rintf", "roundf", "nearbyintf", "fminf", "fmaxf",
                                "lrintf", "lroundf", "llrintf", "llroundf", "davsim_round"})) {
        ++point.operations;
    } else if (!name.starts_with('_') && !names_any(name, {"print", "put", "clock", "mem"})) {
        ++point.routines;
    }
}

/// Follows what loads bring through one basic block's registers.
class LoadedValues {
public:
    /// True for the hook of a load whose address is such a value.
    bool pass(const MachineInstruction& instruction) {
        if (instruction.kind == MachineKind::Call) {
            after_hook_ = is_read_hook(instruction.callee);
            const bool needs_load = after_hook_ && std::ranges::any_of(places_, is_first_argument);
            if (needs_load || instruction.callee.starts_with("__sanitizer_cov")) {
                places_.clear();
            }
            return needs_load;
        }
        if ((after_hook_ && instruction.reads_memory) ||
            std::ranges::any_of(instruction.sources, [&](size_t place) { return places_.contains(place); })) {
            places_.insert(instruction.destination);
        } else {
            places_.erase(instruction.destination);
        }
        return false;
    }

private:
    std::set<size_t> places_;
    bool after_hook_ = false;
};

struct FlowBlock {
    std::vector<size_t> successors;
    std::vector<size_t> points;
    size_t loop = SIZE_MAX; ///< The head of the innermost loop around it, which may be itself
};

/// Appends the function's points, without their ranks.
std::vector<FlowBlock> flow_of(const MachineFunction& function, std::vector<protocol::CodePoint>& points) {
    std::map<uint32_t, size_t> starts{{function.front().offset, 0}};
    for (size_t i = 0; i < function.size(); ++i) {
        const bool jumps = function[i].kind == MachineKind::Branch || function[i].kind == MachineKind::Jump;
        if (jumps && function[i].target >= function.front().offset && function[i].target <= function.back().offset) {
            starts[function[i].target];
        }
        if ((jumps || ends_path(function[i])) && i + 1 < function.size()) {
            starts[function[i + 1].offset];
        }
    }
    size_t count = 0;
    for (auto& [offset, block] : starts) {
        block = count++;
    }

    std::vector<FlowBlock> blocks(count);
    LoadedValues loaded;
    bool is_open = false; // The last point is followed by what is read now
    for (size_t i = 0, block = 0; i + 1 < function.size() || function.back().kind != MachineKind::Call; ++i) {
        const MachineInstruction& instruction = function[i];
        const bool needs_load = loaded.pass(instruction);
        const MachineKind kind = instruction.kind;
        if (kind == MachineKind::Call && !instruction.callee.starts_with("__tsan_func")) {
            protocol::CodePoint point{.offset = function[i + 1].offset, .needs_load = needs_load};
            if (instruction.callee.ends_with("@plt")) {
                charge_function(instruction.callee, point);
            }
            if (is_open && !stops_threads(instruction.callee)) {
                points.back().runs_on = true;
            }
            blocks[block].points.push_back(points.size());
            points.push_back(point);
            is_open = true;
        } else if (is_open) {
            points.back().operations += kind == MachineKind::Arithmetic || kind == MachineKind::Branch ? 1 : 0;
            points.back().divisions += kind == MachineKind::Division ? 1 : 0;
        }
        is_open = is_open && kind != MachineKind::Branch && !ends_path(instruction);
        if (const auto target = starts.find(instruction.target); kind != MachineKind::Call && target != starts.end()) {
            blocks[block].successors.push_back(target->second);
        }
        if (i + 1 == function.size()) {
            break;
        }
        if (starts.contains(function[i + 1].offset)) {
            if (!ends_path(instruction)) {
                blocks[block].successors.push_back(block + 1);
            }
            ++block;
        }
    }
    return blocks;
}

class WeakOrder {
public:
    explicit WeakOrder(std::vector<FlowBlock>& blocks) : blocks_(blocks), numbers_(blocks.size()) {
        visit(0, SIZE_MAX);
    }

    std::vector<size_t> backwards;          ///< The blocks that can be reached, last first
    std::map<size_t, size_t> last_block_of; ///< By the head of a loop

private:
    size_t visit(size_t block, size_t loop) {
        stack_.push_back(block);
        size_t head = numbers_[block] = ++visits_;
        bool is_loop = false;
        for (const size_t next : blocks_[block].successors) {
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
        for (const size_t next : blocks_[block].successors) {
            if (is_loop && numbers_[next] == 0) {
                visit(next, block);
            }
        }
        backwards.push_back(block);
        blocks_[block].loop = is_loop ? block : loop;
        last_block_of[block] = backwards[last];
        return head;
    }

    std::vector<FlowBlock>& blocks_;
    std::vector<size_t> numbers_;
    std::vector<size_t> stack_;
    size_t visits_ = 0;
};

} // namespace

std::vector<protocol::CodePoint> code_points_in(std::string_view listing) {
    std::vector<protocol::CodePoint> points;
    uint32_t rank = 0;
    for (const MachineFunction& function : read_disassembly(listing)) {
        if (function.empty()) {
            continue;
        }
        std::vector<FlowBlock> blocks = flow_of(function, points);
        const WeakOrder order(blocks);
        std::vector<uint32_t> last_rank(blocks.size());
        for (auto block = order.backwards.rbegin(); block != order.backwards.rend(); ++block) {
            for (const size_t point : blocks[*block].points) {
                points[point].rank = ++rank;
            }
            last_rank[*block] = rank;
        }
        for (const FlowBlock& block : blocks) {
            for (const size_t point : block.points) {
                points[point].loop_end = block.loop == SIZE_MAX ? 0 : last_rank[order.last_block_of.at(block.loop)];
            }
        }
    }
    return points;
}

} // namespace davsim::compile
