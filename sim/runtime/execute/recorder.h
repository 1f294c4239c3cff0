// Writes one core's stream of instructions, and compresses it in two ways. The scalar work since the last instruction
// is only counted, and goes into the preamble of the next. Scalar loads and stores are run-length encoded: those of one
// line that step evenly through memory become one record, with a count and a stride.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/isa/trace.h"
#include "runtime/execute/code_table.h"
#include "runtime/execute/shape_table.h"

namespace davsim::execute {

class Core;

/// The loads or stores that one place in the code has made since the last instruction.
struct AccessRun {
    Site site = nullptr;
    Control access;
    uint64_t first = 0;
    uint64_t next = 0;
    int64_t stride_bytes = 0;
    uint64_t count = 0;
};

class Recorder {
public:
    Recorder(Core& core, std::vector<isa::Instruction>& instructions) : core_(core), instructions_(instructions) {}

    /// Appends an instruction after the scalar work that came before it, and gives its index.
    uint32_t record(const InternedShape& shape, const isa::Addresses& addresses = {});
    uint32_t record(const Control& control, const isa::Addresses& addresses = {});
    void record_access(const Control& access, uint64_t address);
    void charge(LibraryCost cost, uint32_t times);
    void count(const protocol::CompiledSegment& segment) { path_.count(segment); }

    /// Records the accesses that are still open.
    void close_runs();
    /// Makes a store to global memory known to the other cores, before one of them runs.
    void publish_stores();
    /// Records the scalar work after the last instruction.
    void finish();

    /// Makes a recorded instruction do nothing and cost nothing, and keeps every index valid.
    void erase(uint32_t index);

    std::vector<isa::Instruction>& instructions() const { return instructions_; }

private:
    uint32_t append(const InternedShape& shape, const isa::Addresses& addresses);
    uint16_t close_path();
    void append_work(LibraryCost cost, const isa::Addresses& amounts);
    void close(const AccessRun& run);

    Core& core_;
    std::vector<isa::Instruction>& instructions_;
    std::vector<AccessRun> runs_;
    OpenPath path_;
    uint64_t calls_ = 0;
    uint64_t queue_calls_ = 0;
    Site last_site_ = nullptr;
};

} // namespace davsim::execute
