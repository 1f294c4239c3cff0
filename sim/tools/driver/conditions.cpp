// Each record of a trace may add a `Need`: some value of the hardware must be exactly what the program was told, or at
// least what it used. Other hardware can time the trace if it meets every need.
#include "tools/driver/conditions.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "common/config/key.h"

namespace davsim::driver {
namespace {

using config::Hardware;

constexpr std::array<std::string_view, memory_count> size_keys{
    "dram.size", "ub.size", "l1.size", "l0a.size", "l0b.size", "l0c.size", "bias_table.size", "fixpipe_buffer.size"};

auto size_of(size_t memory) {
    return [memory](const Hardware& hardware) { return hardware.memory_bytes[memory]; };
}
uint64_t cube_cores(const Hardware& hardware) { return hardware.cores.count; }
uint64_t vectors_per_cube(const Hardware& hardware) { return hardware.cores.vectors_per_cube; }
uint64_t vector_cores(const Hardware& hardware) { return cube_cores(hardware) * vectors_per_cube(hardware); }
uint64_t queue_depth(const Hardware& hardware) { return hardware.sync.queue_depth; }

/// Whether one block reads what another wrote, or meets it. What it saw may depend on which blocks ran together.
bool blocks_interact(const isa::Launch& launch) {
    std::vector<std::optional<uint32_t>> block_at(launch.rendezvous_arrivals.size());
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            const isa::Opcode opcode = launch.shapes[instruction.shape].opcode;
            const uint64_t target = instruction.addresses[0];
            if (opcode == isa::Opcode::Depend && launch.streams[target].block != stream.block) {
                return true;
            }
            if ((opcode == isa::Opcode::Arrive || opcode == isa::Opcode::Await) &&
                std::exchange(block_at[target], stream.block).value_or(stream.block) != stream.block) {
                return true;
            }
        }
    }
    return launch.needs_all_resident;
}

/// A wait that is issued before its set holds its pipe's queue, and the set must still get past the scalar unit.
bool waits_ahead_of_sets(const isa::Launch& launch) {
    return std::ranges::any_of(launch.streams, [&](const isa::Stream& stream) {
        std::array<int64_t, isa::flags_per_core> raised{};
        return std::ranges::any_of(stream.instructions, [&](const isa::Instruction& instruction) {
            const isa::Shape& shape = launch.shapes[instruction.shape];
            raised[shape.flag.index()] += shape.opcode == isa::Opcode::SetFlag ? 1 : 0;
            return shape.opcode == isa::Opcode::WaitFlag && --raised[shape.flag.index()] < 0;
        });
    });
}

std::string first_difference(const Hardware& recorded, const Hardware& other) {
    const std::vector<config::Setting> before = config::settings_of(recorded);
    const std::vector<config::Setting> now = config::settings_of(other);
    for (size_t i = 0; i < now.size(); ++i) {
        const std::string& key = now[i].key;
        if (now[i].value != before[i].value && key != "name" && key != "description" && key != "calibrated" &&
            !key.starts_with(config::time_range_section) && !config::is_about_energy_or_area(key)) {
            return fmt::format("{} was {} and is now {}", key, before[i].text, now[i].text);
        }
    }
    return "";
}

} // namespace

Conditions::Conditions(Hardware recorded_on, const isa::RunSettings& settings)
    : recorded_on_(std::move(recorded_on)), knows_soc_(settings.names_soc) {}

void Conditions::add(Need need) {
    const std::string name = fmt::format("{} {} {}", need.key, need.is_least, need.is_least ? "" : need.reason);
    if (const auto known = needs_.find(name); known == needs_.end() || known->second.wanted < need.wanted) {
        needs_[name] = std::move(need);
    }
}

void Conditions::keep(Need need) {
    need.wanted = need.value(recorded_on_);
    add(std::move(need));
}

void Conditions::note(const isa::Record& record) {
    if (const auto* event = std::get_if<isa::HostEvent>(&record)) {
        note_event(*event);
    } else if (const auto* launch = std::get_if<isa::Launch>(&record)) {
        note_launch(*launch);
    } else if (const auto* remark = std::get_if<isa::Remark>(&record)) {
        note_remark(*remark);
    }
}

void Conditions::note_event(const isa::HostEvent& event) {
    using enum isa::HostOpcode;
    reads_time_ = reads_time_ || event.opcode == ReadElapsed;
    if (event.opcode == Query) {
        note_query(static_cast<isa::Queried>(event.address), event.bytes);
    } else if (event.opcode == Allocate && !event.pinned) {
        allocated_bytes_ += event.bytes;
        add({"the program's allocations must fit", size_keys[0], size_of(0), allocated_bytes_, true});
    } else if (event.opcode == Free && !event.pinned) {
        allocated_bytes_ -= std::min(allocated_bytes_, event.bytes);
    }
}

