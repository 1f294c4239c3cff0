// The Matmul class's calls for a single product, and its registration.
//
// A call takes a snapshot of the settings as a Problem, wraps its work in a Job, and submits that to the Object. Who
// runs the job depends on the kernel:
// - On a Cube core, or a unified one, the core runs it at once.
// - In a mixed kernel, a Vector core is a client, and posts it to the block's Cube core (service.h).
// - With enableMixDualMaster, both kinds of core run the kernel's code. The Cube core runs the job, and the Vector
//   cores are idle: their calls do nothing but exchange a pair of cross-core flags with it.
//
// Where the chip has no path from L0C to UB, a result for UB is staged: written to global memory, and fetched from
// there.
#include <algorithm>
#include <utility>

#include "davsim/architecture.h"
#include "davsim/intrinsics.h"
#include "davsim/rules.h"
#include "runtime/api/matmul/limits.h"
#include "runtime/api/matmul/object.h"

namespace davsim::mm {
namespace {

/// Whether the Cube core puts all tiles in a workspace, without waiting for GetTensorC.
bool runs_ahead(const Object& object, const Spec& spec) {
    return object.is_async && ascendc::memory_of(spec.c.position) == Memory::Ub && !is_split(spec);
}

/// Whether a result for `to` waits in global memory, and is fetched from there.
bool is_staged(Address to) { return to.memory == Memory::Ub && !chip_has_path(Memory::L0C, Memory::Ub); }

void start_iterating(Object& object, Settings& settings) {
    const Problem problem = object.problem(settings, true);
    if (problem.config().scheduleType == ScheduleType::OUTER_PRODUCT) {
        unsupported("Iterate with ScheduleType::OUTER_PRODUCT", "Use IterateAll");
    }
    object.tiles = tiles_of(problem, true);
    object.next_tile = 0;
    object.staged.clear();
    settings.restart = false;
}

/// For Iterate<false>: one job that computes all the tiles, and puts them in the workspace one after the other.
void stage_tiles(Object& object, const Settings& settings) {
    const Problem problem = object.problem(settings, false);
    const Output packed{.packed = true};
    std::vector<int64_t> offsets{0};
    for (const Tile& tile : object.tiles) {
        offsets.push_back(offsets.back() + footprint_of(problem, tile, packed).end_bytes());
    }
    check_rule(Rule::MatmulWorkspace, settings.workspace.is_set);
    const Address start =
        settings.workspace.is_set ? settings.workspace.at : object.async_results.with_room(offsets.back());
    const auto run = [problem, tiles = object.tiles, offsets, start](Engine& engine, size_t i) {
        engine.multiply(problem, tiles[i]);
        engine.deliver(problem, {.at = start + offsets[i], .packed = true});
    };
    const std::vector<Notice> answers = object.submit({run, object.tiles.size()});
    // A cross-core flag can count only a few signals, so the library sends one signal for all the later tiles.
    constexpr size_t tiles_signalled_singly = 13;
    for (size_t i = 0; i < answers.size(); ++i) {
        const Notice ready = i < tiles_signalled_singly ? answers[i] : answers.back();
        object.staged.push_back({start + offsets[i], ready, offsets[i + 1] - offsets[i]});
    }
}

void multiply_next(Object& object, const Settings& settings, bool sync, Summing summing) {
    // Partial sums are allowed only where C is one base block, and there the next call may still add to it.
    summing.is_final = object.tiles.size() > 1;
    const auto run = [problem = object.problem(settings, false), tile = object.tiles[object.next_tile++],
                      summing](Engine& engine, size_t) { engine.multiply(problem, tile, summing); };
    object.finish(object.submit({.run = run, .answer_after = Pipe::Mte2, .is_joint = is_split(*settings.spec)}),
                  {.sync = sync});
    object.holds_tile = true;
}

void require_client_for_ub(const Object& object, Address address) {
    if (address.memory == Memory::Ub && !object.has_ub()) {
        unsupported("A Matmul tensor in UB on a Cube core, which has none,", "Use global memory, or the mixed mode");
    }
}

void deliver_tile(Object& object, const Settings& settings, Delivery delivery) {
    require_client_for_ub(object, delivery.to);
    const Problem problem = object.problem(settings, false);
    const Address target = delivery.to;
    Output output = output_of(problem, delivery);
    if (is_staged(target)) {
        const Tile& extent = output.packed ? object.tiles.front() : whole_of(problem);
        output.at = object.result.with_room(footprint_of(problem, extent, output).end_bytes());
    } else if (target.memory == Memory::Ub) {
        hand_over_ub();
    }
    delivery.sync |= target.memory == Memory::Ub;
    const auto run = [problem, output](Engine& engine, size_t) { engine.deliver(problem, output); };
    object.finish(object.submit({.run = run, .is_joint = is_split(*settings.spec)}), delivery);
    if (is_staged(target)) {
        copy_to_ub(target, output.at, footprint_of(problem, object.tiles[object.next_tile - 1], output));
    }
    object.holds_tile = false;
}

Job job_for_all(const Problem& problem, const Output& output) {
    const auto run = [problem, output, tiles = tiles_of(problem, output.packed)](Engine& engine, size_t) {
        Output next = output;
        for (const Tile& tile : tiles) {
            engine.multiply(problem, tile);
            engine.deliver(problem, next);
            next.at = next.at + (next.packed ? footprint_of(problem, tile, next).end_bytes() : 0);
        }
    };
    return {.run = run, .is_joint = problem.a.shared && problem.b.shared};
}

} // namespace
} // namespace davsim::mm

