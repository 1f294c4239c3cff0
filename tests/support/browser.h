// Headless Chromium, driven through its DevTools pipe with the events of a real mouse and keyboard.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "common/base/process.h"

namespace davsim::test {

struct PagePoint {
    double x = 0;
    double y = 0;
};

/// Each call returns once the page has drawn what follows from it, and throws if the browser fails or hangs.
class Browser {
public:
    /// DAVSIM_CHROMIUM, or else chromium, chromium-browser or google-chrome on PATH.
    static std::optional<std::filesystem::path> find();

    /// With a window of 1320 by 900. The profile is a directory for it to make.
    Browser(const std::filesystem::path& program, const std::filesystem::path& profile);
    ~Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;

    void open(const std::filesystem::path& page);
    void reload();
    void resize(int width, int height);
    /// As the user's settings would: ("prefers-color-scheme", "dark"). It replaces the last such setting.
    void prefer(const std::string& feature, const std::string& value);
    /// A promise is waited for.
    nlohmann::json evaluate(const std::string& expression);

    /// Of the process that holds the page, since it started.
    double cpu_seconds();

    void move_to(PagePoint point);
    void click(PagePoint point);
    void double_click(PagePoint point);
    void click_on(const std::string& selector);
    void drag(PagePoint from, PagePoint to);
    void turn_wheel(PagePoint point, double pixels, bool with_control);
    void press(const std::string& key);

    /// Exceptions, errors on the console, and requests for anything but the page.
    const std::vector<std::string>& complaints() const { return complaints_; }

private:
    nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());
    nlohmann::json receive();
    void mouse(const char* type, PagePoint point, bool pressed, int clicks = 1);
    void load(const std::string& method, const nlohmann::json& parameters);
    void settle();

    Descriptor socket_;
    std::optional<Process> process_;
    std::string received_;
    std::string session_;
    int calls_ = 0;
    bool loaded_ = false;
    std::vector<std::string> complaints_;
};

} // namespace davsim::test
