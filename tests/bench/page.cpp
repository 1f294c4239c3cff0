// The page of a million instructions, beside that of two thousand.
#include <chrono>

#include <fmt/core.h>

#include "bench/workload.h"
#include "common/base/files.h"
#include "support/browser.h"

namespace davsim::bench {
namespace {

/// From the request to the first frame, in a browser that has just started. The CPU time is the page's process's.
Cost opening(const std::filesystem::path& chromium, const std::string& page) {
    Cost least{.wall_seconds = 1e9, .cpu_seconds = 1e9};
    for (unsigned run = 0; run < repeats; ++run) {
        test::Browser browser(chromium, fmt::format("profile-{}-{}", page, run));
        const auto start = std::chrono::steady_clock::now();
        browser.open(page);
        const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
        least = {std::min(least.wall_seconds, wall.count()), std::min(least.cpu_seconds, browser.cpu_seconds())};
        if (browser.evaluate("document.body.dataset.state") != "ready" || !browser.complaints().empty()) {
            throw std::runtime_error(page + " does not open");
        }
    }
    return least;
}

} // namespace

Result large_page() {
    const std::string add = example("add.asc");
    measure(davsim({"run", add, "--html", "small.html"}), 1);
    measure(davsim({"run", add, "-DBLOCKS=48", "-DTILE=128", "-DLENGTH=8110080", "--html", "large.html", "--json",
                    "large.json"}),
            1);
    if (nlohmann::json::parse(read_file("large.json")).at("launches").at(0).at("instructions") < 1'000'000) {
        throw std::runtime_error("the large page has less than a million instructions");
    }
    const Target size{"MB", static_cast<double>(std::filesystem::file_size("large.html")) / 1e6, 10};
    const auto chromium = test::Browser::find();
    if (!chromium) {
        return {{}, "needs chromium", {}, {size}};
    }
    const Cost cost = opening(*chromium, "large.html");
    return {cost, "2,056 instructions", opening(*chromium, "small.html"), {size, {"s to open", cost.wall_seconds, 2}}};
}

} // namespace davsim::bench
