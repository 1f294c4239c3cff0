// The handshake with a forked tracer. Before a program starts, it sends its process id and waits to hear whether the
// tracer could attach. If so, it moves to the private tree and installs the filter that stops its file calls for the
// tracer. If not, it installs the filter that forbids all writing. The tracer notes in a file what the program reads,
// which `readings` reads back.
#include "tools/sweep/isolation/private_directory.h"

#include <array>
#include <csignal>
#include <fstream>
#include <set>

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/base/error.h"
#include "tools/sweep/isolation/tracer.h"
#include "tools/sweep/store.h"

namespace davsim::sweep {
namespace {

/// The tracer's notes each have one of these, a text and a zero byte.
enum NoteKind : char { FileRead = 'f', VariableRead = 'v', NotWatched = 'n' };

} // namespace

PrivateDirectory::PrivateDirectory(std::filesystem::path root) : root_(std::move(root)) {
    if (!system_has_filters()) {
        throw InputError("this system has no seccomp, so a sweep cannot keep a program from changing your files. Sweep "
                         "a trace from `davsim run --record`");
    }
    std::filesystem::create_directory(root_);
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    to_tracer_ = Descriptor(ends[0]);
    const Descriptor programs(ends[1]);
    tracer_ = ::fork();
    if (tracer_ < 0) {
        throw std::system_error(errno, std::generic_category(), "fork");
    }
    if (tracer_ == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        to_tracer_.close();
        try {
            trace_programs(programs);
        } catch (const std::exception& error) {
            fmt::print(stderr, "davsim: cannot keep the program's files private: {}\n", error.what());
        }
        ::_exit(0);
    }
}

PrivateDirectory::~PrivateDirectory() {
    ::kill(tracer_, SIGKILL);
    ::waitpid(tracer_, nullptr, 0);
    remove_tree(root_);
}

void PrivateDirectory::host(driver::RunOptions& options) const {
    const std::string start = (root_ / "tree").string() + caller_.string();
    options.environment.push_back("PWD=" + start);
    options.before_start = [this, start] {
        return submit() ? ::chdir(start.c_str()) == 0 && install(tracing_) : install(read_only_);
    };
}

bool PrivateDirectory::submit() const {
    // Yama lets only a process's ancestors trace it, unless it names another.
    ::prctl(PR_SET_PTRACER, tracer_);
    const pid_t self = ::getpid();
    bool is_traced = false;
    ::send(to_tracer_.number(), &self, sizeof self, MSG_NOSIGNAL);
    TEMP_FAILURE_RETRY(::recv(to_tracer_.number(), &is_traced, sizeof is_traced, 0));
    return is_traced;
}

void PrivateDirectory::trace_programs(const Descriptor& programs) const {
    std::ofstream notes(root_ / "notes");
    notes.exceptions(std::ios::badbit | std::ios::failbit);
    std::set<std::string> noted;
    const auto note = [&](NoteKind kind, const std::string& text) {
        if (noted.insert(char(kind) + text).second) {
            notes << char(kind) << text << '\0' << std::flush;
        }
    };
    PrivateTree tree(root_ / "tree", caller_, [&](const std::filesystem::path& file) { note(FileRead, file); });
    Tracer tracer(tree, [&](const std::string& variable) { note(VariableRead, variable); });
    for (pid_t program = 0; TEMP_FAILURE_RETRY(::recv(programs.number(), &program, sizeof program, 0)) > 0;) {
        const bool is_traced = Tracer::attach(program);
        if (!is_traced) {
            note(NotWatched, "");
        }
        ::send(programs.number(), &is_traced, sizeof is_traced, MSG_NOSIGNAL);
        if (is_traced) {
            tracer.serve(program);
        }
    }
}

Readings PrivateDirectory::readings() const {
    if (siginfo_t ended{}; ::waitid(P_PID, tracer_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) {
        throw std::runtime_error("the program's private directory failed; the point's log may say why");
    }
    Readings readings;
    std::ifstream notes(root_ / "notes");
    for (std::string note; std::getline(notes, note, '\0');) {
        if (note.starts_with(NotWatched)) {
            readings.was_watched = false;
        } else {
            (note.starts_with(FileRead) ? readings.files : readings.variables).push_back(note.substr(1));
        }
    }
    return readings;
}

} // namespace davsim::sweep
