// Synchronisation between cores: cross-core flags, SyncAll, IBSet and IBWait, the order of blocks, and GroupBarrier.
//
// The calls that use the chip's flags set and wait for the same flags here. The others poll a workspace in global
// memory on the chip. Here each of those is a Meeting, an explicit dependency that is named by the address which would
// be polled, followed by the one read that would have ended the poll. The workspace itself is never written.
#include "ascendc/cross_core.h"

#include "ascendc/system.h"
#include "davsim/intrinsics.h"
#include "davsim/intrinsics/mutex.h"
#include "davsim/rules.h"
#include "runtime/api/matmul/service.h"
#include "runtime/api/signal_scope.h"

namespace davsim::ascendc {
namespace {

/// The cross-core flags that SyncAll keeps for itself.
enum SyncAllFlag { AmongCubes = 11, VectorsToCube = 12, CubeToVectors = 13, AmongVectors = 14 };

struct BlockOrder {
    bool has_waited = false;
};

/// A bit for each cross-core flag that this core has set.
struct SetFlags {
    uint32_t by_kernel = 0;
    uint32_t by_sync_all = 0;
};

void signal(uint32_t SetFlags::* setter, SignalScope scope, Pipe pipe, int id) {
    signal_cores(scope, pipe, id);
    auto& flags = core_state<SetFlags>();
    flags.*setter |= 1U << id;
    check_rule(Rule::SignalApartFromSyncAll, ((flags.by_kernel & flags.by_sync_all) >> id & 1) == 0);
}

void signal_for_sync_all(SignalScope scope, Pipe pipe, SyncAllFlag id) {
    signal(&SetFlags::by_sync_all, scope, pipe, id);
}

bool on_vector_core() { return this_core().has(CoreKind::Vector); }

uint32_t launched_vector_cores() { return this_core().blocks * task_ratio(); }

Address flag_slot(Address workspace, int64_t slot) { return workspace + slot * block_bytes; }

void signal_when_drained(const Meeting& meeting) {
    barrier_all();
    arrive_at(meeting, Pipe::Mte3);
}

void wait_and_poll(const Meeting& meeting, const char* call, Address flags, Address scratch, uint32_t slots) {
    barrier_all();
    wait_at(meeting, call);
    copy(scratch, flags, slots * block_bytes);
    barrier_all();
}

/// After `wait_and_poll`, for the calls whose caller must zero the workspace.
void require_zeroed(Address scratch) {
    if (load(scratch, sizeof(int32_t)) != 0) {
        report({.kind = Fault::FlagMisuse,
                .message = "the workspace of this barrier is not zero, so on the chip it would let cores pass early",
                .fix = "zero it first, with aclrtMemset on the host, and keep nothing else in it"});
    }
}

Address block_flag_slot(Address workspace, int32_t block, int32_t event) {
    return flag_slot(workspace, int64_t{event} * launched_vector_cores() + block);
}

Meeting one_to_one(Address slot) { return {slot.value, 1, true}; }

} // namespace

void cross_core_set(unsigned mode, pipe_t pipe, int id) {
    const LibraryCall call;
    const SignalScope scope = signal_scope(mode);
    if (scope == SignalScope::OneCore) {
        check_rule(Rule::SignalPipe, pipe != PIPE_ALL);
        return signal_cores(scope, pipe == PIPE_ALL ? Pipe::Scalar : pipe_of(pipe), id);
    }
    // A flag that is sent to the other kind of core is not seen on this one, so Matmul cannot take it for its answer.
    if (scope != SignalScope::OtherKind) {
        mm::note_own_flag(id, false);
    }
    check_rule(Rule::SignalPipe, pipe != PIPE_ALL && pipe != PIPE_S);
    if (pipe == PIPE_ALL) {
        barrier_all();
    }
    signal(&SetFlags::by_kernel, scope, pipe == PIPE_ALL ? Pipe::Scalar : pipe_of(pipe), id);
}

void cross_core_wait(int id, pipe_t pipe) {
    const LibraryCall call;
    mm::note_own_flag(id, true);
    wait_for_signal_on(pipe != PIPE_ALL && chip_has(Feature::PipeAwaitsFlag) ? pipe_of(pipe) : Pipe::Scalar, id);
}

void sync_all(bool vector_cores_only) {
    const LibraryCall call(LibraryCost::Call);
    require_feature(Feature::CoreSignals, "SyncAll without a workspace", "split the work into two launches");
    if (vector_cores_only && !on_vector_core()) {
        return;
    }
    barrier_all();
    // With both kinds of core there are three steps: the Vector cores tell their Cube core, the Cube cores meet, and
    // each then releases its Vector cores.
    if (vector_cores_only || this_core().kernel == KernelKind::Unified) {
        signal_for_sync_all(SignalScope::SameKind, Pipe::Mte3, AmongVectors);
        wait_for_signal(AmongVectors);
    } else if (on_vector_core()) {
        signal_for_sync_all(SignalScope::OtherKind, Pipe::Mte3, VectorsToCube);
        wait_for_signal(CubeToVectors);
    } else {
        if (this_core().kernel != KernelKind::CubeOnly) {
            wait_for_signal(VectorsToCube);
        }
        signal_for_sync_all(SignalScope::SameKind, Pipe::Fixpipe, AmongCubes);
        wait_for_signal(AmongCubes);
        signal_for_sync_all(SignalScope::OtherKind, Pipe::Mte3, CubeToVectors);
    }
}

void sync_all_by_polling(Address workspace, Address scratch, int32_t cores) {
    const LibraryCall call(LibraryCost::Call);
    if (!on_vector_core()) {
        return;
    }
    const Meeting meeting{workspace.value, cores > 0 ? static_cast<uint32_t>(cores) : launched_vector_cores()};
    if (core_index() < meeting.senders) {
        signal_when_drained(meeting);
    }
    wait_and_poll(meeting, "SyncAll", workspace, scratch, meeting.senders);
    require_zeroed(scratch);
}

void set_block_flag(Address workspace, int32_t block, int32_t event) {
    const LibraryCall call(LibraryCost::Call);
    if (on_vector_core()) {
        signal_when_drained(one_to_one(block_flag_slot(workspace, block, event)));
    }
}

void wait_block_flag(Address workspace, Address scratch, int32_t block, int32_t event) {
    const LibraryCall call(LibraryCost::Call);
    if (on_vector_core()) {
        const Address slot = block_flag_slot(workspace, block, event);
        wait_and_poll(one_to_one(slot), "IBWait", slot, scratch, 1);
        require_zeroed(scratch);
    }
}

void start_block_order(Address workspace) {
    const LibraryCall call(LibraryCost::Call);
    if (on_vector_core()) {
        // The 1 keeps this meeting apart from that of block 0's flag, which has the same address.
        const Meeting all{workspace.value + 1, launched_vector_cores()};
        signal_when_drained(all);
        wait_at(all, "InitDetermineComputeWorkspace");
    }
}

void wait_for_previous_block(Address workspace, Address scratch) {
    const LibraryCall call(LibraryCost::Call);
    if (!on_vector_core()) {
        return;
    }
    // The blocks form a ring, which block 0 starts.
    bool& has_waited = core_state<BlockOrder>().has_waited;
    if (core_index() > 0 || has_waited) {
        const Address slot = flag_slot(workspace, core_index());
        wait_and_poll(one_to_one(slot), "WaitPreBlock", slot, scratch, 1);
    } else {
        barrier_all();
    }
    has_waited = true;
}

void notify_next_block(Address workspace) {
    const LibraryCall call(LibraryCost::Call);
    if (on_vector_core()) {
        signal_when_drained(one_to_one(flag_slot(workspace, (core_index() + 1) % launched_vector_cores())));
    }
}

void arrive_in_group(Address workspace, uint32_t arrivers) {
    const LibraryCall call(LibraryCost::Call);
    if (on_vector_core()) {
        check_rule(Rule::MatmulApartFromGroups, !mm::is_client());
        signal_when_drained({workspace.value, arrivers});
    }
}

void wait_for_group(Address workspace, uint32_t arrivers) {
    const LibraryCall call(LibraryCost::Call);
    if (on_vector_core()) {
        wait_at({workspace.value, arrivers}, "GroupBarrier::Wait");
    }
}

} // namespace davsim::ascendc
