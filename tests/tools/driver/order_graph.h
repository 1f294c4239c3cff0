// What must come before what in a launch, as a plain graph to search. It shares no code or method with sim/model/check,
// so that it can judge it.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <set>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "common/base/names.h"
#include "common/isa/trace.h"

namespace davsim::test {

/// A wait, and the set that ends it if that is on the same core.
struct Handover {
    uint32_t stream = 0;
    std::optional<uint32_t> set;
    uint32_t wait = 0;
};

class OrderGraph {
public:
    explicit OrderGraph(const isa::Launch& launch) : launch_(launch) {
        for (const isa::Stream& stream : launch.streams) {
            first_nodes_.push_back(nodes_.size());
            for (const isa::Instruction& instruction : stream.instructions) {
                nodes_.insert(nodes_.end(), {{}, {.starts = &instruction}, {}});
            }
        }
        first_rendezvous_ = nodes_.size();
        nodes_.resize(nodes_.size() + launch.rendezvous_arrivals.size());
        for (uint32_t stream = 0; stream < launch.streams.size(); ++stream) {
            link_stream(stream);
        }
        find_conflicts(sorted());
    }

    const std::vector<Handover>& handovers() const { return handovers_; }

    /// Whether each access still follows those that it conflicts with, when these waits wait for nothing.
    bool is_safe_without(const std::vector<Handover>& dropped) const {
        std::vector<char> is_cut(nodes_.size());
        for (const Handover& handover : dropped) {
            is_cut[node(handover.stream, handover.wait, Start)] = 1;
        }
        std::vector<size_t> reached_from(nodes_.size(), SIZE_MAX);
        for (const auto& [source, followers] : conflicts_) {
            std::vector<size_t> open{source};
            while (!open.empty()) {
                const Node& from = nodes_[open.back()];
                open.pop_back();
                for (const Edge& edge : from.edges) {
                    if (reached_from[edge.to] != source && nodes_[edge.to].rank <= nodes_[followers.back()].rank &&
                        !(edge.is_signal && is_cut[edge.to] != 0)) {
                        reached_from[edge.to] = source;
                        open.push_back(edge.to);
                    }
                }
            }
            for (const size_t follower : followers) {
                if (reached_from[follower] != source) {
                    return false;
                }
            }
        }
        return true;
    }

private:
    /// Done: the instruction and all before it on its pipe have ended.
    enum Moment : uint8_t { Issue, Start, Done };

    struct Edge {
        size_t to;
        bool is_signal = false;
    };
    struct Node {
        const isa::Instruction* starts = nullptr;
        std::vector<Edge> edges;
        size_t rank = 0;
    };
    struct Cell {
        std::optional<size_t> writer;
        std::vector<size_t> readers;
    };

    size_t node(uint64_t stream, uint64_t index, Moment moment) const {
        return first_nodes_[stream] + 3 * index + moment;
    }
    const isa::Shape& shape_at(size_t start) const { return launch_.shapes[nodes_[start].starts->shape]; }

    static bool holds_up_its_pipe(const isa::Shape& shape) {
        return shape.pipe == Pipe::Vector || shape.opcode == isa::Opcode::Barrier ||
               (shape.opcode == isa::Opcode::Mmad && (shape.mmad.m + 15) / 16 * ((shape.mmad.n + 15) / 16) >= 10);
    }

