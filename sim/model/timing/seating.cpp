#include "model/timing/seating.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "common/config/architecture.h"

namespace davsim::timing {

void refuse_launch(const isa::Launch& launch, const std::string& cause) {
    throw InputError(fmt::format("cannot time {}: {}", launch.kernel, cause));
}

Seating::Seating(const config::Hardware& hardware, const isa::Launch& launch)
    : is_vector_only_(launch.kind == KernelKind::VectorOnly), vectors_per_cube_(hardware.cores.vectors_per_cube),
      width_(isa::streams_per_block(launch.kind)),
      cores_taken_(hardware.cores.layout == config::CoreLayout::Unified && !is_vector_only_ ? 1 + vectors_per_cube_
                                                                                            : width_),
      seats_(hardware.cores.count * (is_vector_only_ ? vectors_per_cube_ : 1)),
      resident_blocks_(std::min(seats_, launch.blocks)),
      overhead_(ticks_of_seconds(hardware.launch.overhead_seconds, hardware.clock_hz)) {
    if (!launch.completed) {
        refuse_launch(launch, "a fault stopped it");
    }
    if (launch.streams.size() != uint64_t{launch.blocks} * width_) {
        refuse_launch(launch, fmt::format("it has {} streams for {} blocks", launch.streams.size(), launch.blocks));
    }
    if (width_ - 1 > hardware.cores.vectors_per_cube) {
        refuse_launch(launch, fmt::format("a block needs {} Vector cores beside its Cube core, and {} has {}",
                                          width_ - 1, hardware.name, hardware.cores.vectors_per_cube));
    }
    if (launch.kind == KernelKind::Unified && hardware.cores.layout != config::CoreLayout::Unified) {
        refuse_launch(launch, fmt::format("it ran on unified cores, which {} lacks", hardware.name));
    }
    for (size_t memory = index_of(Memory::Ub); memory < memory_count; ++memory) {
        const uint64_t kept_bytes = config::row_of(hardware.architecture).kept_bytes(static_cast<Memory>(memory));
        if (launch.high_water_bytes[memory] > hardware.memory_bytes[memory] + kept_bytes) {
            refuse_launch(launch,
                          fmt::format("it uses {} of {}, and {} has {}", format_bytes(launch.high_water_bytes[memory]),
                                      name_of(static_cast<Memory>(memory)), hardware.name,
                                      format_bytes(hardware.memory_bytes[memory])));
        }
    }
    if (!config::has(hardware.architecture, Feature::RegisterVectors) &&
        !std::ranges::all_of(launch.shapes, &isa::VectorFunction::empty, &isa::Shape::function)) {
        refuse_launch(launch,
                      fmt::format("it has vector functions, which {} lacks: use --hw ascend950pr", hardware.name));
    }
    if (!launch.simt.blocks.empty() && !config::has(hardware.architecture, Feature::Simt)) {
        refuse_launch(launch, fmt::format("it has SIMT code, which {} lacks: use --hw ascend950pr", hardware.name));
    }
    if (!launch.simt.blocks.empty() &&
        launch.simt.shared_bytes + isa::least_data_cache_bytes > hardware.memory_bytes[index_of(Memory::Ub)]) {
        refuse_launch(launch, fmt::format("its {} of shared memory leave {} too little UB for the data cache",
                                          format_bytes(launch.simt.shared_bytes), hardware.name));
    }
    if (launch.needs_all_resident && launch.blocks > seats_) {
        refuse_launch(launch, fmt::format("its {} blocks wait for one another, and {} runs only {} at once",
                                          launch.blocks, hardware.name, seats_));
    }
}

uint32_t Seating::first_core(uint32_t seat) const {
    // A seat of one Vector core skips the Cube core of its own AI Core, and those of all before it.
    return is_vector_only_ ? seat + seat / vectors_per_cube_ + 1 : seat * (1 + vectors_per_cube_);
}

} // namespace davsim::timing
