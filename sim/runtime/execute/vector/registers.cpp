#include "runtime/execute/vector/registers.h"

#include "common/base/names.h"
#include "davsim/checks.h"
#include "davsim/intrinsics/select.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {

VectorRegisters& vector_registers() {
    if (running.backlog_registers) {
        return *running.backlog_registers;
    }
    Core& core = running_core();
    core.launch.backlog.catch_up();
    core.skipping.note_register_use();
    return core.vector_registers;
}

const VectorRegisters& awaited_registers() {
    wait_for_pipe(Pipe::Vector);
    return vector_registers();
}

const VectorRegisters& awaited_reduction() {
    const VectorRegisters& registers = awaited_registers();
    running_core().skipping.require_registers();
    running_core().undefined.before_register_read();
    return registers;
}

const LaneMask& settled_compare_register() {
    settle(Pipe::Vector);
    running_core().skipping.require_registers();
    return vector_registers().compare;
}

const std::byte* settled_bytes(const Address& start, uint64_t bytes) {
    const Core& core = running_core();
    const uint64_t size_bytes = device().bytes_of(Memory::Ub);
    if (!core.info.has(CoreKind::Vector) || start.value > size_bytes || bytes > size_bytes - start.value) {
        return nullptr;
    }
    settle(Pipe::Vector);
    require_values(start, bytes);
    core.launch.backlog.catch_up();
    return core.resources.memory[index_of(Memory::Ub)] + start.value;
}

} // namespace davsim::execute

namespace davsim {

void set_compare_register(uint32_t word) {
    const LibraryCall call;
    constexpr uint64_t reserved_bytes = 8192;
    const uint64_t size_bytes = memory_bytes(Memory::Ub);
    const Address scratch = ub(size_bytes > reserved_bytes ? size_bytes - reserved_bytes : 0);
    execute::Core& core = execute::running_core();
    if (const execute::DeclaredBuffer* buffer = core.buffers.holding(scratch)) {
        const RelatedLine owner{buffer->site, "this buffer reaches there"};
        report({Fault::Capacity, Severity::Warning,
                "Select with a scalar, or with VSEL_TENSOR_TENSOR_MODE, writes to the last 8 KiB of UB, which hold a "
                "buffer",
                "leave the last 8 KiB of UB free", nullptr, &owner, 1});
    }
    uint64_t& used_bytes = core.launch.trace.high_water_bytes[index_of(Memory::Ub)];
    const uint64_t used_before = used_bytes;
    // Behind a wait, earlier instructions have yet to read what is there.
    const bool destroys = execute::device().checks_values() && !core.pipes.is_held_up(Pipe::Vector);
    const auto start = static_cast<int64_t>(scratch.value);
    if (destroys) {
        core.undefined.destroy({start, static_cast<int64_t>(size_bytes)},
                               "this call uses the last 8 KiB of UB as its scratch");
    }
    elementwise<uint32_t>(VectorOp::Duplicate, Lanes::leading(block_bytes / sizeof word, 1), scratch, word);
    barrier(Pipe::Vector);
    load_compare_register(scratch);
    barrier(Pipe::Vector);
    if (destroys) {
        core.resources.defined[index_of(Memory::Ub)].set({start, start + block_bytes}, false);
    }
    // The scratch does not count towards the high-water mark, but another core may have raised that meanwhile.
    used_bytes = used_bytes == scratch.value + block_bytes ? used_before : used_bytes;
}

} // namespace davsim
