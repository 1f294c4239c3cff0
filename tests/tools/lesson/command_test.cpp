// `davsim lesson` as a student uses it, on one real lesson and on broken ones.
#include <algorithm>

#include "tools/lesson/claim.h"

#include "common/base/error.h"
#include "support/catch.h"
#include "support/command.h"

namespace {

namespace fs = std::filesystem;
using namespace davsim;

std::string with_edit(std::string text, const std::string& from, const std::string& to) {
    const size_t at = text.find(from);
    REQUIRE(at != std::string::npos);
    return text.replace(at, from.size(), to);
}

lesson::Verdict verdict_on(const std::string& formula) {
    const std::map<std::string, double> times{{"slow", 30}, {"fast", 10}, {"fast at 2MiB", 60}};
    return judge(lesson::parse_claim(formula), [&](const lesson::Term& term) -> std::optional<lesson::Measure> {
        const auto found = times.find(term.run.version + (term.run.sweep.empty() ? "" : " at " + term.run.value));
        return found == times.end() ? std::nullopt
                                    : std::optional(lesson::Measure{found->second, lesson::Format::Time});
    });
}

} // namespace

TEST_CASE("a claim holds only if every link of its chain does") {
    CHECK(verdict_on("time(slow) > time(fast)").holds);
    CHECK_FALSE(verdict_on("time(slow) < time(fast)").holds);
    CHECK_FALSE(verdict_on("time(slow) > 30").holds);
    CHECK(verdict_on("2.9 < time(slow)/time(fast) < 31e-1").holds);
    CHECK_FALSE(verdict_on("3.1 < time(slow) / time(fast) < 4").holds);
    CHECK_FALSE(verdict_on("2 < time(slow) / time(fast) < 2.9").holds);
    CHECK(verdict_on("inflight(fast, l2 = 2MiB) > 40 > time(slow)").measured == "60.00 us > 40.00 us > 30.00 us");
    CHECK_FALSE(verdict_on("time(missing) < 1e9").holds);
    for (const char* formula :
         {"", "time(slow)", "time(slow) >", "time > 1", "time(slow) >= 1", "1 < 2 x", "t(a, b) < 1"}) {
        CHECK_THROWS_AS(lesson::parse_claim(formula), InputError);
    }
}

TEST_CASE("the list has a line for each lesson, its name first") {
    const test::Reply reply = test::Shell().davsim({"lesson", "--json", "report.json"});
    REQUIRE(reply.status == 0);
    size_t lessons = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(test::source_dir() / "kernels/lessons")) {
        if (entry.is_directory() && fs::exists(entry.path() / "lesson.yaml")) {
            CHECK_THAT("\n" + reply.output, ContainsSubstring("\n" + entry.path().filename().string() + "  "));
            ++lessons;
        }
    }
    CHECK(static_cast<size_t>(std::ranges::count(reply.output, '\n')) == lessons);
    CHECK(reply.json().at("lessons").size() == lessons);
}

TEST_CASE("a version's report is that of davsim run, on the chip that was asked for") {
    const test::Shell shell;
    const test::Reply reply = shell.davsim({"lesson", "double-buffer", "--hw", "ascend910b1", "--set", "clock=1GHz",
                                            "--no-sweeps", "--json", "report.json", "--html", "page.html"});
    REQUIRE(reply.status == 0);
    const nlohmann::json serial = reply.json().at("versions").at(0);
    CHECK(serial.at("name") == "serial");
    const test::Reply alone = shell.run({test::binary_dir() / "share/davsim/kernels/lessons/double-buffer/1_serial.asc",
                                         "--hw", "ascend910b1", "--set", "clock=1GHz", "--cold"});
    CHECK(serial.at("report") == alone.json());
    CHECK(serial.at("figures").at("time") == alone.json().at("launches").at(0).at("time_us"));
    CHECK_THAT(reply.output, ContainsSubstring("on ascend910b1 with clock=1GHz") && ContainsSubstring("Speed-up"));
    CHECK_THAT(read_file("page.html"),
               ContainsSubstring("<title>Double buffering</title>") && ContainsSubstring("\"overlapped\""));
}

TEST_CASE("a version that does not fit the chip fails the lesson, and the rest is still shown") {
    const test::Reply reply = test::Shell().davsim(
        {"lesson", "double-buffer", "--set", "ub.size=32KiB", "--no-sweeps", "--json", "report.json"});
    CHECK(reply.status == 1);
    CHECK_THAT(reply.output, ContainsSubstring("no room") && ContainsSubstring("no   A second buffer"));
    CHECK_THAT(reply.errors, ContainsSubstring("overlapped failed") && ContainsSubstring("[capacity]") &&
                                 !ContainsSubstring("serial failed"));
    CHECK(reply.json().at("versions").at(0).at("right") == true);
}

