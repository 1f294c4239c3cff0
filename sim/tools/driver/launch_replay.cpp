#include "tools/driver/launch_replay.h"

#include <tuple>

#include <fmt/core.h>

#include "common/base/error.h"
#include "tools/driver/collector.h"
#include "tools/driver/recording.h"
#include "tools/driver/running_program.h"

namespace davsim::driver {

LaunchReplay::LaunchReplay(const std::filesystem::path& trace, size_t launch, bool cold, uint32_t warmup) {
    options_.cold = cold;
    options_.warmup = warmup;
    const std::string contents = read_trace_file(trace);
    size_t seen = 0;
    try {
        isa::TraceReader reader(contents);
        while (seen < launch) {
            std::optional<isa::Record> record = reader.next();
            if (!record) {
                throw InputError(fmt::format("has no launch {}: its program completed {}", launch, seen));
            }
            if (auto* settings = std::get_if<isa::RunSettings>(&*record)) {
                settings_ = std::move(*settings);
            } else if (std::holds_alternative<isa::HostEvent>(*record)) {
                records_.push_back(std::move(*record));
            } else if (std::holds_alternative<isa::Launch>(*record) && (++seen == launch || !cold)) {
                records_.push_back(std::move(*record));
                ++launches_;
            }
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{} {}", trace.filename().string(), error.what()));
    }
}

std::string LaunchReplay::objection_to(const config::Hardware& hardware) const {
    Conditions conditions(recorded_hardware(settings_), settings_);
    for (const isa::Record& record : records_) {
        const auto* event = std::get_if<isa::HostEvent>(&record);
        if (event == nullptr || event->opcode != isa::HostOpcode::ReadElapsed) {
            conditions.note(record);
        }
    }
    return conditions.objection_to(hardware);
}

results::LaunchFigures LaunchReplay::time(const config::Hardware& hardware) const {
    Collector collector(hardware, options_, [] {}, false, "");
    for (const isa::Record& record : records_) {
        if (const auto* event = std::get_if<isa::HostEvent>(&record)) {
            collector.add(*event);
        } else {
            collector.add(std::get<isa::Launch>(record));
        }
    }
    results::Run run = collector.finish({.exited = true});
    if (run.launches.size() != launches_) {
        throw InputError(run.findings.empty() ? "the launch was not timed" : run.findings.front().message);
    }
    return std::move(run.launches.back());
}

bool differ_in_shape(const config::Hardware& one, const config::Hardware& other) {
    const auto shape_of = [](const config::Hardware& hardware) {
        const protocol::Machine seen = machine_of(hardware);
        return std::tuple(seen.cube_cores, seen.vector_cores, seen.memory_bytes, seen.l2_bytes, seen.queue_depth);
    };
    return shape_of(one) != shape_of(other);
}

} // namespace davsim::driver
