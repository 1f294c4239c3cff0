// The pages of the examples say what the terminal and the JSON say.
#include <set>

#include "common/base/units.h"
#include "support/chains.h"
#include "support/command.h"
#include "tools/report/shown_page.h"

namespace davsim::test {
namespace {

/// Runs it, and opens its page.
Reply show_run(const Shell& shell, Page& page, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"--html", "run.html"});
    Reply reply = shell.run(arguments);
    REQUIRE(reply.status == 0);
    page.open("run.html");
    return reply;
}

std::string rate_of(const nlohmann::json& traffic) { return format_si(traffic.at("bytes_per_second"), "B/s"); }

/// The texts of drawings that are under 11 px as they are shown, or that run into another.
std::vector<std::string> illegible_labels(Page& page) {
    return page.browser.evaluate(R"({
        const labels = [...document.querySelectorAll("svg text")].map((text) => ({text, box: text.getBoundingClientRect()}));
        const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
        const size = (text) => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a;
        labels.filter(({text, box}) => size(text) < 11 || labels.some((other) => meet(box, other.box)))
            .map(({text}) => text.textContent)
    })");
}

void check_add(const Shell& shell, Page& page) {
    const Reply reply = show_run(shell, page, {example("add.asc"), "-D", "BUFFERS=1"});
    const nlohmann::json launch = reply.json().at("launches").at(0);
    const auto has_rate = ContainsSubstring(rate_of(launch.at("l2")));
    const auto has_flops = ContainsSubstring(format_si(launch.at("flops_per_second"), "FLOPS"));
    CHECK_THAT(reply.output, has_rate && has_flops);
    CHECK_THAT(page.text_of(".tiles"), has_rate && has_flops);
    CHECK_THAT(page.of(".hierarchy", "textContent"), has_rate);
    CHECK_THAT(page.card("Roofline"), has_flops);
    CHECK_THAT(shell.davsim({"compare", shell.write("a.json", reply.json_text), "a.json"}).output, has_flops);

    CHECK_THAT(page.text_of("header"), ContainsSubstring("-D BUFFERS=1"));
    CHECK_THAT(page.browser.evaluate(R"({
        const schedule = unpackSchedule(davsim.data.schedules[0]);
        schedule.groups[0].tracks.flatMap((track) => track.stallCauses.map((_, index) =>
            accountLines(stallAccount(schedule, track, index), () => "").map((line) => line?.textContent ?? line))).join("\n")
    })"),
               ContainsSubstring("Scalar waits for room in Vector's queue") &&
                   ContainsSubstring("MTE2 waits for a flag from Vector") &&
                   ContainsSubstring("Set by: SetFlag at  xQueue.FreeTensor(x);,Waits on: Add"));
}

void check_launch_file(const Shell& shell, Page& page) {
    show_run(shell, page, {example("scale.yaml"), "--param", "tile=2048", "--set", "l2.size=96MiB", "--cold"});
    CHECK_THAT(page.text_of("header"), ContainsSubstring("--param tile=2048\n--set l2.size=96MiB\n--cold"));
    CHECK_THAT(page.card("Source"), ContainsSubstring("blocks: 8"));
}

void check_attention(const Shell& shell, Page& page) {
    const Reply reply = show_run(shell, page, {example("flash_attention.asc")});
    const nlohmann::json buffers = reply.json().at("launches").at(0).at("buffers");
    std::string names;
    std::set<int> lines;
    for (const nlohmann::json& variable : buffers.at("ub").at("variables")) {
        names += variable.at("name").get<std::string>() + " ";
        lines.insert(variable.at("line").get<int>());
    }
    CHECK(names == "scores weights product output narrowOutput maximum sum partial corrections spread ");
    CHECK(lines.size() == 10);
    CHECK(buffers.at("l1").at("variables").at(1).at("name") == "bL1");
    CHECK(page.browser.evaluate(
              "new Set([...document.querySelector('.map').children].map((i) => i.style.background)).size") == 10);
    CHECK(illegible_labels(page).empty());

    CHECK(reply.json().at("bound") == "host link");
    CHECK_THAT(page.card("The whole program"),
               ContainsSubstring("goes to allocation") && !ContainsSubstring("by the host link"));
}