    void link_stream(uint32_t stream) {
        std::map<Pipe, uint32_t> last_on;
        std::map<std::tuple<Pipe, Pipe, uint8_t>, std::array<std::vector<uint32_t>, 2>> sets_and_waits;
        const auto at = [&](uint32_t index, Moment moment) { return node(stream, index, moment); };
        const auto link = [&](size_t from, size_t to, bool is_signal = false) {
            nodes_[from].edges.push_back({to, is_signal});
        };
        for (uint32_t i = 0; i < launch_.streams[stream].instructions.size(); ++i) {
            const isa::Shape& shape = shape_at(at(i, Start));
            const isa::Addresses& addresses = launch_.streams[stream].instructions[i].addresses;
            link(at(i, Issue), at(i, Start));
            link(at(i, Start), at(i, Done));
            if (i > 0) {
                link(at(i - 1, shape_at(at(i - 1, Start)).pipe == Pipe::Scalar ? Done : Issue), at(i, Issue));
            }
            for (const auto& [pipe, last] : last_on) {
                if (pipe == shape.pipe) {
                    link(at(last, holds_up_its_pipe(shape_at(at(last, Start))) ? Done : Start), at(i, Start));
                    link(at(last, Done), at(i, Done));
                } else if (shape.opcode == isa::Opcode::Barrier && shape.pipe == Pipe::Scalar) {
                    link(at(last, Done), at(i, Start));
                }
            }
            last_on[shape.pipe] = i;
            if (shape.opcode == isa::Opcode::SetFlag || shape.opcode == isa::Opcode::WaitFlag) {
                auto& [sets, waits] = sets_and_waits[{shape.flag.from, shape.flag.to, shape.flag.id}];
                (shape.opcode == isa::Opcode::SetFlag ? sets : waits).push_back(i);
            } else if (shape.opcode == isa::Opcode::Arrive) {
                link(at(i, Done), first_rendezvous_ + addresses[0]);
            } else if (shape.opcode == isa::Opcode::Await) {
                link(first_rendezvous_ + addresses[0], at(i, Start), true);
                handovers_.push_back({stream, std::nullopt, i});
            } else if (shape.opcode == isa::Opcode::Depend) {
                link(node(addresses[0], addresses[1], Done), at(i, Start));
            }
        }
        for (const auto& [flag, both] : sets_and_waits) {
            for (size_t k = 0; k < both[1].size(); ++k) {
                link(at(both[0].at(k), Done), at(both[1][k], Start), true);
                handovers_.push_back({stream, both[0][k], both[1][k]});
            }
        }
    }

    /// The nodes in an order that the edges allow, so that a search can stop at its last goal's rank.
    std::vector<size_t> sorted() {
        std::vector<size_t> missing(nodes_.size());
        for (const Node& from : nodes_) {
            for (const Edge& edge : from.edges) {
                ++missing[edge.to];
            }
        }
        std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
        for (size_t i = 0; i < nodes_.size(); ++i) {
            if (missing[i] == 0) {
                ready.push(i);
            }
        }
        std::vector<size_t> order;
        while (!ready.empty()) {
            nodes_[ready.top()].rank = order.size();
            order.push_back(ready.top());
            ready.pop();
            for (const Edge& edge : nodes_[order.back()].edges) {
                if (--missing[edge.to] == 0) {
                    ready.push(edge.to);
                }
            }
        }
        if (order.size() != nodes_.size()) {
            throw std::logic_error("the launch waits in a circle");
        }
        return order;
    }

    void find_conflicts(const std::vector<size_t>& order) {
        std::map<std::pair<size_t, Memory>, std::unordered_map<uint64_t, Cell>> memories;
        for (const size_t start : order) {
            if (nodes_[start].starts == nullptr) {
                continue;
            }
            const isa::Instruction& instruction = *nodes_[start].starts;
            const isa::Shape& shape = shape_at(start);
            const size_t core = std::ranges::upper_bound(first_nodes_, start) - first_nodes_.begin();
            std::set<size_t> earlier;
            for (isa::Region region : shape.regions) {
                region = shape.opcode == isa::Opcode::ScalarAccess ? isa::region_of(shape, instruction) : region;
                auto& cells = memories[{region.memory == Memory::Global ? 0 : core, region.memory}];
                isa::for_each_run(region, instruction.addresses[region.operand], [&](uint64_t first, uint64_t bytes) {
                    for (uint64_t block = first / block_bytes; block * block_bytes < first + bytes; ++block) {
                        touch(cells[block], start, region.writes(), earlier);
                    }
                });
            }
            for (const size_t other : earlier) {
                if (other != start &&
                    !(has_unit_flag(shape) && has_unit_flag(shape_at(other)) && shape.pipe != shape_at(other).pipe)) {
                    conflicts_[other + Done - Start].push_back(start);
                }
            }
        }
    }

    static void touch(Cell& cell, size_t start, bool writes, std::set<size_t>& earlier) {
        if (cell.writer) {
            earlier.insert(*cell.writer);
        }
        if (writes) {
            earlier.insert(cell.readers.begin(), cell.readers.end());
            cell.readers.clear();
            cell.writer = start;
        } else {
            cell.readers.push_back(start);
        }
    }

    static bool has_unit_flag(const isa::Shape& shape) {
        return shape.mmad.unit_flag != isa::UnitFlag::Off || shape.transfer.unit_flag != isa::UnitFlag::Off;
    }

    const isa::Launch& launch_;
    std::vector<Node> nodes_;
    std::vector<size_t> first_nodes_; ///< By stream
    size_t first_rendezvous_ = 0;
    std::vector<Handover> handovers_;
    /// For an access's Done, the Start of each access that must follow it, by rank.
    std::map<size_t, std::vector<size_t>> conflicts_;
};

} // namespace davsim::test
