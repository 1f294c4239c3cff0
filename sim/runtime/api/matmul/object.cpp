// A job takes one of two routes. A client posts it to its Cube core, and gets a notice for each round, which it waits
// for at once or keeps for a later wait. Any other core runs the job in its own engine. On a unified core, flags
// between its pipes then stand in for the order that a request and its answer would give.
#include "runtime/api/matmul/object.h"

#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics.h"
#include "davsim/rules.h"
#include "runtime/api/matmul/limits.h"

namespace davsim::mm {
namespace {

/// A core's Matmul objects. Settings::number counts from 1 in `all`.
struct Objects {
    std::deque<Object> all;
    const Object* unended = nullptr; ///< The one that must call End before another begins
};

bool is_unified() { return this_core().kernel == KernelKind::Unified; }

/// A request to a Cube core is sent after the Vector core's earlier stores, so the product sees them. A unified core
/// sends no request, and these flags give the same order. Only code that was written for Atlas A2 may count on that
/// order for its operands.
void follow_stores() {
    Fence(Pipe::Mte3, Pipe::Fixpipe).pass();
    if (!chip_has(Feature::OneBuild)) {
        Fence(Pipe::Mte3, Pipe::Mte2).pass();
    }
}

} // namespace

Address Staging::with_room(int64_t bytes) {
    if (bytes > bytes_) {
        bytes_ = round_up<int64_t>(std::max(bytes, 2 * bytes_), fractal_bytes);
        start_ = launch_scratch(bytes_);
    }
    return start_;
}

Address Staging::take_from_ub(Address tensor, int64_t bytes) {
    const auto whole_blocks = round_up<int64_t>(bytes, block_bytes);
    const Address start = with_room(whole_blocks);
    Fence(Pipe::Vector, Pipe::Mte3).pass();
    barrier(Pipe::Mte3);
    copy(start, tensor, static_cast<uint32_t>(whole_blocks));
    // The kernel sees no copy here, so it may write to the tensor again at once.
    Fence(Pipe::Mte3, Pipe::Vector).pass();
    if (is_unified()) {
        Fence(Pipe::Mte3, Pipe::Mte2).pass();
    }
    return start;
}

Object& Object::of(Settings& settings) {
    std::deque<Object>& all = core_state<Objects>().all;
    if (settings.number == 0 || settings.number > all.size()) {
        all.emplace_back();
        settings.number = all.size();
        all.back().pass_ = {this_core().sub_block, settings.number};
    }
    return all[settings.number - 1];
}

bool Object::has_ub() const { return is_client() || is_unified(); }

bool Object::is_idle() const {
    if (is_client() != mm::is_client()) {
        stop_with(Fault::Deadlock, "No Cube core serves this Matmul object",
                  "Name it in REGIST_MATMUL_OBJ, and use it before the scope of that macro ends");
    }
    return !is_client() && this_core().core == CoreKind::Vector;
}

Problem Object::problem(const Settings& settings, bool new_pass) {
    pass_.number += new_pass ? 1 : 0;
    const Problem problem =
        problem_of(settings, mx_scales, pass_, slot_ ? callbacks_of_server(*slot_) : &settings.spec->callbacks);
    if (new_pass) {
        check_limits(problem);
    }
    return problem;
}

void Object::begin(Settings& settings, bool sync) {
    settings.inputs[MatrixA].is_used = settings.inputs[MatrixB].is_used = true;
    const Object*& unended = core_state<Objects>().unended;
    check_rule(Rule::MatmulEnded, unended == nullptr || unended == this);
    unended = sync && settings.spec->fixed.cfg.enableEnd ? this : nullptr;
}

void Object::end() {
    const Object*& unended = core_state<Objects>().unended;
    unended = unended == this ? nullptr : unended;
}

std::vector<Notice> Object::submit(Job job) {
    if (job.rounds == 0) {
        return {};
    }
    if (!is_client()) {
        if (is_unified()) {
            follow_stores();
            last_answer_ = Notice{};
        }
        for (size_t round = 0; round < job.rounds; ++round) {
            job.run(core_state<Engine>(), round);
        }
        return std::vector<Notice>(is_unified() ? job.rounds : 0);
    }
    std::vector<Notice> answers = post(std::move(job));
    last_answer_ = answers.back();
    return answers;
}

void Object::finish(const std::vector<Notice>& answers, const Delivery& delivery) {
    if (answers.empty()) {
        return;
    }
    if (delivery.sync) {
        wait_for_reads();
    } else if (delivery.waited_for_later) {
        promised_.push_back(answers.back());
    }
}

void Object::await(Notice answer) const {
    if (is_unified()) {
        // The work is in the core's own pipes.
        Fence(Pipe::Mte2, Pipe::Scalar).pass();
        Fence(Pipe::Fixpipe, Pipe::Scalar).pass();
        return;
    }
    if (slot_) {
        check_answer_flag(*slot_);
    }
    await_answer(answer);
}

void Object::wait() {
    if (promised_.empty()) {
        check_rule(Rule::MatmulPromise, !is_client() || is_async || !staged.empty());
        wait_for_reads();
        return;
    }
    await(promised_.front());
    promised_.pop_front();
}

void Object::wait_for_reads() {
    if (last_answer_) {
        await(*last_answer_);
        last_answer_.reset();
    }
}

void hand_over_ub() {
    Fence(Pipe::Vector, Pipe::Mte3).pass();
    Fence(Pipe::Mte2, Pipe::Mte3).pass();
}

void copy_to_ub(Address to, Address from, Footprint part) {
    if (part.runs == 1 || part.run_bytes == part.stride_bytes) {
        part = {part.offset_bytes, 1, part.runs * part.run_bytes, 0};
    }
    if (part.stride_bytes % block_bytes != 0) {
        unsupported("A part of a C in UB whose rows are not a multiple of 32 B long", "Give C the format ND_ALIGN");
    }
    Fence(Pipe::Vector, Pipe::Mte2).pass();
    const auto stride_bytes = static_cast<uint64_t>(part.stride_bytes);
    copy_padded(to + part.offset_bytes, from + part.offset_bytes,
                {static_cast<uint32_t>(part.runs), static_cast<uint32_t>(part.run_bytes), stride_bytes, stride_bytes});
    Fence(Pipe::Mte2, Pipe::Vector).pass();
    // The next request may overwrite the source.
    Fence(Pipe::Mte2, Pipe::Mte3).pass();
}

} // namespace davsim::mm
