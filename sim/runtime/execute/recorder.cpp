#include "runtime/execute/recorder.h"

#include <algorithm>
#include <limits>

#include "runtime/execute/core.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/running.h"
#include "runtime/execute/simt/request.h"

namespace davsim::execute {
namespace {

constexpr size_t most_open_runs = 32;

bool stores_to_global(const AccessRun& run) {
    return run.access.memory == Memory::Global && run.access.access != isa::Access::Read;
}

} // namespace

uint32_t Recorder::record(const InternedShape& shape, const isa::Addresses& addresses) {
    if (!runs_.empty()) {
        close_runs();
    }
    return append(shape, addresses);
}

uint32_t Recorder::record(const Control& control, const isa::Addresses& addresses) {
    return record(core_.launch.shapes.intern(running.site, control), addresses);
}

uint32_t Recorder::append(const InternedShape& shape, const isa::Addresses& addresses) {
    constexpr uint64_t most_calls = std::numeric_limits<uint8_t>::max();
    if (running.lane) {
        simt::stop_at_scalar_call();
    }
    last_site_ = shape.site;
    if (calls_ > most_calls) {
        append_work(LibraryCost::Call, {0, std::exchange(calls_, 0)});
    }
    if (queue_calls_ > most_calls) {
        append_work(LibraryCost::QueueCall, {0, std::exchange(queue_calls_, 0)});
    }
    const isa::Preamble preamble{path_.runs().empty() ? uint16_t{0} : close_path(),
                                 static_cast<uint8_t>(std::exchange(calls_, 0)),
                                 static_cast<uint8_t>(std::exchange(queue_calls_, 0))};
    // Filled in place: to copy a struct whose fields have just been stored singly stalls the host's processor.
    isa::Instruction& instruction = instructions_.emplace_back();
    instruction.shape = shape.index;
    instruction.preamble = preamble;
    instruction.addresses = addresses;
    core_.launch.count_instruction();
    return instructions_.size() - 1;
}

/// Gives the index for a preamble. A path that gets none is recorded as an instruction for each of its segments.
uint16_t Recorder::close_path() {
    CodeTable& table = core_.launch.code;
    const std::optional<uint16_t> path = table.short_index_of(path_.runs());
    if (!path) {
        for (const OpenPath::Runs& runs : path_.runs()) {
            append_work(LibraryCost::None, {runs.count, 0, table.index_of_one_run(*runs.segment)});
        }
    }
    path_.clear();
    return path.value_or(0);
}

void Recorder::append_work(LibraryCost cost, const isa::Addresses& amounts) {
    instructions_.push_back({core_.launch.shapes.intern(last_site_, {.cost = cost}).index, {}, amounts});
    core_.launch.count_instruction();
}

void Recorder::record_access(const Control& access, uint64_t address) {
    if (running.lane) {
        simt::stop_at_scalar_call();
    }
    const auto open = std::ranges::find_if(runs_, [&](const AccessRun& run) {
        // Compared field by field. The caller has just stored them singly, and one wide load of them would stall the
        // host's processor.
        const Control& other = run.access;
        return run.site == running.site && other.memory == access.memory && other.access == access.access &&
               other.bytes == access.bytes && std::memcmp(&other.scalar, &access.scalar, sizeof access.scalar) == 0;
    });
    const auto fresh = [&] { return AccessRun{running.site, access, address, address, 0, 1}; };
    if (open == runs_.end()) {
        if (runs_.size() == most_open_runs) {
            close_runs();
        }
        runs_.push_back(fresh());
    } else if (open->count == 1 || open->next == address) {
        open->stride_bytes = open->count == 1 ? address - open->first : open->stride_bytes;
        open->next = address + open->stride_bytes;
        ++open->count;
    } else {
        close(std::exchange(*open, fresh()));
    }
}

void Recorder::close(const AccessRun& run) {
    const InternedShape& shape = core_.launch.shapes.intern(run.site, run.access);
    const uint32_t index = append(shape, {run.first, run.count, static_cast<uint64_t>(run.stride_bytes)});
    if (stores_to_global(run)) {
        core_.launch.add_shared_write({core_.stream, index}, isa::region_of(shape.shape, instructions_[index]),
                                      run.first, run.access.scalar.atomic);
    }
}

void Recorder::close_runs() {
    for (const AccessRun& run : runs_) {
        close(run);
    }
    runs_.clear();
}

void Recorder::publish_stores() {
    if (std::ranges::any_of(runs_, stores_to_global)) {
        close_runs();
    }
}

void Recorder::charge(LibraryCost cost, uint32_t times) {
    if (cost == LibraryCost::Call) {
        calls_ += times;
    } else if (cost == LibraryCost::QueueCall) {
        queue_calls_ += times;
    } else if (cost != LibraryCost::None) {
        record({.cost = cost}, {0, times});
    }
}

void Recorder::finish() {
    close_runs();
    if (!path_.runs().empty() || calls_ + queue_calls_ > 0) {
        append(core_.launch.shapes.intern(last_site_, {}), {});
    }
}

void Recorder::erase(uint32_t index) {
    const Site site = core_.launch.shapes[instructions_[index].shape].site;
    instructions_[index] = {core_.launch.shapes.intern(site, {}).index};
}

} // namespace davsim::execute
