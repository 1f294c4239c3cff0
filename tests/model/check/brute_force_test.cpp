// The checker against a plain search: every instruction's start and end are nodes of a graph, and every access a set.
#include <bitset>
#include <random>

#include "model/check/races.h"
#include "support/catch.h"
#include "support/trace_builder.h"

using namespace davsim;
using namespace davsim::test;
using isa::Opcode;

namespace {

constexpr uint64_t memory_span_bytes = 8192;
constexpr size_t most_nodes = 512;

class RandomProgram {
public:
    explicit RandomProgram(unsigned seed) : random_(seed), streams_(1 + below(3)), trace_(streams_) {
        trace_.launch.sites.resize(1);
        trace_.launch.allocations = {{0, memory_span_bytes}};
        trace_.launch.high_water_bytes.fill(memory_span_bytes);
        for (unsigned step = 4 + below(24); step > 0; --step) {
            trace_.on(stream_ = below(streams_));
            below(4) == 0 ? add_access() : add_order();
        }
    }

    const isa::Launch& launch() const { return trace_.launch; }

private:
    unsigned below(unsigned limit) { return random_() % limit; }
    Pipe any_pipe() { return std::array{Pipe::Scalar, Pipe::Vector, Pipe::Mte2, Pipe::Mte3}[below(4)]; }

    /// Near a page's end, with runs and strides that often interleave.
    isa::Region region(Memory memory, isa::Access access, uint8_t operand) {
        const unsigned unit = below(2) == 0 ? 32 : 4;
        isa::Region region{memory, access, operand, 1900 + unit * below(8), unit * (1 + below(2))};
        region.dimensions[0] = {1 + below(3), unit * (2 + below(2))};
        region.dimensions[1] = {1 + below(2), 512};
        return region;
    }

    void add_access() {
        const Pipe pipe = any_pipe();
        if (pipe == Pipe::Scalar) {
            isa::Shape shape = scalar_access(Memory::Ub, below(2) == 0 ? isa::Access::Read : isa::Access::Write);
            shape.scalar.ordered = below(2) == 0;
            trace_.add(shape, {1900 + 4 * below(40), 1 + below(4), 4 * below(9)});
            return;
        }
        isa::Shape shape = plain(pipe == Pipe::Vector ? Opcode::Vector : Opcode::Transfer, pipe);
        shape.regions = {region(pipe == Pipe::Mte3 ? Memory::Global : Memory::Ub, isa::Access::Write, 0),
                         region(pipe == Pipe::Mte2 ? Memory::Global : Memory::Ub, isa::Access::Read, 1)};
        shape.transfer.atomic = pipe == Pipe::Mte3 && below(2) == 0 ? Atomic::Add : Atomic::None;
        trace_.add(shape, {100 * below(2), 100 * below(2)});
    }

    void add_order() {
        const Pipe from = any_pipe();
        const Pipe to = any_pipe();
        const unsigned other = below(streams_);
        const size_t other_length = launch().streams[other].instructions.size();
        switch (below(6)) {
        case 0: trace_.barrier(from); break;
        case 1: trace_.hand_over(from, to); break;
        case 2:
            // The set comes last, so `to` runs after instructions that were issued later.
            if (from != to && to != Pipe::Scalar) {
                trace_.wait(from, to);
                add_access();
                trace_.set(from, to);
            }
            break;
        case 3:
            trace_.set(from, to, 1);
            add_access();
            trace_.wait(from, to, 1);
            break;
        case 4:
            trace_.launch.rendezvous_arrivals.push_back(2);
            for (const unsigned sender : {stream_, below(streams_)}) {
                trace_.on(sender).add(plain(Opcode::Arrive, any_pipe()), {launch().rendezvous_arrivals.size() - 1});
            }
            trace_.on(other).add(plain(Opcode::Await), {launch().rendezvous_arrivals.size() - 1});
            break;
        default:
            if (other_length > 0) {
                trace_.add(plain(Opcode::Depend), {other, below(other_length)});
            }
        }
    }

    std::mt19937 random_;
    unsigned streams_;
    unsigned stream_ = 0;
    TraceBuilder trace_;
};

class BruteForce {
public:
    BruteForce(const isa::Launch& launch, bool auto_sync) {
        for (uint32_t stream = 0; stream < launch.streams.size(); ++stream) {
            first_of_stream_.push_back(nodes_.size());
            for (const isa::Instruction& instruction : launch.streams[stream].instructions) {
                nodes_.push_back({stream, &instruction, &launch.shapes[instruction.shape]});
            }
        }
        before_.resize(2 * nodes_.size());
        for (size_t b = 0; b < nodes_.size(); ++b) {
            edge(start(b), end(b));
            for (size_t a = 0; a < nodes_.size(); ++a) {
                link_across(a, b);
                if (a < b && nodes_[a].stream == nodes_[b].stream) {
                    link_in_program_order(a, b, auto_sync);
                }
            }
        }
        for (size_t via = 0; via < before_.size(); ++via) {
            for (auto& reached : before_) {
                reached |= reached[via] ? before_[via] : std::bitset<most_nodes>{};
            }
        }
    }

