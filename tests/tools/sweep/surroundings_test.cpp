// A sweep and what is around it: the user's files, the environment, and a terminal that pauses it.
#include <csignal>
#include <set>
#include <thread>

#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "common/base/units.h"
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;
namespace fs = std::filesystem;

namespace {

std::string errand() { return source_dir() / "tests/tools/sweep/fixtures/errand.asc"; }

Command davsim_in(const fs::path& directory, const Words& arguments, const Words& environment = {}) {
    return {.arguments = Words{binary_dir() / "bin/davsim"} + arguments,
            .environment = Words{"DAVSIM_CACHE=" + (binary_dir() / "tests/cache").string()} + environment,
            .directory = directory};
}

/// From home/project, with its results in out.
Command errand_sweep(const Words& arguments, const Words& environment = {}) {
    return davsim_in("home/project",
                     Words{"sweep", errand(), "-o", "../../out", "--vary", "clock=1GHz", "--"} + arguments,
                     environment);
}

void make_home(const Shell& shell, const fs::path& home = "home") {
    for (const char* file :
         {"up.txt", "shelf/s.txt", "project/a.txt", "project/data/b.txt", "project/data/deep/c.txt"}) {
        shell.write(home / file, std::string(file) + "\n");
    }
    fs::permissions(shell.write(home / "make.sh", "#!/bin/sh\necho made > \"$(dirname \"$0\")/up.txt\"\n"),
                    fs::perms::owner_all);
    fs::create_directory_symlink(fs::absolute(home / "shelf"), home / "project/shelf");
    fs::create_symlink("data/b.txt", home / "project/link");
}

/// With each one's contents, mode and time.
std::map<fs::path, std::string> files_below(const fs::path& directory) {
    std::map<fs::path, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
        files[entry] = (entry.is_regular_file() ? read_file(entry) : "") +
                       std::to_string(int(entry.status().permissions())) + " " +
                       std::to_string(entry.last_write_time().time_since_epoch().count());
    }
    return files;
}

/// As a container or a hardened cluster does.
bool forbid(uint32_t call) {
    std::array<sock_filter, 4> steps{
        {BPF_STMT(BPF_LD | BPF_ABS, offsetof(seccomp_data, nr)), BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1),
         BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{steps.size(), steps.data()};
    return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

} // namespace

TEST_CASE("tools in a sweep see what they would outside it, and change nothing of the user's") {
    const std::string script = GENERATE(
        "sed -i s/a/b/ a.txt link ../up.txt; mktemp XXXXXX >/dev/null; rm ??????",
        "echo 1 >> link; echo 2 > shelf/s.txt; echo 3 > \"$REAL/data/new\"; cat \"$REAL/data/new\"; rm \"$REAL/a.txt\"",
        "mv data moved; mkdir data; cat moved/deep/c.txt link; mv a.txt moved/b.txt; rmdir moved",
        "rm -r data; cat data/b.txt; mkdir -p data/deep; rm shelf; mkdir shelf; ls shelf; rm a.txt; : > a.txt",
        "cp -a data copy; tar cf - data | (cd copy && tar xf -); ln a.txt hard; echo 4 >> hard; ln -L link other; "
        "echo 5 >> other",
        "chmod -R go= .; touch -d 2001-01-01 a.txt; stat -c '%a %s %F' a.txt link data/b.txt; truncate -s 2 link",
        "../make.sh; cd shelf; echo 6 > ../up2.txt; cd -P ..; cat \"$(realpath up.txt)\"; cat none/../up.txt up.txt/");
    INFO(script);
    const Shell shell;
    make_home(shell);
    make_home(shell, "plain");
    const auto before = files_below("home");
    const std::string whole =
        "top=$PWD; " + script +
        "; cd \"$top/..\"; find . -printf '%p %y\\n' | sort; grep -r '' . | sort; echo end; exit 1";
    const Outcome plain = run_process({.arguments = {"sh", "-c", "exec 2>&1; " + whole},
                                       .environment = {"REAL=" + fs::absolute("plain/project").string()},
                                       .directory = "plain/project"});
    REQUIRE(has(plain.output, "./project d\n"));
    Command command = errand_sweep({"shell", whole}, {"REAL=" + fs::absolute("home/project").string()});
    command.before_start = [] { return forbid(SYS_unshare) && forbid(SYS_mount); };
    run_process(command);
    CHECK_THAT(read_file("out/davsim-logs/point-0.txt"), ContainsSubstring("\n\n" + plain.output));
    CHECK(files_below("home") == before);
}

TEST_CASE("a program's own system calls are private too") {
    const Shell shell;
    make_home(shell);
    const auto before = files_below("home");
    CHECK(run_process(errand_sweep({"odd", "a.txt"})).status == 0);
    CHECK(files_below("home") == before);
}

TEST_CASE("a directory that a program locks goes with the rest") {
    const Shell shell;
    make_home(shell);
    Command command = errand_sweep({"shell", "mkdir locked && touch locked/file && chmod 500 locked"});
    // Root then keeps to modes as others do.
    command.before_start = [] { return ::geteuid() != 0 || ::prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0; };
    CHECK(run_process(command).status == 0);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator("out")) {
        CHECK(entry.path().filename() != "locked");
    }
}

