#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "common/config/load.h"
#include "support/catch.h"
#include "support/paths.h"
#include "support/scratch.h"

using namespace davsim;
using namespace davsim::config;

namespace {

/// The message, or "accepted".
std::string refusal_of(const std::string& chip, const std::vector<std::string>& overrides = {}) {
    try {
        load_hardware(chip, overrides);
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

std::string refusal_of_text(const std::string& text) {
    const test::Scratch scratch;
    return refusal_of(scratch.write("chip.yaml", text));
}

Hardware load_text(const std::string& text) {
    const test::Scratch scratch;
    return load_hardware(scratch.write("chip.yaml", text));
}

Hardware with_setting(const std::string& assignment) { return load_hardware(default_chip, {assignment}); }

/// A hardware file that gives every key.
std::string as_file(const Hardware& chip) {
    std::string text;
    for (const Setting& setting : settings_of(chip)) {
        text += setting.key + ": \"" + setting.text + "\"\n";
    }
    return text;
}

} // namespace

TEST_CASE("the default chip is a 910B1") {
    const Hardware chip = load_hardware();
    CHECK(chip.name == "ascend910b1");
    CHECK(chip.clock_hz == 1850e6);
    CHECK(chip.cores.count == 24);
    CHECK(chip.memory_bytes[index_of(Memory::Ub)] == 192 * KiB);
    CHECK(chip.l2.size_bytes == 192 * MiB);
    CHECK(chip.dram.bytes_per_second == 1.6e12);
    CHECK(as_file(load_hardware("910B1")) == as_file(chip));
}

TEST_CASE("every chip loads, and its printed settings read back as the same values") {
    REQUIRE(!chip_names().empty());
    for (const std::string& name : chip_names()) {
        const Hardware chip = load_hardware(name);
        const std::vector<Setting> before = settings_of(chip);
        const std::vector<Setting> after = settings_of(load_text(as_file(chip)));
        for (size_t i = 0; i < before.size(); ++i) {
            CAPTURE(name, before[i].key);
            CHECK(before[i].value == after[i].value);
        }
    }
}

TEST_CASE("a chip is calibrated until a value changes") {
    CHECK(load_hardware().calibrated);
    CHECK(load_hardware("910b3").calibrated);
    CHECK(with_setting("name=mine").calibrated);
    CHECK(with_setting("clock=1.85GHz").calibrated);
    CHECK(!with_setting("clock=1.86GHz").calibrated);
    CHECK(!with_setting("calibrated=false").calibrated);
    CHECK(load_text("extends: ascend910b3\n").calibrated);
    CHECK(!load_text("extends: ascend910b3\ncalibrated: true\nl2.ways: 2\n").calibrated);
}

TEST_CASE("ranges hold for another clock or number of cores, and not for another design") {
    const auto has_range = [](const Hardware& chip, LaunchKind kind = LaunchKind::Memory) {
        return chip.time_ranges[index_of(kind)].high != 0;
    };
    CHECK(has_range(load_hardware()));
    CHECK(has_range(load_hardware("910b3", {"clock=1650MHz", "host.latency=1us", "name=mine"})));
    CHECK(!has_range(with_setting("clock=5GHz")));
    CHECK(!has_range(with_setting("cores.count=128")));
    CHECK(!has_range(with_setting("l2.ways=2")));
    CHECK(!has_range(load_hardware("classroom")));
    CHECK(has_range(load_hardware("950pr"), LaunchKind::Simt));
    CHECK(!has_range(load_hardware("950pr")));

    const test::Scratch scratch;
    const std::string own = scratch.write("own.yaml", "time_range.cube: {low: 0.9, high: 1.1}\nl2.ways: 2\n");
    CHECK(has_range(load_hardware(own), LaunchKind::Cube));
    CHECK(!has_range(load_hardware(own)));
    CHECK(!has_range(load_hardware(own, {"l2.ways=4"}), LaunchKind::Cube));
    CHECK_THAT(refusal_of(own, {"time_range.cube.high=0.95"}), ContainsSubstring("a range must hold 1"));
}

TEST_CASE("a key is assumed if its comment says so, until it is given another value") {
    const test::Scratch scratch;
    const std::string file = scratch.write("chip.yaml", "l2:\r\n  latency: 1 ns  # assumed: a guess\r\n");
    const auto is_assumed = [&](const std::vector<std::string>& overrides) {
        return std::ranges::count(load_hardware(file, overrides).assumed_keys, "l2.latency") == 1;
    };
    CHECK(load_sources(file).at("l2.latency") == "assumed: a guess");
    CHECK(is_assumed({}));
    CHECK(is_assumed({"l2.latency=1ns"}));
    CHECK(!is_assumed({"l2.latency=2ns"}));
}

TEST_CASE("units scale as they are defined") {
    CHECK(with_setting("l2.size=96MiB").l2.size_bytes == 100'663'296);
    CHECK(with_setting("l2.size=96 MB").l2.size_bytes == 96'000'000);
    CHECK(with_setting("l2.size=0.5 GiB").l2.size_bytes == 536'870'912);
    CHECK(with_setting("l2.line=256").l2.line_bytes == 256);
    CHECK(with_setting("clock=1.8GHz").clock_hz == 1.8e9);
    CHECK(with_setting("dram.bandwidth=1.1 TB/s").dram.bytes_per_second == 1100e9);
    CHECK(with_setting("dram.bandwidth=1 GiB/s").dram.bytes_per_second == 1'073'741'824);
    CHECK(with_setting("dram.latency=0.12 µs").dram.latency_seconds == 120e-9);
    CHECK(with_setting("sync.flag=3 cycles").sync.flag_cycles == 3);
}

TEST_CASE("a file wins over its bases, and overrides win in their order") {
    const test::Scratch scratch;
    scratch.write("chips/base.yaml", "description: Base\nclock: 1 GHz\ncores: {count: 4}\nl2.ways: 2\n");
    const std::string file = scratch.write("chips/mine.yaml", "cores.count: 8\nl2:\n  ways: 4\nextends: base.yaml\n");
    const Hardware chip = load_hardware(file, {"l2.ways=32", " l2.ways = 8 "});
    CHECK(chip.clock_hz == 1e9);
    CHECK(chip.cores.count == 8);
    CHECK(chip.l2.ways == 8);
    CHECK(chip.l2.size_bytes == load_hardware().l2.size_bytes);
    CHECK(chip.name == "mine");
    CHECK(chip.description.empty());
}

TEST_CASE("a file as people save it gives the same chip as a clean one") {
    const std::string clean = "extends: ascend910b1\ncores:\n  count: 16\nl2:\n  size: 96 MiB\n";
    const std::string text = GENERATE(as<std::string>{}, //
                                      "\xEF\xBB\xBF"
                                      "extends: ascend910b1\ncores:\n  count: 16\nl2:\n  size: 96 MiB\n",
                                      "extends: ascend910b1\r\ncores:\r\n  count: 16\r\nl2:\r\n  size: 96 MiB\r\n",
                                      "extends: 'ascend910b1'\ncores:\n  count: \"16\"\nl2:\n  size: '96MiB'",
                                      "---\n# Half the L2\ncores.count: 16.0  \n\nl2.size: 96 MiB # was 192\n...\n",
                                      "cores.count: 16\nl2.size: 96 MiB\ndram:\n#  latency: 1 ns\n---\n",
                                      "cores.count: &n 16\nl2: {size: 96 MiB, ways: *n}\n",
                                      R"({"cores": {"count": 16}, "l2": {"size": 100663296}})");
    CAPTURE(text);
    CHECK(as_file(load_text(text)) == as_file(load_text(clean)));
}

TEST_CASE("a bad key or value is refused with its file, line and key") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"l2:\n  sise: 96 MiB", "3: unknown key 'l2.sise'; did you mean 'l2.size'?"},
        {"dramm:\n  latency: 1 ns", "2: unknown key 'dramm.latency'; did you mean 'dram.latency'?"},
        {"extend: ascend910b1", "2: unknown key 'extend'; did you mean 'extends'?"},
        {"cores: 16", "2: cores is a section; its keys are cores.count"},
        {"l2:\n  size: 96 MHz", "3: l2.size: '96 MHz' has the wrong unit: expected a size"},
        {"dram.bandwidth: 800 Gb/s", "2: dram.bandwidth: '800 Gb/s' has the wrong unit"},
        {"clock: 1850", "2: clock: '1850' has no unit: expected a frequency"},
        {"clock: fast", "2: clock: 'fast' is not a frequency"},
        {"clock: 1,850 MHz", "2: clock: '1,850 MHz' is not a frequency"},
        {"dram.efficiency: nan", "2: dram.efficiency: 'nan' is not a number"},
        {"cores.count: 0", "2: cores.count: 0 is outside the limits, 1 to 1024"},
        {"cores.count: 4294967297", "2: cores.count: 4294967297 is outside the limits"},
        {"cores.count: 2.5", "2: cores.count: 2.5 is not a whole number"},
        {"dram.latency: -1 ns", "2: dram.latency: -1 ns is outside the limits"},
        {"ub.size: 1 TiB", "2: ub.size: 1 TiB is outside the limits, 1 KiB to 16 MiB"},
        {"ub.size: 2000", "2: ub.size: 2000 is not a multiple of 32 B"},
        {"l2.line: 96 B", "2: l2.line: 96 B is not a power of two"},
        {"l2.size: 16 KiB\nl2.ways: 64", "3: l2.ways: L2 is smaller than one set"},
        {"clock:", "2: clock: the value is missing"},
        {"clock: [1 GHz, 2 GHz]", "2: clock: expected a single value"},
        {"clock: 1 GHz\nclock: 2 GHz", "3: clock is given twice; first on line 2"},
        {"l2:\n  ways: 2\nl2.ways: 4", "4: l2.ways is given twice; first on line 3"},
        {"extends: nowhere", "2: extends: no chip or hardware file 'nowhere'; the chips are: "},
        {"clock: 1 GHz\n---\nclock: 2 GHz", "4: bad YAML: a hardware file is one document"},
        {"clock: 1 GHz\n  l2: 3", "3: bad YAML"},
        {"l2:\n\tways: 2", "3: bad YAML: illegal map value; the line has a tab"},
        {"clock:\u00a01 GHz\nl2.ways: 2", "3: bad YAML: illegal map value; a no-break space"},
        {"- clock: 1 GHz", "2: expected lines of 'key: value'"},
    }));
    CHECK_THAT(refusal_of_text("# Mine\n" + text + "\n"), ContainsSubstring("chip.yaml:" + message));
}

