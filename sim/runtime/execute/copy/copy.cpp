// The copy instruction: bursts of bytes from one memory to another.
#include "davsim/intrinsics/copy.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "davsim/rules.h"
#include "runtime/execute/architecture_check.h"
#include "runtime/execute/copy/atomic.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/shape_table.h"

namespace davsim::execute {
namespace {

struct BurstCopy {
    Bursts bursts;
    uint64_t pad_bits = 0;
    Memory from = Memory::Global;
    Memory to = Memory::Ub;
    AtomicMode atomic;
    bool bypass_l2 = false;
    bool padded = false;
    uint8_t element_bytes = 1;
    uint8_t left_bytes = 0;
    uint8_t right_bytes = 0;
    uint8_t sub_block = 0; ///< From L1 to UB
    std::array<uint8_t, 6> unused{};

    /// What one burst takes up at the destination.
    uint64_t written_bytes() const {
        return padded && to == Memory::Ub
                   ? round_up<uint64_t>(uint64_t{left_bytes} + bursts.bytes + right_bytes, block_bytes)
                   : bursts.bytes;
    }

    Pipe pipe() const {
        const bool global_and_ub =
            (from == Memory::Global && to == Memory::Ub) || (from == Memory::Ub && to == Memory::Global);
        const auto is_of_product = [](Memory memory) { return memory >= Memory::L0A && memory <= Memory::L0C; };
        const bool is_fill = from == to && from != Memory::Ub;
        if (padded ? !global_and_ub : is_of_product(from) || is_of_product(to) || is_fill) {
            const std::string what = std::string(padded ? "a padded copy from " : "a copy from ") +
                                     std::string(name_of(from)) + " to " + std::string(name_of(to));
            unsupported(what.c_str(), "the chip has no such path for this instruction");
        }
        return pipe_between(from, to, padded ? "DataCopyPad" : "DataCopy");
    }

    void check_parameters() const {
        require_supported(atomic);
        const auto off_block = [](Memory memory, uint64_t bytes) {
            return memory != Memory::Global && bytes % block_bytes != 0;
        };
        if (!padded && bursts.bytes % block_bytes != 0) {
            stop({.kind = Fault::Misaligned,
                  .message = "the length of a burst is not a multiple of 32 B",
                  .fix = "use copy_padded"});
        }
        if (off_block(to, bursts.destination_stride_bytes) || off_block(from, bursts.source_stride_bytes)) {
            stop({.kind = Fault::Misaligned, .message = "a copy's stride in local memory is not a multiple of 32 B"});
        }
        checked(Rule::PadMargin, std::max(left_bytes, right_bytes));
        if (element_bytes == 0 || element_bytes > sizeof(pad_bits)) {
            unsupported("padding with elements that are not 1 to 8 B long");
        }
    }

    isa::Region region(uint8_t operand, isa::Access access, uint64_t run_bytes, uint64_t stride_bytes) const {
        isa::Region runs{
            .memory = operand == 0 ? to : from, .access = access, .operand = operand, .run_bytes = run_bytes};
        runs.dimensions[0] = {bursts.count, static_cast<int64_t>(stride_bytes)};
        return runs;
    }

    /// A burst is a run of repeats, the last of which may be short.
    isa::VectorShape as_vector_move() const {
        const uint32_t blocks = bursts.bytes / block_bytes;
        const auto walk = [&](uint64_t stride_bytes) {
            const bool one_repeat_each = blocks <= blocks_per_repeat && bursts.count > 1;
            return isa::VectorOperand{
                .block_mask = static_cast<uint8_t>((1U << std::min(blocks, blocks_per_repeat)) - 1),
                .repeat_stride =
                    static_cast<uint16_t>(one_repeat_each ? stride_bytes / block_bytes : blocks_per_repeat)};
        };
        return {.cost = isa::VectorCost::Move,
                .type = DataType::U16,
                .repeats = bursts.count * ceil_div(blocks, blocks_per_repeat),
                .elements = uint64_t{bursts.count} * bursts.bytes / sizeof(uint16_t),
                .operands = {walk(bursts.destination_stride_bytes), walk(bursts.source_stride_bytes)}};
    }

    isa::Shape describe() const {
        isa::Shape shape;
        shape.name = padded ? "DataCopyPad" : "DataCopy";
        shape.pipe = pipe();
        check_parameters();
        if (shape.pipe == Pipe::Vector) {
            shape.opcode = isa::Opcode::Vector;
            shape.vector = as_vector_move();
        } else {
            shape.opcode = isa::Opcode::Transfer;
            shape.transfer = {.from = from,
                              .to = to,
                              .reformat = padded ? isa::Reformat::Padded : isa::Reformat::None,
                              .atomic = atomic.operation,
                              .bypass_l2 = bypass_l2,
                              .bursts = bursts.count,
                              .bytes = bursts.count * written_bytes()};
            shape.transfer.sub_block = sub_block;
        }
        if (bursts.count != 0 && bursts.bytes != 0) {
            shape.regions = {region(0, access_of(atomic), written_bytes(), bursts.destination_stride_bytes),
                             region(1, isa::Access::Read, bursts.bytes, bursts.source_stride_bytes)};
        }
        return shape;
    }

