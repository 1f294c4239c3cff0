#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {

TEST_CASE("An installation works after it has moved, from a project that finds its CMake package") {
    const Scratch scratch;
    const auto call = [&](std::vector<std::string> arguments) {
        const Outcome outcome = run_process({.arguments = std::move(arguments),
                                             .environment = {"DAVSIM_CACHE=" + (scratch.dir() / "cache").string()},
                                             .directory = scratch.dir()});
        UNSCOPED_INFO(outcome.output << outcome.errors);
        return outcome.status;
    };
    const std::filesystem::path moved = scratch.dir() / "moved here";
    REQUIRE(call({"cmake", "--install", binary_dir(), "--prefix", scratch.dir() / "first"}) == 0);
    std::filesystem::rename(scratch.dir() / "first", moved);
    REQUIRE(call({"cmake", "-S", source_dir() / "tests/install/fixtures", "-B", "project", "-G", "Ninja",
                  "-DCMAKE_PREFIX_PATH=" + moved.string()}) == 0);
    REQUIRE(call({"cmake", "--build", "project"}) == 0);

    REQUIRE(call({"ctest", "--test-dir", "project", "-R", "add_passes", "--output-on-failure"}) == 0);
    const nlohmann::json report = nlohmann::json::parse(read_file(scratch.dir() / "project/report.json"));
    CHECK(report.at("hardware").at("name") == "classroom");
    CHECK(report.at("launches").at(0).at("blocks") == 3);
    CHECK(call({"ctest", "--test-dir", "project", "-R", "add_overflows"}) != 0);
}

} // namespace davsim::test
