// The page of a run, in a real browser.
#include <fmt/core.h>

#include "common/base/units.h"
#include "common/results/schedule.h"
#include "support/browser.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "tools/report/html.h"
#include "tools/report/samples.h"

namespace davsim::test {
namespace {

using nlohmann::json;

constexpr std::string_view hostile =
    "</script><!--<script>window.injected=1</script><img src=x onerror=injected=1>&lt;";

json data_of(const std::string& page) {
    const size_t begin = page.find('>', page.find("id=\"davsim-data\"")) + 1;
    return json::parse(page.substr(begin, page.find("</script>", begin) - begin));
}

class Page {
public:
    explicit Page(const std::filesystem::path& program) : browser(program, "profile") {}

    void show(const results::Run& run) {
        const std::string name = fmt::format("page{}.html", ++shown_);
        write_file(name, report::html_text(run));
        browser.open(name);
        CHECK(browser.evaluate("document.body.dataset.state") == "ready");
        CHECK_THAT(text_of("main"),
                   !ContainsSubstring("NaN") && !ContainsSubstring("undefined") && !ContainsSubstring("null"));
    }

    std::string text_of(const std::string& selector) { return of(selector, "innerText"); }
    std::string card(const std::string& title) { return text_of(fmt::format("[aria-label='{}']", title)); }
    json of(const std::string& selector, const std::string& member) {
        return browser.evaluate(fmt::format("document.querySelector({}).{}", json(selector).dump(), member));
    }

    double from() { return std::stod(of("canvas", "dataset.from").get<std::string>()); }
    double length() { return std::stod(of("canvas", "dataset.to").get<std::string>()) - from(); }

    /// In the first core's row of that number, once the timeline is in view.
    PagePoint point_at(double time_us, int row) {
        const json box = of("canvas", "getBoundingClientRect().toJSON()");
        const json sizes = browser.evaluate("timelineSizes");
        const auto size = [&](const char* name) { return sizes.at(name).get<double>(); };
        const double width = box.at("width").get<double>() - size("labels") - size("margin");
        return {box.at("left").get<double>() + size("labels") + (time_us - from()) / length() * width,
                box.at("top").get<double>() + size("axis") + size("series") + size("title") +
                    (row + 0.4) * size("pipe")};
    }

    /// Of the canvas's pixels.
    int count_of(const std::string& colour) {
        return browser.evaluate(fmt::format(R"({{
            const canvas = document.querySelector("canvas");
            const {{r, g, b}} = d3.rgb({});
            const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
            new Uint32Array(pixels.buffer).filter((_, i) => pixels[4 * i] === r && pixels[4 * i + 1] === g && pixels[4 * i + 2] === b).length
        }})",
                                            colour));
    }

    Browser browser;

private:
    int shown_ = 0;
};

void check_contents(Page& page) {
    CHECK_THAT(page.text_of(".verdict"), ContainsSubstring("Bound by memory. MTE2 is busy 75 %"));
    CHECK_THAT(page.text_of(".tiles"), ContainsSubstring("10 µs") && ContainsSubstring("needs work"));
    CHECK_THAT(page.card("What to change"), ContainsSubstring("up to\n6.00×") && ContainsSubstring("1.50×\nre-timed") &&
                                                ContainsSubstring("bank-conflict"));
    CHECK_THAT(page.card("Critical path"), ContainsSubstring("MTE2 transfer\n60 %"));
    CHECK_THAT(page.text_of("[data-line='3']"), ContainsSubstring("30 %") && ContainsSubstring("Add(y, x, x);"));
    CHECK_THAT(page.of(".hierarchy", "textContent"), ContainsSubstring("4 MiB at 419 GB/s") &&
                                                         ContainsSubstring("26 % of 1.6 TB/s") &&
                                                         ContainsSubstring("25 % of reads hit"));
    CHECK_THAT(page.card("Roofline"), ContainsSubstring("25 % of the lowest roof"));
    CHECK_THAT(page.card("Pipes and stalls"), ContainsSubstring("flag 63 %"));
    CHECK_THAT(page.card("Local memory"), ContainsSubstring("96 KiB of 192 KiB") && ContainsSubstring("inputs"));
    CHECK_THAT(page.card("Core balance"), ContainsSubstring("8 of 48"));
    CHECK_THAT(page.card("Tensors"), ContainsSubstring("3 MiB"));
    CHECK_THAT(page.card("The whole program"),
               ContainsSubstring("transfers 15 %") && ContainsSubstring("host-transfer"));
    CHECK_THAT(page.card("Source"), ContainsSubstring("main.cpp is not shown"));
}

