#include <algorithm>
#include <sstream>

#include "base/units.h"
#include "report/findings.h"
#include "report/json.h"
#include "report/terminal.h"
#include "support/golden.h"
#include "support/scratch.h"

using namespace davsim;
using namespace davsim::report;
using namespace davsim::results;

namespace {

constexpr Style plain_style{false};
constexpr Style colour_style{true};

Traffic traffic_in(double time_us, uint64_t bytes, double peak) {
    const double rate = static_cast<double>(bytes) * 1e6 / time_us;
    return {bytes, rate, peak, rate / peak};
}

/// Repeats a pattern of tenths, in which 'F' is a full slice.
TimelineRow row_of(CoreKind core, Pipe pipe, std::string_view pattern) {
    TimelineRow row{core, pipe, {}};
    for (unsigned slice = 0; slice < timeline_slices; ++slice) {
        const char cell = pattern[slice % pattern.size()];
        row.busy.push_back(cell == 'F' ? 1 : static_cast<float>(cell - '0') / 10);
    }
    return row;
}

LaunchFigures vector_launch() {
    return {
        .kernel = "add",
        .blocks = 8,
        .cores_used = 8,
        .instructions = 2560,
        .flops = 1'000'000,
        .time_us = 10,
        .cycles = 16'650,
        .overhead_us = 1,
        .bound = "memory",
        .bound_reason = "MTE2 is busy 75 % of the time.",
        .vector_cores =
            CoreFigures{
                8,
                48,
                7,
                8,
                9,
                {{Pipe::Scalar, 1, 0.125}, {Pipe::Vector, 2, 0.25}, {Pipe::Mte2, 6, 0.75}, {Pipe::Mte3, 4, 0.5}}},
        .overlap = 0.875,
        .l2 = {traffic_in(10, 6 * MiB, 6e12), 0.25, 1, 0.5},
        .dram = {traffic_in(10, 4 * MiB, 1.6e12), 3 * MiB, MiB},
        .paths = {{Memory::Global, Memory::Ub, traffic_in(10, 4 * MiB, 2e12)},
                  {Memory::Ub, Memory::Global, traffic_in(10, 2 * MiB, 1.25e12)}},
        .buffers = {{Memory::Ub, 96 * KiB, 192 * KiB}},
        .timeline = {3,
                     2,
                     6,
                     {row_of(CoreKind::Vector, Pipe::Scalar, "10000000"),
                      row_of(CoreKind::Vector, Pipe::Vector, "000000FF"),
                      row_of(CoreKind::Vector, Pipe::Mte2, "FFFFFF00"),
                      row_of(CoreKind::Vector, Pipe::Mte3, "5FFF5000")}},
    };
}

LaunchFigures mixed_launch() {
    return {
        .kernel = "matmul_with_an_activation<half, float, true>",
        .blocks = 24,
        .cores_used = 72,
        .instructions = 1'234'567,
        .flops = 500'000'000'000,
        .time_us = 2000,
        .cycles = 3'690'750,
        .overhead_us = 5,
        .bound = "compute",
        .bound_reason = "The Cube is busy 90 % of the time, and this reason is so long that it needs a second line.",
        .vector_cores =
            CoreFigures{
                48,
                48,
                1000,
                1500,
                1995,
                {{Pipe::Scalar, 15, 0.01}, {Pipe::Vector, 150, 0.1}, {Pipe::Mte2, 300, 0.2}, {Pipe::Mte3, 0, 0}}},
        .cube_cores = CoreFigures{24,
                                  24,
                                  1900,
                                  1900,
                                  1900,
                                  {{Pipe::Scalar, 380, 0.2},
                                   {Pipe::Cube, 1710, 0.9},
                                   {Pipe::Mte1, 950, 0.5},
                                   {Pipe::Mte2, 1900, 1},
                                   {Pipe::Mte3, 0, 0},
                                   {Pipe::Fixpipe, 190, 0.1}}},
        .overlap = 1,
        .l2 = {traffic_in(2000, 3 * GiB, 6e12), 0.96875, std::nullopt, 0.96875},
        .dram = {traffic_in(2000, 96 * MiB, 1.6e12), 96 * MiB, 0},
        .paths = {{Memory::Global, Memory::L1, traffic_in(2000, 3 * GiB, 10e12)},
                  {Memory::L1, Memory::L0A, traffic_in(2000, 4 * GiB, 10e12)},
                  {Memory::L1, Memory::FixBuffer, traffic_in(2000, 512, 1e12)}},
        .buffers = {{Memory::L1, 384 * KiB, 512 * KiB}, {Memory::L0C, 128 * KiB, 128 * KiB}},
        .timeline = {0,
                     100,
                     120,
                     {row_of(CoreKind::Cube, Pipe::Cube, "FFFFFFF2"), row_of(CoreKind::Cube, Pipe::Fixpipe, "00000008"),
                      row_of(CoreKind::Vector, Pipe::Vector, "80000000")}},
    };
}

/// Every figure that can be missing is.
LaunchFigures idle_launch() {
    return {.kernel = "idle",
            .blocks = 1,
            .cores_used = 1,
            .time_us = 0.5,
            .overhead_us = 0.5,
            .bound = "latency",
            .bound_reason = "The kernel does nothing.",
            .vector_cores = CoreFigures{1, 48, 0, 0, 0, {{Pipe::Scalar, 0, 0}}},
            .l2 = {traffic_in(0.5, 0, 6e12)},
            .dram = {traffic_in(0.5, 0, 1.6e12)}};
}

std::vector<Finding> some_findings() {
    return {
        {Fault::Leak, Severity::Warning, "a tensor is never freed", "", {{{"gone.asc", 7}, ""}}},
        {Fault::Race,
         Severity::Error,
         "V reads UB while MTE2 writes it",
         "set and wait for MTE2_V between them",
         {{{"k.asc", 3}, ""}, {{"k.asc", 2}, "the write"}},
         48'000},
        {Fault::Crash, Severity::Error, "the program was killed", "", {}},
    };
}

Run run_of(std::vector<LaunchFigures> launches) {
    return {.chip = "chip",
            .hardware = {{"name", "chip", std::string("chip")},
                         {"clock", "1850 MHz", 1.85e9},
                         {"l2.size", "192 MiB", int64_t{192 * MiB}},
                         {"l2.ways", "16", int64_t{16}}},
            .program_status = 0,
            .total_us = 2500,
            .launches = std::move(launches)};
}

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

TEST_CASE("one launch gives one screen") {
    test::check_golden("report/golden/vector.txt", terminal_text(run_of({vector_launch()}), plain_style));
    test::check_golden("report/golden/idle.txt", terminal_text(run_of({idle_launch()}), plain_style));
}

TEST_CASE("several launches give a table, and a screen for the longest") {
    const std::string text = terminal_text(run_of({vector_launch(), mixed_launch(), idle_launch()}), plain_style);
    test::check_golden("report/golden/launches.txt", text);
    CHECK(widest_line(text) <= 100);
}

TEST_CASE("a long table is cut, and says so") {
    std::vector<LaunchFigures> launches(999, idle_launch());
    launches.push_back(vector_launch());
    const std::string text = terminal_text(run_of(launches), plain_style);
    CHECK_THAT(text, ContainsSubstring("and 976 more") && ContainsSubstring("The longest is launch 1000"));
    CHECK(std::ranges::count(text, '\n') < 70);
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
    test::check_golden("report/golden/findings.txt", findings_text(some_findings(), plain_style));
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
    test::check_golden("report/golden/report.json", json_text(run));
}

TEST_CASE("the user's text stays text") {
    const test::Scratch scratch;
    const std::string odd = "\x1b[2J\"{}\xff";
    Run run = run_of({vector_launch(), vector_launch()});
    run.chip = run.launches[0].kernel = odd;
    run.findings = {{Fault::Crash, Severity::Error, odd, odd, {{{scratch.write(odd, odd), 1}, odd}, {{odd, 1}, odd}}}};
    const std::string text = terminal_text(run, plain_style) + findings_text(run.findings, plain_style);
    CHECK(text.find('\x1b') == std::string::npos);
    CHECK_THAT(json_text(run), ContainsSubstring("\"kernel\": \"\\u001b[2J\\\"{}\uFFFD\""));
}
