#include "tools/sweep/sweep.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/units.h"
#include "tools/driver/recording.h"
#include "tools/sweep/identity.h"
#include "tools/sweep/output.h"
#include "tools/sweep/output_files.h"
#include "tools/sweep/slurm.h"

namespace davsim::sweep {
namespace {

bool may_change_program(const std::string& key) {
    return changes_source(key) || key == "workload" || key == "hw" || key.starts_with("cores.") ||
           key.ends_with(".size");
}

/// Neighbours are other programs where that can be, so that workers execute side by side and do not wait for a trace.
std::vector<uint32_t> points_to_do(const Plan& plan, const ResultIndex& done) {
    std::vector<size_t> fastest_first(plan.axes.size());
    std::iota(fastest_first.begin(), fastest_first.end(), 0);
    std::ranges::stable_sort(fastest_first, std::greater{}, [&](size_t axis) {
        const std::vector<std::string>& keys = plan.axes[axis].keys;
        return int(std::ranges::any_of(keys, changes_source)) + int(std::ranges::any_of(keys, may_change_program));
    });
    std::vector<uint32_t> points;
    for (uint32_t turn = 0; turn < plan.points(); ++turn) {
        uint32_t point = 0;
        uint32_t rest = turn;
        for (const size_t axis : fastest_first) {
            point += rest % plan.axes[axis].steps.size() * plan.stride(axis);
            rest /= plan.axes[axis].steps.size();
        }
        if (!done.has(point)) {
            points.push_back(point);
        }
    }
    return points;
}

void run_points(const Plan& plan, const Store& store, const std::vector<uint32_t>& points,
                const SweepOptions& options) {
    constexpr int bar_width = 24;
    const size_t before = plan.points() - points.size();
    const PointsDone progress = [&, start = std::chrono::steady_clock::now()](size_t done) {
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        const std::string left =
            done == 0 ? "" : fmt::format(", {:.0f} s left", seconds * double(points.size() - done) / double(done));
        options.progress(
            fmt::format("{} {} of {} points{}",
                        report::Style{}.bar(report::Ink::Blue, double(before + done) / plan.points(), bar_width),
                        before + done, plan.points(), left));
    };
    if (options.slurm) {
        run_on_slurm(plan, store, points, options, progress);
    } else {
        run_in_workers(plan, store, points, options.jobs, progress);
    }
    options.progress("");
}

} // namespace

SweepOutcome run_sweep(const SweepOptions& options) {
    const Plan plan = make_plan(options.request);
    if (!options.task_store.empty()) {
        run_slurm_task(plan, {options.task_store});
        return {.any_succeeded = true};
    }
    if (options.slurm && !find_program("sbatch")) {
        throw InputError("--slurm needs sbatch, which is not on PATH");
    }
    if (const driver::RunOptions first = plan.options_for(0);
        std::ranges::any_of(first.inputs, driver::is_trace_file)) {
        driver::open_recording(first);
    }
    const std::filesystem::path path = options.directory;
    const Directory directory(path, digest_of_plan(plan));
    const Store& store = directory.store();
    if (!directory.restart_cause().empty()) {
        options.notice(fmt::format("{}, so the sweep starts afresh", directory.restart_cause()));
    }
    const std::vector<uint32_t> points = points_to_do(plan, ResultIndex(store, plan.points()));
    if (points.size() < plan.points()) {
        options.notice(fmt::format("resuming: {} of {} points are done", format_count(plan.points() - points.size()),
                                   format_count(plan.points())));
    }
    if (!points.empty()) {
        Journal(store).add_environment();
        run_points(plan, store, points, options);
        ::rmdir(store.logs().c_str()); // If it is empty
        if (exists(store.unwatched_mark())) {
            options.notice("this system forbids ptrace, so the program could write no file, and the same command "
                           "starts afresh. A launch file or a trace has neither limit");
        }
        if (const std::string changed = store.changed_file(); !changed.empty()) {
            options.notice(changed +
                           " changed during the sweep, so its points may disagree; the same command starts afresh");
        }
    }

    const ResultIndex results(store, plan.points());
    const Summary summary = summarise(plan, results);
    check_outputs(path);
    write_csv(plan, results, store.passing() / table_name, path / table_name);
    write_file(path / page_name, summary_page(plan, summary));
    const auto was_refused = [&](const PointFigures& point) {
        return summary.causes[point.cause].starts_with("refused");
    };
    return {.text = summary_text(plan, summary, path, options.style),
            .any_succeeded = std::ranges::any_of(summary.points, &PointFigures::succeeded),
            .all_refused = summary.executions == 0 && std::ranges::all_of(summary.points, was_refused),
            .first_cause = summary.causes[summary.points.front().cause]};
}

} // namespace davsim::sweep
