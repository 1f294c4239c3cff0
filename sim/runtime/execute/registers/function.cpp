// Turns all that a vector function has run into one instruction of the trace.
//
// Each distinct instruction on registers gets a number, so a call is a sequence of numbers. The sequence is folded into
// loops (see loops.cpp) only the first time that it is seen, and is known by its digest after that. Calls that differ
// only in where their operands lie share one shape.
#include "runtime/execute/registers/function.h"

#include <algorithm>

#include "common/base/digest.h"
#include "common/isa/raw_sites.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/registers/loops.h"

namespace davsim::reg {
namespace {

using execute::device;
using execute::running;

/// The operation of a whole call. It has nothing to apply, since the values were computed as the function ran.
struct FinishedCall {
    const isa::Shape* shape = nullptr;
    uint64_t number = 0;

    isa::Shape describe() const { return *shape; }
    void apply(const execute::Operands& /*operands*/) const {}
};

/// Makes the regions relative to three addresses. The first two regions get one each, and the others share the third.
isa::Addresses take_addresses(std::vector<isa::Region>& regions) {
    isa::Addresses addresses{};
    for (size_t index = 0; index < regions.size(); ++index) {
        isa::Region& region = regions[index];
        region.operand = std::min(index, addresses.size() - 1);
        if (region.operand == index) {
            addresses[index] = region.offset_bytes;
        }
        region.offset_bytes -= static_cast<int64_t>(addresses[region.operand]);
    }
    return addresses;
}

template <typename... Numbers>
void append_to_key(std::string& key, Numbers... numbers) {
    (key.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...); // NOLINT(bugprone-sizeof-expression)
}

} // namespace

void Function::enter(execute::Core& core, Modes given_modes, const void* frame) {
    modes = given_modes;
    core_ = &core;
    site_ = running.site;
    frame_ = static_cast<const std::byte*>(frame);
    elements_ = lanes_ = 0;
    type_ = DataType::None;
    open_remainders = 0;
    cause_ = {};
    skips_values = device().options().timing_only;
    checks_ = device().checks_values();
    core.launch.backlog.catch_up();
    ub_ = reinterpret_cast<uint8_t*>(core.resources.memory[index_of(Memory::Ub)]);
    ub_bytes_ = static_cast<int64_t>(device().bytes_of(Memory::Ub));
    defined_ = device().tracks_values() ? &core.resources.defined[index_of(Memory::Ub)] : nullptr;
    start_in_order();
}

Place& Function::place_at(Site site, int64_t variable) {
    Place*& place = places_by_key_[{site, variable}];
    if (!place) {
        place = &places_.emplace_back(Place{site, variable, static_cast<uint32_t>(places_.size() + 1)});
    }
    return *place;
}

void Function::number(Place& place, const isa::RegisterInstruction& instruction) {
    place.last = instruction;
    const auto [first, end] = numbers_by_value_.equal_range(place.value);
    const auto known =
        std::find_if(first, end, [&](const auto& one) { return instructions_[one.second] == instruction; });
    place.last_number = known != end ? known->second : instructions_.size();
    if (known == end) {
        numbers_by_value_.emplace(place.value, place.last_number);
        instructions_.push_back(instruction);
    }
}

void Function::fold() {
    const std::string_view bytes(reinterpret_cast<const char*>(sequence_.data()), sequence_.size() * sizeof(uint32_t));
    const auto [known, is_new] = folded_.try_emplace(digest_of(bytes));
    if (is_new) {
        known->second = fold_loops(sequence_);
    }
    parts_.push_back(&known->second);
    sequence_.clear();
}

/// The call as the trace has it: with only the instructions that it ran, and with those and their values numbered
/// afresh.
isa::VectorFunction Function::folded_function() const {
    isa::VectorFunction function{.lanes = lanes_};
    std::map<uint32_t, uint32_t> numbers;
    std::map<uint32_t, uint32_t> values;
    for (const std::vector<isa::RegisterStep>* part : parts_) {
        for (isa::RegisterStep step : *part) {
            if (step.body_steps == 0) {
                const auto [number, is_new] = numbers.try_emplace(step.instruction, numbers.size());
                if (is_new) {
                    isa::RegisterInstruction& added =
                        function.instructions.emplace_back(instructions_[step.instruction]);
                    added.site = core_->launch.shapes.site_index(places_[added.value - 1].site);
                    added.value = values.try_emplace(added.value, values.size() + 1).first->second;
                }
                step.instruction = number->second;
            }
            function.steps.push_back(step);
        }
    }
    for (isa::RegisterInstruction& instruction : function.instructions) {
        for (uint32_t& need : instruction.needs) {
            need = values.contains(need) ? values[need] : 0;
        }
    }
    return function;
}

const execute::InternedShape& Function::intern(std::vector<isa::Region> regions) {
    std::string key;
    append_to_key(key, site_, elements_, parts_.size());
    for (const auto* part : parts_) {
        append_to_key(key, part);
    }
    for (const isa::Region& region : regions) {
        append_to_key(key, region.access, region.offset_bytes, region.run_bytes, region.dimensions[0].count,
                      region.dimensions[0].stride_bytes);
    }
    const execute::InternedShape*& interned = shapes_[key];
    if (!interned) {
        isa::Shape shape;
        shape.opcode = isa::Opcode::Vector;
        shape.pipe = Pipe::Vector;
        shape.name = "a vector function";
        shape.vector = {.type = type_, .flops_per_element = 1, .repeats = 1, .elements = elements_};
        shape.regions = std::move(regions);
        shape.function = folded_function();
        const FinishedCall call{&shape, shapes_.size()};
        interned = &core_->launch.shapes.intern(site_, execute::operation_type<FinishedCall>, &call);
        isa::mark_raw(core_->launch.trace, interned->shape);
    }
    return *interned;
}

void Function::report_lost_remainder() const {
    device().report({Fault::Uninitialized,
                     Severity::Warning,
                     "an unaligned store leaves its last bytes in its register, and they never reach UB",
                     "call StoreUnAlignPost after the last StoreUnAlign of each run of bytes",
                     {{last_remainder}}});
}

void Function::leave() {
    running.site = site_;
    if (open_remainders > 0) {
        report_lost_remainder();
    }
    if (sequence_.empty() && parts_.empty()) {
        return;
    }
    trim_unused_tails();
    fold();
    std::vector<isa::Region> regions = take_regions();
    const isa::Addresses addresses = take_addresses(regions);
    execute::Issued issued{.shape = &intern(std::move(regions))};
    parts_.clear();
    for (size_t operand = 0; operand < addresses.size(); ++operand) {
        issued.operands[operand] = reinterpret_cast<std::byte*>(ub_) + addresses[operand];
    }
    if (checks_) {
        execute::Footprint footprint;
        footprint.place(*core_, issued);
        core_->overruns.before(*issued.shape, footprint);
    }
    core_->recorder.charge(LibraryCost::Call, 1);
    issued.index = core_->recorder.record(*issued.shape, addresses);
    core_->idle_slices = 0;
    core_->pipes.submit(issued);
}

void refuse(std::string_view what, std::string fix) {
    device().stop({Fault::Unsupported,
                   Severity::Error,
                   std::string(what) + " is not supported",
                   std::move(fix),
                   {{running.site}}});
}

void stop_outside_function(Site caller) {
    const execute::InlineLibraryCall entry(caller);
    device().stop({Fault::Unsupported,
                   Severity::Error,
                   "an instruction on registers is outside any vector function",
                   "declare the function __simd_vf__ and start it with asc_vf_call, or put the code in __VEC_SCOPE__",
                   {{running.site}}});
}

bool enter(Modes modes, const void* frame) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::Core& core = execute::running_core();
    if (running.lane) {
        device().stop({Fault::Unsupported,
                       Severity::Error,
                       "a thread starts a vector function",
                       "call it from the scalar code of a __vector__ kernel",
                       {{running.site}}});
    }
    if (core.info.core != CoreKind::Vector) {
        if (isa::streams_per_block(core.info.kernel) == 1) {
            report({.severity = Severity::Warning,
                    .message = "a vector function does nothing here: this kernel runs on Cube cores only",
                    .fix = "declare the kernel __mix__(1, 2) to run it on both kinds of core"});
        }
        return false;
    }
    // Other cores may run during this wait, so it comes before the core takes the launch's one Function.
    if (!core.pipes.admits_function()) {
        return false;
    }
    if (!core.launch.function) {
        core.launch.function = std::make_shared<Function>();
    }
    running.function = core.launch.function.get();
    if (running.function->depth++ == 0) {
        running.function->enter(core, modes, frame);
    }
    return true;
}

void leave() {
    if (--running.function->depth == 0) {
        Function* function = std::exchange(running.function, nullptr);
        execute::as_own_work([&] { function->leave(); });
    }
}

} // namespace davsim::reg
