#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "support/catch.h"
#include "support/scratch.h"

using namespace davsim;

TEST_CASE("a child gets its arguments, input and environment as they are") {
    const Outcome outcome =
        run_process({.arguments = {"sh", "-c", R"(cat; printf '%s' "$1" "$WORD" >&2; exit 7)", "sh", "a 'b' $c;"},
                     .environment = {"WORD=d"},
                     .input = std::string(1 << 20, 'x')});
    CHECK(outcome.output.size() == 1 << 20);
    CHECK(outcome.errors == "a 'b' $c;d");
    CHECK(outcome.status == 7);
    CHECK_THROWS_AS(run_process({.arguments = {"davsim-no-such-program"}}), InputError);
}

TEST_CASE("a signal that ends the parent ends its children and theirs") {
    const int signal = GENERATE(SIGINT, SIGTERM);
    int ends[2];
    REQUIRE(::pipe(ends) == 0);
    const pid_t parent = ::fork();
    if (parent == 0) {
        std::signal(signal, SIG_DFL);
        ::dup2(ends[1], 9);
        // A busy machine may run the child first, and for long.
        ::pthread_atfork(nullptr, [] { ::usleep(30'000); }, nullptr);
        run_process({.arguments = {"sh", "-c", "sleep 20 & echo >&9; wait"}});
        ::_exit(0);
    }
    ::close(ends[1]);
    char byte = 0;
    REQUIRE(::read(ends[0], &byte, 1) == 1);
    ::kill(parent, signal);
    int status = 0;
    ::waitpid(parent, &status, 0);
    CHECK(WTERMSIG(status) == signal);
    // The pipe closes when the last process that holds it has gone.
    pollfd closed{.fd = ends[0], .events = POLLIN};
    CHECK(::poll(&closed, 1, 10000) == 1);
    ::close(ends[0]);
}

TEST_CASE("a file is replaced whole, through a link, and an unwritable one is refused by name") {
    const test::Scratch scratch;
    write_file("real", "old and long");
    std::filesystem::create_symlink("real", "link");
    write_file("link", "new");
    CHECK(read_file("real") == "new");
    CHECK(std::distance(std::filesystem::directory_iterator("."), {}) == 2);
    CHECK_THROWS_WITH(check_writable("missing/out.json"), "cannot write missing/out.json: No such file or directory");
    CHECK_THROWS_WITH(check_writable("."), "cannot write .: Is a directory");
    CHECK_THROWS_WITH(read_file("absent"), "cannot read absent: No such file or directory");
}

TEST_CASE("a file that is replaced keeps its permissions, whatever the umask") {
    const test::Scratch scratch;
    const mode_t before = ::umask(077);
    write_file("shared", "old");
    CHECK(std::filesystem::status("shared").permissions() == std::filesystem::perms{0600});
    std::filesystem::permissions("shared", std::filesystem::perms{0664});
    write_file("shared", "new");
    CHECK(std::filesystem::status("shared").permissions() == std::filesystem::perms{0664});
    ::umask(before);
}

TEST_CASE("/dev/stdout adds to the file that the standard output goes to") {
    const test::Scratch scratch;
    scratch.write("log", "earlier ");
    const pid_t child = ::fork();
    if (child == 0) {
        ::dup2(::open("log", O_WRONLY | O_APPEND), STDOUT_FILENO);
        write_file("/dev/stdout", "report");
        ::_exit(0);
    }
    ::waitpid(child, nullptr, 0);
    CHECK(read_file("log") == "earlier report");
}
