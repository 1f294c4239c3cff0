// A step starts under bwrap with new namespaces of every kind, so it sees no network and no other process. Its files
// are the system's programs and libraries and davsim's own, all read-only, and one folder in memory to work in. Limits
// on files are the system's, those on time and memory are watch.h's, and call_filter.h restricts the answer itself.
#include "tools/grade/sandbox.h"

#include <algorithm>
#include <csignal>

#include <fmt/core.h>
#include <sys/resource.h>

#include "common/base/paths.h"
#include "common/base/temporary_directory.h"
#include "common/base/text.h"

namespace davsim::grade {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t most_file_bytes = 128 * MiB;
constexpr uint64_t most_disk_bytes = 384 * MiB;
constexpr rlim_t most_open_files = 256;

/// Not all of /usr: the lessons' solutions are in /usr/share, and a teacher's files may be in /usr/local or /usr/src.
constexpr const char* system_paths[] = {
    "/usr/bin", "/usr/include", "/usr/lib",       "/usr/lib64",        "/usr/libexec",    "/bin",
    "/lib",     "/lib64",       "/usr/local/lib", "/etc/alternatives", "/etc/ld.so.cache"};
constexpr const char* davsim_paths[] = {"bin/davsim", "lib/davsim", "share/davsim/include", "share/davsim/hwconfigs"};

std::vector<std::string> bubblewrap_words() {
    std::vector<std::string> words{"bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--as-pid-1"};
    const auto add = [&](std::initializer_list<std::string> more) { words.insert(words.end(), more); };
    add({"--cap-drop", "ALL", "--hostname", "sandbox", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin"});
    for (const char* path : system_paths) {
        if (fs::is_symlink(path)) {
            add({"--symlink", fs::read_symlink(path), path});
        } else {
            add({"--ro-bind-try", path, path});
        }
    }
    for (const char* path : davsim_paths) {
        add({"--ro-bind", install_prefix() / path, install_prefix() / path});
    }
    add({"--proc", "/proc", "--dev-bind", "/dev/null", "/dev/null"});
    add({"--size", std::to_string(most_disk_bytes), "--tmpfs", "/answer", "--chdir", "/answer"});
    add({"--remount-ro", "/proc", "--remount-ro", "/", "--"});
    return words;
}

bool lower_limit(int resource, rlim_t most) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(most, limit.rlim_max);
    return ::setrlimit(resource, &limit) == 0;
}

bool prepare_child(bool is_sandboxed) {
    // The step must inherit none of the grader's open files. Old kernels cannot see to that, and then have no sandbox.
    const bool closes_files = ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
    // With a limit of 1 the system neither writes a core nor pipes one to a program.
    return (closes_files || !is_sandboxed) && lower_limit(RLIMIT_CORE, 1) &&
           lower_limit(RLIMIT_FSIZE, most_file_bytes) && lower_limit(RLIMIT_NOFILE, most_open_files);
}

} // namespace

Reply perform_step(Request request, const Confinement& confinement) {
    const Limits& limits = confinement.limits;
    request.is_sandboxed = confinement.is_sandboxed;
    request.memory_bytes = limits.memory_bytes;
    Command command{.input = bytes_of_request(request),
                    .before_start = [&] { return prepare_child(confinement.is_sandboxed); }};
    std::optional<TemporaryDirectory> folder;
    if (confinement.is_sandboxed) {
        command.arguments = bubblewrap_words();
    } else {
        command.directory = folder.emplace().path();
    }
    command.arguments.insert(command.arguments.end(), {install_prefix() / "bin/davsim", step_command});

    Process process(command);
    const Breach breach = watch(process, limits);
    const Outcome outcome = process.wait();
    const char* const activity = request.action == Request::Action::Compile ? "compiling" : "a run";
    if (breach == Breach::Time) {
        return {fmt::format("time-out: {} went over the time limit of {:g} s", activity, limits.seconds)};
    }
    if (breach == Breach::Memory) {
        return {fmt::format("{} went over the memory limit of {}", activity, format_bytes(limits.memory_bytes))};
    }
    if (outcome.status == 128 + SIGXFSZ) {
        return {fmt::format("{} went over the limit of {} for a file", activity, format_bytes(most_file_bytes))};
    }
    if (outcome.status != 0) {
        return {outcome.errors.empty() ? fmt::format("{} ended with status {}", activity, outcome.status)
                                       : std::string(trim(outcome.errors))};
    }
    return read_reply(outcome.output);
}

std::string why_no_sandbox() try {
    if (!find_program("bwrap")) {
        return "bwrap is not installed (the package is bubblewrap)";
    }
    if (!fs::exists("/proc/thread-self/children")) {
        return "this kernel does not list a process's children in /proc, which the limits need";
    }
    return perform_step({}, {}).refusal;
} catch (const InputError& error) {
    return error.what();
}

} // namespace davsim::grade
