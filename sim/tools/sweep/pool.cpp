// Forked workers take jobs from a counter in shared memory, and write their results to the journals. Each also notes
// which job it holds, so the parent knows what was lost if it dies, and starts another in its place.
#include "tools/sweep/pool.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/base/error.h"
#include "common/base/processors.h"
#include "tools/sweep/worker.h"

namespace davsim::sweep {
namespace {

constexpr unsigned most_workers = 1024;
constexpr uint32_t no_job = UINT32_MAX;

/// In memory that the workers share with their parent.
struct Board {
    std::atomic<size_t> taken;
    std::atomic<size_t> done;
    std::array<std::atomic<uint32_t>, most_workers> current_job;
    std::atomic<bool> has_error;
    std::array<char, 4096> error;
};

class Pool {
public:
    Pool(const Plan& plan, const Store& store, std::span<const Job> jobs, size_t workers)
        : plan_(plan), store_(store), jobs_(jobs), journal_(store), workers_(workers) {
        void* memory = ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) {
            throw std::bad_alloc();
        }
        board_ = new (memory) Board{};
    }
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    ~Pool() {
        for (const pid_t worker : workers_) {
            if (worker != 0) {
                ::kill(worker, SIGTERM);
                ::waitpid(worker, nullptr, 0);
            }
        }
        ::munmap(board_, sizeof(Board));
    }

    void run(const PointsDone& progress) {
        do {
            for (size_t slot = 0; slot < workers_.size(); ++slot) {
                reap(slot);
                if (workers_[slot] == 0 && board_->taken < jobs_.size()) {
                    start(slot);
                }
            }
            progress(board_->done);
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        } while (std::ranges::any_of(workers_, [](pid_t worker) { return worker != 0; }));
    }

private:
    void start(size_t slot) {
        board_->current_job[slot] = no_job;
        std::fflush(nullptr);
        const pid_t parent = ::getpid();
        const pid_t child = ::fork();
        if (child < 0) {
            throw std::system_error(errno, std::generic_category(), "fork");
        }
        if (child == 0) {
            // Unlike SIGKILL, it lets the worker end a compiler's whole group.
            std::signal(SIGTERM, SIG_DFL);
            ::prctl(PR_SET_PDEATHSIG, SIGTERM);
            ::_exit(::getppid() == parent ? work(slot) : 1);
        }
        workers_[slot] = child;
    }

    int work(size_t slot) noexcept {
        try {
            Worker worker(plan_, store_);
            for (size_t next = 0; (next = board_->taken++) < jobs_.size(); board_->done += jobs_[next].points.size()) {
                board_->current_job[slot] = next;
                worker.run(jobs_[next]);
                board_->current_job[slot] = no_job;
            }
            return 0;
        } catch (const std::exception& error) {
            std::strncpy(board_->error.data(), error.what(), board_->error.size() - 1);
            board_->has_error = true;
            return 1;
        }
    }

    void reap(size_t slot) {
        int status = 0;
        if (workers_[slot] == 0 || ::waitpid(workers_[slot], &status, WNOHANG) == 0) {
            return;
        }
        workers_[slot] = 0;
        if (board_->has_error) {
            throw InputError(board_->error.data());
        }
        if (const uint32_t job = board_->current_job[slot]; job != no_job) {
            const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : SIGABRT;
            const std::string failure =
                fmt::format("lost: its worker was ended by signal {} ({}){}", signal, strsignal(signal),
                            signal == SIGKILL ? ", as happens when memory runs out" : "");
            for (const uint32_t point : jobs_[job].points) {
                journal_.add({.point = point, .failure = failure, .is_final = false}, shelf_of(plan_, jobs_[job].kind));
                ++board_->done;
            }
        }
    }

    const Plan& plan_;
    const Store& store_;
    std::span<const Job> jobs_;
    Journal journal_;
    std::vector<pid_t> workers_;
    Board* board_ = nullptr;
};

} // namespace

void run_in_workers(const Plan& plan, const Store& store, std::span<const Job> jobs, unsigned processes,
                    const PointsDone& progress) {
    const auto workers =
        std::min<size_t>({processes != 0 ? processes : usable_processors(), jobs.size(), most_workers});
    Pool(plan, store, jobs, workers).run(progress);
}

} // namespace davsim::sweep
