// Vector functions through the command, since the compiler opens and closes them.
#include <algorithm>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;
using nlohmann::json;

namespace {

std::string fixture(const std::string& name) { return test::source_dir() / "tests/runtime/registers/fixtures" / name; }

test::Reply run_case(const test::Shell& shell, const std::string& name, int number = 0,
                     std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--hw", "ascend950pr", fixture("cases.asc"), "--", name, std::to_string(number)});
    return shell.run(options);
}

json registers_of(const std::string& name, int number, const std::vector<std::string>& options = {}) {
    const test::Shell shell;
    const test::Reply reply = run_case(shell, name, number, options);
    INFO(reply.errors);
    REQUIRE(reply.status == 0);
    return reply.json()["launches"][0]["registers"];
}

double cycles_of(const std::string& name, int number, const std::vector<std::string>& options = {}) {
    return registers_of(name, number, options)["cycles"];
}

int line_of(const std::string& mark) {
    const std::string text = read_file(fixture("cases.asc"));
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find("// " + mark + "\n")), '\n'));
}

} // namespace

TEST_CASE("registers hold what plain loops compute") {
    const test::Shell shell;
    const test::Reply reply = shell.run({"--hw", "ascend950pr", fixture("values.asc")});
    INFO(reply.output.substr(0, 1000) << reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
    CHECK(reply.json()["launches"].size() == 13);
}

TEST_CASE("the C API, the compiler's own instructions and complex numbers give those values too") {
    const test::Shell shell;
    const test::Reply reply = shell.run({"--hw", "ascend950pr", fixture("spellings.asc")});
    INFO(reply.output.substr(0, 1000) << reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
    CHECK_THAT(reply.output, ContainsSubstring("position=REG, dump_size=2\n[20.000000,20.000000]"));
    CHECK_THAT(reply.output, ContainsSubstring("position=UB, dump_size=1\n[20.000000]"));
}

TEST_CASE("the host's helpers refuse floats of 4 bits at compile time") {
    const test::Shell shell;
    write_file(shell.dir() / "k.asc", R"(#include "kernel_operator.h"
        #include "davsim/host.h"
        int main() { return davsim::host::random<fp4x2_e2m1_t>(8, 1).empty(); })");
    CHECK_THAT(shell.run({"--hw", "ascend950pr", "k.asc"}).errors, ContainsSubstring("hold 4-bit ones as uint8_t"));
}

TEST_CASE("an address register is refused where the hardware has no counter for it") {
    const test::Shell shell;
    write_file(shell.dir() / "k.asc", R"(#include "c_api/asc_simd.h"
        __simd_vf__ void f() { for (uint16_t i = 0; i < 8; i += 2) { asc_update_addr_reg_b8(32); } })");
    CHECK_THAT(shell.run({"--hw", "ascend950pr", "k.asc"}).errors, ContainsSubstring("needs a loop around it"));
}

TEST_CASE("a vector function's faults are found at their lines") {
    const auto [name, kind, severity, mark] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"reload", "race", "error", "reloaded"},
        {"wrong-fence", "race", "error", "stored"},
        {"far-reload", "race", "warning", "reloaded"},
        {"store-after-load", "race", "error", "first load"},
        {"store-after-store", "race", "warning", "first store"},
        {"unwritten", "uninitialized", "warning", "unwritten"},
        {"unfinished", "uninitialized", "warning", "unfinished"},
        {"unprimed", "uninitialized", "warning", "unprimed"},
        {"misaligned", "misaligned", "error", "misaligned"},
        {"outside", "out-of-bounds", "error", "result"},
        {"overrun", "out-of-bounds", "warning", ""},
        {"no-flag", "race", "error", ""},
        {"no-function", "unsupported", "error", "no function"},
        {"wrong-type", "unsupported", "error", "wrong type"},
    }));
    const test::Shell shell;
    const json findings = run_case(shell, name).json()["findings"];
    CAPTURE(name, findings);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["kind"] == kind);
    CHECK(findings[0]["severity"] == severity);
    CHECK((mark.empty() || std::ranges::any_of(findings[0]["locations"], [line = line_of(mark)](const json& one) {
               return one["line"] == line;
           })));
}

TEST_CASE("a barrier, one register or an unused tail is no fault") {
    const test::Shell shell;
    for (const char* name : {"fenced", "same-register", "tail", "in-order"}) {
        const json findings = run_case(shell, name).json()["findings"];
        CAPTURE(name, findings);
        CHECK(findings.empty());
    }
}

TEST_CASE("only the barrier that the finding names puts a store in order") {
    const test::Shell shell;
    const auto [name, right, wrong, named] = GENERATE(table<std::string, int, int, std::string>({
        {"store-after-load", 1, 2, "<MemType::VEC_LOAD, MemType::VEC_STORE>"},
        {"store-after-store", 2, 1, "<MemType::VEC_STORE, MemType::VEC_STORE>"},
    }));
    CHECK(run_case(shell, name, right).json()["findings"].empty());
    CHECK_THAT(run_case(shell, name, wrong).json()["findings"].dump(), ContainsSubstring(named));
}

