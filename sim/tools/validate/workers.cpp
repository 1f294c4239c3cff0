// A pool with one fork for each task. A child writes its answer, or the text of its exception, to a file in memory,
// which never fills up as a pipe would. The parent reaps whichever child ends first, reads its file, and starts the
// next task.
#include "tools/validate/workers.h"

#include <csignal>
#include <cstring>
#include <map>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "common/base/descriptor.h"
#include "common/base/processors.h"
#include "common/base/units.h"

namespace davsim::validate {
namespace {

struct Child {
    size_t task = 0;
    Descriptor answer;
};

[[noreturn]] void work(const std::function<std::string(size_t)>& task, const Child& child) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::string text;
    int status = 0;
    try {
        text = task(child.task);
    } catch (const std::exception& error) {
        text = error.what();
        status = 1;
    }
    ::_exit(::write(child.answer.number(), text.data(), text.size()) == std::ssize(text) ? status : 1);
}

TaskResult result_of(const Child& child, int status, const rusage& usage) {
    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    std::string text(::lseek(child.answer.number(), 0, SEEK_END), '\0');
    const bool is_whole = ::pread(child.answer.number(), text.data(), text.size(), 0) == std::ssize(text);
    if (WIFSIGNALED(status)) {
        text = fmt::format("its worker was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    return {text, status != 0 || !is_whole, seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * KiB};
}

} // namespace

std::vector<TaskResult> run_forked(size_t count, unsigned jobs, const std::function<std::string(size_t)>& task,
                                   const std::function<void(size_t done)>& progress) {
    const size_t most_children = jobs != 0 ? jobs : usable_processors();
    std::vector<TaskResult> results(count);
    std::map<pid_t, Child> children;
    for (size_t next = 0; next < count || !children.empty();) {
        for (; next < count && children.size() < most_children; ++next) {
            Child child{next, Descriptor(::memfd_create("answer", MFD_CLOEXEC))};
            const pid_t id = child.answer.number() < 0 ? -1 : ::fork();
            if (id < 0) {
                throw std::system_error(errno, std::generic_category(), "starting a worker");
            }
            if (id == 0) {
                work(task, child);
            }
            children.emplace(id, std::move(child));
        }
        progress(next - children.size());
        int status = 0;
        rusage usage{};
        const pid_t id = ::wait4(-1, &status, 0, &usage);
        if (id < 0 && errno != EINTR) {
            throw std::system_error(errno, std::generic_category(), "waiting for a worker");
        }
        if (const auto ended = children.extract(id)) {
            results[ended.mapped().task] = result_of(ended.mapped(), status, usage);
        }
    }
    return results;
}

} // namespace davsim::validate
