// `davsim grade` on folders as a course's site exports them, and on lessons that a teacher writes.
#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/grade/classroom.h"

namespace {

namespace fs = std::filesystem;
using namespace davsim;
using namespace davsim::test;

/// The vectorize lesson, in the folder "mine".
void copy_lesson() { fs::copy(lesson_file("vectorize"), "mine"); }

void edit_file(const fs::path& file, const std::string& from, const std::string& to) {
    write_file(file, edited(read_file(file), from, to));
}

} // namespace

TEST_CASE("each answer of an untidy export has one row, and its text stays text") {
    const Shell shell;
    shell.write("作业 1/张 三_101/练习 (1).ASC",
                "\xEF\xBB\xBF// \xD5\xC5\xC8\xFD\r\n" + replaced(solution(), "\n", "\r\n"));
    shell.write("作业 1/__MACOSX/张 三_101/._练习 (1).ASC", std::string("\0\5\26\7", 4));
    shell.write("作业 1/.DS_Store", "");
    shell.write("作业 1/carol.zip", "PK");
    shell.write("作业 1/\xC0\xEE\x1B[2J.asc", "#error \xC0\xEE \x1B]0;title\x07 \xC2\x9B, \"so\"\n");
    REQUIRE(shell.davsim({"lesson", "vectorize", "--copy", "作业 1/ann"}).status == 0);
    shell.write("作业 1/bob/main.cpp", "#include \"my kernel.h\"\n");
    shell.write("作业 1/bob/my kernel.h", solution());
    shell.write("=1+1.asc", "");

    const Reply reply = shell.davsim({"grade", "vectorize", "作业 1", "=1+1.asc", "./=1+1.asc", "--csv", "marks.csv"});
    REQUIRE(reply.status == 0);
    CHECK_THAT(reply.errors, ContainsSubstring("carol.zip") && !ContainsSubstring("README"));
    const std::string csv = read_file("marks.csv");
    const std::map<std::string, Row> rows = rows_of(csv);
    INFO(csv);
    REQUIRE(rows.size() == 5);
    CHECK(rows.at("作业 1/张 三_101/练习 (1).ASC").passed);
    CHECK(rows.at("作业 1/bob/main.cpp").passed);
    CHECK_THAT(rows.at("作业 1/ann/exercise.asc").reason,
               ContainsSubstring("Kernel time: yours is") && ContainsSubstring("yours is just as fast"));
    CHECK_THAT(rows.at("作业 1/\\xC0\\xEE\\x1B[2J.asc").reason, ContainsSubstring("not compile: exercise.asc:1"));
    CHECK_THAT(rows.at("'=1+1.asc").reason, ContainsSubstring("no main"));
    CHECK((csv + reply.output).find_first_of("\x1B\x07\x9B\xC0") == std::string::npos);
    CHECK_THAT(reply.output, ContainsSubstring("2 of 5 passed"));
}

TEST_CASE("bad usage of grade is refused with its cause") {
    const Shell shell;
    shell.write("a.asc", "kept");
    shell.write("empty/notes.txt", "");
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"grade", "vectorize"}, "PATH is required"},
        {{"grade", "vectorise", "a.asc"}, "Did you mean vectorize?"},
        {{"grade", "vectorize", "absent"}, "no file or folder absent"},
        {{"grade", "vectorize", "empty"}, "no answer"},
        {{"grade", "vectorize", "a.asc", "--csv", "a.asc"}, "it is an input"},
        {{"grade", "vectorize", "a.asc", "--csv", "no/such.csv"}, "cannot write"},
        {{"grade", "vectorize", "a.asc", "--timeout", "0"}, "above 0"},
        {{"grade", "vectorize", "a.asc", "--seed", "0"}, "--seed"},
        {{"lesson", "vectorize", "--no-solution"}, "requires --copy"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Reply reply = shell.davsim(arguments);
        CHECK(reply.status == 2);
        CHECK_THAT(reply.errors, ContainsSubstring(cause));
    }
    CHECK(read_file("a.asc") == "kept");
}

