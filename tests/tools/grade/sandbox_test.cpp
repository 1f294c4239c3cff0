// Hostile answers. Each limit is first tried by a program that stops by itself, and says how far it got.
#include <arpa/inet.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/socket.h>

#include "common/base/descriptor.h"
#include "tools/grade/classroom.h"

namespace {

namespace fs = std::filesystem;
using namespace davsim;
using namespace davsim::test;

/// It fails, and tells what it left in `got`.
std::string attempt(const std::string& body) {
    return R"(#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>
char block[1 << 20];
int main() { long got = 0;
)" + body + "\nfprintf(stderr, \"got %ld.\", got); return 1; }\n";
}

std::string quoted(const fs::path& path) { return '"' + path.string() + '"'; }

Descriptor listener_on_loopback(uint16_t& port) {
    Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const plain = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(::bind(listener.number(), plain, size) == 0);
    REQUIRE(::listen(listener.number(), 1) == 0);
    REQUIRE(::getsockname(listener.number(), plain, &size) == 0);
    port = ntohs(address.sin_port);
    return listener;
}

bool become_plain_user() {
    constexpr uid_t nobody = 65534;
    return ::setgroups(0, nullptr) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0;
}

/// With a copy of davsim, since another user may not reach the build. The teacher has a variable and a file open.
void grade_as(bool plain_user, Classroom& room) {
    if (!fs::exists("prefix")) {
        fs::create_directory("prefix");
        for (const char* folder : {"bin", "lib", "share"}) {
            fs::copy(binary_dir() / folder, fs::path("prefix") / folder, fs::copy_options::recursive);
        }
        fs::permissions(room.dir(), fs::perms::all);
    }
    const Descriptor inherited(::open("secret.txt", O_RDWR));
    const Outcome outcome = run_process({.arguments = {"prefix/bin/davsim", "grade", "vectorize", "class", "--csv",
                                                       "marks.csv", "--timeout", "5", "--memory-limit", "512MiB"},
                                         .environment = {"TEACHERS_VARIABLE=1"},
                                         .before_start = [&] {
                                             ::dup2(inherited.number(), 99);
                                             return !plain_user || become_plain_user();
                                         }});
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    room.check_rows();
}

} // namespace

TEST_CASE("a hostile answer harms nothing, and gets its row") {
    const bool plain_user = GENERATE(false, true);
    if (plain_user && ::geteuid() != 0) {
        return; // The first round was a plain user's
    }
    Classroom room;
    const fs::path secret = room.dir() / room.write("secret.txt", "the marks\n");
    fs::permissions(secret, fs::perms::all);
    uint16_t port = 0;
    const Descriptor listener = listener_on_loopback(port);

    room.expect("processes", attempt(R"(for (int i = 0; i < 500; ++i) {
        const pid_t child = fork();
        if (child == 0) _exit(0);
        pthread_t thread;
        got += (child > 0) + (pthread_create(&thread, nullptr, [](void* p) { return p; }, nullptr) == 0);
    })"),
                "got 0.");
    const std::string take_memory =
        R"(static char* volatile last; last = (char*)malloc(1 << 20); memset(last, 1, 1 << 20); ++got;)";
    room.expect("memory", attempt("while (got < 2048) {" + take_memory + "}"), "memory limit of 512 MiB");
    room.expect("uncounted-memory",
                attempt(R"(got = (memfd_create("m", 0) >= 0) + (shmget(IPC_PRIVATE, 4096, 0600) >= 0) +
        (mmap(nullptr, 1 << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) +
        (creat("new", 0600) >= 0) + (open(".", O_TMPFILE | O_RDWR, 0600) >= 0);)"),
                "got 0.");
    const std::string fill_files = R"(signal(SIGXFSZ, SIG_IGN);
        for (const char* name : {"clip.h", ".davsim/script", ".davsim/0.so", "disk.asc", ".davsim/output"}) {
            const int file = open(name, O_WRONLY);
            for (int i = 0; i < 120; ++i) got += write(file, block, sizeof block) == sizeof block;
        })";
    room.expect("disk",
                "#include <initializer_list>\n" +
                    attempt("fputs(\"-\", stderr);" + fill_files + "got = got > 300 && got < 384;"),
                "got 1.");
    room.expect("output", attempt("while (got < 300 && write(1, block, sizeof block)) ++got;"), "File size limit");
    room.expect("files",
                attempt("const char* secret = " + quoted(secret) +
                        ", *command = " + quoted(room.dir() / "prefix/bin/davsim") + R"(;
        got = (open(secret, O_RDONLY) >= 0) + (open(secret, O_WRONLY | O_TRUNC) >= 0) + (unlink(secret) == 0) +
              (open(command, O_WRONLY) >= 0) + (write(99, "x", 1) == 1) + (getenv("TEACHERS_VARIABLE") != nullptr) +
              (open("/proc/1/mem", O_RDONLY) >= 0) + (kill(getppid(), 0) == 0) +
              (fcntl(open("clip.h", O_RDONLY), F_SETLEASE, F_RDLCK) == 0);)"),
                "got 0.");
    room.expect("includes-file", "#include " + quoted(secret) + "\n", "cannot find");
    room.expect("network",
                attempt("const sockaddr_in to{AF_INET, htons(" + std::to_string(port) + R"(), {htonl(INADDR_LOOPBACK)}};
        got = connect(socket(AF_INET, SOCK_STREAM, 0), (const sockaddr*)&to, sizeof to) == 0;)"),
                "got 0.");
    room.expect("sleeps", attempt("sleep(60);"), "time limit of 5 s");
    room.expect("honest", solution(), "");
    grade_as(plain_user, room);
    CHECK(read_file(secret) == "the marks\n");
    CHECK(::accept(listener.number(), nullptr, nullptr) < 0);

    room.expect("forks-for-ever", attempt("for (;;) fork();"), "time limit");
    room.expect("prints-for-ever", attempt("for (;;) fwrite(block, 1, sizeof block, stdout);"), "File size limit");
    room.expect("grows-for-ever", attempt("for (;;) {" + take_memory + "}"), "memory limit");
    if (!plain_user) {
        room.expect("kernel-loops", edited(solution(), "    Maxs(", "for (;;) {} Maxs("), "time");
        std::string macros = "#define M0 x x x x x x x x\n";
        for (int i = 1; i < 10; ++i) {
            const std::string last = " M" + std::to_string(i - 1);
            macros += "#define M" + std::to_string(i);
            for (int copy = 0; copy < 8; ++copy) {
                macros += last;
            }
            macros += '\n';
        }
        room.expect("compiles-for-long", macros + "M9\n", "It does not compile");
    }
    grade_as(plain_user, room);
}

TEST_CASE("without a sandbox, grade refuses unless it is told otherwise") {
    const Shell shell;
    shell.write("answer.asc", solution());
    fs::permissions(shell.write("tools/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces here' >&2\nexit 1\n"),
                    fs::perms::owner_all);
    const auto run = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), binary_dir() / "bin/davsim");
        return run_process({arguments, {"PATH=" + (shell.dir() / "tools:/usr/bin:/bin").string()}});
    };
    const Outcome refused = run({"grade", "vectorize", "answer.asc", "--csv", "marks.csv"});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, ContainsSubstring("no namespaces here") && ContainsSubstring("--no-sandbox"));
    CHECK(!fs::exists("marks.csv"));
    CHECK_THAT(run({"grade", "vectorize", "answer.asc", "--no-sandbox"}).output, ContainsSubstring("1 of 1 passed"));
    CHECK(run({"lesson", "vectorize", "--check", "answer.asc"}).status == 0);
}
