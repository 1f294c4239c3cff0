// Seeded kernels that are valid but untidy, through all of davsim: checks, timing, advice, outputs, record and replay.
// For a long run: DAVSIM_UNTIDY_SEEDS=2000 test_untidy
#include <algorithm>
#include <map>

#include "common/base/error.h"
#include "common/config/load.h"
#include "common/isa/trace_file.h"
#include "common/isa/validation.h"
#include "model/analysis/advice/rule.h"
#include "model/analysis/figures.h"
#include "model/timing/chip.h"
#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {
namespace {

using Words = std::vector<std::string>;

/// Each is a launch of one run. The adviser makes trials for this many of a kernel.
constexpr int seeds_per_run = 12;

int seeds_to_try() {
    const char* wanted = std::getenv("DAVSIM_UNTIDY_SEEDS");
    return wanted ? std::stoi(wanted) : 48;
}

/// The stretches of global memory that a launch's instructions read, and those that they write, by their starts.
std::array<std::map<int64_t, int64_t>, 2> global_bytes_of(const isa::Launch& launch) {
    std::array<std::map<int64_t, int64_t>, 2> ends;
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            const isa::Shape& shape = launch.shapes[instruction.shape];
            for (isa::Region region : shape.regions) {
                region = shape.opcode == isa::Opcode::ScalarAccess ? isa::region_of(shape, instruction) : region;
                if (region.memory == Memory::Global) {
                    isa::for_each_run(region, instruction.addresses[region.operand], [&](int64_t at, int64_t bytes) {
                        int64_t& end = ends[region.writes()][at];
                        end = std::max(end, at + bytes);
                    });
                }
            }
        }
    }
    for (std::map<int64_t, int64_t>& stretches : ends) {
        for (auto one = stretches.begin(); one != stretches.end(); ++one) {
            for (auto next = std::next(one); next != stretches.end() && next->first <= one->second;) {
                one->second = std::max(one->second, next->second);
                next = stretches.erase(next);
            }
        }
    }
    return ends;
}

/// Unlike the adviser, it makes every trial, whatever it promises. Counts them by rule.
void try_every_rule(const config::Hardware& hardware, const isa::Launch& launch, std::map<std::string, int>& trials) {
    const timing::LaunchTiming timing = timing::Chip(hardware).run(launch, nullptr, {.observed = true});
    const analysis::Work work = analysis::work_of(hardware, launch);
    const results::LaunchFigures figures = analysis::figures_of(hardware, launch, work, timing);
    const analysis::Evidence evidence({hardware, launch, work, timing, figures});
    for (const analysis::NamedRule& rule : analysis::all_rules()) {
        const std::optional<analysis::Proposal> proposal = rule.propose(evidence);
        if (!proposal) {
            continue;
        }
        CAPTURE(rule.name, proposal->message, proposal->fix);
        CHECK(std::isfinite(proposal->least_us));
        CHECK_THAT(proposal->message + proposal->fix, !ContainsSubstring("nan") && !ContainsSubstring("inf "));
        std::optional<analysis::Trial> trial = proposal->trial ? proposal->trial() : std::nullopt;
        if (!trial) {
            continue;
        }
        ++trials[std::string(rule.name)];
        if (trial->launch) {
            REQUIRE_NOTHROW(isa::validate(*trial->launch));
            REQUIRE((global_bytes_of(*trial->launch) == global_bytes_of(launch)));
        }
        CHECK_NOTHROW(timing::Chip(hardware).run(trial->launch.value_or(launch), nullptr,
                                                 {.what_if = std::move(trial->what_if)}));
    }
}

/// Gives the number of trials by rule.
std::map<std::string, int> run_seeds(const std::string& chip, const Words& defines) {
    const std::vector<Words> changes{{}, {"l2.size=64KiB", "l2.ways=4"}, {"cores.count=3"}, {"dram.bandwidth=50GB/s"}};
    const Words outputs{"--html", "report.html", "--perfetto", "trace.json", "--msprof", "tables"};
    const Shell shell;
    std::map<std::string, int> trials;
    for (int first = 0; first < seeds_to_try(); first += seeds_per_run) {
        const Words& overrides = changes[first / seeds_per_run % changes.size()];
        CAPTURE(first, overrides);
        Words arguments{source_dir() / "tests/untidy/fixtures/untidy.asc", "--hw", chip, "--record", "run.dvt"};
        for (const std::string& one : overrides) {
            arguments.insert(arguments.end(), {"--set", one});
        }
        for (const Words& more : {defines, outputs, {"--", std::to_string(first), std::to_string(seeds_per_run)}}) {
            arguments.insert(arguments.end(), more.begin(), more.end());
        }
        const Reply live = shell.run(arguments);
        INFO(live.errors);
        REQUIRE(live.status == 0);
        REQUIRE(live.json().at("launches").size() == seeds_per_run);

        const std::string timeline = read_file("trace.json");
        CHECK(nlohmann::json::accept(timeline));
        arguments = outputs;
        arguments.emplace_back("run.dvt");
        const Reply again = shell.run(arguments);
        INFO(again.errors);
        REQUIRE(again.status == 0);
        CHECK((again.json_text == live.json_text));
        CHECK((read_file("trace.json") == timeline));

        const std::string file = read_file("run.dvt");
        const config::Hardware hardware = config::load_hardware(chip, overrides);
        isa::TraceReader reader(file);
        for (int seed = first; const std::optional<isa::Record> record = reader.next();) {
            if (const auto* launch = std::get_if<isa::Launch>(&*record)) {
                CAPTURE(seed++);
                try_every_rule(hardware, *launch, trials);
            }
        }
    }
    return trials;
}

} // namespace

TEST_CASE("untidy kernels on Vector, Cube and mixed cores go the whole way") {
    std::map<std::string, int> trials = run_seeds("ascend910b1", {});
    for (const char* rule : {"double-buffer", "barrier", "small-transfers", "misaligned-transfers", "l2-bypass"}) {
        CAPTURE(rule);
        CHECK(trials[rule] > 0);
    }
}

TEST_CASE("untidy threads, alone and between copies, go the whole way") {
    std::map<std::string, int> trials = run_seeds("ascend950pr", {"-D", "WITH_THREADS"});
    for (const char* rule : {"divergence", "uncoalesced", "atomics", "small-transfers"}) {
        CAPTURE(rule);
        CHECK(trials[rule] > 0);
    }
}

} // namespace davsim::test
