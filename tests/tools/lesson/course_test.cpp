// What every lesson must do. ctest runs these once for each, with its name in DAVSIM_LESSON.
#include <cstdlib>

#include "support/catch.h"
#include "support/command.h"
#include "tools/lesson/lesson.h"

namespace {

namespace fs = std::filesystem;
using namespace davsim;

lesson::Lesson lesson_under_test() {
    const char* name = std::getenv("DAVSIM_LESSON");
    REQUIRE(name != nullptr);
    return lesson::load_lesson(test::binary_dir() / "share/davsim/kernels/lessons" / name);
}

/// Each stretch of the text that stands between the two.
std::vector<std::string> all_between(const std::string& text, const std::string& opening, const std::string& closing) {
    std::vector<std::string> found;
    for (size_t at = 0; (at = text.find(opening, at)) != std::string::npos;) {
        at += opening.size();
        found.push_back(text.substr(at, text.find(closing, at) - at));
    }
    return found;
}

} // namespace

TEST_CASE("every version is right on each chip, and the lesson's claims hold", "[.course]") {
    const lesson::Lesson lesson = lesson_under_test();
    const test::Shell shell;
    size_t claims = 0;
    for (const std::string& chip : lesson.chips) {
        std::vector<std::string> arguments{"lesson", lesson.name, "--json", "report.json"};
        if (chip != lesson.chips[0]) {
            arguments.insert(arguments.end(), {"--hw", chip, "--no-sweeps"});
        }
        const test::Reply reply = shell.davsim(arguments);
        INFO(reply.output << reply.errors);
        REQUIRE(reply.status == 0);
        const nlohmann::json results = reply.json();
        REQUIRE(results.at("versions").size() == lesson.versions.size());
        for (size_t i = 0; i < lesson.versions.size(); ++i) {
            const nlohmann::json& version = results.at("versions").at(i);
            CHECK(version.at("report").at("findings").empty());
            if (chip == lesson.chips[0] && !lesson.versions[i].advice.empty()) {
                CHECK(version.at("top_advice").at("rule") == lesson.versions[i].advice);
            }
        }
        for (const nlohmann::json& claim : results.at("claims")) {
            if (claim.at("chip") == chip) {
                INFO(claim.dump());
                CHECK(claim.at("holds") == true);
                ++claims;
            }
        }
    }
    CHECK(claims == lesson.claims.size());
    CHECK(claims != 0);
}

TEST_CASE("the starter misses a goal, and the solution passes", "[.course]") {
    const lesson::Lesson lesson = lesson_under_test();
    const test::Shell shell;
    for (const bool solved : {false, true}) {
        const fs::path& answer = solved ? lesson.exercise.solution : lesson.exercise.starter;
        const test::Reply reply = shell.davsim({"lesson", lesson.name, "--check", answer, "--json", "report.json"});
        INFO(reply.output << reply.errors);
        REQUIRE(reply.status == (solved ? 0 : 1));
        CHECK(reply.json().at("right") == true);
        CHECK(reply.json().at("notes").empty()); // So its inputs were fresh
    }
}

TEST_CASE("the copied exercise holds all that it includes", "[.course]") {
    const test::Shell shell;
    REQUIRE(shell.davsim({"lesson", lesson_under_test().name, "--copy", "copy"}).status == 0);
    for (const fs::directory_entry& file : fs::directory_iterator("copy")) {
        for (const std::string& header : all_between(read_file(file), "#include \"", "\"")) {
            INFO(file.path() << " includes " << header);
            CHECK((fs::exists(fs::path("copy") / header) ||
                   fs::exists(test::binary_dir() / "share/davsim/include" / header)));
        }
    }
}

TEST_CASE("the page is whole, and the index links to it", "[.course]") {
    const lesson::Lesson lesson = lesson_under_test();
    const fs::path folder = test::source_dir() / "kernels/lessons" / lesson.name;
    const std::string page = read_file(folder / "README.md");
    std::vector<std::string> parts{
        "## Predict",    "<!-- results -->\n| On", "## Why", "## When it does not pay", "<!-- exercise -->\nThe goals",
        "(../method.md)"};
    for (const lesson::Version& version : lesson.versions) {
        parts.push_back("(" + version.file.lexically_relative(lesson.folder).string() + ")");
    }
    for (const lesson::Sweep& sweep : lesson.sweeps) {
        parts.push_back("<!-- sweep " + sweep.name + " -->\n![");
    }
    for (const std::string& part : parts) {
        CHECK_THAT(page, ContainsSubstring(part));
    }
    for (const std::string& link : all_between(page, "](", ")")) {
        INFO(link);
        CHECK((link.starts_with("https://") || fs::exists(folder / link.substr(0, link.find('#')))));
    }
    CHECK_THAT(read_file(folder / "../README.md"), ContainsSubstring("(" + lesson.name + "/README.md)"));
}
