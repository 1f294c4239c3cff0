// The page of a run, open in a real browser.
#pragma once

#include <fmt/core.h>

#include "common/base/files.h"
#include "support/browser.h"
#include "support/catch.h"
#include "tools/report/html.h"

namespace davsim::test {

class Page {
public:
    explicit Page(const std::filesystem::path& program) : browser(program, "profile") {}

    void show(const results::Run& run) {
        const std::string name = fmt::format("page{}.html", ++shown_);
        write_file(name, report::html_text(run));
        open(name);
    }

    void open(const std::string& name) {
        browser.open(name);
        CHECK(browser.evaluate("document.body.dataset.state") == "ready");
        CHECK(browser.evaluate(R"(/\b(NaN|undefined|null)\b/.test(document.body.innerText))") == false);
    }

    std::string text_of(const std::string& selector) { return of(selector, "innerText"); }
    std::string card(const std::string& title) { return text_of(fmt::format("[aria-label='{}']", title)); }
    nlohmann::json of(const std::string& selector, const std::string& member) {
        return browser.evaluate(fmt::format("document.querySelector({}).{}", nlohmann::json(selector).dump(), member));
    }

    /// Until a click can no longer be half of a double click, and a zoom has ended.
    void pause() { browser.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 700))"); }

    double from() { return std::stod(of("canvas", "dataset.from").get<std::string>()); }
    double length() { return std::stod(of("canvas", "dataset.to").get<std::string>()) - from(); }

    /// In the first core's row of that number, once the timeline is in view.
    PagePoint point_at(double time_us, double row) {
        const nlohmann::json box = of("canvas", "getBoundingClientRect().toJSON()");
        const nlohmann::json sizes = browser.evaluate("timelineSizes");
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

} // namespace davsim::test