void check_zoom_and_pan(Page& page) {
    page.browser.evaluate("document.querySelector('canvas').scrollIntoView({block: 'end'})");
    CHECK(page.length() == Approx(10));
    const PagePoint pointer = page.point_at(4, 0);
    page.browser.turn_wheel(pointer, -100, true);
    const double length = page.length();
    CHECK(length < 8);
    CHECK(page.point_at(4, 0).x == Approx(pointer.x).margin(2));

    const double from = page.from();
    page.browser.drag(page.point_at(5, 0), page.point_at(4, 0));
    CHECK(page.from() == Approx(from + 1).margin(0.02));
    CHECK(page.length() == Approx(length));
    CHECK(page.browser.evaluate("document.querySelector('.chosen')").is_null());

    page.browser.drag(page.point_at(3, 0), page.point_at(8, 0));
    CHECK(page.from() == Approx(0).margin(1e-9));
    page.browser.evaluate("document.querySelector('canvas').focus()");
    page.browser.press("ArrowRight");
    CHECK(page.from() == Approx(length / 5));
    page.browser.click_on("[aria-label='Zoom in']");
    CHECK(page.length() == Approx(length / 2));
    page.browser.click_on(".controls button:nth-of-type(3)");
    CHECK(page.length() == Approx(10));
}

void check_clicks(Page& page) {
    const int with_all = page.count_of("criticalColour");
    CHECK(with_all > 1000);
    page.browser.click_on(".controls input");
    CHECK(page.count_of("criticalColour") == 0);
    const int with_flags = page.count_of("pipes.vector.colour");
    page.browser.click_on(".controls label:nth-of-type(2) input");
    CHECK(page.count_of("pipes.vector.colour") > with_flags);

    page.browser.evaluate("document.querySelector('canvas').scrollIntoView({block: 'end'})");
    page.browser.move_to(page.point_at(2.3, 0));
    CHECK_THAT(page.text_of(".tooltip"), ContainsSubstring("Vector core 1, MTE2") && ContainsSubstring("4 KiB") &&
                                             ContainsSubstring("600 ns (1,110 cycles), from 2 µs") &&
                                             ContainsSubstring("DataCopy(x, xGm);"));
    page.browser.click(page.point_at(2.85, 1));
    CHECK(page.of(".chosen", "dataset.line") == "3");
    CHECK(page.of(".chosen", "getBoundingClientRect().bottom") < 900);
    CHECK(page.count_of("pipes.vector.colour") < with_flags / 2);

    page.browser.click_on(".advice a");
    CHECK(page.of(".chosen", "dataset.line") == "1");
    CHECK_THAT(page.card("Source"), !ContainsSubstring("int main"));
    page.browser.click_on(".fold");
    CHECK_THAT(page.card("Source"), ContainsSubstring("int main"));
}

void check_launches(Page& page) {
    page.show(run_of({scheduled_launch(2, 10), mixed_launch(), idle_launch()}));
    CHECK(page.text_of("h1") == "matmul_with_an_activation<half, float, true>");
    CHECK_THAT(page.card("What to change"), ContainsSubstring("At the chip's limit"));
    CHECK_THAT(page.card("Memory"), ContainsSubstring("L1 to FixBuf"));
    page.browser.click_on(".launches tbody tr:nth-child(3)");
    CHECK(page.text_of("h1") == "idle");
    page.browser.click_on(".launches tbody tr:nth-child(1)");
    CHECK(page.length() == Approx(10));
}

void check_text_stays_text(Page& page, const Scratch& scratch) {
    const std::string odd = std::string(hostile) + "\x1b\xE2\x80\xAE\xff\"";
    scratch.write("src/k.asc", odd + "\n" + odd + "\n" + odd);
    results::Run run = run_of({scheduled_launch(2, 10)});
    run.chip = run.launches[0].kernel = run.launches[0].explanation.tensors[0].name = odd;
    run.findings = {{Fault::Crash, Severity::Error, odd, odd, {{{odd, 1}, odd}, {{"src/k.asc", 1}, ""}}}};
    run.host.spans = {{.name = odd, .end_us = 1, .source = {odd, 1}}};
    page.show(run);
    const std::string shown = std::string(hostile) + "⟨U+001B⟩⟨U+202E⟩\uFFFD\"";
    CHECK(page.text_of("h1") == shown);
    CHECK(page.text_of("[data-line='2'] code") == shown);
    CHECK_THAT(page.browser.evaluate("document.title"), ContainsSubstring(std::string(hostile)));
    CHECK_THAT(page.card("Findings"), ContainsSubstring(shown));
    CHECK(page.browser.evaluate("'injected' in window || document.images.length > 0") == false);
}

