#include "runtime/execute/device.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/config/architecture.h"
#include "runtime/execute/cube/sparse_indices.h"
#include "runtime/execute/host/host_check.h"
#include "runtime/execute/host/script_tap.h"
#include "runtime/execute/host/used_bytes.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

/// One for each local memory of each core, and one that stands in for the memories that a core lacks.
uint64_t windows_for(const protocol::Machine& machine) {
    const uint64_t cube_memories = memory_count - (machine.has_unified_cores ? 1 : 2);
    return 1 + machine.vector_cores + machine.cube_cores * cube_memories;
}

} // namespace

Device::Device(protocol::Machine machine, protocol::ExecutionOptions options, Observer observer)
    : machine_(std::move(machine)), kept_ub_bytes_(config::row_of(machine_.architecture).kept_ub_bytes),
      options_(options), observer_(std::move(observer)), address_space_(windows_for(machine_)),
      memory_(address_space_.arena(), bytes_of(Memory::Global)),
      host_check_(std::make_unique<HostCheck>(memory_, address_space_.arena(), options_.check)),
      absent_memory_(address_space_.open_window(AddressSpace::window_bytes)) {
    the_device = this;
}

Device::~Device() { the_device = nullptr; }

CoreResources& Device::core(CoreKind kind, size_t number) {
    auto& cores = cores_[index_of(kind)];
    while (cores.size() <= number) {
        CoreResources& core = *cores.emplace_back(std::make_unique<CoreResources>());
        core.number = cores.size() - 1 + (kind == CoreKind::Cube ? 0 : machine_.cube_cores);
        for (size_t i = index_of(Memory::Ub); i < memory_count; ++i) {
            const auto memory = static_cast<Memory>(i);
            // L0A and L0B have hidden room at their ends for sparse indices, or for MX scales, which take less.
            const bool is_l0 = memory == Memory::L0A || memory == Memory::L0B;
            const uint64_t hidden_bytes = is_l0 ? bytes_of(memory) / weights_per_index_byte : 0;
            const bool has_it = core_has(kind, memory) || (kind == CoreKind::Cube && machine_.has_unified_cores);
            core.memory[i] = has_it ? address_space_.open_window(bytes_of(memory) + hidden_bytes) : absent_memory_;
            core.defined[i] = DefinedBytes(bytes_of(memory) + hidden_bytes, block_bytes);
        }
    }
    return *cores[number];
}

void Device::launch(const LaunchRequest& request) {
    if (host_read_of_skipped) {
        stop_for_values("before a later launch, the host", host_read_of_skipped);
    }
    bool completed = false;
    as_own_work([&] {
        const QueuedWork work{"the kernel " + request.kernel, running.site, request.host_stream};
        host_check_->begin_work();
        const auto launch = std::make_unique<Launch>(request);
        protocol::LaunchMessage message = launch->run();
        completed = message.launch.completed;
        const auto used = completed && options_.check ? bytes_used_by(message.launch) : std::vector<UsedBytes>();
        script_tap().note_writes(used);
        send_findings();
        // The trace goes first, so that davsim can time it while the backlog is computed.
        observer_(std::move(message));
        is_catching_up_ = true;
        if (completed) {
            launch->backlog.catch_up();
        }
        is_catching_up_ = false;
        host_check_->end_work();
        host_check_->queue_launch(work, used);
    });
    if (!completed) {
        observer_(protocol::StoppedMessage{});
    }
}

void Device::record(const isa::HostEvent& event) {
    const auto guard = lock();
    host_check_->note(event);
    script_tap().note_call(event);
    observer_(protocol::HostMessage{event, event.bytes == 0 ? protocol::CodeSite{} : code_site(running.site)});
}

uint64_t Device::queried(isa::Queried what, uint64_t value) {
    const auto guard = lock();
    if (queried_.insert(what).second) {
        observer_(protocol::HostMessage{{.opcode = isa::HostOpcode::Query, .address = index_of(what), .bytes = value}});
    }
    return value;
}

void Device::report(Problem problem) {
    const auto guard = lock();
    if (on_error && problem.severity == Severity::Error) {
        on_error();
    }
    findings_.add(std::move(problem));
    if (!running.core) {
        send_findings();
    }
}

void Device::stop(Problem problem) {
    if (running.core) {
        running.core->finish_checks();
    }
    report(std::move(problem));
    if (running.core) {
        running.core->launch.abandon();
    }
    observer_(protocol::StoppedMessage{});
    std::abort();
}

void Device::stop_with(protocol::FindingMessage last) {
    if (running.core) {
        running.core->finish_checks();
    }
    rescue_findings();
    observer_(std::move(last));
    observer_(protocol::StoppedMessage{});
}

void Device::rescue_findings() {
    // If another thread has the lock, its launch is still changing the findings.
    if (const std::unique_lock guard(mutex_, std::try_to_lock); guard) {
        send_findings();
    }
}

void Device::report_leaks() {
    const auto guard = lock();
    for (const auto& [address, allocation] : memory_.allocations()) {
        if (allocation.may_leak) {
            findings_.add({Fault::Leak,
                           Severity::Warning,
                           fmt::format("{} of device memory is never freed", format_bytes(allocation.bytes)),
                           "free it with aclrtFree before the program ends",
                           {{allocation.site}}});
        }
    }
    send_findings();
}

void Device::send_findings() {
    for (protocol::FindingMessage& finding : findings_.take()) {
        observer_(std::move(finding));
    }
}

void stop_outside_kernel() {
    device().stop({Fault::Unsupported,
                   Severity::Error,
                   "device code is called from the host",
                   "call it from a __global__ kernel, and launch that with <<<blocks, nullptr, stream>>>",
                   {{running.site}}});
}

} // namespace davsim::execute