void Conditions::note_query(isa::Queried what, uint64_t answer) {
    switch (what) {
    case isa::Queried::Soc: knows_soc_ = true; return;
    case isa::Queried::CubeCores:
        add({"the program asked for the number of Cube cores", "cores.count", cube_cores, answer});
        return;
    case isa::Queried::VectorCores:
        add({"the program asked for the number of Vector cores", "cores.count times cores.vectors_per_cube",
             vector_cores, answer});
        return;
    case isa::Queried::L2Bytes:
        add({"the program asked for the size of L2", "l2.size",
             [](const Hardware& hardware) { return hardware.l2.size_bytes; }, answer});
        return;
    case isa::Queried::L2Rate:
        add({"the program asked for the bandwidth of L2", "l2.bandwidth, in bytes a cycle for each core,",
             [](const Hardware& chip) { return chip.per_core_cycle(chip.l2.bytes_per_second); }, answer});
        return;
    case isa::Queried::DramRate:
        add({"the program asked for the bandwidth of DRAM", "dram.bandwidth, in bytes a cycle for each core,",
             [](const Hardware& chip) { return chip.per_core_cycle(chip.dram.bytes_per_second); }, answer});
        return;
    }
    add({fmt::format("the program, or a library function that it calls, asked for the size of {}",
                     name_of(static_cast<Memory>(what))),
         size_keys[index_of(what)], size_of(index_of(what)), answer});
}

void Conditions::note_launch(const isa::Launch& launch) {
    for (size_t memory = index_of(Memory::Ub); memory < memory_count; ++memory) {
        // What reached into the part that the compiler keeps needs no larger a memory for that.
        const uint64_t used_bytes = std::min(launch.high_water_bytes[memory], recorded_on_.memory_bytes[memory]);
        add({fmt::format("the buffers of {} must fit {}", launch.kernel, name_of(static_cast<Memory>(memory))),
             size_keys[memory], size_of(memory), used_bytes, true});
    }
    if (launch.kind == KernelKind::Mixed1To2) {
        add({launch.kernel + " needs two Vector cores beside each Cube core", "cores.vectors_per_cube",
             vectors_per_cube, 2, true});
    }
    if (launch.kind == KernelKind::Unified) {
        add({launch.kernel + " runs on unified cores", "the number of cores whose cores.layout is unified",
             [](const Hardware& chip) {
                 return chip.cores.layout == config::CoreLayout::Unified ? chip.cores.count : 0;
             },
             1, true});
    }
    if (!launch.simt.blocks.empty()) {
        keep({"threads divide UB between shared memory and their cache", "ub.size", size_of(index_of(Memory::Ub))});
    }
    if (waits_ahead_of_sets(launch)) {
        keep({launch.kernel + " waits for a flag before it sets it", "sync.queue_depth", queue_depth, 0, true});
    }
    if (blocks_interact(launch)) {
        keep({fmt::format("the {} blocks of {} wait for one another", launch.blocks, launch.kernel),
              "the number that cores.count lets run at once",
              [blocks = launch.blocks, on_vectors = launch.kind == KernelKind::VectorOnly](const Hardware& hardware) {
                  return std::min<uint64_t>(blocks, on_vectors ? vector_cores(hardware) : cube_cores(hardware));
              }});
    }
}

/// Such a fault may not strike on another chip, and its message quotes this one.
void Conditions::note_remark(const isa::Remark& remark) {
    const bool is_error = remark.severity == Severity::Error;
    const std::string reason = fmt::format("the run had a finding of the kind {}", name_of(remark.kind));
    if (remark.kind == Fault::Capacity || (is_error && remark.kind == Fault::OutOfBounds) ||
        (is_error && remark.kind == Fault::Unsupported)) {
        for (size_t memory = 0; memory < memory_count; ++memory) {
            keep({reason, size_keys[memory], size_of(memory)});
        }
    }
    if (is_error && (remark.kind == Fault::Deadlock || remark.kind == Fault::Unsupported)) {
        keep({reason, "cores.count", cube_cores});
        keep({reason, "cores.vectors_per_cube", vectors_per_cube});
        keep({reason, "sync.queue_depth", queue_depth});
    }
}

std::string Conditions::objection_to(const Hardware& hardware) const {
    if (hardware.architecture != recorded_on_.architecture) {
        return fmt::format("the program was compiled for the architecture of {}", recorded_on_.name);
    }
    if (knows_soc_ && hardware.soc != recorded_on_.soc) {
        return fmt::format("the program knows the chip's name: soc was {} and is now {}", recorded_on_.soc,
                           hardware.soc);
    }
    for (const auto& [name, need] : needs_) {
        const uint64_t value = need.value(hardware);
        if (need.is_least ? value < need.wanted : value != need.wanted) {
            const auto text = [key = need.key](uint64_t number) {
                return key.ends_with(".size") ? format_bytes(number) : std::to_string(number);
            };
            return fmt::format("{}, so {} must be {}{}, and it is {}", need.reason, need.key,
                               need.is_least ? "at least " : "", text(need.wanted), text(value));
        }
    }
    const std::string difference = reads_time_ ? first_difference(recorded_on_, hardware) : "";
    return difference.empty() ? "" : "the program read simulated time from events, and " + difference;
}

std::string Conditions::as_seen(const Hardware& hardware) const {
    std::string seen = fmt::format("{} {}", index_of(hardware.architecture), knows_soc_ ? hardware.soc : "");
    for (const auto& [name, need] : needs_) {
        const uint64_t value = need.value(hardware);
        seen += fmt::format(" {}", need.is_least ? std::min(value, need.wanted) : value);
    }
    return seen;
}

} // namespace davsim::driver