void check_zero_copy(const Shell& shell, Page& page) {
    const Reply reply = show_run(shell, page, {source_dir() / "kernels/lessons/host-transfer/3_zero_copy.asc"});
    CHECK(page.of("[aria-label='Roofline']", "querySelectorAll('.dot').length") >= 1);
    CHECK_THAT(page.card("Roofline"), ContainsSubstring("host link"));
    const nlohmann::json ub = reply.json().at("launches").at(0).at("buffers").at("ub");
    uint64_t bytes = 0;
    for (const nlohmann::json& variable : ub.at("variables")) {
        bytes += variable.at("bytes").get<uint64_t>();
    }
    CHECK(bytes == ub.at("used_bytes"));
    CHECK(page.browser.evaluate("document.querySelectorAll('.map').length") == 1);
}

void check_threads(const Shell& shell, Page& page) {
    const Reply reply = show_run(shell, page, {source_dir() / "kernels/simt/transpose.yaml", "--hw", "ascend950pr"});
    const nlohmann::json launch = reply.json().at("launches").at(0);
    const nlohmann::json& simt = launch.at("simt");
    CHECK_THAT(page.text_of(".tiles"), ContainsSubstring(rate_of(launch.at("l2"))));
    CHECK(simt.at("loads").at("bytes") >= launch.at("tensors").at(0).at("read_bytes"));
    for (const char* way : {"loads", "stores"}) {
        CHECK_THAT(page.of(".hierarchy", "textContent"), ContainsSubstring(rate_of(simt.at(way))));
        CHECK_THAT(reply.output, ContainsSubstring(rate_of(simt.at(way))));
    }
    const int dark = page.count_of("'#1b2433'");
    page.browser.click_on(fmt::format("[data-line='{}']", simt.at("lines").back().at("line").get<int>()));
    CHECK(page.count_of("'#1b2433'") > dark + 500);
    CHECK(illegible_labels(page).empty());
}

void check_registers(const Shell& shell, Page& page) {
    const Reply reply = show_run(shell, page, {source_dir() / "kernels/registers/softmax.asc", "--hw", "ascend950pr"});
    const nlohmann::json registers = reply.json().at("launches").at(0).at("registers");
    const std::string card = page.card("Vector functions");
    CHECK_THAT(card, ContainsSubstring(fmt::format("at {:.2f} instructions a cycle",
                                                   registers.at("instructions_per_cycle").get<double>())));
    for (const nlohmann::json& line : registers.at("lines")) {
        CHECK_THAT(card, ContainsSubstring(fmt::format("softmax.asc:{}", line.at("line").get<int>())));
    }
}

void check_library(const Shell& shell, Page& page) {
    const Reply reply = show_run(shell, page, library_user("noinline", {}));
    CHECK_THAT(page.card("Critical path"), ContainsSubstring("in toolbox.h:26 › toolbox.h:17"));
    CHECK(page.browser.evaluate("kernelName(`lib::run<lib::Plan<${'lib::Shape<1, 2>, '.repeat(9)}int> >`)") ==
          "run<Plan<…>>");
    double share = 0;
    const nlohmann::json lines = reply.json().at("launches").at(0).at("critical_path").at("lines");
    for (const nlohmann::json& line : lines) {
        share += line.at("line") == 7 && line.contains("calls") ? line.at("share").get<double>() : 0;
    }
    page.browser.click_on("[aria-label='Critical path'] .chain a");
    CHECK_THAT(page.text_of(".chosen"), ContainsSubstring("// second") && ContainsSubstring(format_percent(share)));
    page.browser.click_on("[aria-label='Critical path'] .calls a:last-child");
    CHECK_THAT(page.text_of(".chosen"), ContainsSubstring("DataCopy("));
}

TEST_CASE("the pages of the examples agree with their reports, on a small screen") {
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    const Shell shell;
    Page page(*program);
    page.browser.resize(1024, 768);
    check_add(shell, page);
    check_launch_file(shell, page);
    check_attention(shell, page);
    check_zero_copy(shell, page);
    check_threads(shell, page);
    check_registers(shell, page);
    check_library(shell, page);
    CHECK(page.browser.complaints().empty());
}

} // namespace
} // namespace davsim::test
