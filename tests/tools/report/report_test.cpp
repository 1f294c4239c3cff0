#include <algorithm>
#include <sstream>

#include "common/base/error.h"
#include "support/golden.h"
#include "support/scratch.h"
#include "tools/report/comparison_output.h"
#include "tools/report/findings.h"
#include "tools/report/json.h"
#include "tools/report/samples.h"
#include "tools/report/terminal.h"

using namespace davsim;
using namespace davsim::report;
using namespace davsim::results;
using namespace davsim::test;

namespace {

constexpr Style plain_style{false};
constexpr Style colour_style{true};

std::string without_colour(std::string text) {
    for (size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;) {
        text.erase(at, text.find('m', at) + 1 - at);
    }
    return text;
}

size_t widest_line(const std::string& text) {
    size_t widest = 0;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
        widest = std::max<size_t>(widest, std::ranges::count_if(line, starts_character));
    }
    return widest;
}

} // namespace

std::string table_of(const std::vector<NamedReport>& reports, Style style) {
    return comparison_text(compare(reports), style);
}

TEST_CASE("one launch gives one screen") {
    test::check_golden("tools/report/golden/vector.txt", terminal_text(run_of({vector_launch()}), plain_style));
    test::check_golden("tools/report/golden/idle.txt", terminal_text(run_of({idle_launch()}), plain_style));
}

TEST_CASE("launches that overlap name each other, and a comparison counts their common time once") {
    CHECK_THAT(terminal_text(side_by_side(), plain_style), ContainsSubstring("launch 2. Alone it takes 4"));
    const std::string json = json_text(side_by_side());
    CHECK_THAT(table_of(std::vector<NamedReport>{{"a", json}, {"b", json}}, plain_style),
               ContainsSubstring(" 7.000 us"));
}

TEST_CASE("several launches give a table, and a screen for the longest") {
    const std::string text = terminal_text(run_of({vector_launch(), mixed_launch(), idle_launch()}), plain_style);
    test::check_golden("tools/report/golden/launches.txt", text);
    CHECK(widest_line(text) <= 100);
}

TEST_CASE("a long table is cut, and says so") {
    std::vector<LaunchFigures> launches(999, idle_launch());
    launches.push_back(vector_launch());
    const std::string text = terminal_text(run_of(launches), plain_style);
    CHECK_THAT(text, ContainsSubstring("and 976 more") && ContainsSubstring("The longest is launch 1000"));
    CHECK(std::ranges::count(text, '\n') < 95);
}

TEST_CASE("advice for the host is shown only to a program with several launches") {
    CHECK_THAT(terminal_text(run_of({vector_launch()}), plain_style), !ContainsSubstring("host-transfer"));
    CHECK_THAT(terminal_text(run_of({idle_launch(), idle_launch()}), plain_style), ContainsSubstring("main.cpp:9"));
    CHECK_THAT(json_text(run_of({vector_launch()})), ContainsSubstring("host-transfer"));
}

TEST_CASE("the critical path is shown by cause where no line is known") {
    LaunchFigures launch = vector_launch();
    launch.explanation.advice.clear();
    for (LineTime& line : launch.explanation.critical_path.lines) {
        line.source = {};
    }
    CHECK_THAT(terminal_text(run_of({launch}), plain_style),
               ContainsSubstring("25 %   2.500 us  Vector work\n") && ContainsSubstring("none: no rule"));
    Run unadvised = run_of({launch});
    unadvised.advice_sought = false;
    CHECK_THAT(terminal_text(unadvised, plain_style), !ContainsSubstring("Advice"));
}

TEST_CASE("cores that were sampled at different times each have their window") {
    LaunchFigures launch = mixed_launch();
    launch.timelines[1].begin_us = 110;
    CHECK_THAT(terminal_text(run_of({launch}), plain_style),
               ContainsSubstring("Cube core 0, from 100.0 us") && ContainsSubstring("Vector core 1, from 110.0 us"));
}

TEST_CASE("a program that ends without a launch is told so") {
    Run run = run_of({});
    CHECK_THAT(terminal_text(run, plain_style), ContainsSubstring("launched no kernel"));
    run.program_status.reset(); // Its first launch crashed
    CHECK(terminal_text(run, plain_style).empty());
}

TEST_CASE("findings read like a compiler's, errors first") {
    const test::Scratch scratch;
    scratch.write("k.asc", "// A kernel\r\n    DataCopy(x, xGm, 64);\r\n\tAdd(y, x, x, 64);");
    test::check_golden("tools/report/golden/findings.txt", findings_text(some_findings(), plain_style));
    CHECK(findings_text({}, plain_style).empty());
}

TEST_CASE("colour changes nothing else") {
    const Run run = run_of({vector_launch(), mixed_launch()});
    const std::string screen = terminal_text(run, colour_style);
    CHECK(screen != without_colour(screen));
    CHECK(without_colour(screen) == terminal_text(run, plain_style));
    CHECK(without_colour(findings_text(some_findings(), colour_style)) == findings_text(some_findings(), plain_style));
}

TEST_CASE("the JSON has every figure, and null for those that do not apply") {
    Run run = run_of({vector_launch(), mixed_launch(), idle_launch()});
    run.findings = some_findings();
    run.program_status.reset();
    test::check_golden("tools/report/golden/report.json", json_text(run));
}

