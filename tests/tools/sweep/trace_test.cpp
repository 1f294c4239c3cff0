// Trace files: recording, re-timing, and what the reader makes of bad ones.
#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/config/load.h"
#include "common/isa/trace_codec.h"
#include "support/golden.h"
#include "tools/driver/recording.h"
#include "tools/report/findings.h"
#include "tools/report/json.h"
#include "tools/report/terminal.h"
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;

namespace {

const Words shipped_traces{"add", "gemm", "softmax", "matmul_bias_relu", "race_between_cores"};

std::string shipped_trace(const std::string& name) { return source_dir() / "traces" / (name + ".dvt"); }

struct Anything {
    template <typename T>
    operator T() const;
};

template <typename T, typename... Members>
constexpr size_t member_count() {
    if constexpr (requires { T{Members{}..., Anything{}}; }) {
        return member_count<T, Members..., Anything>();
    } else {
        return sizeof...(Members);
    }
}

/// Fails for a struct that a trace holds and whose row in trace_fields.h lacks a member.
template <typename T>
void check_all_stored() {
    if constexpr (requires { typename T::value_type; }) {
        check_all_stored<typename T::value_type>();
    } else if constexpr (std::is_class_v<T>) {
        T value;
        const auto fields = isa::stored_fields(value);
        const size_t inherited = std::is_same_v<T, isa::Shape> ? member_count<isa::ShapeFields>() - 1 : 0;
        INFO(typeid(T).name());
        CHECK(std::tuple_size_v<decltype(fields)> == member_count<T>() + inherited);
        std::apply([]<typename... Field>(Field&...) { (check_all_stored<Field>(), ...); }, fields);
    }
}

/// The records as their numbers, so that a mutation can change one and leave the rest in step.
std::vector<uint64_t> numbers_in(std::string_view records) {
    isa::Decoder decoder([&] { return std::exchange(records, {}); }, GiB);
    std::vector<uint64_t> numbers;
    while (!decoder.at_end()) {
        numbers.push_back(decoder.number());
    }
    return numbers;
}

std::string mutated(std::vector<uint64_t> numbers, std::mt19937_64& random) {
    for (uint64_t edits = 1 + random() % 3; edits > 0; --edits) {
        // The end of a launch has its shapes and tables.
        const size_t back = random() % 2 == 0 ? numbers.size() : std::min<size_t>(numbers.size(), 3000);
        uint64_t& number = numbers[numbers.size() - 1 - random() % back];
        const std::array<uint64_t, 6> choices{number + 1,   number - 1,
                                              random() % 8, uint64_t{1} << random() % 64,
                                              number * 2,   numbers[random() % numbers.size()]};
        number = choices[random() % choices.size()];
    }
    std::string records;
    isa::Encoder encoder([&](std::string_view bytes) { records = bytes; });
    std::ranges::for_each(numbers, [&](uint64_t number) { encoder.number(number); });
    encoder.flush();
    return isa::packed_records(records);
}

/// Empty if it is taken. It then goes through the checker, the timing model, the advice and the reports.
std::string refusal_of(const std::string& contents, bool advice = false) {
    try {
        const driver::Recording recording("x.dvt", contents);
        const results::Run run =
            recording.replay(recording.hardware_for({}), {.timeout_seconds = 2, .advice = advice, .schedules = advice});
        report::json_text(run);
        report::terminal_text(run, {});
        report::findings_text(run.findings, {});
        return "";
    } catch (const InputError& error) {
        return error.what();
    }
}

} // namespace

TEST_CASE("a trace gives the report of its run, findings and hardware included") {
    const std::string mode = GENERATE("plain", "cores", "meets", "races", "ahead", "timed", "large", "wrong");
    const Shell shell;
    const Reply live = shell.run({steered(), "--record", "t.dvt", "--set", "ub.size=96KiB", "--cold", "--", mode});
    const Reply again = shell.run({"t.dvt", "--cold"});
    CHECK(again.status == live.status);
    CHECK(again.json_text == live.json_text);
    CHECK(!live.json_text.empty());
}

TEST_CASE("a trace is re-timed on other hardware, unless that would have changed the program") {
    const auto [mode, allowed, refused, cause] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"plain", "cores.count=1", "ub.size=4KiB", "ub.size must be at least 8 KiB"},
        {"large", "ub.size=128KiB", "dram.size=1MiB", "allocations must fit"},
        {"cores", "l2.size=1MiB", "cores.count=8", "asked for the number of Vector cores"},
        {"ub", "l1.size=1MiB", "ub.size=256KiB", "asked for the size of UB"},
        {"l2", "l2.ways=2", "l2.size=96MiB", "asked for the size of L2"},
        {"bandwidth", "l2.ways=2", "dram.bandwidth=800GB/s", "asked for the bandwidth of DRAM"},
        {"soc", "clock=1GHz", "soc=Other", "knows the chip's name"},
        {"meets", "cores.count=4", "cores.count=3", "blocks of twice wait for one another"},
        {"ahead", "sync.queue_depth=512", "sync.queue_depth=2", "waits for a flag before it sets it"},
        {"timed", "name=renamed", "dram.latency=1us", "read simulated time"},
    }));
    const Shell shell;
    REQUIRE(shell.run({steered(), "--record", "t.dvt", "--", mode}).status == 0);
    CHECK(shell.run({"t.dvt", "--set", allowed}).json() == shell.run({steered(), "--set", allowed, "--", mode}).json());
    const Reply reply = shell.run({"t.dvt", "--set", refused});
    INFO(reply.errors);
    CHECK(reply.status == 2);
    CHECK(has(reply.errors, cause));
}