TEST_CASE("a barrier for UB orders the scalar unit's stores, and waits for no copy") {
    const test::Shell shell;
    const json without = shell.run({"--hw", "ascend950pr", fixture("scalar_barrier.asc")}).json();
    const json with = shell.run({"--hw", "ascend950pr", fixture("scalar_barrier.asc"), "--", "barrier"}).json();
    CHECK(without["findings"].at(0)["kind"] == "race");
    CHECK(with["findings"].empty());
    CHECK(with["launches"][0]["cycles"].get<double>() ==
          Approx(without["launches"][0]["cycles"].get<double>()).epsilon(0.01));
}

TEST_CASE("a core runs its function while that of another is behind a wait") {
    const test::Shell shell;
    const test::Reply reply = shell.run({"--hw", "ascend950pr", fixture("waits.asc"), "--", "overtaken"});
    INFO(reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
}

TEST_CASE("a function behind a wait is a deadlock if the chip hangs, and is refused if a later set ends the wait") {
    const std::string kernel = GENERATE("own_flag", "answer");
    const test::Shell shell;
    const json hangs = shell.run({"--hw", "ascend950pr", fixture("waits.asc"), "--", kernel}).json()["findings"];
    const json late = shell.run({"--hw", "ascend950pr", fixture("waits.asc"), "--", kernel, "sets"}).json()["findings"];
    CAPTURE(kernel, hangs, late);
    REQUIRE((hangs.size() == 1 && late.size() == 1));
    CHECK(hangs[0]["kind"] == "deadlock");
    CHECK(late[0]["kind"] == "unsupported");
    CHECK_THAT(late[0]["message"].get<std::string>(), ContainsSubstring("only the core's later code ends"));
}

TEST_CASE("the lanes of a load race with a copy only if something uses them") {
    const test::Shell shell;
    for (const std::string use : {"0", "1", "2", "3", "4"}) {
        const json findings = shell.run({"--hw", "ascend950pr", fixture("tails.asc"), "--", use}).json()["findings"];
        CAPTURE(use, findings);
        CHECK((use == "0" ? findings.empty() : findings.at(0)["kind"] == "race"));
    }
}

TEST_CASE("a loop on registers runs at the rate of what limits it") {
    constexpr int rounds = 100000;
    const auto each = [](const std::string& name, const std::vector<std::string>& options = {}) {
        return cycles_of(name, rounds, options) / rounds;
    };
    CHECK(each("chain", {"--set", "registers.latency.simple=11cycles"}) == Approx(11).epsilon(0.01));
    CHECK(each("apart") == Approx(0.5).epsilon(0.01));
    CHECK(each("apart", {"--set", "registers.width=1"}) == Approx(1).epsilon(0.01));
    CHECK(each("exps") == Approx(2).epsilon(0.01));
    CHECK(each("loads") == Approx(0.5).epsilon(0.01));
    CHECK(each("loads", {"--set", "registers.ports=1"}) == Approx(1).epsilon(0.01));
    for (const auto& [stride, cycles] : {std::pair(1, 2), {9, 2}, {4, 4}, {8, 8}}) {
        CHECK(cycles_of("strided", stride) / 10000 == Approx(cycles).epsilon(0.01));
    }
}

TEST_CASE("the report counts instructions, stalls and spills by line") {
    const json chain = registers_of("chain", 5000, {"--set", "registers.latency.simple=10cycles"});
    CHECK(chain["instructions"] == 5002);
    CHECK(chain["instructions_per_cycle"].get<double>() == Approx(0.1).epsilon(0.01));
    CHECK(chain["lines"].back()["line"] == line_of("chain"));
    CHECK(chain["lines"].back()["operand_stall"].get<double>() == Approx(10).epsilon(0.01));
    CHECK(registers_of("fenced", 0)["barrier_stall"] > 0);
    CHECK(registers_of("live", 31)["spills"] == 0);
    CHECK(registers_of("live", 40)["spills"] == 9);
}

TEST_CASE("millions of rounds fold into a small trace, which is timed the same again") {
    const test::Shell shell;
    const test::Reply live = run_case(shell, "nested", 1500, {"--record", "nested.dvt"});
    INFO(live.errors);
    const json registers = live.json()["launches"][0]["registers"];
    CHECK(registers["instructions"] == 2 + 1500 * 1501);
    CHECK(registers["cycles"].get<double>() == Approx(1500 * 1501 / 2.0).epsilon(0.01));
    CHECK(std::filesystem::file_size(shell.dir() / "nested.dvt") < 4096);
    CHECK(shell.run({"nested.dvt"}).json()["launches"][0]["registers"]["cycles"] == registers["cycles"]);
    CHECK(shell.run({"nested.dvt", "--hw", "ascend910b1"}).status == 2);
}

TEST_CASE("the softmax on registers is right, and takes as long without its values") {
    const test::Shell shell;
    const std::string source = test::source_dir() / "kernels/registers/softmax.asc";
    const test::Reply reply = shell.run({"--hw", "ascend950pr", source});
    INFO(reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
    CHECK_THAT(reply.output + reply.errors, ContainsSubstring("instructions a cycle"));
    CHECK(shell.run({"--hw", "ascend950pr", "--timing-only", source}).json()["launches"][0]["cycles"] ==
          reply.json()["launches"][0]["cycles"]);
}