TEST_CASE("the user's text stays text") {
    const test::Scratch scratch;
    const std::string odd = "\x1b[2J\"{}\xff";
    Run run = run_of({vector_launch(), vector_launch()});
    run.chip = run.launches[0].kernel = odd;
    run.launches[0].explanation.critical_path.lines[0].source.file = odd;
    run.advice = {{"host-transfer", odd, odd, 2, false, {{odd, 1}}}};
    run.findings = {{Fault::Crash, Severity::Error, odd, odd, {{{scratch.write(odd, odd), 1}, odd}, {{odd, 1}, odd}}}};
    const std::string text = terminal_text(run, plain_style) + findings_text(run.findings, plain_style);
    CHECK(text.find('\x1b') == std::string::npos);
    CHECK_THAT(json_text(run), ContainsSubstring("\"kernel\": \"\\u001b[2J\\\"{}\uFFFD\""));
}

TEST_CASE("no control character is printable, and all other characters are") {
    CHECK(printable("\x1b\x7f\u0080\u009B2J\u009F") == "????2J?");
    const std::string plain = "\t\n\u00A0\u00B5\u00DB\u4E00";
    CHECK(printable(plain) == plain);
}

TEST_CASE("a finding quotes no device, which has no last line") {
    const Finding finding{Fault::Crash, Severity::Error, "it fails", "", {{{"/dev/zero", 2}}}};
    CHECK(findings_text({finding}, plain_style) == "/dev/zero:2: error: it fails [crash]\n\ndavsim found 1 error.\n");
}

TEST_CASE("a long line is quoted up to the end of a character") {
    const test::Scratch scratch;
    const std::string start(159, 'x');
    const Finding finding{
        Fault::Crash, Severity::Error, "it fails", "", {{{scratch.write("k.asc", start + "搬运"), 1}}}};
    CHECK_THAT(findings_text({finding}, plain_style), ContainsSubstring(start + "\n"));
}

TEST_CASE("the compute use of a unified core counts its Vector unit") {
    LaunchFigures launch = mixed_launch();
    launch.vector_cores.reset();
    launch.cube_cores->used = launch.cube_cores->available;
    launch.cube_cores->pipes = {{Pipe::Cube, launch.time_us / 4}, {Pipe::Vector, launch.time_us / 2}};
    CHECK(compare({{"a", json_text(run_of({launch}))}}).versions[0].compute.value() == 0.5);
}

TEST_CASE("a Chinese character takes two columns of a table") {
    CHECK(aligned({{"基线", "1"}, {"naïve", "22"}}, 1) == std::vector<std::string>{"基线    1", "naïve  22"});
}

TEST_CASE("a comparison has a row for each version, whatever became of it") {
    Run racy = run_of({vector_launch()});
    racy.findings = some_findings();
    Run wrong = run_of({vector_launch()});
    wrong.program_status = 3;
    Run skipped = wrong;
    skipped.values_skipped = true;
    skipped.launches[0].time_us = 4;
    Run hung = run_of({});
    hung.program_status.reset();
    const std::vector<NamedReport> reports{{"racy", json_text(racy)},
                                           {"naïve", json_text(run_of({vector_launch()}))},
                                           {"skipped", json_text(skipped)},
                                           {"twice", json_text(run_of({vector_launch(), vector_launch()}))},
                                           {"mixed", json_text(run_of({mixed_launch(), vector_launch()}))},
                                           {"idle\x1b", json_text(run_of({idle_launch()}))},
                                           {"wrong", json_text(wrong)},
                                           {"hung", json_text(hung)}};
    check_golden("tools/report/golden/comparison.txt", table_of(reports, plain_style));
    CHECK(without_colour(table_of(reports, colour_style)) == table_of(reports, plain_style));
}

TEST_CASE("a comparison reads reports of earlier and later versions, as an editor may have saved them") {
    const std::string now = json_text(run_of({vector_launch(), mixed_launch(), idle_launch()}));
    const std::string table = table_of({{"a", now}}, plain_style);
    std::string later = now;
    later.replace(later.find("\"format\": 1"), 11, "\"format\": 2,\r\n\"energy\": [{}]");
    CHECK(table_of({{"a", "\xEF\xBB\xBF" + later}}, plain_style) == table);

    const std::string first = read_file(source_dir() / "tests/tools/report/fixtures/first_release.json");
    CHECK_THAT(table_of({{"a", first}}, plain_style),
               ContainsSubstring("2.010 ms") && ContainsSubstring("failed: race, 3 launches"));
}

TEST_CASE("a comparison names a file that is not a report") {
    const std::string report = json_text(run_of({vector_launch()}));
    const std::string text =
        GENERATE_COPY(as<std::string>(), "", "PASS\x1b", "[1]", "7", R"({"cases": []})",
                      R"({"format": 1, "launches": [7]})", report.substr(0, 900), std::string(1'000'000, '['));
    CHECK_THROWS_AS(table_of({{"b", text}}, plain_style), InputError);
    CHECK_THROWS_WITH(table_of({{"a", report}, {"b.json", text}}, plain_style),
                      ContainsSubstring("b.json is not a report") && !ContainsSubstring("PASS"));
}

TEST_CASE("a long kernel name loses its namespaces, and then its deepest arguments") {
    const std::string name = "lib::run<lib::tile::Copy<lib::Shape<128, 256>, half>, 2>";
    CHECK(davsim::report::abridged(name, 100) == name);
    CHECK(davsim::report::abridged(name, 40) == "run<Copy<Shape<128, 256>, half>, 2>");
    CHECK(davsim::report::abridged(name, 30) == "run<Copy<Shape<...>, half>, 2>");
    CHECK(davsim::report::abridged(name, 1) == "run<...>");
}