TEST_CASE("a fault in a base is placed in the base") {
    const test::Scratch scratch;
    scratch.write("base.yaml", "\xEF\xBB\xBFl2:\r\n  ways: 0\r\n");
    CHECK(refusal_of(scratch.write("chip.yaml", "extends: base\n")).starts_with("base.yaml:2: l2.ways: "));
}

TEST_CASE("a bad override is refused as it was typed") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"l2.size", "expected KEY=VALUE"},
        {"l2.size=", "l2.size: '' is not a size"},
        {"l2_size=1MiB", "unknown key 'l2_size'; did you mean 'l2.size'?"},
        {"l2=1MiB", "l2 is a section"},
        {"clock=1ns", "clock: '1ns' has the wrong unit"},
        {"cores.count=1025", "cores.count: 1025 is outside the limits"},
        {"extends=ascend910b1", "only a file extends another"},
    }));
    CHECK_THAT(refusal_of(default_chip, {text}), ContainsSubstring("--set " + text + ": " + message));
}

TEST_CASE("values may conflict until the last override") {
    CHECK(refusal_of(default_chip, {"l2.ways=64", "l2.size=16KiB", "l2.line=128"}) == "accepted");
}

TEST_CASE("what is no hardware file is refused by name") {
    const test::Scratch scratch;
    std::filesystem::create_directory("folder");
    CHECK_THAT(refusal_of("missing.yaml"), ContainsSubstring("'missing.yaml'") && ContainsSubstring(default_chip));
    CHECK_THAT(refusal_of("folder"), ContainsSubstring("'folder'"));
    CHECK_THAT(refusal_of(scratch.write("empty.yaml", "# Nothing\n")),
               ContainsSubstring("empty.yaml: the file has no"));
    CHECK_THAT(refusal_of(scratch.write("comma.yaml", ",")), ContainsSubstring("comma.yaml"));
}