TEST_CASE("a private directory holds nothing for files that the program does not name") {
    const Shell shell;
    make_home(shell);
    const std::string wait = "touch " + fs::absolute("started").string() + "; until [ -e " +
                             fs::absolute("go").string() + " ]; do sleep 0.02; done";
    Process sweep(errand_sweep({"shell", "cat ../up.txt; " + wait}));
    while (!fs::exists("started") && !sweep.ends_within(std::chrono::milliseconds(10))) {
    }
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator("out")) {
        names.insert(entry.path().filename());
    }
    shell.write("go", "");
    CHECK(sweep.wait().status == 0);
    CHECK(names.contains("up.txt"));
    CHECK(!names.contains("make.sh"));
    CHECK(!names.contains("a.txt"));
}

TEST_CASE("where ptrace is forbidden a program reads but cannot write, and the sweep says so") {
    const Shell shell;
    make_home(shell);
    const auto before = files_below("home");
    Command command = errand_sweep({"shell", "sed -i s/a/b/ a.txt; echo 1 > new; rm ../up.txt; grep -q a.txt a.txt"});
    command.before_start = [] { return forbid(SYS_ptrace); };
    const Outcome first = run_process(command);
    CHECK(first.status == 0);
    CHECK_THAT(first.errors, ContainsSubstring("forbids ptrace"));
    CHECK(files_below("home") == before);
    CHECK_THAT(run_process(command).errors, ContainsSubstring("is not known, so the sweep starts afresh"));
}

TEST_CASE("a sweep starts afresh for what the program looked for, listed or reached through a link") {
    const auto [arguments, change, cause] = GENERATE(table<Words, std::string, std::string>({
        {{"file", "blocks.txt"}, "echo 9 > blocks.txt", "blocks.txt"},
        {{"file", "link"}, "ln -sf a.txt link", "link"},
        {{"file", "shelf/s.txt"}, "echo 9 > ../shelf/s.txt", "s.txt"},
        {{"shell", "ls data"}, "touch data/new", "data/."},
        {{"shell", "sed -i s/a/b/ a.txt"}, "echo > a.txt", "a.txt"},
    }));
    const Shell shell;
    make_home(shell);
    run_process(errand_sweep(arguments));
    shell.write("home/project/unrelated.txt", "");
    CHECK_THAT(run_process(errand_sweep(arguments)).errors, ContainsSubstring("resuming: 1 of 1"));
    run_process({.arguments = {"sh", "-c", change}, .directory = "home/project"});
    CHECK_THAT(run_process(errand_sweep(arguments)).errors, ContainsSubstring(cause + " has changed"));
}

TEST_CASE("a sweep starts afresh for a variable that the program or its script reads, and for no other") {
    const Words arguments =
        GENERATE(Words{"variable", "WANTED"}, Words{"shell", "sh script"}, Words{"shell", "test \"$WANTED\" != 0"});
    const Shell shell;
    shell.write("home/project/script", "test \"$WANTED\" != 0");
    const auto errors = [&](const Words& environment) {
        return run_process(errand_sweep(arguments, environment)).errors;
    };
    errors({"WINDOW_NUMBER=1"});
    CHECK_THAT(errors({"WINDOW_NUMBER=2"}), ContainsSubstring("resuming: 1 of 1"));
    CHECK_THAT(errors({"WANTED=0"}), ContainsSubstring("variable WANTED has changed"));
    CHECK(rows_in().at(0).at("status").starts_with("failed"));
    CHECK_THAT(errors({"WANTED=0"}), ContainsSubstring("resuming: 1 of 1"));
    CHECK_THAT(errors({"WANTED=5"}), ContainsSubstring("variable WANTED has changed"));
    CHECK_THAT(errors({}), ContainsSubstring("variable WANTED has changed"));
}

TEST_CASE("a sweep starts afresh for a new header that hides the one that it used") {
    const Shell shell;
    shell.write("k.asc", "#include \"n.h\"\n#include \"kernel_operator.h\"\n__global__ __vector__ void k() {}\n"
                         "int main() { k<<<WANTED, nullptr, nullptr>>>(); }\n");
    shell.write("include/n.h", "#define WANTED 1");
    const Words command{"sweep", "k.asc", "-I", "include", "-o", "out", "--vary", "clock=1GHz"};
    shell.davsim(command);
    const double few_us = std::stod(rows_in().at(0).at("time_us"));
    CHECK_THAT(shell.davsim(command).errors, ContainsSubstring("resuming"));
    shell.write("n.h", "#define WANTED 900");
    CHECK_THAT(shell.davsim(command).errors, ContainsSubstring("n.h has changed"));
    CHECK(std::stod(rows_in().at(0).at("time_us")) > few_us);
}

