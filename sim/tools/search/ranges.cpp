// Boundary-value analysis. A kernel cuts a length into cores, tiles, repeats and blocks, and its faults are where one
// of those divisions leaves a rest, or none, for the first time.
#include "tools/search/ranges.h"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "common/base/text.h"

namespace davsim::search {
namespace {

using launch_file::Node;

constexpr int64_t largest_value = int64_t{1} << 40;

/// A block and a repeat, in elements of 4, 2 and 1 B.
constexpr std::array<int64_t, 6> unit_lengths{8, 16, 32, 64, 128, 256};
/// Where fields of instructions run out: 255 repeats, 4095 bursts, and 16 bits.
constexpr std::array<int64_t, 5> field_limits{255 * 64L, 255 * 128L, 4096, 32768, 65536};

std::optional<int64_t> whole_number(const std::string& text) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

int64_t bound_of(const Node& node) {
    const std::optional<int64_t> value = whole_number(node.text());
    if (!value || *value < -largest_value || *value > largest_value) {
        node.refuse(fmt::format("a range takes whole numbers within 2^40, unlike '{}'", node.scalar));
    }
    return *value;
}

Range range_of(const Node& node) {
    Range range{node.key};
    if (node.kind == Node::Kind::List && node.children.size() == 2) {
        range.low = bound_of(node.children[0]);
        range.high = bound_of(node.children[1]);
    } else if (node.kind != Node::Kind::Map) {
        node.refuse(fmt::format("{}: a range is [low, high], {{from: 16, to: 4096, step: 16}} or {{values: [a, b]}}",
                                node.key));
    } else if (const Node* values = node.find("values")) {
        node.allow({"values"}, "a range of values");
        std::ranges::transform(values->items(), std::back_inserter(range.choices), &Node::text);
        range.high = range.choices.empty() ? -1 : 0;
    } else {
        node.allow({"from", "to", "step"}, "a range");
        range.low = bound_of(node.need("from", "it is the least value"));
        range.high = bound_of(node.need("to", "it is the largest value"));
        range.step = node.find("step") != nullptr ? bound_of(node["step"]) : 1;
    }
    if (range.low > range.high || range.step < 1) {
        node.refuse(fmt::format("{}: the range is empty, or does not rise", node.key));
    }
    return range;
}

void add_new(std::vector<int64_t>& values, int64_t value) {
    if (value > 1 && value <= largest_value && std::ranges::count(values, value) == 0) {
        values.push_back(value);
    }
}

} // namespace

std::string Range::text(uint64_t position) const {
    return choices.empty() ? std::to_string(low + static_cast<int64_t>(position) * step) : choices[position];
}

std::vector<Range> read_ranges(const Node& root, const std::vector<std::string>& fixed) {
    const Node& ranges = root.need("ranges", "give the parameters to search, as in 'ranges: {rows: [1, 4096]}'");
    std::vector<Range> open;
    for (const Node& node : ranges.entries()) {
        const auto has_it = [&](const Node& file) { return file["params"].find(node.key) != nullptr; };
        if (!has_it(root) && std::ranges::none_of(root["steps"].items(), has_it)) {
            node.refuse(fmt::format("'{}' has a range, but is not among the file's params", node.key));
        }
        Range range = range_of(node);
        if (std::ranges::none_of(
                fixed, [&](const std::string& text) { return trim(text.substr(0, text.find('='))) == node.key; })) {
            open.push_back(std::move(range));
        }
    }
    return open;
}

Boundaries boundaries_of(const Node& root, const results::Run& run) {
    Boundaries boundaries;
    for (const results::LaunchFigures& launch : run.launches) {
        add_new(boundaries.cores, launch.blocks);
        if (const auto& cores = launch.cube_cores ? launch.cube_cores : launch.vector_cores) {
            add_new(boundaries.cores, cores->available);
        }
        for (const results::BufferUse& use : launch.buffers) {
            for (const results::BufferPiece& piece : use.pieces) {
                for (const int64_t element_bytes : {2, 4}) {
                    add_new(boundaries.tiles, piece.bytes / element_bytes);
                }
            }
        }
    }
    // A tile's side is in no buffer's size.
    for (const char* key : {"params", "defines"}) {
        for (const Node& entry : root[key].entries()) {
            add_new(boundaries.tiles,
                    root["ranges"].find(entry.key) != nullptr ? 0 : whole_number(entry.scalar).value_or(0));
        }
    }
    return boundaries;
}

std::vector<uint64_t> awkward_positions(const Range& range, const Boundaries& boundaries) {
    std::vector<uint64_t> positions;
    std::set<uint64_t> known;
    const auto add = [&](int64_t position) {
        if (position >= 0 && static_cast<uint64_t>(position) < range.size() && known.insert(position).second) {
            positions.push_back(position);
        }
    };
    const auto add_around = [&](int64_t value) {
        const int64_t below = (value - range.low) / range.step;
        if (value >= range.low) {
            add(below + 1);
            add(below);
            add(below - 1);
        }
    };
    for (size_t choice = 0; choice < range.choices.size(); ++choice) {
        add(static_cast<int64_t>(choice));
    }
    add(0);
    add_around(0);
    add_around(1);
    std::ranges::for_each(unit_lengths, add_around);
    std::ranges::for_each(boundaries.cores, add_around);
    std::ranges::for_each(boundaries.tiles, add_around);
    add_around(range.high);
    for (const int64_t cores : boundaries.cores) {
        for (const int64_t tile : boundaries.tiles) {
            add_around(cores * tile);
        }
    }
    std::ranges::for_each(field_limits, add_around);
    // The second buffer of a queue is first used again in the third round.
    for (const int64_t rounds : {2, 3}) {
        for (const int64_t tile : boundaries.tiles) {
            add_around(rounds * tile);
            for (const int64_t cores : boundaries.cores) {
                add_around(rounds * cores * tile);
            }
        }
    }
    for (const int64_t cores : boundaries.cores) {
        for (const int64_t unit : unit_lengths) {
            add_around(cores * unit);
        }
    }
    return positions;
}

} // namespace davsim::search
