// The order of streams and the bytes of a launch, each against a brute-force twin on random inputs.
#include <bitset>
#include <random>
#include <set>

#include "runtime/execute/host/used_bytes.h"
#include "support/catch.h"

using namespace davsim;
using execute::ByteUse;
using execute::UsedBytes;

namespace {

constexpr size_t calls_per_program = 60;

/// Every call is a node that knows all the nodes before it.
struct CallGraph {
    using Nodes = std::bitset<calls_per_program>;
    struct Access {
        size_t node;
        UsedBytes bytes;
    };

    Nodes host;
    std::map<uint32_t, Nodes> streams;
    std::map<uint32_t, Nodes> events;
    std::vector<Access> accesses;

    std::set<size_t> racing(const Nodes& before, const UsedBytes& bytes) const {
        std::set<size_t> nodes;
        for (const Access& access : accesses) {
            const bool is_harmless = access.bytes.use == bytes.use && bytes.use != ByteUse::Write;
            if (!before[access.node] && !is_harmless && access.bytes.range.overlaps(bytes.range)) {
                nodes.insert(access.node);
            }
        }
        return nodes;
    }
};

} // namespace

TEST_CASE("Streams race exactly where a search of all earlier calls says so") {
    std::mt19937 random(19);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    std::array<int, 2> verdicts{};
    for (int program = 0; program < 400; ++program) {
        execute::StreamOrder order;
        CallGraph graph;
        for (size_t node = 0; node < calls_per_program; ++node) {
            CAPTURE(program, node);
            const uint32_t stream = below(4), event = below(3), choice = below(40);
            CallGraph::Nodes& queue = graph.streams[stream] |= graph.host;
            if (choice < 22) {
                const bool is_queued = choice < 17;
                const int64_t begin = below(40);
                const UsedBytes bytes{static_cast<ByteUse>(below(3)), {begin, begin + 1 + below(12)}};
                const std::set<size_t> expected = graph.racing(is_queued ? queue : graph.host, bytes);
                const auto found = order.conflicts(is_queued ? std::optional(stream) : std::nullopt, bytes);
                REQUIRE(found.empty() == expected.empty());
                for (const auto& conflict : found) {
                    REQUIRE(expected.contains(std::stoul(conflict.earlier->name)));
                }
                ++verdicts[found.empty() ? 0 : 1];
                if (is_queued) {
                    order.enqueue({std::to_string(node), nullptr, stream}, {bytes});
                    graph.accesses.push_back({node, bytes});
                    queue.set(node);
                }
            } else if (choice < 28) {
                order.record_event(event, stream);
                graph.events[event] = queue;
            } else if (choice < 34) {
                order.wait_for_event(event, stream);
                queue |= graph.events[event];
            } else if (choice < 37) {
                REQUIRE(order.has_ended(event) == (graph.events[event] & ~graph.host).none());
                order.synchronize_event(event);
                graph.host |= graph.events[event];
            } else if (choice < 39) {
                order.synchronize(stream);
                graph.host |= queue;
            } else {
                order.synchronize_all();
                for (const auto& [number, nodes] : graph.streams) {
                    graph.host |= nodes;
                }
            }
        }
    }
    CHECK(verdicts[0] > 3000);
    CHECK(verdicts[1] > 3000);
}

TEST_CASE("A launch uses the bytes of its runs and lanes, and no others") {
    constexpr uint64_t start = 1 << 20, bytes = 40000;
    std::mt19937 random(7);
    for (int round = 0; round < 100; ++round) {
        isa::Launch launch{.streams = {{}}, .allocations = {{start, bytes}}};
        std::array<std::vector<bool>, execute::byte_use_count> expected, found;
        expected.fill(std::vector<bool>(bytes));
        found = expected;
        const auto mark = [&](std::vector<bool>& marks, uint64_t address, uint64_t count) {
            std::fill(marks.begin() + std::min(address - start, bytes),
                      marks.begin() + std::min(address - start + count, bytes), true);
        };
        for (uint32_t i = 0; i < 6; ++i) {
            const size_t use = random() % 3;
            isa::Shape& shape = launch.shapes.emplace_back();
            shape.opcode = isa::Opcode::Transfer;
            shape.transfer.atomic = use == 2 ? Atomic::Add : Atomic::None;
            isa::Region& region = shape.regions.emplace_back();
            region = {Memory::Global, use == 0 ? isa::Access::Read : isa::Access::Write};
            region.run_bytes = 1 + random() % (i % 2 == 0 ? 100 : 2000);
            region.dimensions[0] = {1 + random() % 30, static_cast<int64_t>(random() % 1500)};
            for (int copy = 0; copy < 2; ++copy) {
                const uint64_t address = start + random() % bytes;
                launch.streams[0].instructions.push_back({i, {}, {address}});
                isa::for_each_run(region, address,
                                  [&](uint64_t at, uint64_t count) { mark(expected[use], at, count); });
            }
        }
        const uint32_t first_lane = start + random() % bytes;
        launch.simt = {.shapes = {{.opcode = isa::WarpOpcode::Store, .lane_bytes = 4}},
                       .offsets = {0, 64},
                       .blocks = {{.instructions = {{.lanes = 5, .address_low = first_lane}}}}};
        mark(expected[1], first_lane, 4);
        mark(expected[1], first_lane + 64, 4);
        for (const UsedBytes& used : execute::bytes_used_by(launch)) {
            REQUIRE(used.range.end <= static_cast<int64_t>(start + bytes));
            mark(found[static_cast<size_t>(used.use)], used.range.begin, used.range.end - used.range.begin);
        }
        REQUIRE((found == expected));
    }
}
