#include "support/browser.h"

#include <array>
#include <csignal>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/socket.h>

namespace davsim::test {

using nlohmann::json;

std::optional<std::filesystem::path> Browser::find() {
    if (const char* named = std::getenv("DAVSIM_CHROMIUM")) {
        return find_program(named);
    }
    for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
        if (auto program = find_program(name)) {
            return program;
        }
    }
    return std::nullopt;
}

Browser::Browser(const std::filesystem::path& program, const std::filesystem::path& profile) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    socket_ = Descriptor(ends[0]);
    const timeval patience{.tv_sec = 120};
    ::setsockopt(socket_.number(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    {
        const Descriptor other_end(ends[1]);
        // Chromium reads commands from descriptor 3 and answers on 4.
        Command command{.arguments = {"bash", "-c", fmt::format(R"(exec "$@" 3<&{0} 4>&{0})", ends[1]), "bash", program,
                                      "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
                                      "--no-first-run", "--disable-background-networking", "--disable-component-update",
                                      "--disable-sync", "--user-data-dir=" + absolute(profile).string(), "about:blank"},
                        .passed_descriptor = ends[1]};
        if (::geteuid() == 0) {
            command.arguments.emplace_back("--no-sandbox"); // It does not start as root otherwise
        }
        process_.emplace(command);
    }
    const json target = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
    for (const char* domain : {"Page.enable", "Runtime.enable", "Log.enable", "Network.enable"}) {
        call(domain);
    }
    resize(1320, 900);
}

void Browser::resize(int width, int height) {
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

void Browser::prefer(const std::string& feature, const std::string& value) {
    call("Emulation.setEmulatedMedia", {{"features", json::array({{{"name", feature}, {"value", value}}})}});
    settle();
}

Browser::~Browser() {
    // It ends by itself when the pipe closes, and tidies up.
    socket_.close();
    if (process_) {
        process_->ends_within(std::chrono::seconds(10));
    }
}

json Browser::receive() {
    std::array<char, 65536> buffer{};
    while (received_.find('\0') == std::string::npos) {
        const ssize_t got = ::read(socket_.number(), buffer.data(), buffer.size());
        if (got <= 0) {
            process_->send_signal(SIGKILL);
            const std::string errors = process_->wait().errors;
            process_.reset();
            throw std::runtime_error("Chromium does not answer: " + errors);
        }
        received_.append(buffer.data(), got);
    }
    json message = json::parse(received_.c_str());
    received_.erase(0, received_.find('\0') + 1);

    const std::string event = message.value("method", "");
    const auto text_at = [&](const char* pointer) { return message.value(json::json_pointer(pointer), ""); };
    loaded_ = loaded_ || event == "Page.loadEventFired";
    if (event == "Runtime.exceptionThrown" ||
        (event == "Log.entryAdded" && text_at("/params/entry/level") == "error") ||
        (event == "Network.requestWillBeSent" && text_at("/params/type") != "Document" &&
         !text_at("/params/request/url").starts_with("data:"))) {
        complaints_.push_back(message.dump());
    }
    return message;
}

json Browser::call(const std::string& method, const json& parameters) {
    json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) {
        request["sessionId"] = session_;
    }
    const std::string text = request.dump();
    ::send(socket_.number(), text.c_str(), text.size() + 1, MSG_NOSIGNAL);
    json reply = receive();
    while (reply.value("id", 0) != calls_) {
        reply = receive();
    }
    if (reply.contains("error") || reply.at("result").contains("exceptionDetails")) {
        throw std::runtime_error(fmt::format("{} gave {}", text, reply.dump()));
    }
    return reply.at("result");
}

json Browser::evaluate(const std::string& expression) {
    return call("Runtime.evaluate", {{"expression", expression}, {"awaitPromise", true}, {"returnByValue", true}})
        .at("result")
        .value("value", json());
}

void Browser::settle() { evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"); }

void Browser::open(const std::filesystem::path& page) {
    load("Page.navigate", {{"url", "file://" + absolute(page).string()}});
}

void Browser::reload() { load("Page.reload", json::object()); }

void Browser::load(const std::string& method, const json& parameters) {
    loaded_ = false;
    call(method, parameters);
    while (!loaded_) {
        receive();
    }
    settle();
}

double Browser::cpu_seconds() {
    call("Performance.enable");
    const json metrics = call("Performance.getMetrics").at("metrics");
    for (const json& metric : metrics) {
        if (metric.at("name") == "ProcessTime") {
            return metric.at("value");
        }
    }
    throw std::runtime_error("Chromium gives no ProcessTime");
}

void Browser::mouse(const char* type, PagePoint point, bool pressed, int clicks) {
    call("Input.dispatchMouseEvent", {{"type", type},
                                      {"x", point.x},
                                      {"y", point.y},
                                      {"button", pressed ? "left" : "none"},
                                      {"clickCount", pressed ? clicks : 0}});
}

void Browser::move_to(PagePoint point) {
    mouse("mouseMoved", point, false);
    settle();
}

void Browser::click(PagePoint point) {
    mouse("mousePressed", point, true);
    mouse("mouseReleased", point, true);
    settle();
}

void Browser::double_click(PagePoint point) {
    for (const int clicks : {1, 2}) {
        mouse("mousePressed", point, true, clicks);
        mouse("mouseReleased", point, true, clicks);
    }
    settle();
}

void Browser::click_on(const std::string& selector) {
    const json box =
        evaluate(fmt::format("{{ const node = document.querySelector({}); node.scrollIntoView({{block: 'center'}});"
                             "node.getBoundingClientRect().toJSON() }}",
                             json(selector).dump()));
    settle();
    const auto middle = [&](const char* low, const char* high) {
        return (box.at(low).get<double>() + box.at(high).get<double>()) / 2;
    };
    click({middle("left", "right"), middle("top", "bottom")});
}

void Browser::drag(PagePoint from, PagePoint to) {
    mouse("mousePressed", from, true);
    mouse("mouseMoved", to, true);
    mouse("mouseReleased", to, true);
    settle();
}

void Browser::turn_wheel(PagePoint point, double pixels, bool with_control) {
    call("Input.dispatchMouseEvent", {{"type", "mouseWheel"},
                                      {"x", point.x},
                                      {"y", point.y},
                                      {"deltaX", 0},
                                      {"deltaY", pixels},
                                      {"modifiers", with_control ? 2 : 0}});
    settle();
}

void Browser::press(const std::string& key) {
    for (const char* type : {"keyDown", "keyUp"}) {
        call("Input.dispatchKeyEvent", {{"type", type}, {"key", key}});
    }
    settle();
}

} // namespace davsim::test