TEST_CASE("extends has no cycles, and a chain has at most 16 files") {
    const test::Scratch scratch;
    CHECK_THAT(refusal_of(scratch.write("self.yaml", "extends: ./self.yaml\n")), ContainsSubstring("cycle"));
    scratch.write("b.yaml", "\nextends: a\n");
    CHECK(refusal_of(scratch.write("a.yaml", "extends: b\n")) ==
          "b.yaml:2: extends: the files form a cycle: a.yaml -> b.yaml -> a.yaml");

    scratch.write("1.yaml", "cores.count: 3\n");
    for (int link = 2; link <= 17; ++link) {
        scratch.write(std::to_string(link) + ".yaml", "extends: " + std::to_string(link - 1) + ".yaml\n");
    }
    CHECK(load_hardware("16.yaml").cores.count == 3);
    CHECK_THAT(refusal_of("17.yaml"), ContainsSubstring("limited to 16 files"));
}

TEST_CASE("a file has at most 256 KiB") {
    std::string text = "cores.count: 3\n#";
    text.resize(256 * KiB, '-');
    CHECK(load_text(text).cores.count == 3);
    CHECK(refusal_of_text(text + '-') == "chip.yaml: a hardware file is limited to 256 KiB");
}

TEST_CASE("aliases and nesting cannot multiply the work") {
    std::string bomb = "l2:\n  size:\n  - &a0 [1, 1]\n"; // 2^100 elements, if expanded
    for (int level = 1; level < 100; ++level) {
        const std::string below = "*a" + std::to_string(level - 1);
        bomb.append("  - &a").append(std::to_string(level)).append(" [" + below).append(", " + below).append("]\n");
    }
    CHECK(refusal_of_text(bomb) == "chip.yaml:2: l2.size: expected a single value");
    CHECK_THAT(refusal_of_text("l2: &loop {l2: *loop}\n"), ContainsSubstring("chip.yaml:1: unknown key 'l2.l2"));
    CHECK_THAT(refusal_of_text("l2: " + std::string(10'000, '[')), ContainsSubstring("chip.yaml:1: bad YAML"));
}

TEST_CASE("the manual has each key once, with its unit and the meaning that the command prints") {
    struct Row {
        std::string quantity;
        std::string meaning;
    };
    // | `l2.ways` | number | Lines in each set of L2 (1 to 256) |
    const std::regex row_pattern(R"(\| `(\S+)` \| (\w+) \| (.*?)( \([^()]*\))? \|)");
    const std::regex markup(R"(`|\[|\]\([^)]*\))");
    std::multimap<std::string, Row> rows;
    const std::string manual = read_file(test::source_dir() / "docs/hardware.md");
    std::istringstream page(manual.substr(manual.find("## Keys")));
    for (std::string line; std::getline(page, line);) {
        if (std::smatch cells; std::regex_match(line, cells, row_pattern)) {
            rows.emplace(cells[1], Row{cells[2], std::regex_replace(cells[3].str(), markup, "")});
        }
    }
    const std::map<std::string, std::set<std::string>> units{
        {"size", {"B", "KiB", "MiB", "GiB", "TiB"}},
        {"bandwidth", {"MB/s", "GB/s", "TB/s"}},
        {"frequency", {"MHz"}},
        {"time", {"ns", "us", "ms"}},
        {"cycles", {"cycle", "cycles"}},
        {"width", {"B/cycle"}},
        {"energy", {"pJ"}},
        {"power", {"W"}},
        {"area", {"mm2"}},
        {"voltage", {"V"}},
        {"number", {""}},
    };
    const std::vector<Setting> settings = settings_of(load_hardware());
    for (const Setting& setting : settings) {
        CAPTURE(setting.key, setting.text);
        REQUIRE(rows.count(setting.key) == 1);
        const auto& [kind, meaning] = rows.find(setting.key)->second;
        CHECK(meaning == setting.description);
        if (std::holds_alternative<std::string>(setting.value) || std::holds_alternative<bool>(setting.value)) {
            CHECK(kind == "text");
        } else {
            const size_t space = setting.text.find(' ');
            CHECK(units.at(kind).contains(space == std::string::npos ? "" : setting.text.substr(space + 1)));
        }
    }
    CHECK(rows.size() == settings.size());
}
