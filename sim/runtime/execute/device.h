// The chip that a process runs its kernels on.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "common/base/names.h"
#include "common/protocol/messages.h"
#include "runtime/execute/address_space.h"
#include "runtime/execute/finding_log.h"
#include "runtime/execute/global_memory.h"

namespace davsim::execute {

struct CoreResources;
class HostCheck;
struct LaunchRequest;

class Device {
public:
    /// Takes all that the program does. After a StoppedMessage from the host's code it must not return.
    using Observer = std::function<void(protocol::Message&&)>;

    /// It is the process's device until it is destroyed.
    Device(protocol::Machine machine, protocol::ExecutionOptions options, Observer observer);
    ~Device();

    const protocol::Machine& machine() const { return machine_; }
    const protocol::ExecutionOptions& options() const { return options_; }
    bool checks_values() const { return options_.check && !options_.timing_only; }
    /// Whether the marks of defined bytes are kept.
    bool tracks_values() const { return options_.check || options_.timing_only; }
    /// What the chip gives a kernel.
    uint64_t given_bytes_of(Memory memory) const { return machine_.memory_bytes[index_of(memory)]; }
    /// With what the compiler keeps.
    uint64_t bytes_of(Memory memory) const {
        return given_bytes_of(memory) + (memory == Memory::Ub ? kept_ub_bytes_ : 0);
    }
    const AddressSpace& address_space() const { return address_space_; }
    GlobalMemory& memory() { return memory_; }
    HostCheck& host_check() { return *host_check_; }
    CoreResources& core(CoreKind kind, size_t number);

    /// The host's threads use the device one at a time.
    std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }
    /// For a forked copy of the process, where the lock's owner is a thread that does not exist.
    void forget_lock() { std::construct_at(&mutex_); }

    void launch(const LaunchRequest& request);
    /// The cores have ended, and the last of their values are being computed.
    bool is_catching_up() const { return is_catching_up_; }
    void record(const isa::HostEvent& event);
    /// Records, the first time, that the program has learnt this about the chip. Returns `value`.
    uint64_t queried(isa::Queried what, uint64_t value);

    /// Those of the running launch.
    FindingLog& findings() { return findings_; }
    void report(Problem problem);
    [[noreturn]] void stop(Problem problem);
    /// Sends the findings so far and `last`, then the StoppedMessage, from wherever the program is.
    void stop_with(protocol::FindingMessage last);
    /// Sends the findings so far, from wherever the program is.
    void rescue_findings();
    /// For when the program ends normally.
    void report_leaks();

    /// Interns an origin, so that a pointer to it lasts as long as the device.
    const UndefinedSource* keep(UndefinedSource origin) { return &*origins_.insert(std::move(origin)).first; }

    /// The last small copy that gave the host skipped values, which could steer its later launches.
    Site host_read_of_skipped = nullptr;
    /// Waits for the answer to a `ReadElapsed`. Empty, or giving nothing, where nobody answers.
    std::function<std::optional<double>()> receive_seconds;
    /// Called before an error is logged, if it is set.
    std::function<void()> on_error;

private:
    void send_findings();

    protocol::Machine machine_;
    uint64_t kept_ub_bytes_;
    protocol::ExecutionOptions options_;
    Observer observer_;
    AddressSpace address_space_;
    GlobalMemory memory_;
    std::unique_ptr<HostCheck> host_check_;
    /// Stands in for the memories that a core lacks, where code for the other kind of core reads them.
    std::byte* absent_memory_;
    std::array<std::vector<std::unique_ptr<CoreResources>>, 2> cores_;
    FindingLog findings_;
    std::set<UndefinedSource> origins_;
    std::set<isa::Queried> queried_;
    std::recursive_mutex mutex_;
    bool is_catching_up_ = false;
};

inline Device* the_device = nullptr;
inline Device& device() { return *the_device; }

} // namespace davsim::execute
