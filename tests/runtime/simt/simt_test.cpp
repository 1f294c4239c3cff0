// SIMT through the command: its hooks come from the compiler, so no lambda can stand in for a kernel.
#include <algorithm>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;
using nlohmann::json;

namespace {

std::string fixture(const std::string& name) { return test::source_dir() / "tests/runtime/simt/fixtures" / name; }

int line_named(const std::string& source, const std::string& name) {
    const std::string text = read_file(source);
    const size_t mark = text.find("// " + name + "\n");
    REQUIRE(mark != std::string::npos);
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, mark), '\n'));
}

test::Reply run_on_950(const test::Shell& shell, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"--hw", "ascend950pr", "--timeout", "300"});
    return shell.run(arguments);
}

/// The launch's report.
json timed(const std::string& kernel, int blocks, int threads, int number, std::vector<std::string> options = {}) {
    const test::Shell shell;
    options.insert(options.end(), {fixture("speeds.asc"), "--", kernel, std::to_string(blocks), std::to_string(threads),
                                   std::to_string(number)});
    const test::Reply reply = run_on_950(shell, options);
    INFO(reply.errors);
    REQUIRE(reply.status == 0);
    return reply.json()["launches"][0];
}

json row_of(const json& rows, const std::string& name) {
    const auto row = std::ranges::find_if(
        rows, [line = line_named(fixture("speeds.asc"), name)](const json& one) { return one["line"] == line; });
    REQUIRE(row != rows.end());
    return *row;
}

double time_us(const json& launch) { return launch["time_us"]; }

json advice_of(const json& launch, const std::string& rule) {
    const auto found = std::ranges::find_if(launch["advice"], [&](const json& one) { return one["rule"] == rule; });
    return found == launch["advice"].end() ? json() : *found;
}

} // namespace

