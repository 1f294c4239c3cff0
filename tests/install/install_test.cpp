#include <regex>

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

TEST_CASE("An installation holds the files that its commands need, and no link out of it") {
    namespace fs = std::filesystem;
    const Scratch scratch;
    const fs::path prefix = scratch.dir() / "prefix";
    REQUIRE(run_process({.arguments = {"cmake", "--install", binary_dir(), "--prefix", prefix}}).status == 0);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(prefix)) {
        INFO(entry.path());
        if (entry.is_symlink()) {
            CHECK(canonical(entry.path()).string().starts_with(canonical(prefix).string()));
        }
    }

    const std::string examples = prefix / "share/davsim/kernels/examples/";
    const std::vector<std::vector<std::string>> commands{
        {"run", examples + "scale.yaml", "--html", "scale.html"},
        {"sweep", examples + "scale.yaml", "-o", "sweep", "--vary", "l2.size=1MiB,192MiB"},
        {"lesson", "double-buffer", "--no-sweeps"},
        {"validate", "--only", "add.case0"},
        {"init", "first"}};
    for (std::vector<std::string> words : commands) {
        words.insert(words.begin(), prefix / "bin/davsim");
        const Outcome outcome = run_process({.arguments = words, .directory = scratch.dir()});
        INFO(words[1] << ": " << outcome.errors);
        CHECK(outcome.status == 0);
    }
}

TEST_CASE("An installation has every kernel, chip and trace that its manual names") {
    namespace fs = std::filesystem;
    const Scratch scratch;
    REQUIRE(run_process({.arguments = {"cmake", "--install", binary_dir(), "--prefix", scratch.dir()}}).status == 0);
    const fs::path manual = scratch.dir() / "share/doc/davsim";
    // After a space, a quote, a bracket or "../". A capital stands for a name of the reader's.
    const std::regex named(R"((?:[ `(]|\.\./)((?:kernels|hwconfigs|traces)/[a-z0-9_./-]*[a-z0-9/]))");
    int count = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(manual)) {
        const fs::path& page = entry.path();
        const std::string text = page.extension() == ".md" ? read_file(page) : "";
        for (std::sregex_iterator found(text.begin(), text.end(), named), end; found != end; ++found, ++count) {
            INFO(page << " names " << found->str(1));
            CHECK(exists(manual / found->str(1)));
        }
    }
    CHECK(count > 20);
}

} // namespace davsim::test