TEST_CASE("the page works in a browser") {
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    const Scratch scratch;
    scratch.write("src/k.asc",
                  "\xEF\xBB\xBFpipe.InitBuffer(inputs, 1, size);\r\nDataCopy(x, xGm);\r\nAdd(y, x, x);\r\n" +
                      std::string(20, '\n') + "int main() {}");
    Page page(*program);
    results::Run run = run_of({scheduled_launch(3, 10)});
    run.host.spans = {{results::HostLane::ToDevice, "pinned copy", 0, MiB, 0, 100, {"main.cpp", 9}},
                      {results::HostLane::Device, "add", 0, 0, 100, 110}};
    page.show(run);
    check_contents(page);
    check_zoom_and_pan(page);
    check_clicks(page);
    check_launches(page);
    check_text_stays_text(page, scratch);

    std::filesystem::remove("src/k.asc");
    page.show(run_of({scheduled_launch(48, 4000)}));
    CHECK_THAT(page.text_of(".omission"), ContainsSubstring("are left out") && ContainsSubstring("of 48 cores"));
    CHECK(page.length() < 100);
    CHECK_THAT(page.text_of("[data-line='2']"), ContainsSubstring("60 %"));

    results::Run failed = run_of({});
    failed.findings = some_findings();
    failed.program_status.reset();
    page.show(failed);
    CHECK_THAT(page.text_of(".notice"), ContainsSubstring("2 errors"));
    CHECK_THAT(page.card("Findings"), ContainsSubstring("48,000 times"));
    CHECK(page.browser.complaints().empty());
}

TEST_CASE("a page keeps its size, and the cores of the critical path") {
    constexpr uint32_t cores = 4;
    constexpr uint32_t rounds = 125'000;
    const std::string page = report::html_text(run_of({scheduled_launch(cores, rounds)}));
    CHECK(page.size() < 10'000'000);
    const auto after = [&](const std::string& mark, size_t from = 0) { return page.find(mark, from) + mark.size(); };
    const auto work_at = [&](int core) { return after("\"work\":[", after(fmt::format("\"Vector core {}\"", core))); };
    CHECK(page[work_at(0)] == ']');
    const std::string_view kept(&page[work_at(1)], page.find(']', work_at(1)) - work_at(1));
    const auto loads = static_cast<uint64_t>(std::ranges::count(kept, ',') + 1) / 3;
    CHECK(loads > rounds / 2);
    CHECK(std::stod(page.substr(after("\"left_out\":"), 12)) == Approx(2.0 * (cores * rounds - loads)).margin(1));
}

TEST_CASE("of many launches, a page has the longest of each kernel and the first") {
    std::vector<results::LaunchFigures> launches(100, idle_launch());
    launches[70].time_us = 9;
    launches[90] = vector_launch();
    const json data = data_of(report::html_text(run_of(launches)));
    const std::vector<int> numbers = data.at("launch_numbers");
    CHECK(data.at("launch_count") == 100);
    CHECK(std::vector(numbers.end() - 3, numbers.end()) == std::vector{30, 71, 91});
    CHECK(data.at("report").at("launches").back().at("kernel") == "add");
}

TEST_CASE("a page takes only sources, and only so much of them") {
    const Scratch scratch;
    results::Run run = run_of({});
    std::filesystem::create_directory("folder.h");
    for (const std::string& file :
         {scratch.write("notes.txt", "private"), scratch.write("huge.h", std::string(2 * MiB, 'x')),
          std::string("folder.h"), scratch.write("k.asc", "\xEF\xBB\xBFone\r\ntwo")}) {
        run.findings.push_back({.locations = {{{file, 1}}}});
    }
    const json sources = data_of(report::html_text(run)).at("sources");
    CHECK(std::ranges::count_if(sources, [](const json& source) { return source.contains("missing"); }) == 3);
    CHECK(sources.at(3).at("text") == "one\ntwo");
}

} // namespace
} // namespace davsim::test