    bool has_race() const {
        for (size_t b = 0; b < nodes_.size(); ++b) {
            for (size_t a = 0; a < b; ++a) {
                if (!before_[end(a)][start(b)] && !before_[end(b)][start(a)] && conflict(nodes_[a], nodes_[b])) {
                    return true;
                }
            }
        }
        return false;
    }

private:
    struct Node {
        uint32_t stream;
        const isa::Instruction* instruction;
        const isa::Shape* shape;

        bool is(Opcode opcode) const { return shape->opcode == opcode; }
        bool is_scalar() const { return shape->pipe == Pipe::Scalar; }
        bool is_raw_store() const {
            return is(Opcode::ScalarAccess) && shape->regions[0].writes() && !shape->scalar.ordered;
        }
    };

    static size_t start(size_t node) { return 2 * node; }
    static size_t end(size_t node) { return 2 * node + 1; }
    void edge(size_t from, size_t to) { before_[from][to] = true; }

    size_t turn_of(size_t node) const {
        return std::count_if(nodes_.begin(), nodes_.begin() + node, [&](const Node& earlier) {
            return earlier.stream == nodes_[node].stream && earlier.shape == nodes_[node].shape;
        });
    }

    void link_in_program_order(size_t a, size_t b, bool auto_sync) {
        const Node& first = nodes_[a];
        const Node& second = nodes_[b];
        const bool same_pipe = first.shape->pipe == second.shape->pipe;
        const bool first_stalls = first.is(Opcode::WaitFlag) || first.is(Opcode::Barrier);
        const bool second_drains =
            second.is(Opcode::SetFlag) || second.is(Opcode::Arrive) || second.is(Opcode::Barrier);
        if (first.is_scalar()) {
            const bool carries_on = first.is_raw_store() || first.is(Opcode::SetFlag) || first.is(Opcode::Arrive);
            edge(carries_on ? start(a) : end(a), start(b));
        }
        if (same_pipe) {
            const bool is_vector = auto_sync && first.is(Opcode::Vector);
            edge(first_stalls || is_vector ? end(a) : start(a), start(b));
        }
        if ((same_pipe && second_drains) || (second.is(Opcode::Barrier) && second.is_scalar())) {
            edge(end(a), end(b));
        }
    }

    void link_across(size_t a, size_t b) {
        const Node& first = nodes_[a];
        const Node& second = nodes_[b];
        const isa::FlagShape& set = first.shape->flag;
        const isa::FlagShape& wait = second.shape->flag;
        const auto& at = second.instruction->addresses;
        if (first.is(Opcode::SetFlag) && second.is(Opcode::WaitFlag) && first.stream == second.stream &&
            set.from == wait.from && set.to == wait.to && set.id == wait.id && turn_of(a) == turn_of(b)) {
            edge(end(a), end(b));
        }
        if (first.is(Opcode::Arrive) && second.is(Opcode::Await) && first.instruction->addresses[0] == at[0]) {
            edge(end(a), end(b));
        }
        // A pipe's instructions end in order.
        if (second.is(Opcode::Depend) && first.stream == at[0] && a <= first_of_stream_[at[0]] + at[1] &&
            first.shape->pipe == nodes_[first_of_stream_[at[0]] + at[1]].shape->pipe) {
            edge(end(a), end(b));
        }
    }

    static std::bitset<memory_span_bytes> bytes_of(const Node& node, const isa::Region& region) {
        std::bitset<memory_span_bytes> bytes;
        const isa::Region placed = node.is_scalar() ? isa::region_of(*node.shape, *node.instruction) : region;
        isa::for_each_run(placed, node.instruction->addresses[region.operand], [&](uint64_t at, uint64_t length) {
            while (length-- > 0) {
                bytes.set(at + length);
            }
        });
        return bytes;
    }

    static bool conflict(const Node& a, const Node& b) {
        for (const isa::Region& x : a.shape->regions) {
            for (const isa::Region& y : b.shape->regions) {
                const bool is_global = x.memory == Memory::Global;
                const bool both_atomic =
                    is_global && a.shape->transfer.atomic != Atomic::None && b.shape->transfer.atomic != Atomic::None;
                if (x.memory == y.memory && (is_global || a.stream == b.stream) && (x.writes() || y.writes()) &&
                    !both_atomic && !(a.is_scalar() && b.is_scalar()) && (bytes_of(a, x) & bytes_of(b, y)).any()) {
                    return true;
                }
            }
        }
        return false;
    }

    std::vector<Node> nodes_;
    std::vector<size_t> first_of_stream_;
    std::vector<std::bitset<most_nodes>> before_;
};

} // namespace

TEST_CASE("on random programs the verdict is that of a brute-force search") {
    constexpr unsigned programs = 3000;
    unsigned racy = 0;
    for (unsigned seed = 0; seed < programs; ++seed) {
        CAPTURE(seed);
        const RandomProgram program(seed);
        const bool auto_sync = seed % 4 != 0;
        const bool expected = BruteForce(program.launch(), auto_sync).has_race();
        REQUIRE(!check::find_races(program.launch(), auto_sync).empty() == expected);
        racy += expected ? 1 : 0;
    }
    CHECK(racy > programs / 4);
    CHECK(racy < programs * 3 / 4);
}
