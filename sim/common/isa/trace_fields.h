// The fields of each struct, in the order that trace files store them. Old files must stay readable, so a row only
// ever grows at its end, whatever the order in the struct. A file without the new field leaves it at its default.
#pragma once

#include <concepts>
#include <tuple>

#include "common/isa/trace_file.h"

namespace davsim::isa {

template <typename T, typename Struct>
concept Stored = std::same_as<std::remove_const_t<T>, Struct>;

// clang-format off
auto stored_fields(Stored<RunSettings> auto& v) { return std::tie(v.chip, v.overrides, v.auto_sync, v.timing_only, v.cold, v.warmup, v.names_soc, v.compiler); }
auto stored_fields(Stored<HostEvent> auto& v) { return std::tie(v.opcode, v.pinned, v.asynchronous, v.stream, v.event, v.site, v.address, v.source, v.bytes); }
auto stored_fields(Stored<Launch> auto& v) { return std::tie(v.kernel, v.kind, v.blocks, v.host_stream, v.completed, v.needs_all_resident, v.streams, v.shapes, v.sites, v.rendezvous_arrivals, v.polling_sites, v.repeated_writes, v.buffers, v.allocations, v.high_water_bytes, v.simt, v.decisions, v.code, v.raw_sites); }
auto stored_fields(Stored<Remark> auto& v) { return std::tie(v.kind, v.severity, v.message, v.fix, v.lines, v.count); }
auto stored_fields(Stored<Ending> auto& v) { return std::tie(v.exited, v.status, v.cut_short, v.host_sites, v.step_names); }

auto stored_fields(Stored<Remark::Line> auto& v) { return std::tie(v.source, v.note); }
auto stored_fields(Stored<SourceLocation> auto& v) { return std::tie(v.file, v.line, v.calls); }
auto stored_fields(Stored<LibraryLine> auto& v) { return std::tie(v.file, v.line); }
auto stored_fields(Stored<Stream> auto& v) { return std::tie(v.core, v.sub_block, v.block, v.instructions); }
auto stored_fields(Stored<InstructionId> auto& v) { return std::tie(v.stream, v.index); }
auto stored_fields(Stored<RepeatedWrite> auto& v) { return std::tie(v.stream, v.index, v.bytes, v.original); }
auto stored_fields(Stored<ByteRange> auto& v) { return std::tie(v.begin, v.end); }
auto stored_fields(Stored<Buffer> auto& v) { return std::tie(v.memory, v.queue, v.site, v.offset_bytes, v.bytes, v.name, v.only_in_smaller_blocks); }
auto stored_fields(Stored<DecisionSite> auto& v) { return std::tie(v.decision, v.site, v.allocation_address); }
auto stored_fields(Stored<Allocation> auto& v) { return std::tie(v.address, v.bytes, v.on_host, v.name); }

auto stored_fields(Stored<Instruction> auto& v) { return std::tie(v.shape, v.preamble, v.addresses); }
auto stored_fields(Stored<Preamble> auto& v) { return std::tie(v.path, v.calls, v.queue_calls); }
auto stored_fields(Stored<TransferShape> auto& v) { return std::tie(v.from, v.to, v.reformat, v.atomic, v.unit_flag, v.bypass_l2, v.window_stride, v.bursts, v.bytes, v.sub_block); }
auto stored_fields(Stored<Shape> auto& v) { return std::tie(v.opcode, v.pipe, v.cost, v.site, v.transfer, v.vector, v.mmad, v.flag, v.scalar, v.name, v.regions, v.function); }
auto stored_fields(Stored<VectorShape> auto& v) { return std::tie(v.cost, v.type, v.counted, v.partial_tail, v.flops_per_element, v.repeats, v.elements, v.operands); }
auto stored_fields(Stored<VectorOperand> auto& v) { return std::tie(v.block_mask, v.block_stride, v.repeat_stride); }
auto stored_fields(Stored<MmadShape> auto& v) { return std::tie(v.type, v.hf32, v.sparse, v.unit_flag, v.m, v.n, v.k); }
auto stored_fields(Stored<FlagShape> auto& v) { return std::tie(v.from, v.to, v.id, v.releases_buffer, v.queue); }
auto stored_fields(Stored<ScalarShape> auto& v) { return std::tie(v.ordered, v.bypass_cache, v.atomic, v.whole_cache, v.in_code); }
auto stored_fields(Stored<Region> auto& v) { return std::tie(v.memory, v.access, v.operand, v.offset_bytes, v.run_bytes, v.dimensions); }
auto stored_fields(Stored<Dimension> auto& v) { return std::tie(v.count, v.stride_bytes); }

auto stored_fields(Stored<ScalarCode> auto& v) { return std::tie(v.segments, v.paths); }
auto stored_fields(Stored<CodeSegment> auto& v) { return std::tie(v.operations); }
auto stored_fields(Stored<ScalarOperation> auto& v) { return std::tie(v.kind, v.needs); }
auto stored_fields(Stored<SegmentRuns> auto& v) { return std::tie(v.segment, v.count); }

auto stored_fields(Stored<SimtTrace> auto& v) { return std::tie(v.shared_bytes, v.shapes, v.offsets, v.blocks); }
auto stored_fields(Stored<ThreadBlock> auto& v) { return std::tie(v.threads, v.warp_ends, v.instructions); }
auto stored_fields(Stored<WarpShape> auto& v) { return std::tie(v.opcode, v.memory, v.lane_bytes, v.bypass_cache, v.is_volatile, v.waits, v.posted, v.operations, v.divisions, v.routines, v.site); }
auto stored_fields(Stored<WarpInstruction> auto& v) { return std::tie(v.lanes, v.offsets, v.address_low, v.address_high, v.shape); }

auto stored_fields(Stored<VectorFunction> auto& v) { return std::tie(v.instructions, v.steps, v.lanes); }
auto stored_fields(Stored<RegisterInstruction> auto& v) { return std::tie(v.cost, v.emulation, v.vectors, v.masks, v.before, v.after, v.starts_block, v.block_stride, v.site, v.value, v.needs); }
auto stored_fields(Stored<RegisterStep> auto& v) { return std::tie(v.instruction, v.body_steps, v.rounds); }
// clang-format on

} // namespace davsim::isa