TEST_CASE("a sweep starts afresh for an operator's new source, its build options, and a variable that it reads") {
    const Shell shell;
    fs::copy(example("clamp"), "clamp", fs::copy_options::recursive);
    shell.write("clamp.yaml", read_file(example("clamp.yaml")));
    shell.write("clamp/op_kernel/CMakeLists.txt", "# none\n");
    const auto errors = [&](const Words& environment = {}) {
        const Words arguments{"sweep", "clamp.yaml", "-o", "out", "--param", "rows=2", "--vary", "clock=1GHz"};
        return run_process(davsim_in(".", arguments, environment)).errors;
    };
    errors();
    shell.write("clamp/op_host/notes.txt", "");
    CHECK_THAT(errors({"WANTED=1"}), ContainsSubstring("resuming"));
    shell.write("clamp/op_kernel/CMakeLists.txt", "# still none\n");
    CHECK_THAT(errors(), ContainsSubstring("CMakeLists.txt has changed"));
    shell.write("clamp/op_host/more.cpp", "#include <cstdlib>\nconst char* wanted = getenv(\"WANTED\");\n");
    CHECK_THAT(errors(), ContainsSubstring("** has changed"));
    CHECK_THAT(errors({"WANTED=1"}), ContainsSubstring("variable WANTED has changed"));
}

TEST_CASE("a pause does not count towards the time limit, and waiting does") {
    const Shell shell;
    fs::create_directory("work");
    const std::string go = fs::absolute("go");
    const Words start = GENERATE(Words{"run"}, Words{"sweep", "-o", "out", "--vary", "clock=1GHz"});
    const auto command = [&](const char* seconds) {
        return davsim_in("work", start + Words{errand(), "--timeout", seconds, "--", "wait", go});
    };
    Process process(command("3"));
    while (!fs::exists("go.started") && !process.ends_within(std::chrono::milliseconds(5))) {
    }
    process.send_signal(SIGSTOP);
    std::this_thread::sleep_for(std::chrono::milliseconds(5500));
    process.send_signal(SIGCONT);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    shell.write("go", "");
    const Outcome outcome = process.wait();
    INFO(outcome.errors);
    CHECK(outcome.status == 0);

    fs::remove("go");
    CHECK_THAT(run_process(command("0.5")).errors, ContainsSubstring("the time limit of 0.5 s ran out"));
}

TEST_CASE("a failed point's log keeps both ends of a flood") {
    const Shell shell;
    make_home(shell);
    run_process(errand_sweep({"shell", "echo first; yes | head -c 20971520; echo last; exit 1"}));
    const std::string log = read_file("out/davsim-logs/point-0.txt");
    CHECK(log.size() < 65 * KiB);
    CHECK((has(log, "first\ny\n") && has(log, "left out 19.94 MiB") && has(log, "y\nlast\n") && has(log, "status 7")));
}

TEST_CASE("a sweep replaces and removes only what a sweep wrote") {
    const Shell shell;
    const auto sweep = [&](const char* clock) {
        return shell.davsim({"sweep", steered(), "-o", "out", "--vary", std::string("clock=") + clock});
    };
    const auto check_refusal = [&](const std::string& file, const std::string& text) {
        shell.write(file, text);
        const Reply reply = sweep("3GHz");
        CHECK(reply.status == 2);
        CHECK_THAT(reply.errors, ContainsSubstring(file + " is not as a sweep wrote it"));
        CHECK(read_file(file) == text);
        fs::remove(file);
    };
    check_refusal("out/results.csv", "point,height\n1,2\n");
    check_refusal("out/report.html", "<!DOCTYPE html><title>Sweep of the attic</title>");
    CHECK(fs::is_empty("out"));

    REQUIRE(sweep("1GHz").status == 0);
    shell.write("out/davsim-logs/notes.txt", "mine");
    CHECK(has(sweep("2GHz").errors, "afresh"));
    CHECK(read_file("out/davsim-logs/notes.txt") == "mine");
    fs::remove_all("out/.davsim-sweep");
    CHECK(sweep("1GHz").status == 0);
    check_refusal("out/results.csv", "remark," + read_file("out/results.csv"));
}

TEST_CASE("a directory of the first release is swept again") {
    const Shell shell;
    fs::copy(source_dir() / "tests/tools/sweep/fixtures/first_release", "out", fs::copy_options::recursive);
    const std::string table = read_file("out/results.csv");
    const std::string page = read_file("out/report.html");
    const Reply reply = shell.davsim({"sweep", steered(), "-o", "out", "--vary", "clock=1GHz"});
    CHECK(reply.status == 0);
    CHECK_THAT(reply.errors, ContainsSubstring("davsim has changed, so the sweep starts afresh; the last results move "
                                               "to out/.davsim-sweep/earlier"));
    CHECK(read_file("out/.davsim-sweep/earlier/results.csv") == table);
    CHECK(read_file("out/.davsim-sweep/earlier/report.html") == page);
    CHECK(read_file("out/results.csv").starts_with(table.substr(0, table.find('\n')) + ","));
    CHECK(rows_in().size() == 1);
}