TEST_CASE("a trace takes no option that only a source can") {
    const Shell shell;
    for (const Words& more :
         {Words{"-DN=1"}, {"--", "argument"}, {steered()}, {"--no-auto-sync"}, {"--record", "t.txt"}}) {
        CHECK(shell.run(Words{shipped_trace("add")} + more).status == 2);
    }
}

TEST_CASE("the traces that come with davsim take exactly these cycles") {
    std::string text;
    for (const std::string& name : shipped_traces) {
        for (const char* setting : {"name=usual", "dram.bandwidth=200GB/s", "l2.latency=400ns"}) {
            const results::Run run =
                driver::run({.inputs = {shipped_trace(name)}, .overrides = {setting}, .advice = false});
            text += fmt::format("{} {}: {} findings", name, setting, run.findings.size());
            for (const results::LaunchFigures& launch : run.launches) {
                text += fmt::format(", {} instructions in {} cycles", launch.instructions, launch.cycles);
            }
            text += "\n";
        }
    }
    check_golden("tools/sweep/golden/cycles.txt", text);
}

TEST_CASE("a file of the first format still opens whole") {
    // Never record this one again.
    const results::Run run = driver::run({.inputs = {source_dir() / "tests/tools/sweep/fixtures/format1.dvt"}});
    REQUIRE(run.launches.size() == 1);
    CHECK(run.chip == "ascend910b3");
    CHECK(run.program_status == 0);
    CHECK(run.launches[0].kernel == "twice");
    CHECK(run.launches[0].blocks == 8);
    CHECK(run.launches[0].flops == 16 * 2048);
    CHECK(run.launches[0].dram.read_bytes == 16 * 2048 * sizeof(float));
    REQUIRE(!run.findings.empty());
    CHECK(run.findings[0].kind == Fault::Race);
    CHECK(run.findings[0].locations[0].source.file.ends_with("steered.asc"));
}

TEST_CASE("the first release's trace and printed chip give about the cycles that they gave there") {
    const auto [round, cycles] = GENERATE(std::pair("6", 12'968), std::pair("12", 13'112));
    const std::filesystem::path fixtures = source_dir() / "tests/tools/sweep/fixtures";
    const results::Run run =
        driver::run({.inputs = {fixtures / "format1_softmax.dvt"},
                     .hardware = fixtures / "format1_chip.yaml",
                     // That chip's launch.block_start stood for the fetching of code too.
                     .overrides = {std::string("scalar.basic_block=") + round, "instruction_cache.cold_miss=0ns",
                                   "instruction_cache.cold_gap=0ns", "launch.per_core=0ns"}});
    CHECK(run.launches.at(0).cycles == Approx(cycles).epsilon(0.002));
    CHECK(run.compiler.empty());
}

TEST_CASE("a file stores every member of every record") {
    []<typename... Kind>(std::variant<Kind...>*) {
        (check_all_stored<Kind>(), ...);
    }(static_cast<isa::Record*>(nullptr));
    CHECK(isa::enumerator_count<Pipe>() == pipe_count);
    CHECK(isa::enumerator_count<isa::VectorCost>() == isa::vector_cost_count);
}

TEST_CASE("fields that an older file lacks keep their defaults, and a newer file is refused") {
    using namespace std::string_literals;
    const std::string settings = "\0\1\x0b"s + "ascend910b1";
    const std::string file = isa::packed_records(settings + "\4\2\1\5");
    isa::TraceReader reader(file);
    CHECK(std::get<isa::RunSettings>(reader.next().value_or(isa::Record{})).auto_sync);
    CHECK(std::get<isa::Ending>(reader.next().value_or(isa::Record{})).status == 5);
    CHECK(has(refusal_of(isa::packed_records(settings + "\4\x7f")), "newer"));
    CHECK(has(refusal_of(isa::packed_records(settings + "\x7f")), "newer"));
    CHECK(has(refusal_of(isa::packed_records(settings)), "damaged"));
    CHECK(has(refusal_of(isa::packed_records("\0\1\x09"s + "/dev/zero\4\0"s)), "no chip called"));
}

TEST_CASE("every truncation and every changed byte is refused") {
    const std::string whole = read_file(shipped_trace("add"));
    REQUIRE(refusal_of(whole).empty());
    for (size_t at = 1; at < whole.size(); ++at) {
        REQUIRE(has(refusal_of(whole.substr(0, at)), "x.dvt is truncated"));
        std::string changed = whole;
        changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
        REQUIRE(!refusal_of(changed).empty());
    }
    CHECK(has(refusal_of(whole + "\n"), "damaged"));
    CHECK(has(refusal_of("int main() {}"), "not a davsim trace"));
    CHECK(refusal_of("") == "x.dvt is empty");
}

TEST_CASE("a file with wrong numbers under a right checksum is refused or timed") {
    const char* asked = std::getenv("DAVSIM_FUZZ_ROUNDS");
    const int rounds = asked != nullptr ? std::stoi(asked) : 60;
    std::mt19937_64 random(rounds);
    for (const std::string& name : shipped_traces) {
        const std::vector<uint64_t> numbers = numbers_in(isa::unpacked_records(read_file(shipped_trace(name))));
        int taken = 0;
        for (int round = 0; round < rounds; ++round) {
            INFO(name << ", round " << round);
            const std::string refusal = refusal_of(mutated(numbers, random), round % 8 == 0);
            REQUIRE((refusal.empty() || refusal.starts_with("x.dvt ")));
            taken += refusal.empty() ? 1 : 0;
        }
        CHECK(taken > rounds / 20);
        CHECK(taken < rounds);
    }
}
