// A calling-context tree (Ammons, Ball and Larus). Its nodes are interned by their caller and return address, and a
// direct-mapped cache before that table answers most look-ups without a lock. A call that is already open is
// recursion, and leads back to its node, so the tree stays finite.
#include "runtime/execute/call_tree.h"

#include <filesystem>
#include <map>
#include <mutex>

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include "common/base/hash.h"
#include "common/protocol/plan.h"
#include "runtime/execute/device.h"

namespace davsim::execute {
namespace {

/// Marks a site as a node, since no address has this bit. Nodes are numbered in steps, because tables of sites drop an
/// address's lowest bits.
constexpr uint64_t node_bit = uint64_t{1} << 62U;
constexpr uint64_t node_step = 4;
constexpr int most_host_frames = 32;
constexpr unsigned recent_bits = 12;

struct Node {
    Site caller = nullptr;
    Site address = nullptr;
    protocol::CodeSite code; ///< Of `address` alone
};

struct CallTree {
    std::recursive_mutex mutex; ///< A signal's handler reports sites too
    std::vector<Node> nodes;
    std::map<std::pair<Site, Site>, Site> sites;
    std::string launch_file;
    std::string executable = std::filesystem::read_symlink("/proc/self/exe");

    const Node* node_of(Site site) const {
        const auto bits = reinterpret_cast<uint64_t>(site);
        return bits >> 32U == node_bit >> 32U ? &nodes[(bits - node_bit) / node_step] : nullptr;
    }
};

/// Never destroyed: leaks are reported after the static destructors.
CallTree& call_tree() {
    static auto& tree = *new CallTree();
    return tree;
}

protocol::CodeSite code_at(Site address) {
    if (const auto bits = reinterpret_cast<uint64_t>(address); bits >> 32U == protocol::launch_line_bit >> 32U) {
        return {{call_tree().launch_file, bits}};
    }
    Dl_info symbol;
    link_map* file = nullptr;
    if (!address || dladdr1(address, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0) {
        return {};
    }
    // One byte back from a return address is inside the call.
    return {{*file->l_name ? file->l_name : call_tree().executable,
             reinterpret_cast<uint64_t>(address) - 1 - file->l_addr}};
}

Site find_or_add_node(Site caller, Site address) {
    CallTree& tree = call_tree();
    const std::lock_guard guard(tree.mutex);
    Site& site = tree.sites[{caller, address}];
    // A call that is open already is recursion, and a site that has its callers stays as it is.
    for (Site outer = caller; !site && tree.node_of(outer); outer = tree.node_of(outer)->caller) {
        site = tree.node_of(outer)->address == address ? outer : nullptr;
    }
    if (!site && tree.node_of(address)) {
        site = address;
    }
    if (!site) {
        site = reinterpret_cast<Site>(node_bit + tree.nodes.size() * node_step);
        tree.nodes.push_back({caller, address, code_at(address)});
    }
    return site;
}

} // namespace

// Only the thread that has the device calls this, so the recent ones need no lock.
Site site_within(Site caller, Site address) {
    struct Recent {
        Site caller;
        Site address;
        Site site;
    };
    static std::array<Recent, size_t{1} << recent_bits> recents;
    const uint64_t key = spread(reinterpret_cast<uint64_t>(caller)) ^ reinterpret_cast<uint64_t>(address);
    Recent& recent = recents[spread(key) >> (64 - recent_bits)];
    if (recent.caller != caller || recent.address != address) {
        recent = {caller, address, find_or_add_node(caller, address)};
    }
    return recent.site;
}

Site host_site(Site address) {
    if (!the_device || !device().options().follows_calls) {
        return address;
    }
    std::array<void*, most_host_frames> stack{};
    const std::span frames(stack.data(), backtrace(stack.data(), most_host_frames));
    const auto own = std::ranges::find(frames, address);
    Site site = nullptr;
    for (auto frame = frames.end(); frame != own;) {
        site = find_or_add_node(site, *--frame);
    }
    return site ? site : address;
}

protocol::CodeSite code_site(Site site) {
    CallTree& tree = call_tree();
    const std::lock_guard guard(tree.mutex);
    protocol::CodeSite frames;
    for (; const Node* node = tree.node_of(site); site = node->caller) {
        std::ranges::copy(node->code, std::back_inserter(frames));
    }
    std::ranges::copy(code_at(site), std::back_inserter(frames));
    return frames;
}

void set_launch_file(const std::string& name) { call_tree().launch_file = name; }

} // namespace davsim::execute