namespace davsim::cube {

using mm::Object;

void matmul_init(mm::Settings& settings) {
    const LibraryCall call(LibraryCost::QueueCall);
    note_decision(Decision::MatmulTiling);
    using T = TCubeTiling;
    const MatmulApiStaticTiling& fixed = settings.spec->fixed;
    TCubeTiling& tiling = settings.tiling;
    if (tiling.baseM == 0 && fixed.baseM > 0) {
        tiling = static_cast<const TCubeTiling&>(fixed);
    }
    for (const auto field :
         {&T::singleCoreM, &T::singleCoreN, &T::singleCoreK, &T::baseM, &T::baseN, &T::baseK, &T::depthA1, &T::depthB1,
          &T::stepM, &T::stepN, &T::stepKa, &T::stepKb, &T::dbL0A, &T::dbL0B, &T::dbL0C, &T::mxTypePara}) {
        tiling.*field = fixed.*field > 0 ? fixed.*field : tiling.*field;
    }
    settings.c_pitch = 0;
    settings.has_org_shape = false;
    settings.restart = true;
}

void matmul_check_org_shape(const mm::Settings& settings) {
    const LibraryCall call;
    const auto awaits_product = [&](mm::Input input) {
        return settings.inputs[input].is_set && !settings.inputs[input].is_used;
    };
    check_rule(Rule::MatmulShapeFirst, !awaits_product(mm::MatrixA) && !awaits_product(mm::MatrixB));
}

void matmul_report_left_out(mm::Settings& settings, const char* call, const char* field) {
    const LibraryCall entry;
    // Such a field compiles out the code that serves a Vector core's request, so only a client's call is lost.
    if (Object::of(settings).is_client()) {
        report_breach(Rule::MatmulLeftOut, {call, field});
    } else {
        report_breach(Rule::MatmulOffered, {std::string("a call of ") + call + " that its " + field + " rules out"});
    }
}

void matmul_set_local(mm::Settings& settings, mm::Input input, ascendc::LocalView tensor, bool transposed) {
    const LibraryCall call;
    Object& object = Object::of(settings);
    if (object.is_idle()) {
        return;
    }
    mm::require_client_for_ub(object, tensor.address());
    mm::Source& source = settings.inputs[input];
    source = {tensor.address(), true, transposed, tensor.memory == Memory::Ub};
    settings.restart |= input <= mm::MatrixB;
    if (source.from_ub) {
        object.wait_for_reads();
        source.at = object.inputs[input].take_from_ub(tensor.address(), tensor.bytes);
    }
}

void matmul_set_scales(mm::Settings& settings, mm::Input input, Address at, uint32_t local_bytes, CubeFormat format,
                       bool transposed) {
    const LibraryCall call;
    require_feature(Feature::MxScales, "A Matmul with MX scales", "scale the result on the Vector unit");
    Object& object = Object::of(settings);
    if (object.is_idle()) {
        return;
    }
    if (settings.spec->extra != mm::Extra::MxScales) {
        unsupported("MX scales for a Matmul without MatmulWithScalePolicy", "Give the class that policy");
    }
    mm::require_client_for_ub(object, at);
    mm::ScaleSource& source = object.mx_scales[input];
    source = {{at, true, transposed, at.memory == Memory::Ub}, format};
    settings.restart = true;
    if (source.from_ub) {
        object.wait_for_reads();
        source.at = object.mx_scale_inputs[input].take_from_ub(at, local_bytes);
    }
}

bool matmul_iterate(mm::Settings& settings, bool sync, bool partial_sum, const Address* into) {
    const LibraryCall call;
    Object& object = Object::of(settings);
    if (object.is_idle()) {
        return false;
    }
    const bool starts = settings.restart;
    if (starts) {
        object.begin(settings, sync);
        mm::start_iterating(object, settings);
    }
    object.is_async = !sync && object.has_ub();
    if (object.next_tile == object.tiles.size()) {
        settings.restart = true;
        return false;
    }
    if (mm::runs_ahead(object, *settings.spec)) {
        if (partial_sum) {
            unsupported("Iterate<false> with enPartialSum and C in UB");
        }
        if (starts) {
            mm::stage_tiles(object, settings);
        }
        ++object.next_tile;
        return true;
    }
    mm::multiply_next(object, settings, sync,
                      {.adds = partial_sum, .into = into != nullptr ? std::optional(*into) : std::nullopt});
    return true;
}

void matmul_get_tile(mm::Settings& settings, const mm::Delivery& delivery, const Address* also_to) {
    const LibraryCall call;
    Object& object = Object::of(settings);
    if (object.is_idle()) {
        return;
    }
    if (mm::runs_ahead(object, *settings.spec)) {
        if (delivery.to.memory != Memory::Ub) {
            unsupported("GetTensorC to global memory after Iterate<false> with C in UB", "Give C the position GM");
        }
        matmul_take_staged(settings, &delivery.to);
        return;
    }
    if (object.is_async && !object.holds_tile && object.next_tile < object.tiles.size()) {
        mm::multiply_next(object, settings, false, {});
    }
    check_rule(Rule::MatmulResult, object.holds_tile);
    mm::deliver_tile(object, settings, delivery);
    if (also_to != nullptr) {
        mm::deliver_tile(object, settings, {.to = *also_to, .sequential = delivery.sequential});
    }
}

Address matmul_take_staged(mm::Settings& settings, const Address* to) {
    const LibraryCall call;
    Object& object = Object::of(settings);
    if (object.staged.empty()) {
        mm::stop_with(
            Fault::Deadlock, "The Matmul waits for a result that no call will put in its workspace",
            "Ask once for each base block of an Iterate<false> with C in VECIN, or each round of an IterateNBatch");
    }
    const mm::Staged staged = object.staged.front();
    object.staged.pop_front();
    object.await(staged.ready);
    if (to != nullptr) {
        mm::copy_to_ub(*to, staged.at, {0, 1, staged.bytes, 0});
    }
    return staged.at;
}

void matmul_iterate_all(mm::Settings& settings, const mm::Delivery& delivery, bool fake) {
    const LibraryCall call;
    Object& object = Object::of(settings);
    const std::optional<int> flag = object.dual_master_flag();
    if (object.is_idle()) {
        if (flag) {
            signal_cores(SignalScope::OtherKind, Pipe::Mte3, *flag);
            if (delivery.sync) {
                wait_for_signal(*flag + 1);
            }
        }
        return;
    }
    if (flag) {
        wait_for_signal(*flag);
    }
    object.begin(settings, delivery.sync);
    settings.restart = true;
    object.holds_tile = object.is_async = false;
    if (fake) {
        // An empty job keeps this Vector core's requests in step with the other's.
        const bool is_joint = settings.spec->a.shared && settings.spec->b.shared;
        object.finish(object.submit({.run = [](mm::Engine&, size_t) {}, .is_joint = is_joint}), delivery);
        return;
    }
    mm::require_client_for_ub(object, delivery.to);
    const mm::Problem problem = object.problem(settings, true);
    mm::Output output = mm::output_of(problem, delivery);
    if (delivery.to.memory == Memory::Ub && !mm::is_staged(delivery.to)) {
        mm::hand_over_ub();
        mm::Job job = mm::job_for_all(problem, output);
        job.is_joint = false; // Each Vector core needs the result in its own UB
        object.finish(object.submit(std::move(job)), {});
        return;
    }
    if (delivery.to.memory == Memory::Ub) {
        const mm::Footprint all = mm::footprint_of(problem, mm::whole_of(problem), output);
        output.at = object.result.with_room(all.end_bytes());
        object.finish(object.submit(mm::job_for_all(problem, output)), {});
        mm::copy_to_ub(delivery.to, output.at, all);
        return;
    }
    const std::vector<Notice> answers = object.submit(mm::job_for_all(problem, output));
    if (delivery.sync && object.has_promise()) {
        // All answers count on one flag, so this call takes that of the earlier one, and leaves its own.
        object.finish(answers, {.sync = false, .waited_for_later = true});
        object.wait();
    } else {
        object.finish(answers, delivery);
    }
    if (flag && (delivery.sync || delivery.waited_for_later)) {
        signal_cores(SignalScope::OtherKind, Pipe::Fixpipe, *flag + 1);
    }
}

void matmul_wait(mm::Settings& settings) {
    const LibraryCall call;
    Object& object = Object::of(settings);
    if (const std::optional<int> flag = object.dual_master_flag(); flag && object.is_idle()) {
        wait_for_signal(*flag + 1);
    }
    object.wait();
}

void matmul_end(mm::Settings& settings) {
    const LibraryCall call(LibraryCost::QueueCall);
    Object& object = Object::of(settings);
    settings.restart = true;
    object.end();
    if (object.is_idle()) {
        return;
    }
    if (std::exchange(object.holds_tile, false)) {
        object.submit({[owner = object.pass()](mm::Engine& engine, size_t) { engine.drop(owner); }});
    }
    if (!object.is_client()) {
        core_state<mm::Engine>().release_buffers();
    }
}

} // namespace davsim::cube

