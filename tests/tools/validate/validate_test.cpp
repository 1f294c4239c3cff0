#include <algorithm>
#include <set>

#include "support/catch.h"
#include "support/command.h"
#include "tools/validate/output.h"

namespace {

using namespace davsim;
using namespace davsim::validate;

Prediction timed(const std::string& id, const std::string& family, double predicted_us,
                 std::optional<double> measured_us) {
    return {.of = {.id = id, .family = family, .blind = !measured_us, .limit = 0.15, .measured = {measured_us}},
            .figures = {predicted_us}};
}

nlohmann::json json_of(const std::vector<Prediction>& predictions) {
    return nlohmann::json::parse(accuracy_json(accuracy_of(predictions), {}));
}

test::Reply validate_with(const test::Shell& shell, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"validate", "--json", "report.json"});
    return shell.davsim(arguments);
}

} // namespace

TEST_CASE("errors of opposite signs do not cancel, and a blind case has none") {
    const std::vector cases{timed("a", "a", 110, 100), timed("b", "b", 140, 200), timed("c", "c", 5, {})};
    const nlohmann::json json = json_of(cases);
    CHECK(json["cases"][1]["error"].get<double>() == Approx(-0.3));
    CHECK(json["cases"][2]["predicted_us"] == 5);
    CHECK(json["cases"][2]["measured_us"].is_null());
    CHECK(json["errors"]["time"]["cases"] == 2);
    CHECK(json["errors"]["time"]["mean"].get<double>() == Approx(0.2));
    CHECK(json["errors"]["time"]["worst_case"] == "b");

    const Accuracy accuracy = accuracy_of(cases);
    CHECK(!accuracy.cases[0].over_limit());
    CHECK_THAT(accuracy_text(accuracy, {}), ContainsSubstring("-30.0 %  over its limit of 15 %"));
}

TEST_CASE("the busiest pipe is the chip's, and one that hardly works is left out") {
    Prediction one = timed("a", "a", 100, 100);
    one.of.measured.pipes = {{"aiv", whole_core, 99}, {"aiv", "mte2", 80}, {"aiv", "mte3", 50}, {"aiv", "scalar", 0.5}};
    one.figures.pipes = {{"aiv", whole_core, 99}, {"aiv", "mte2", 60}, {"aiv", "mte3", 90}, {"aiv", "scalar", 5}};
    one.of.measured.l2_read_hit_rate = 0;
    one.figures.l2_read_hit_rate = 0.125;
    const nlohmann::json json = json_of({one});
    CHECK(json["cases"][0]["busiest_pipe"] == "aiv.mte2");
    CHECK(json["errors"]["busiest_pipe"]["mean"] == 0.25);
    CHECK(json["errors"]["aiv.mte3"]["mean"].get<double>() == Approx(0.8));
    CHECK(!json["errors"].contains("aiv.scalar"));
    CHECK(json["errors"]["l2_read_hit_rate"]["worst"] == 0.125);
}

TEST_CASE("order counts within a family, between cases that clearly differ") {
    const nlohmann::json json = json_of({timed("fast", "f", 100, 100), timed("close", "f", 90, 104),
                                         timed("slow", "f", 95, 120), timed("stranger", "g", 1, 500)});
    CHECK(json["wrong_order"] == nlohmann::json::parse(R"([{"faster": "fast", "slower": "slow"}])"));
}

TEST_CASE("every case has its twin and its credit, and only the fitted ones have times") {
    std::set<std::string> ids;
    for (const Case& one : load_cases(installed_cases())) {
        CAPTURE(one.id);
        CHECK(ids.insert(one.id).second);
        CHECK(exists(one.inputs.at(0)));
        CHECK(!one.credit.empty());
        CHECK(one.blind != (one.measured.time_us || !one.measured.pipes.empty()));
    }
    CHECK(ids.size() >= 50);
}

TEST_CASE("bad options are refused before anything runs") {
    const test::Shell shell;
    const auto [option, value, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"--only", "(", "--only ("},
        {"--only", "nothing", "no case's id matches 'nothing'"},
        {"--set", "l2.sise=1MiB", "l2.size"},
        {"--jobs", "0", "--jobs"},
    }));
    const test::Reply reply = validate_with(shell, {option, value});
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring(cause));
    CHECK(reply.json_text.empty());
}

