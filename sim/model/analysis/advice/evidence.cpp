#include "model/analysis/advice/evidence.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/explanation.h"

namespace davsim::analysis {
namespace {

constexpr size_t most_tensors_named = 3;

} // namespace

std::vector<SourceLocation> in_turn(std::initializer_list<std::vector<SourceLocation>> lists) {
    std::vector<SourceLocation> lines;
    for (const std::vector<SourceLocation>& list : lists) {
        for (const SourceLocation& line : list) {
            if (lines.size() < most_lines_named && !line.file.empty() && std::ranges::count(lines, line) == 0) {
                lines.push_back(line);
            }
        }
    }
    return lines;
}

Evidence::Evidence(const TimedLaunch& timed)
    : TimedLaunch(timed), costs(hardware, launch), survey(survey_of(launch, costs)), critical_(launch.shapes.size()),
      critical_waits_(launch.shapes.size()) {
    for (const auto& [index, cause, ticks] : timing.observation->critical_path) {
        if (index != timing::no_shape) {
            critical_[index][index_of(cause)] = ticks;
            critical_waits_[index] = critical_waits_[index] || cause >= timing::Cause::Flag;
        }
    }
}

const isa::Stream& Evidence::longest_vector_stream() const {
    return *std::ranges::max_element(launch.streams, {}, [](const isa::Stream& stream) {
        return std::pair(stream.core == CoreKind::Vector, stream.instructions.size());
    });
}

Shapes Evidence::shapes_where(const std::function<bool(uint32_t)>& wanted) const {
    Shapes shapes;
    for (uint32_t index = 0; index < launch.shapes.size(); ++index) {
        if (work.shape_counts[index] != 0 && wanted(index)) {
            shapes.push_back(index);
        }
    }
    return shapes;
}

Shapes Evidence::all_shapes() const {
    return shapes_where([](uint32_t) { return true; });
}

Shapes Evidence::global_transfers() const {
    return shapes_where([&](uint32_t index) { return is_global_transfer(index); });
}

uint64_t Evidence::count(const Shapes& shapes) const {
    uint64_t sum = 0;
    for (const uint32_t index : shapes) {
        sum += work.shape_counts[index];
    }
    return sum;
}

uint64_t Evidence::mean_elements(const Shapes& calls) const {
    uint64_t elements = 0;
    for (const uint32_t index : calls) {
        elements += work.shape_counts[index] * shape(index).vector.elements;
    }
    return elements / count(calls);
}

uint64_t Evidence::most_tiles() const {
    uint64_t tiles = 0;
    for (const uint32_t index : global_transfers()) {
        tiles = std::max(tiles, use(index).most_in_stream);
    }
    return tiles;
}

double Evidence::critical_us(uint32_t shape, std::initializer_list<timing::Cause> causes) const {
    timing::Tick ticks = causes.size() == 0 ? std::reduce(critical_[shape].begin(), critical_[shape].end()) : 0;
    for (const timing::Cause cause : causes) {
        ticks += critical_[shape][index_of(cause)];
    }
    return us(ticks);
}

double Evidence::critical_us(const Shapes& shapes, std::initializer_list<timing::Cause> causes) const {
    double sum = 0;
    for (const uint32_t index : shapes) {
        sum += critical_us(index, causes);
    }
    return sum;
}

uint32_t Evidence::most_critical(const Shapes& shapes) const {
    return *std::ranges::max_element(shapes, {}, [&](uint32_t index) { return critical_us(index); });
}

std::vector<SourceLocation> Evidence::lines_of(Shapes shapes) const {
    std::ranges::stable_sort(shapes, std::greater{},
                             [&](uint32_t index) { return std::pair(critical_us(index), seen(index).waited); });
    std::vector<SourceLocation> lines;
    for (size_t rank = 0; rank < shapes.size() && lines.size() < most_lines_named; ++rank) {
        lines = in_turn({lines, {source_of(shapes[rank])}});
    }
    return lines;
}

std::vector<SourceLocation> Evidence::lines_deciding(Decision decision, const Shapes& shapes) const {
    std::set<uint64_t> addresses{isa::DecisionSite::no_allocation};
    for (const uint32_t index : shapes) {
        for (const uint32_t allocation : use(index).allocations) {
            addresses.insert(launch.allocations[allocation].address);
        }
    }
    std::vector<SourceLocation> lines;
    for (const isa::DecisionSite& made : launch.decisions) {
        if (made.decision == decision && addresses.contains(made.allocation_address)) {
            lines.push_back(source_at(made.site));
        }
    }
    return in_turn({lines});
}

std::string Evidence::tensors_of(const Shapes& shapes) const {
    std::set<uint32_t> allocations;
    for (const uint32_t index : shapes) {
        allocations.insert(use(index).allocations.begin(), use(index).allocations.end());
    }
    std::string text;
    size_t named = 0;
    for (const uint32_t allocation : allocations) {
        if (named == most_tensors_named) {
            return text + " and others";
        }
        text += ++named == 1 ? "" : named == allocations.size() ? " and " : ", ";
        text += tensor_name(launch, allocation);
        if (launch.allocations[allocation].name.empty()) {
            text += " (" + format_bytes(launch.allocations[allocation].bytes) + ")";
        }
    }
    return text.empty() ? "global memory" : text;
}

std::string Evidence::share(double time_us) const { return format_percent(std::min(1.0, time_us / figures.time_us)); }

double Evidence::start_us() const { return figures.overhead_us + us(timing.startup); }

double Evidence::pipes_floor_us(std::initializer_list<Pipe> pipes) const {
    double longest_us = 0;
    for (const timing::CoreTiming& core : timing.cores) {
        for (const Pipe pipe : pipes) {
            const bool reaches_out = pipe == Pipe::Mte2 || pipe == Pipe::Mte3 || pipe == Pipe::Fixpipe;
            const double path_cycles = work.cores[index_of(core.kind)].pipes[index_of(pipe)].cycles_at_peak;
            longest_us = std::max(longest_us, reaches_out ? us_of_cycles(path_cycles) / cores(core.kind)->used
                                                          : us(core.pipes[index_of(pipe)].busy));
        }
    }
    return start_us() + longest_us;
}

double Evidence::useful_floor_us(CoreKind kind) const {
    const auto& holders = cores(timing.is_unified ? CoreKind::Cube : kind);
    return start_us() + (holders ? us_of_cycles(work.arithmetic[index_of(kind)].useful_cycles / holders->used) : 0);
}

double Evidence::memory_floor_us() const {
    const double link_us = figures.host_link ? figures.host_link->bytes / hardware.host.bytes_per_second * 1e6 : 0;
    return start_us() + std::max(link_us, us(std::max(timing.memory.dram_busy, timing.memory.l2_busy)));
}

double Evidence::needed_memory_floor_us() const {
    return start_us() + first_read_bytes(*this) / (hardware.dram.bytes_per_second * hardware.dram.efficiency) * 1e6;
}

double Evidence::overlap_floor_us() const {
    using enum Pipe;
    return std::max(memory_floor_us(), pipes_floor_us({Scalar, Vector, Cube, Mte1, Mte2, Mte3, Fixpipe}));
}

double Evidence::round_trips_us() const {
    const int trips = (timing.memory.read_bytes != 0 ? 1 : 0) + (timing.memory.write_bytes != 0 ? 1 : 0);
    return trips * hardware.l2.latency_seconds * 1e6;
}

} // namespace davsim::analysis
