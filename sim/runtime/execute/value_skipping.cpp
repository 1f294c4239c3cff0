#include "runtime/execute/value_skipping.h"

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

/// Flags live in large workspaces, so a short copy from or to those is still made. This has room for a block from each
/// core.
constexpr uint64_t most_flag_copy_bytes = 2 * KiB;

bool is_bulk(const isa::Shape& shape, const Footprint& footprint) {
    const auto in_large_allocation = [](const PlacedRegion& placed) {
        return placed.storage.allocation && placed.storage.allocation->bytes > ValueSkipping::most_real_bytes &&
               !placed.storage.allocation->is_image;
    };
    return shape.opcode == isa::Opcode::Mmad ||
           (shape.transfer.bytes > most_flag_copy_bytes && std::ranges::any_of(footprint.regions, in_large_allocation));
}

} // namespace

void ValueSkipping::apply(const Issued& instruction, const Footprint& footprint) {
    const isa::Shape& shape = instruction.shape->shape;
    if (is_bulk(shape, footprint) || !footprint.reads_are_defined()) {
        registers_skipped_ |= shape.opcode == isa::Opcode::Vector;
        footprint.mark_written(false);
        return;
    }
    used_registers_ = false;
    instruction.compute();
    footprint.mark_written(!(used_registers_ && registers_skipped_));
}

void ValueSkipping::require(const Storage& storage, isa::ByteRange bytes, std::string_view reader) {
    if (!storage.defined->all(bytes)) {
        stop_for_values(reader, running.site);
    }
}

void ValueSkipping::require_registers() const {
    if (registers_skipped_) {
        stop_for_values("the scalar unit", running.site);
    }
}

void stop_for_values(std::string_view reader, Site site) {
    device().stop(
        {Fault::Uninitialized, Severity::Error, fmt::format("{} reads a skipped value", reader), "", {{site}}});
}

} // namespace davsim::execute
