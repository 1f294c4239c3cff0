// The jobs are dealt out in turn to a file for each task. A task runs its file's jobs as a local sweep would, and the
// submitting command watches the journals for their results.
#include "tools/sweep/slurm.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "tools/sweep/identity.h"
#include "tools/sweep/run_command.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr size_t usual_tasks = 32;
/// Slurm's MaxArraySize is 1001 unless a site changes it.
constexpr size_t most_tasks = 1000;

fs::path share_file(const Store& store, std::string_view task) {
    return store.passing() / fmt::format("task-{}", task);
}

/// The script names its own log, because sbatch would read a % in the path as a pattern.
std::string job_script(const Store& store, const std::vector<std::string>& arguments) {
    std::string command = shell_word(fs::read_symlink("/proc/self/exe").string());
    const auto separator = std::ranges::find(arguments, "--");
    std::vector<std::string> words(arguments.begin(), separator);
    words.insert(words.end(), {"--slurm-task", store.root});
    words.insert(words.end(), separator, arguments.end());
    for (const std::string& word : words) {
        command += " " + shell_word(word);
    }
    return fmt::format("#!/bin/sh\nexec >{}\"$SLURM_ARRAY_TASK_ID\".txt 2>&1\ncd {} || exit\nexec {}\n",
                       shell_word(share_file(store, "").string()), shell_word(fs::current_path().string()), command);
}

[[noreturn]] void refuse_idle_array(const Store& store, const Outcome& sbatch) {
    const fs::path log = share_file(store, "0.txt");
    const std::string said = sbatch.errors + (fs::exists(log) ? read_file(log) : "");
    throw InputError(
        fmt::format("Slurm ran none of the points, and sbatch ended with status {}. {}", sbatch.status,
                    said.empty() ? "Its nodes must see davsim and this directory under the same paths" : "\n" + said));
}

} // namespace

void run_on_slurm(const Plan& plan, const Store& store, std::span<const Job> jobs, const SweepOptions& options,
                  const PointsDone& progress) {
    // An array outlives a command that was killed, so the next command in the directory ends it.
    const std::string name = "davsim-" + digest_of({store.root.parent_path()});
    const fs::path submitted = store.root.parent_path() / "submitted";
    if (fs::exists(submitted) && find_program("scancel")) {
        run_process({.arguments = {"scancel", "--name=" + name}});
    }
    const auto tasks = std::min<size_t>({options.jobs != 0 ? options.jobs : usual_tasks, jobs.size(), most_tasks});
    for (size_t task = 0; task < tasks; ++task) {
        std::string share;
        for (size_t i = task; i < jobs.size(); i += tasks) {
            share += std::to_string(static_cast<int>(jobs[i].kind));
            for (const uint32_t point : jobs[i].points) {
                share += " " + std::to_string(point);
            }
            share += "\n";
        }
        write_file(share_file(store, std::to_string(task)), share);
    }
    const fs::path script = store.passing() / "job.sh";
    write_file(script, job_script(store, options.arguments));
    fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
    write_file(submitted, name);

    Command command{.arguments = {"sbatch", "--output=/dev/null"}};
    std::ranges::copy(options.sbatch_options, std::back_inserter(command.arguments));
    command.arguments.insert(command.arguments.end(),
                             {"--wait", "--job-name=" + name, fmt::format("--array=0-{}", tasks - 1), script});
    Process sbatch(command);
    const size_t wanted = results_of(jobs);
    size_t done = 0;
    bool ended = false;
    // sbatch itself looks ever more rarely, so the journals tell of the end first.
    for (std::chrono::duration<double> pause(0.2); !ended && done < wanted; progress(done)) {
        ended = sbatch.ends_within(pause);
        const auto start = std::chrono::steady_clock::now();
        done = wanted - results_of(jobs_to_do(plan, store));
        pause = std::chrono::milliseconds(200) + 10 * (std::chrono::steady_clock::now() - start);
    }
    fs::remove(submitted);
    if (done == 0) {
        refuse_idle_array(store, sbatch.wait());
    }
}

void run_slurm_task(Plan plan, const Store& store) {
    const char* task = std::getenv("SLURM_ARRAY_TASK_ID");
    std::ifstream share(share_file(store, task != nullptr ? task : ""));
    if (!share || !store.belongs_to(digest_of_plan(plan))) {
        throw InputError(
            "this task's sweep has ended, or its plan, a chip or davsim has changed since it was submitted");
    }
    std::vector<Job> jobs;
    for (std::string line; std::getline(share, line);) {
        std::istringstream numbers(line);
        int kind = 0;
        numbers >> kind;
        jobs.push_back({static_cast<Job::Kind>(kind)});
        for (uint32_t point = 0; numbers >> point;) {
            jobs.back().points.push_back(point);
        }
    }
    // Which critical paths are wanted is known only at the end, and a login node should not have to find them.
    plan.base.critical_path = true;
    run_in_workers(plan, store, jobs, 1, [](size_t) {});
}

} // namespace davsim::sweep
