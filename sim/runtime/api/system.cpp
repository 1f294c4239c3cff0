// A core's place in its launch, and what the host set up for it.
#include "ascendc/system.h"

#include <cstring>
#include <optional>

#include <fmt/core.h>

#include "ascendc/data_copy.h"
#include "ascendc/debug.h"
#include "ascendc/tiling.h"
#include "ascendc/vector_mask.h"

namespace davsim::ascendc {
namespace {

struct SystemRegisters {
    uint8_t* workspace = nullptr;
    int64_t cycle_reads = 0;
};

std::optional<uint64_t> chosen_tiling_key;

int64_t ratio_of(const CoreInfo& core) {
    return core.core == CoreKind::Vector && core.kernel == KernelKind::Mixed1To2 ? 2 : 1;
}

} // namespace

int64_t task_ratio() { return ratio_of(this_core()); }

int64_t core_index() {
    const CoreInfo core = this_core();
    return core.block * ratio_of(core) + core.sub_block;
}

int64_t read_core_index() {
    const LibraryCall call;
    note_decision(Decision::Share);
    return core_index();
}

int64_t read_block_index() {
    const LibraryCall call;
    note_decision(Decision::Share);
    return this_core().block;
}

int64_t system_cycle() {
    const LibraryCall call;
    report({.kind = Fault::Unsupported,
            .severity = Severity::Warning,
            .message = "GetSystemCycle and PrintTimeStamp give a rising count and not a time, because davsim times a "
                       "kernel after it runs",
            .fix = "read times from the report"});
    return static_cast<int64_t>(instructions_issued()) + ++core_state<SystemRegisters>().cycle_reads;
}

void print_time_stamp(uint32_t tag) {
    const LibraryCall call;
    print("descId is %u, timeStamp is %lld.\n", tag, static_cast<long long>(system_cycle()));
}

void start_profiling() {
    const LibraryCall call;
    report({.kind = Fault::Unsupported,
            .severity = Severity::Warning,
            .message = "MetricsProfStart does not narrow the report, which covers the whole kernel"});
}

void init_soc_state() {
    const LibraryCall call;
    set_atomic_mode({});
    reset_vector_state();
}

uint8_t* system_workspace() { return core_state<SystemRegisters>().workspace; }

void set_system_workspace(uint8_t* workspace) { core_state<SystemRegisters>().workspace = workspace; }

/// The scalar unit copies the tiling, with the widest loads that are aligned and do not pass its end.
void read_tiling(void* destination, const volatile void* source, uint64_t bytes) {
    const LibraryCall call;
    const Address start = gm(source);
    for (uint64_t done = 0; done < bytes;) {
        unsigned width = sizeof(uint64_t);
        while (width > bytes - done || (start.value + done) % width != 0) {
            width /= 2;
        }
        const uint64_t bits = load(start + static_cast<int64_t>(done), width);
        std::memcpy(static_cast<char*>(destination) + done, &bits, width);
        done += width;
    }
}

void set_tiling_key(uint64_t key) { chosen_tiling_key = key; }

void expect_tiling_key(uint64_t key, uint64_t compiled_for) {
    const LibraryCall call;
    if (key != compiled_for) {
        const std::string what = fmt::format("the tiling key {} in a build for the key {}", key, compiled_for);
        unsupported(what.c_str(), "leave out -D DAVSIM_TILING_KEY, or give it this key");
    }
}

uint64_t tiling_key() {
    const LibraryCall call;
    if (!chosen_tiling_key) {
        report({.kind = Fault::Uninitialized,
                .severity = Severity::Warning,
                .message = "the host chose no tiling key, so the kernel sees key 0",
                .fix = "give tiling_key in a launch file, or call ICPU_SET_TILING_KEY before the launch"});
    }
    return chosen_tiling_key.value_or(0);
}

} // namespace davsim::ascendc