    std::vector<isa::Region> garbage() const {
        if (pad_bits != unset_padding) {
            return {};
        }
        const uint64_t data_end = uint64_t{left_bytes} + bursts.bytes;
        isa::Region right = region(0, isa::Access::Write, written_bytes() - data_end, bursts.destination_stride_bytes);
        right.offset_bytes = static_cast<int64_t>(data_end);
        return {region(0, isa::Access::Write, left_bytes, bursts.destination_stride_bytes), right};
    }

    void pad_around(std::byte* burst, const std::byte* data) const {
        std::array<std::byte, sizeof(pad_bits)> element{};
        if (left_bytes == 0 && right_bytes == 0) {
            std::memcpy(element.data(), data, std::min<size_t>(element_bytes, bursts.bytes));
        } else {
            std::memcpy(element.data(), &pad_bits, element_bytes);
        }
        const auto fill = [&](uint64_t begin, uint64_t end) {
            for (uint64_t at = begin; at < end; ++at) {
                burst[at] = element[at % element_bytes];
            }
        };
        fill(0, left_bytes);
        fill(uint64_t{left_bytes} + bursts.bytes, written_bytes());
    }

    void apply(const Operands& at) const {
        const bool has_padding = written_bytes() != bursts.bytes;
        // Within UB the Vector unit copies, a repeat at a time, which matters if the two sides overlap.
        const uint32_t step_bytes = from == to ? repeat_bytes : bursts.bytes;
        for (uint64_t i = 0; i < bursts.count; ++i) {
            std::byte* destination = at[0] + i * bursts.destination_stride_bytes;
            const std::byte* source = at[1] + i * bursts.source_stride_bytes;
            for (uint32_t done = 0; done < bursts.bytes; done += step_bytes) {
                write_combined(destination + left_bytes + done, source + done,
                               std::min(step_bytes, bursts.bytes - done), atomic);
            }
            if (has_padding) {
                pad_around(destination, source);
            }
        }
    }
};

/// Fields that do not matter are left at their defaults, so that equal copies share one shape.
void issue_copy(BurstCopy operation, Address destination, Address source, AtomicMode atomic) {
    // Both kinds of core have MTE2 and MTE3, but only one has each local memory. On the other a copy does nothing.
    const Memory own = source.memory == Memory::Global ? destination.memory : source.memory;
    if (!core_has(this_core(), own) && destination.memory != source.memory) {
        if (chip_has(Feature::OneBuild)) {
            unsupported("a copy through L1 in a kernel that does not use the Cube", "declare the kernel __cube__");
        }
        return;
    }
    operation.from = source.memory;
    operation.to = destination.memory;
    operation.bypass_l2 = destination.bypass_l2 || source.bypass_l2;
    if (destination.memory == Memory::Global && atomic.operation != Atomic::None) {
        operation.atomic = atomic;
    }
    if (operation.bursts.count <= 1) {
        operation.bursts.destination_stride_bytes = operation.bursts.source_stride_bytes = 0;
    }
    issue(operation, destination, source);
}

} // namespace
} // namespace davsim::execute

namespace davsim {

void copy(Address destination, Address source, const Bursts& bursts, AtomicMode atomic) {
    const LibraryCall call;
    execute::issue_copy({.bursts = bursts}, destination, source, atomic);
}

void cube::copy_to_vector_core(Address to, Address from, const Bursts& bursts, uint8_t sub_block) {
    const LibraryCall call;
    if (to.memory != Memory::Ub || from.memory != Memory::L1 || sub_block > 1) {
        unsupported("this DataCopyL1ToUB", "it goes from L1 to the UB of Vector core 0 or 1");
    }
    execute::issue_copy({.bursts = bursts, .sub_block = sub_block}, to, from, {});
}

void copy_padded(Address destination, Address source, const Bursts& bursts, const Padding& padding, AtomicMode atomic) {
    const LibraryCall call;
    execute::BurstCopy operation{.bursts = bursts, .padded = true};
    if (destination.memory == Memory::Ub) {
        operation.pad_bits = padding.left_bytes != 0 || padding.right_bytes != 0 ? padding.bits : 0;
        operation.element_bytes = padding.element_bytes;
        operation.left_bytes = padding.left_bytes;
        operation.right_bytes = padding.right_bytes;
    }
    execute::issue_copy(operation, destination, source, atomic);
}

} // namespace davsim