TEST_CASE("a case that cannot run says why") {
    const test::Shell shell;
    const test::Reply reply = validate_with(shell, {"--only", "K128", "--set", "l0c.size=32KiB"});
    CHECK(reply.status == 1);
    CHECK_THAT(reply.errors, ContainsSubstring("mandatory_handoff_K128 has no prediction") && ContainsSubstring("L0C"));
    CHECK(reply.json()["cases"][0]["predicted_us"].is_null());
}

TEST_CASE("the quick cases are as accurate as davsim says") {
    const test::Shell shell;
    const test::Reply reply = validate_with(
        shell,
        {"--only",
         R"(^(add\.case[35]|copy_gm2ub\.s[346]|copy_gm2l1\.s2|nd2nz\.s2)|cube_peak|K128|elemwise_add|l1_to_l0a|cannbot)"});
    INFO(reply.output << reply.errors);
    REQUIRE(reply.status == 0);
    const nlohmann::json json = reply.json();
    REQUIRE(json["cases"].size() == 20);
    // The worst busiest pipes of all the cases are among these. They may get no worse than docs/accuracy.md says.
    const nlohmann::json known_misses{{"add.case3", 0.42}, {"mandatory_handoff_K128", 0.62}};
    for (const nlohmann::json& one : json["cases"]) {
        CAPTURE(one["id"]);
        CHECK(std::abs(one["error"].get<double>()) <= one["limit"].get<double>());
        if (one["busiest_pipe"].is_string()) {
            const auto name = one["busiest_pipe"].get<std::string>();
            const nlohmann::json& pipe = one["pipes"][name.substr(0, name.find('.'))][name.substr(name.find('.') + 1)];
            CHECK(std::abs(pipe["error"].get<double>()) <= known_misses.value(one["id"].get<std::string>(), 0.10));
        }
    }
    CHECK(json["errors"]["time"]["mean"] <= 0.05);
    CHECK(json["errors"]["l2_read_hit_rate"]["worst"] <= 0.02);
    CHECK(json["wrong_order"].empty());
}

TEST_CASE("the quick cases of the 950 are as accurate as davsim says, and are summarised apart") {
    const test::Shell shell;
    const test::Reply reply =
        validate_with(shell, {"--only", R"(^950\.(add.case[13]|copy_gm2ub.s[347]|copy_gm2l1.s6|nd2nz.s1|gelu.case[01]|)"
                                        R"(softmax.case[012]|matmul_mx.basic))"});
    INFO(reply.output << reply.errors);
    REQUIRE(reply.status == 0);
    const nlohmann::json errors = reply.json()["errors"];
    CHECK(errors["950_time"]["cases"] == 10);
    CHECK(errors["950_time"]["mean"] <= 0.05);
    CHECK(errors["950_time"]["worst"] <= 0.10);
    CHECK(errors["950_aiv.vector"]["worst"] <= 0.15);
    CHECK(!errors.contains("time"));
}

TEST_CASE("the Ascend 310B1 is within its limit of the owner's times") {
    const test::Shell shell;
    const test::Reply reply = validate_with(
        shell, {test::source_dir() / "kernels/silicon/ascend310b.yaml", "--only", "both|l2|add|1024$|m128"});
    REQUIRE(reply.status == 0);
    CHECK(reply.json()["errors"]["time"]["cases"] == 7);
    CHECK(reply.json()["errors"]["time"]["worst"] < 0.2);
}

TEST_CASE("the quick SIMT cases are as accurate as davsim says, and are summarised apart") {
    const test::Shell shell;
    const test::Reply reply = validate_with(
        shell, {"--only", "atomic_s0|empty_g(1|128)$|gather_16k|copy_1024|transpose_ub(_pad)?$|spmv_thread"});
    INFO(reply.output << reply.errors);
    REQUIRE(reply.status == 0);
    const nlohmann::json json = reply.json();
    for (const nlohmann::json& one : json["cases"]) {
        CAPTURE(one["id"]);
        CHECK((one["role"] == "blind" || std::abs(one["error"].get<double>()) <= one["limit"].get<double>()));
    }
    CHECK(json["errors"]["simt_time"]["cases"] == 19);
    CHECK(json["errors"]["simt_time"]["mean"] <= 0.12);
    CHECK(!json["errors"].contains("time"));
    CHECK(json["wrong_order"].empty());
}
