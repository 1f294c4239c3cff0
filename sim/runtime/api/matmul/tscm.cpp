#include "runtime/api/matmul/tscm.h"

#include "runtime/api/matmul/object.h"

namespace davsim::mm {
namespace {

struct TscmCopies {
    Staging staging;
    std::optional<Notice> staging_read;
};

} // namespace

bool is_tscm_copy(Address to) { return to.memory == Memory::L1 && is_client(); }

void copy_to_tscm(Address from, uint64_t source_bytes, const std::function<void(Address from)>& issue) {
    auto& copies = core_state<TscmCopies>();
    const bool is_staged = from.memory == Memory::Ub;
    if (is_staged) {
        if (copies.staging_read) {
            await_answer(*copies.staging_read);
        }
        from = copies.staging.take_from_ub(from, static_cast<int64_t>(source_bytes));
    }
    const auto run = [issue, from](Engine& engine, size_t) {
        engine.before_l1_write(Pipe::Mte2);
        issue(from);
        engine.after_l1_write(Pipe::Mte2);
    };
    const Notice answer = post({.run = run, .answer_after = Pipe::Mte2}).front();
    if (is_staged) {
        copies.staging_read = answer;
    }
}

} // namespace davsim::mm
