#include "tools/launch_file/grid.h"

#include <fmt/core.h>

#include "common/base/units.h"
#include "common/config/architecture.h"

namespace davsim::launch_file {
namespace {

constexpr int64_t most_grid_blocks = 65535;
constexpr int64_t most_block_threads = 2048;

/// One number, or a list of x, y and z. Their product gets the name of the key.
protocol::Grid::Extent read_extent(LaunchFile& file, const Node& node, int64_t most) {
    const std::vector<Node> axes = node.kind == Node::Kind::List ? node.items() : std::vector{node};
    protocol::Grid::Extent extent{1, 1, 1};
    if (axes.empty() || axes.size() > extent.size()) {
        node.refuse(fmt::format("{}: give a number, [x, y] or [x, y, z]", node.key));
    }
    int64_t count = 1;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
        extent[axis] = file.integer(axes[axis], 1, most);
        count *= extent[axis];
    }
    if (count > most) {
        node.refuse(fmt::format("{}: these make {} in all, and the limit is {}", node.key, count, most));
    }
    file.define(node.key, count);
    return extent;
}

} // namespace

protocol::Grid read_grid(LaunchFile& file, Architecture architecture) {
    const Node& root = file.root();
    const Node& blocks = root.need("blocks", "give the number of blocks to launch, or 'all' for one on each core");
    const Node* threads = root.find("threads");
    const Node* shared = root.find("dynamic_shared_bytes");
    if (const Node* key = threads != nullptr ? threads : shared;
        key != nullptr && !config::has(architecture, Feature::Simt)) {
        key->refuse(fmt::format("'{}' is for SIMT, which this chip lacks: use --hw ascend950pr", key->key));
    }
    protocol::Grid grid;
    if (threads != nullptr) {
        grid.threads = read_extent(file, *threads, most_block_threads);
    } else if (blocks.kind == Node::Kind::List) {
        blocks.refuse("'blocks' is one number, unless the kernel is SIMT and the file gives its 'threads'");
    }
    if (blocks.scalar != "all") {
        grid.blocks = read_extent(file, blocks, most_grid_blocks);
    }
    if (shared != nullptr) {
        grid.dynamic_shared_bytes = file.integer(*shared, 0, GiB);
    }
    return grid;
}

} // namespace davsim::launch_file
