// Takes each flag pair out of each example's trace. The race check must object exactly when the pair was needed.
#include <fmt/core.h>

#include "common/config/load.h"
#include "model/check/races.h"
#include "support/catch.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "tools/driver/line_table.h"
#include "tools/driver/order_graph.h"
#include "tools/driver/running_program.h"

using namespace davsim;

namespace {

/// The flags of the pairs that an example can do without at its default size, and why. "Last" is the wait for a
/// queue's final FreeTensor when the kernel ends, which no access follows.
const std::map<std::string, std::set<std::string>> redundant_flags = {
    // x and y are loaded, and freed, together, so the flags of either cover both. MTE3_V: last.
    {"add", {"MTE2_V", "MTE3_V", "V_MTE2"}},
    // Both: last.
    {"softmax", {"MTE3_V", "V_MTE2"}},
    // MTE2_V: the wait for the first rows covers the weights, which were loaded before them. The others: last.
    {"layer_norm", {"MTE2_V", "MTE3_V", "V_MTE2"}},
    // B's flag to the Cube covers A, which is loaded first, and A's flag back covers B. The others: last.
    {"gemm", {"FIX_M", "MTE1_M", "MTE1_MTE2", "M_MTE1"}},
    // MTE1_M: the wait for the first windows covers the filters, which were loaded before them. The others: last.
    {"conv2d", {"FIX_M", "MTE1_M", "MTE1_MTE2", "M_MTE1"}},
    // Matmul guards its workspace against the next request, and none overwrites it in this run.
    // M_MTE1: the TPipe's own. MTE3_V: last.
    {"matmul_bias_relu", {"MTE2_MTE3", "MTE3_V", "M_MTE1", "cross-core"}},
    {"flash_attention", {}},
    {"intrinsics", {}},
};

std::vector<isa::Launch> traces_of(const std::string& source) {
    const test::Scratch scratch;
    ::setenv("DAVSIM_CACHE", (test::binary_dir() / "tests/cache").c_str(), 1); // tests/tools/cli compiles them too
    const config::Hardware chip = config::load_hardware(config::default_chip, {});
    const compile::Program program = compile::build_program({.sources = {source}, .soc = chip.soc});
    const protocol::Machine machine{.soc = chip.soc,
                                    .cube_cores = chip.cores.count,
                                    .vector_cores = chip.cores.count * chip.cores.vectors_per_cube,
                                    .memory_bytes = chip.memory_bytes,
                                    .l2_bytes = chip.l2.size_bytes,
                                    .queue_depth = chip.sync.queue_depth};
    driver::RunningProgram running(program, machine, {.check = false});
    driver::LineTable lines(program);
    std::vector<isa::Launch> launches;
    while (auto message = running.next_message()) {
        if (auto* traced = std::get_if<protocol::LaunchMessage>(&*message)) {
            traced->launch.sites = lines.resolve(traced->code);
            launches.push_back(std::move(traced->launch));
        }
    }
    REQUIRE(running.wait().outcome.status == 0);
    return launches;
}

/// A pair as the user sees it: its flag, and the lines of its set and its wait.
using FlagPair = std::tuple<std::string, uint32_t, uint32_t, unsigned>;

std::map<FlagPair, std::vector<test::Handover>> pairs_of(const isa::Launch& launch, const test::OrderGraph& graph) {
    std::map<FlagPair, std::vector<test::Handover>> pairs;
    for (const test::Handover& handover : graph.handovers()) {
        const auto shape_at = [&](uint32_t index) -> const isa::Shape& {
            return launch.shapes[launch.streams[handover.stream].instructions[index].shape];
        };
        const isa::Shape& wait = shape_at(handover.wait);
        const std::string flag =
            handover.set ? fmt::format("{}_{}", name_of(wait.flag.from), name_of(wait.flag.to)) : "cross-core";
        const uint32_t set_line = handover.set ? launch.sites[shape_at(*handover.set).site].line : 0;
        pairs[{flag, set_line, launch.sites[wait.site].line, wait.flag.id}].push_back(handover);
    }
    return pairs;
}

/// Plain scalar work stands in for what goes, so that every instruction keeps its index.
isa::Launch without(isa::Launch launch, const std::vector<test::Handover>& dropped) {
    const isa::Instruction nothing{.shape = static_cast<uint32_t>(launch.shapes.size())};
    launch.shapes.emplace_back();
    for (const auto& [stream, set, wait] : dropped) {
        launch.streams[stream].instructions[wait] = nothing;
        launch.streams[stream].instructions[set.value_or(wait)] = nothing;
    }
    return launch;
}

/// Returns the flags of the pairs that were not needed.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it cuts its own copy down
std::set<std::string> try_each_mutant(isa::Launch launch) {
    // The blocks of an example are alike, and the first has the most work.
    launch.streams.resize(isa::streams_per_block(launch.kind));
    const test::OrderGraph graph(launch);
    REQUIRE(graph.is_safe_without({}));
    REQUIRE(check::find_races(launch).empty());

    std::set<std::string> redundant;
    size_t caught = 0;
    for (const auto& [pair, handovers] : pairs_of(launch, graph)) {
        const auto& [flag, set_line, wait_line, id] = pair;
        INFO(fmt::format("{} {}, set at line {} and waited for at line {}", flag, id, set_line, wait_line));
        const bool is_needed = !graph.is_safe_without(handovers);
        CHECK(check::find_races(without(launch, handovers)).empty() == !is_needed);
        if (is_needed) {
            ++caught;
        } else {
            redundant.insert(flag);
        }
    }
    CHECK(caught > 0);
    return redundant;
}

} // namespace

TEST_CASE("removing any needed flag pair from an example is caught, and removing another is not") {
    size_t listed = 0;
    for (const auto& entry : std::filesystem::directory_iterator(test::source_dir() / "kernels/examples")) {
        if (entry.path().extension() != ".asc") {
            continue;
        }
        CAPTURE(entry.path());
        std::set<std::string> redundant;
        for (isa::Launch& launch : traces_of(entry.path())) {
            redundant.merge(try_each_mutant(std::move(launch)));
        }
        if (const auto expected = redundant_flags.find(entry.path().stem()); expected != redundant_flags.end()) {
            CHECK(redundant == expected->second);
            ++listed;
        }
    }
    CHECK(listed == redundant_flags.size());
}