TEST_CASE("a teacher's lesson goes out without its solution, and still checks an answer") {
    const Shell shell;
    copy_lesson();
    edit_file("mine/lesson.yaml", "[cores.count=1]", "[cores.count=1, l2.size=8 MiB]");
    REQUIRE(shell.davsim({"lesson", "mine", "--copy", "handout", "--no-solution"}).status == 0);
    CHECK_THAT(read_file("handout/README.md"), ContainsSubstring("--set 'l2.size=8 MiB'"));
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator("handout")) {
        const std::string text = entry.is_directory() ? "" : read_file(entry);
        CHECK_THAT(text, !ContainsSubstring("Maxs(x, x") && !ContainsSubstring("solution"));
    }
    edit_file("mine/lesson.yaml", "time(starter) / time(yours)", "time(solution) / time(yours)");
    CHECK_THAT(shell.davsim({"lesson", "mine", "--copy", "other", "--no-solution"}).errors,
               ContainsSubstring("a goal compares with the solution"));
    fs::remove_all("mine");
    shell.write("handout/exercise.asc", solution());
    CHECK(run_process({{"handout/check"}}).status == 0);
}

TEST_CASE("a teacher's lesson may have a chip of its own, a blank starter and goals of any form") {
    const Shell shell;
    copy_lesson();
    shell.write("slow.yaml", "extends: classroom\nname: slow\nclock: 100 MHz\n");
    edit_file("mine/lesson.yaml", "[classroom,", "[slow.yaml,");
    edit_file("mine/starter.asc", "DataCopy(yGm, x, length);", "");
    edit_file("mine/lesson.yaml", "time(starter) / time(yours) > 80",
              "0.999 < time(yours) / time(solution) < 1.001\n"
              "    - {says: Few, holds: 2 > instructions(yours)}\n"
              "    - {says: Odd, holds: vector(yours) / scalar(yours) < 0}");
    const Reply reply = shell.davsim({"lesson", "mine", "--check", "mine/solution.asc", "--json", "report.json"});
    INFO(reply.output << reply.errors);
    REQUIRE(reply.status == 1);
    const nlohmann::json goals = reply.json().at("goals");
    CHECK(goals.at(0).at("holds") == true);
    const Reply alone = shell.run({"mine/solution.asc", "--hw", "slow.yaml", "--set", "cores.count=1"});
    const nlohmann::json launch = alone.json().at("launches").at(0);
    CHECK_THAT(goals.at(0).at("explanation"),
               ContainsSubstring("yours is " + format_time(launch.at("time_us")) + ", and must be over") &&
                   ContainsSubstring("must be under"));
    CHECK(goals.at(1).at("explanation") ==
          "Instructions: yours is " + launch.at("instructions").dump() + ", and must be under 2.");
    CHECK_THAT(goals.at(2).at("explanation"), ContainsSubstring("divided by Scalar busy of yours"));
}

TEST_CASE("a lesson that can have no fresh inputs is checked with a note, and not graded") {
    const Shell shell;
    copy_lesson();
    std::string cause;
    SECTION("its inputs are fixed") {
        edit_file("mine/clip.h", "davsim::host::random<float>(size_t{pixels} * channels, 1, -4, 8)",
                  "std::vector<float>(size_t{pixels} * channels, 2)");
        edit_file("mine/clip.h", "davsim::host::random<float>(channels, 2, 0.5, 2)", "std::vector<float>(channels, 2)");
        cause = "host::random";
    }
    SECTION("a kernel's argument is random") {
        edit_file("mine/clip.h", "    davsim::host::Device device;",
                  "float limit = davsim::host::random<float>(1, 3, 2, 6)[0]; davsim::host::Device device;");
        edit_file("mine/clip.h", "value > LIMIT ? LIMIT", "value > limit ? limit");
        for (const char* file : {"mine/starter.asc", "mine/solution.asc"}) {
            edit_file(file, "uint32_t channels) {", "uint32_t channels, float LIMIT) {");
            edit_file(file, "p.channels);", "p.channels, p.limit);");
        }
        edit_file("mine/lesson.yaml", "> 80", "> 20");
        cause = "depends";
    }
    const Reply checked = shell.davsim({"lesson", "mine", "--check", "mine/solution.asc", "--json", "report.json"});
    INFO(checked.output << checked.errors);
    REQUIRE(checked.status == 0);
    CHECK_THAT(checked.json().at("notes").at(0), ContainsSubstring("can be fooled") && ContainsSubstring(cause));
    const Reply graded = shell.davsim({"grade", "mine", "mine/solution.asc"});
    CHECK(graded.status == 2);
    CHECK_THAT(graded.errors, ContainsSubstring(cause));
}