TEST_CASE("threads compute what the host computes, under either compiler") {
    const std::string compiler = GENERATE("g++", "clang++");
    const test::Shell shell;
    const test::Reply reply = run_on_950(shell, {fixture("values.asc"), "--cxx", compiler});
    INFO(reply.output.substr(0, reply.output.rfind("PASS")) << reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
    CHECK(reply.json()["launches"].size() == 21);
}

TEST_CASE("the C++ API divides by constants, and computes as the C API does") {
    const test::Shell shell;
    const test::Reply reply = run_on_950(shell, {fixture("in_cpp.asc")});
    INFO(reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
}

TEST_CASE("a thread that spins sees what another core copies") {
    const test::Shell shell;
    const test::Reply reply = run_on_950(shell, {fixture("poll_copy.asc"), "--no-check"});
    INFO(reply.errors);
    CHECK(reply.status == 0);
}

TEST_CASE("the example passes with no finding") {
    const test::Shell shell;
    const test::Reply reply = run_on_950(shell, {test::source_dir() / "kernels/simt/transpose.asc"});
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
}

TEST_CASE("a launch file gives a kernel its grid, threads and dynamic shared memory") {
    const test::Shell shell;
    const auto run_with = [&](const std::string& keys, const std::string& chip = "ascend950pr") {
        shell.write("k.yaml", "kernel: " + fixture("reverse.asc") + "\n" + keys + R"(
args:
  - {name: out, dtype: int32, shape: [8], expect: [4, 3, 2, 1, 8, 7, 6, 5]}
  - {name: in, dtype: int32, values: [1, 2, 3, 4, 5, 6, 7, 8]})");
        return shell.run({"k.yaml", "--hw", chip});
    };
    const test::Reply reply = run_with("blocks: [1, 8 / threads]\nthreads: [2, 2]\ndynamic_shared_bytes: 4 * threads");
    INFO(reply.errors);
    REQUIRE(reply.status == 0);
    CHECK(reply.json()["launches"][0]["simt"]["shared_bytes"] == 16);
    CHECK(run_with("blocks: [1, 2]\nthreads: [2, 2]").json()["findings"][0]["kind"] == "out-of-bounds");

    for (const auto& [keys, words] : {std::pair("blocks: 2", "the entry is a SIMT kernel"),
                                      {"blocks: [1, 2]", "k.yaml:2: 'blocks' is one number"},
                                      {"blocks: 2\nthreads: [64, 64]", "4096 in all, and the limit is 2048"},
                                      {"blocks: [1, 1, 1, 1]\nthreads: 4", "[x, y] or [x, y, z]"}}) {
        const test::Reply refused = run_with(keys);
        CHECK(refused.status == 2);
        CHECK_THAT(refused.errors, ContainsSubstring(words));
    }
    CHECK_THAT(run_with("blocks: 2\nthreads: 4", "ascend910b1").errors, ContainsSubstring("use --hw ascend950pr"));
}

TEST_CASE("each fault of SIMT code is found at its line, and its fixed twin has none") {
    const auto [name, kind, words] = GENERATE(table<std::string, std::string, std::string>({
        {"past_global", "out-of-bounds", "thread 100 of block 0 writes 4 B past the end"},
        {"past_shared", "out-of-bounds", "thread 127 of block 0 writes 4 B at offset 512 of the shared variable first"},
        {"past_dynamic", "out-of-bounds", "thread 64 of block 0 writes 4 B at offset 512 of the dynamic"},
        {"host_pointer", "out-of-bounds", "neither global memory nor UB"},
        {"misaligned", "misaligned", "4 B past a 8 B boundary"},
        {"missing_barrier", "race", "reads shared memory that warp 0 writes"},
        {"missing_second_barrier", "race", "with no barrier"},
        {"shift_in_place", "race",
         "warp 0 of block 0 reads byte 128 of a 400 B allocation, which warp 1 of block 0 writes"},
        {"clear_then_add", "race", "which warp 0 of block 1 updates"},
        {"unordered_copy", "race", "SIMT threads"},
        {"lanes_collide", "race", "thread 0 of block 0 and thread 31 of block 0 store different values"},
        {"copy_after_threads", "race", "reads byte 256 of a 400 B allocation, which SIMT threads (V) writes"},
        {"scalar_after_threads", "race", "the scalar unit reads byte 252"},
        {"stale_after_copy", "stale-read", "SIMT threads (V) reads byte 0 of a 400 B allocation from its data cache"},
        {"stale_after_flag", "stale-read", "warp 0 of block 1 reads what block 0 writes"},
        {"barrier_after_return", "deadlock", "only 96 of the 128 threads"},
        {"barrier_in_branch", "deadlock", "only 64 of the 128 threads"},
        {"lock_within_warp", "deadlock", "spins"},
        {"spin_on_scalar", "unsupported", "scalar code and copies only once its threads have ended"},
        {"unwritten_shared", "uninitialized", "reads shared memory"},
        {"deep_stack", "capacity", "has 1152 B"},
        {"too_much_shared", "capacity", "the limit is 216 KiB"},
        {"over_bound", "capacity", "compiled for at most 128"},
        {"no_threads", "unsupported", "launched without threads"},
        {"copy_in_thread", "unsupported", "only a core's scalar code"},
    }));
    const test::Shell shell;
    shell.write("acl.json", R"({"StackSize": {"simt_stack_size": 2048}})");
    const test::Reply faulty = run_on_950(shell, {fixture("faults.asc"), "--", name});
    CAPTURE(name, faulty.errors);
    const json findings = faulty.json()["findings"];
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["kind"] == kind);
    CHECK_THAT(findings[0]["message"].get<std::string>(), ContainsSubstring(words));
    CHECK(findings[0]["locations"][0]["line"] == line_named(fixture("faults.asc"), name));

    const test::Reply fixed = run_on_950(shell, {fixture("faults.asc"), "--", name, "fixed"});
    CHECK(fixed.errors.empty());
    CHECK(fixed.status == 0);
}

TEST_CASE("threads share a word of global memory with an atomic, or with a fence and a flag") {
    const test::Shell shell;
    const test::Reply plain = run_on_950(shell, {fixture("faults.asc"), "--", "plain_histogram"});
    CHECK(plain.status == 1);
    CHECK_THAT(plain.errors, ContainsSubstring("reads byte 0 of a 400 B allocation"));
    CHECK_THAT(plain.errors, ContainsSubstring("safe only if they write the same value"));
    CHECK(run_on_950(shell, {fixture("faults.asc"), "--", "plain_histogram", "fixed"}).errors.empty());
    CHECK(run_on_950(shell, {fixture("faults.asc"), "--", "last_block_sums"}).errors.empty());
}

TEST_CASE("a spin through a plain pointer is named before it fills the memory") {
    const test::Shell shell;
    const test::Reply plain =
        run_on_950(shell, {fixture("faults.asc"), "--memory-limit", "256MiB", "--", "plain_spin"});
    CHECK(plain.status == 1);
    CHECK_THAT(plain.errors, ContainsSubstring("must be read through a volatile pointer"));
    CHECK(run_on_950(shell, {fixture("faults.asc"), "--", "plain_spin", "fixed"}).errors.empty());
}

TEST_CASE("a line's warning for racing with itself does not hide its race with another") {
    const test::Shell shell;
    CHECK(run_on_950(shell, {fixture("faults.asc"), "--", "behind_a_warning"}).status == 1);
    const test::Reply alone = run_on_950(shell, {fixture("faults.asc"), "--", "behind_a_warning", "fixed"});
    CHECK(alone.status == 0);
    CHECK_THAT(alone.errors, ContainsSubstring("only if they write the same value"));
}

TEST_CASE("stores from two lines are only a warning where all warps end with the same one") {
    const test::Shell shell;
    const test::Reply one_marks = run_on_950(shell, {fixture("faults.asc"), "--", "clear_then_mark"});
    const json findings = one_marks.json()["findings"];
    CAPTURE(one_marks.errors);
    CHECK(std::ranges::count_if(findings, [](const json& one) { return one["severity"] == "error"; }) == 2);

    const test::Reply all_mark = run_on_950(shell, {fixture("faults.asc"), "--", "clear_then_mark", "fixed"});
    CHECK(all_mark.status == 0);
    CHECK_THAT(all_mark.errors, ContainsSubstring("orders the two, which is safe only if their last stores") &&
                                    ContainsSubstring("between them, which is safe only if their last stores"));
}

TEST_CASE("what the chip or davsim lacks is refused by name, with what to write instead") {
    const auto [chip, source, messages] = GENERATE(table<std::string, std::string, std::vector<std::string>>({
        {"ascend910b1", "#include \"simt_api/asc_simt.h\"", {"k.asc:1: ", "use --hw ascend950pr"}},
        {"ascend910b1",
         "__global__ void k(int* x) { x[threadIdx.x] = 1; }\nvoid f() { k<<<1, 32, 0, nullptr>>>(0); }",
         {"k.asc:1: error: threadIdx is SIMT, which this chip lacks: use --hw ascend950pr", "four values is SIMT"}},
        {"ascend950pr",
         "__constant__ int table[4];\n__global__ void k(int* x) {\n__shared__ int "
         "s[4];\n__syncthreads();\natomicAdd(x, 1);\n__shfl_sync(~0, 1, 0); }",
         {"k.asc:1: error: __constant__ is CUDA's, and this chip has no constant memory",
          "k.asc:3: error: __shared__ is CUDA's name: on Ascend it is __ubuf__", "asc_syncthreads", "asc_atomic_add",
          "asc_shfl, which takes no mask"}},
        {"ascend950pr",
         "__global__ void a() {}\n__global__ void b() { a<<<1, 1, 0, nullptr>>>(); }",
         {"k.asc:2: error: a kernel cannot launch another"}},
        {"ascend950pr",
         "__global__ void k() {\n__ubuf__ int zeros[4] = {}; }",
         {"k.asc:2: error: shared memory cannot have an initialiser"}},
    }));
    const test::Shell shell;
    shell.write("k.asc", source + "\n");
    const test::Reply reply = shell.davsim({"build", "k.asc", "--hw", chip});
    CHECK(reply.status == 2);
    for (const std::string& message : messages) {
        CHECK_THAT(reply.errors, ContainsSubstring(message));
    }
}

TEST_CASE("a warp makes one request for each sector that its lanes touch") {
    for (const auto& [stride, requests] : {std::pair(0, 1), {1, 1}, {2, 2}, {8, 8}, {32, 32}, {64, 32}}) {
        CAPTURE(stride);
        const json launch = timed("strided", 2, 64, stride);
        const json line = row_of(launch["simt"]["lines"], "strided");
        CHECK(line["requests_per_access"] == requests);
        CHECK(line["fewest_requests"] == 1);
        CHECK(line["active_lanes"] == 32);
    }
    CHECK(row_of(timed("vectors", 1, 32, 0)["simt"]["lines"], "vectors")["fewest_requests"] == 2);
    CHECK(timed("strided", 1, 48, 1)["simt"]["active_lanes"] == 24);
}

TEST_CASE("a bank serves the different words of a warp in turn") {
    // 16 banks of 8 B.
    for (const auto& [stride, ways] : {std::pair(0, 1), {1, 1}, {2, 2}, {8, 8}, {32, 32}, {34, 2}}) {
        CAPTURE(stride);
        CHECK(row_of(timed("banks", 1, 32, stride)["simt"]["lines"], "banks")["conflict_ways"] == ways);
    }
    const std::vector<std::string> options{"--set", "simt.shared.way=1cycles"};
    const double cycles = timed("banks", 1, 1024, 32, options)["cycles"].get<double>() -
                          timed("banks", 1, 1024, 16, options)["cycles"].get<double>();
    CHECK(cycles == Approx(32 * 256 * 16).epsilon(0.01));
}

TEST_CASE("other warps and independent loads hide latency, and a dependent load does not") {
    const std::vector<std::string> slow{"--set", "l2.latency=1us",         "--set", "dram.latency=0ns",
                                        "--set", "launch.block_start=0ns", "--set", "launch.overhead=0ns"};
    // 32 rounds, and the last store.
    CHECK(time_us(timed("side_by_side", 1, 32, 1 << 21, slow)) == Approx(33).epsilon(0.03));
    CHECK(time_us(timed("chase", 1, 32, 1 << 21, slow)) == Approx(65).epsilon(0.03));
    CHECK(time_us(timed("chase", 1, 512, 1 << 21, slow)) == Approx(65).epsilon(0.05));
}

TEST_CASE("blocks run in waves, one on each core") {
    const auto cycles = [](int blocks) {
        return timed("two_paths", blocks, 128, 32, {"--set", "cores.count=2", "--set", "launch.per_core=0ns"})["cycles"]
            .get<double>();
    };
    CHECK(cycles(4) == Approx(cycles(1)).epsilon(0.01));
    CHECK(cycles(5) == Approx(2 * cycles(1)).epsilon(0.01));
    CHECK(cycles(12) == Approx(3 * cycles(1)).epsilon(0.01));
}

TEST_CASE("the data cache keeps what fits in it") {
    CHECK(timed("reread", 1, 256, 64)["simt"]["cache_hit_rate"] == 0.75);
    CHECK(timed("reread", 1, 256, 256)["simt"]["cache_hit_rate"] == 0);
    CHECK(timed("reread", 1, 256, 64, {"--set", "ub.size=32KiB"})["simt"]["cache_hit_rate"] == 0);
}

TEST_CASE("atomics on one address take turns, and those on different lines do not") {
    const std::vector<std::string> options{"--set", "simt.atomic.fetch=200ns"};
    const json one = timed("count", 4, 256, 1, options);
    CHECK(time_us(one) == Approx(1024 * 0.2).epsilon(0.02));
    CHECK_THAT(one["bound_reason"].get<std::string>(), ContainsSubstring("atomics"));
    CHECK(time_us(timed("count", 4, 256, 4, options)) == Approx(256 * 0.2).epsilon(0.05));
}

TEST_CASE("the critical path shows the threads' time at their own lines") {
    const json launch = timed("banks", 1, 1024, 32);
    const json line = row_of(launch["critical_path"]["lines"], "banks");
    CHECK(line["time_us"] > 0.9 * time_us(launch));
    CHECK(line["causes"][0]["cause"] == "thread access to UB");
    double sum_us = 0;
    for (const json& cause : launch["critical_path"]["causes"]) {
        sum_us += cause["time_us"].get<double>();
    }
    CHECK(sum_us == Approx(time_us(launch)));
}

TEST_CASE("a recorded trace gives the same report, on a chip with SIMT only") {
    const test::Shell shell;
    const test::Reply live = run_on_950(shell, {fixture("values.asc"), "--record", "threads.dvt"});
    const test::Reply replayed = run_on_950(shell, {"threads.dvt"});
    INFO(replayed.errors);
    REQUIRE(replayed.status == 0);
    CHECK(replayed.json()["launches"] == live.json()["launches"]);
    CHECK_THAT(live.output, ContainsSubstring("Active lanes"));
    CHECK(shell.run({"threads.dvt", "--hw", "ascend910b1"}).status == 2);
}

TEST_CASE("advice fires on the slow twin only, and its gain is true") {
    const auto [rule, kernel, slow_number, fast_number] = GENERATE(table<std::string, std::string, int, int>({
        {"divergence", "two_paths", 1, 32},
        {"uncoalesced", "strided", 32, 1},
        {"bank-conflict", "banks", 32, 34},
        {"atomics", "tally", 32, 1},
    }));
    CAPTURE(rule);
    const int blocks = kernel == "banks" ? 1 : 64;
    const json slow = timed(kernel, blocks, 1024, slow_number);
    const json fast = timed(kernel, blocks, 1024, fast_number);
    CHECK(advice_of(fast, rule).is_null());
    const json advice = advice_of(slow, rule);
    REQUIRE(advice.is_object());
    CHECK(std::ranges::any_of(advice["locations"], [line = line_named(fixture("speeds.asc"), kernel)](const json& one) {
        return one["line"] == line;
    }));
    const double gain = time_us(slow) / time_us(fast);
    CHECK(gain > 1.5);
    CHECK(advice["speedup"].get<double>() == Approx(gain).epsilon(0.2));
    // A bound may be off by the ticks in which two passes differ.
    CHECK((rule == "bank-conflict" || advice["speedup"] > 0.99 * gain));
}

TEST_CASE("lanes that each walk a row are told to share it") {
    const json slow = timed("row_sums", 8, 256, 1);
    const json fast = timed("row_sums", 64, 1024, 32);
    CHECK(advice_of(fast, "uncoalesced").is_null());
    const json& advice = slow["advice"].at(0);
    CHECK_THAT(advice["fix"].get<std::string>(), ContainsSubstring("a whole warp"));
    CHECK(time_us(slow) / time_us(fast) > 5);
    CHECK(advice["speedup"] >= time_us(slow) / time_us(fast));
}