namespace davsim::matmul_client {

bool enter(mm::Settings* const* objects, unsigned count, Address workspace) {
    Site site = nullptr;
    {
        const LibraryCall call(LibraryCost::QueueCall);
        site = current_site();
        const CoreInfo core = this_core();
        if (core.kernel == KernelKind::VectorOnly) {
            mm::stop_with(Fault::Deadlock, "The kernel registers a Matmul object, but is declared to have no Cube core",
                          "Declare it as a mixed kernel");
        }
        if (core.kernel == KernelKind::CubeOnly || core.kernel == KernelKind::Unified) {
            return true;
        }
        if (objects[0]->spec->fixed.cfg.enableMixDualMaster) {
            for (unsigned i = 0; i < count; ++i) {
                mm::Object::of(*objects[i]).become_dual_master(i);
            }
            return true;
        }
        if (core.core == CoreKind::Vector) {
            for (unsigned i = 0; i < count; ++i) {
                mm::Object::of(*objects[i]).become_client(i);
            }
            mm::join_service(count);
            return true;
        }
        mm::check_system_workspace(workspace);
    }
    // Outside the call, so that each request's instructions belong to the line that made it.
    mm::serve(objects, count, site);
    return false;
}

void leave() {
    const LibraryCall call;
    mm::leave_service();
}

} // namespace davsim::matmul_client
