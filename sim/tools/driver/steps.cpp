// Every buffer of every step has its own address, so a tensor that steps share is the same memory to L2. The values
// pass from one step's process to the next through davsim. The host that is timed first allocates and fills all
// buffers, then queues the launches with events between streams, and at last fetches the outputs that no step took.
#include "tools/driver/steps.h"

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "common/base/fatal_signals.h"
#include "model/timing/allocation_map.h"
#include "tools/driver/listener.h"
#include "tools/launch_file/job.h"

namespace davsim::driver {
namespace {

using enum isa::HostOpcode;

/// The addresses of the allocations.
std::set<uint64_t> written_by(const isa::Launch& launch) {
    const timing::AllocationMap allocations(launch.allocations);
    std::set<uint64_t> written;
    const auto add = [&](uint64_t address) {
        if (const uint32_t index = allocations.find(address); index < launch.allocations.size()) {
            written.insert(launch.allocations[index].address);
        }
    };
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            for (const isa::Region& region : launch.shapes[instruction.shape].regions) {
                if (region.memory == Memory::Global && region.writes()) {
                    add(instruction.addresses[region.operand] + region.offset_bytes);
                }
            }
        }
    }
    for (const isa::ThreadBlock& block : launch.simt.blocks) {
        for (const isa::WarpInstruction& instruction : block.instructions) {
            const isa::WarpShape& shape = launch.simt.shapes[instruction.shape];
            if (isa::is_access(shape.opcode) && shape.opcode != isa::WarpOpcode::Load &&
                shape.memory == Memory::Global) {
                add(instruction.address());
            }
        }
    }
    return written;
}

/// The host program that a user would write for the steps.
class Host {
public:
    Host(const std::vector<Step>& steps, Collector& collector) : steps_(steps), collector_(collector) {}

    void set_up() {
        std::set<uint64_t> known;
        for_each_buffer([&](const protocol::PlannedBuffer& buffer, uint32_t site) {
            if (known.insert(buffer.address).second) {
                add(Allocate, buffer, site);
                if (buffer.bytes > 0 && (buffer.uploads || buffer.zeroes)) {
                    add(buffer.uploads ? CopyToDevice : Set, buffer, site);
                }
            }
        });
    }

    /// With several streams, each step records an event, which has the step's index as its number.
    void queue(uint32_t index, isa::Launch launch) {
        const Step& step = steps_[index];
        const bool has_streams =
            std::ranges::any_of(steps_, [&](const Step& one) { return one.stream != step.stream; });
        for (const uint32_t earlier : has_streams ? awaited_by(index, launch) : std::set<uint32_t>()) {
            if (steps_[earlier].stream != step.stream) {
                collector_.add({.opcode = WaitForEvent, .stream = step.stream, .event = earlier});
            }
        }
        launch.host_stream = step.stream;
        if (!step.inputs.auto_sync) {
            // The run has one such setting, and this is how a trace says of a line that the compiler orders nothing.
            launch.raw_sites.resize(launch.sites.size());
            std::iota(launch.raw_sites.begin(), launch.raw_sites.end(), 0);
        }
        collector_.add(std::move(launch));
        names_.push_back(step.name);
        if (has_streams) {
            collector_.add({.opcode = RecordEvent, .stream = step.stream, .event = index});
        }
    }

    void fetch_outputs() {
        collector_.add({.opcode = SynchronizeAll});
        std::map<uint64_t, const protocol::PlannedBuffer*> last_uses;
        for (const Step& step : steps_) {
            for (const protocol::PlannedBuffer& buffer : step.inputs.job->plan.buffers) {
                last_uses[buffer.address] = &buffer;
            }
        }
        for_each_buffer([&](const protocol::PlannedBuffer& buffer, uint32_t site) {
            if (last_uses[buffer.address] == &buffer) {
                if (buffer.downloads && buffer.bytes > 0) {
                    add(CopyToHost, buffer, site);
                }
                add(Free, buffer, site);
            }
        });
    }

    isa::Ending completed(isa::Ending ending) {
        ending.host_sites.clear();
        for (const Step& step : steps_) {
            for (const protocol::PlannedBuffer& buffer : step.inputs.job->plan.buffers) {
                ending.host_sites.push_back({step.inputs.job->plan.launch_file, buffer.line});
            }
        }
        ending.step_names = names_;
        return ending;
    }

private:
    struct Users {
        std::optional<uint32_t> writer;
        std::vector<uint32_t> readers; ///< Since then
    };

    /// Each buffer is a site of its own.
    void for_each_buffer(const std::function<void(const protocol::PlannedBuffer&, uint32_t site)>& visit) const {
        uint32_t site = 0;
        for (const Step& step : steps_) {
            for (const protocol::PlannedBuffer& buffer : step.inputs.job->plan.buffers) {
                visit(buffer, site++);
            }
        }
    }

    void add(isa::HostOpcode opcode, const protocol::PlannedBuffer& buffer, uint32_t site) {
        collector_.add({.opcode = opcode, .site = site, .address = buffer.address, .bytes = buffer.bytes});
    }

    /// The steps that it names, and any other that it could race with: the values are those of running them in order.
    std::set<uint32_t> awaited_by(uint32_t index, const isa::Launch& launch) {
        const launch_file::Job& job = *steps_[index].inputs.job;
        std::set<uint32_t> awaited = job.lenders();
        const std::set<uint64_t> written = written_by(launch);
        for (const protocol::PlannedBuffer& buffer : job.plan.buffers) {
            Users& users = users_[buffer.address];
            if (users.writer) {
                awaited.insert(*users.writer);
            }
            if (written.contains(buffer.address)) {
                awaited.insert(users.readers.begin(), users.readers.end());
                users = {index};
            } else {
                users.readers.push_back(index);
            }
        }
        return awaited;
    }

    const std::vector<Step>& steps_;
    Collector& collector_;
    std::map<uint64_t, Users> users_; ///< By address
    std::vector<std::string> names_;
};

} // namespace

results::Run run_steps(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options,
                       int output_descriptor, int errors_descriptor) {
    std::optional<RunningProgram> running;
    Collector collector = collector_for(inputs, hardware, options, [&running] {
        if (running && running->is_overdue()) {
            throw OutOfTime{};
        }
    });
    return collector.guard([&] {
        Host host(inputs.steps, collector);
        host.set_up();
        launch_file::SharedValues shared;
        // Large weights take as long to make as to use, so each step's are made while the two before it run.
        const auto start_values = [&](uint32_t index) {
            return std::async(std::launch::async, [&, index] {
                if (index < inputs.steps.size()) {
                    guarded([&] { make_values(inputs.steps[index].inputs, options); });
                }
            });
        };
        std::array values{start_values(0), start_values(1)};
        for (uint32_t index = 0; index < inputs.steps.size(); ++index) {
            const CompiledInputs& step = inputs.steps[index].inputs;
            std::future<void>& own_values = values[index % values.size()];
            own_values.get();
            own_values = start_values(index + values.size());
            const RunOptions own = staged(step, options, shared);
            running.emplace(step.program, machine_of(hardware), own, output_descriptor, errors_descriptor);
            const isa::Ending ending = Listener(step, own, *running, collector, [&](isa::Launch launch) {
                                           host.queue(index, std::move(launch));
                                       }).listen();
            running.reset();
            if (!ending.exited || ending.status != 0) {
                explain_failure(step, options);
                return collector.finish(host.completed(ending));
            }
            step.job->pass_on(shared);
        }
        host.fetch_outputs();
        return collector.finish(host.completed({.exited = true}));
    });
}

} // namespace davsim::driver