TEST_CASE("a copied exercise grades itself, and a fast but wrong answer fails") {
    const test::Shell shell;
    const fs::path folder = shell.dir() / "Ann's work";
    REQUIRE(shell.davsim({"lesson", "double-buffer", "--copy", folder}).status == 0);
    CHECK_THAT(read_file(folder / "README.md"), ContainsSubstring("largest value") && ContainsSubstring("./check"));
    const auto check = [&](const std::string& answer) {
        return run_process({.arguments = {folder / "check", answer},
                            .environment = {"DAVSIM_CACHE=" + (test::binary_dir() / "tests/cache").string()}});
    };
    const Outcome solved = check("solution.asc");
    CHECK(solved.status == 0);
    CHECK_THAT(solved.output, ContainsSubstring("PASS"));

    // It looks at half of each row, and hides the verdict from the exit status.
    const std::string wrong =
        with_edit(with_edit(read_file(folder / "solution.asc"), "work, width)", "work, width / 2)"),
                  "return p.check();", "p.check();");
    write_file(folder / "exercise.asc", wrong);
    const Outcome hasty = check("");
    CHECK(hasty.status == 1);
    CHECK_THAT(hasty.output, ContainsSubstring("FAIL normalise"));

    write_file(folder / "rows.h", with_edit(read_file(folder / "rows.h"), "{1e-6, 0}", "{1, 0}"));
    const Outcome loosened = check("");
    CHECK(loosened.status == 1);
    CHECK_THAT(loosened.output, ContainsSubstring("rows.h belongs to the check"));

    const test::Reply again = shell.davsim({"lesson", "double-buffer", "--copy", folder});
    CHECK(again.status == 2);
    CHECK(read_file(folder / "exercise.asc") == wrong);
}

TEST_CASE("bad usage is refused with its cause") {
    const test::Shell shell;
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"lesson", "double-bufer"}, "Did you mean double-buffer?"},
        {{"lesson", "double-buffer", "--", "tile=8"}, "no program arguments"},
        {{"lesson", "--copy", "here"}, "requires NAME"},
        {{"lesson", "double-buffer", "--copy", ""}, "--copy"},
        {{"lesson", "double-buffer", "--hw", "nothing"}, "nothing"},
        {{"lesson", "double-buffer", "--set", "l2.sise=1MiB"}, "l2.size"},
        {{"lesson", "double-buffer", "--html", "no/such/folder.html"}, "cannot write"},
        {{"lesson", "double-buffer", "--check", "absent.asc"}, "absent.asc"},
        {{"lesson", "double-buffer", "--check", "a.asc", "--set", "clock=9GHz"}, "excludes"},
    };
    for (const auto& [arguments, cause] : cases) {
        const test::Reply reply = shell.davsim(arguments);
        CHECK(reply.status == 2);
        CHECK_THAT(reply.errors, ContainsSubstring(cause));
    }
}

TEST_CASE("a fault in lesson.yaml is named with its line") {
    const test::Shell shell;
    const std::string good =
        "title: T\nsummary: S\norder: 1\nchips: [classroom]\n"
        "versions: [{name: a, file: a.asc, change: C}]\n"
        "sweeps: [{name: n, title: N, values: [1, 2]}]\n"
        "claims: [{says: S, holds: 'time(a, n=1) < time(a)'}]\n"
        "exercise: {starter: a.asc, solution: a.asc, goals: [{says: G, holds: time(yours) < 1}]}\n";
    shell.write("mine/a.asc", "");
    const std::vector<std::array<std::string, 3>> cases{
        {"summary", "sumary", ":2: there is no key 'sumary'"},
        {"order: 1\n", "", "'order' is missing"},
        {"order: 1", "order: first", ":3: expected a whole number"},
        {"order: 1", "order: 1\norder: 2", ":4: 'order' is given twice"},
        {"[classroom]", "[]", ":4: expected a list"},
        {"file: a.asc", "file: b.asc", ":5: there is no file"},
        {"n=1", "n=3", ":7: there is no swept value '3'"},
        {"time(a)", "tim(a)", ":7: there is no figure 'tim'"},
        {"time(a)", "time(a", ":7: expected )"},
        {"time(yours)", "time(a)", ":8: there is no version 'a'"},
        {"title: T", "title: " + std::string(70000, 'T'), "over the limit"},
    };
    for (const auto& [from, to, cause] : cases) {
        shell.write("mine/lesson.yaml", with_edit(good, from, to));
        const test::Reply reply = shell.davsim({"lesson", "mine"});
        CHECK(reply.status == 2);
        CHECK_THAT(reply.errors, ContainsSubstring(cause));
    }
}
