#include "common/base/fatal_signals.h"

#include <future>

#include <sys/wait.h>
#include <unistd.h>

#include "support/catch.h"

using namespace davsim;

namespace {

/// The exit status of a process that catches fatal signals, and then does this.
int status_after(int (*work)()) {
    const pid_t child = ::fork();
    if (child == 0) {
        catch_fatal_signals(3);
        ::_exit(work());
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int recurse(int depth) { return depth < 0 ? 0 : recurse(depth + 1) + 1; }

} // namespace

TEST_CASE("a fatal signal in any thread ends the process with the status given") {
    CHECK(status_after([] { return std::raise(SIGSEGV); }) == 3);
    CHECK(status_after([] { return std::async(std::launch::async, [] { return std::raise(SIGFPE); }).get(); }) == 3);
}

TEST_CASE("in guarded work it is an exception, even when a thread's stack has run out") {
    CHECK(status_after([] {
              try {
                  std::async(std::launch::async, [] { guarded([] { recurse(0); }); }).get();
              } catch (const std::runtime_error& fault) {
                  return std::string(fault.what()) == "Segmentation fault" ? 7 : 8;
              }
              return 0;
          }) == 7);
}
