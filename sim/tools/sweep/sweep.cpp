#include "tools/sweep/sweep.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/units.h"
#include "tools/driver/recording.h"
#include "tools/sweep/causes.h"
#include "tools/sweep/identity.h"
#include "tools/sweep/output.h"
#include "tools/sweep/output_files.h"
#include "tools/sweep/slurm.h"

namespace davsim::sweep {
namespace {

void run_jobs(const Plan& plan, const Store& store, std::span<const Job> jobs, const SweepOptions& options) {
    constexpr int bar_width = 24;
    const bool seeks_causes = jobs.front().kind == Job::Kind::Causes;
    const size_t wanted = results_of(jobs);
    const size_t all = seeks_causes ? wanted : plan.points() + (plan.runs_bases() ? plan.groups.size() : 0);
    const PointsDone progress = [&, start = std::chrono::steady_clock::now()](size_t done) {
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        const std::string left =
            done == 0 ? "" : fmt::format(", {:.0f} s left", seconds * double(wanted - done) / double(done));
        const size_t finished = all - wanted + done;
        options.progress(fmt::format("{} {} of {} {}{}",
                                     report::Style{}.bar(report::Ink::Blue, double(finished) / double(all), bar_width),
                                     finished, all, seeks_causes ? "critical paths" : "points", left));
    };
    if (options.slurm && !seeks_causes) {
        run_on_slurm(plan, store, jobs, options, progress);
    } else {
        run_in_workers(plan, store, jobs, options.slurm ? 1 : options.jobs, progress);
    }
    options.progress("");
}

void finish_points(const Plan& plan, const Store& store, const SweepOptions& options) {
    const std::vector<Job> jobs = jobs_to_do(plan, store);
    const auto bases = static_cast<size_t>(std::ranges::count(jobs, Job::Kind::Base, &Job::kind));
    if (const size_t done = plan.points() - (results_of(jobs) - bases); done > 0) {
        options.notice(
            fmt::format("resuming: {} of {} points are done", format_count(done), format_count(plan.points())));
    }
    if (jobs.empty()) {
        return;
    }
    Journal(store).add_environment();
    run_jobs(plan, store, jobs, options);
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

SweepOutcome outcome_of(const Summary& summary, std::string text) {
    const auto was_refused = [&](const PointFigures& point) {
        return summary.causes[point.cause].starts_with("refused");
    };
    SweepOutcome outcome{.text = std::move(text),
                         .all_refused = summary.executions == 0,
                         .first_cause = summary.causes[summary.groups.front().figures.front().cause]};
    for (const Comparison& group : summary.groups) {
        outcome.any_succeeded = outcome.any_succeeded || !group.ranking.empty();
        outcome.any_qualifies = outcome.any_qualifies || group.best.has_value();
        outcome.all_refused = outcome.all_refused && std::ranges::all_of(group.figures, was_refused);
    }
    return outcome;
}

} // namespace

SweepOutcome run_sweep(const SweepOptions& options) {
    const Plan plan = make_plan(options.request);
    if (!options.task_store.empty()) {
        run_slurm_task(plan, {options.task_store});
        return {.any_succeeded = true, .any_qualifies = true};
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
        const std::string earlier = directory.earlier_outputs();
        options.notice(fmt::format("{}, so the sweep starts afresh{}", directory.restart_cause(),
                                   earlier.empty() ? "" : "; the last results move to " + earlier));
    }
    finish_points(plan, store, options);

    const ResultIndex points(store, plan.points(), shelf_of(plan, Job::Kind::Points));
    const ResultIndex bases(store, plan.points(), shelf_of(plan, Job::Kind::Base));
    Summary summary = summarise(plan, points, plan.runs_bases() ? bases : points);
    add_causes(plan, store, points, summary, [&](std::span<const Job> jobs) { run_jobs(plan, store, jobs, options); });
    check_outputs(path);
    write_csv(plan, points, summary, store.passing() / table_name, path / table_name);
    write_file(path / page_name, summary_page(plan, summary));
    return outcome_of(summary, summary_text(plan, summary, path, options.style));
}

} // namespace davsim::sweep
