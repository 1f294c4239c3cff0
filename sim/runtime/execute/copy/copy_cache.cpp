// Finds a missing NdDmaDci. The chip does not keep the cache of ND-DMA in step with memory. So each core keeps a queue
// of its latest copies, as many as that cache holds, with a sample of the first bytes of each. A copy that starts at
// the same address and finds other bytes there may get the old ones on the chip.
#include <algorithm>
#include <deque>
#include <vector>

#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/strided_copy.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/running.h"

namespace davsim {
namespace copy_cache {
namespace {

constexpr uint64_t capacity_bytes = 32 * 1024;
constexpr uint64_t most_sampled_bytes = 256;

struct Fetch {
    uint64_t address = 0;
    uint64_t all_bytes = 0;
    std::vector<std::byte> first_bytes{};
    Site site = nullptr;
};

struct Cache {
    std::deque<Fetch> fetches;
    uint64_t held_bytes = 0;
};

Fetch fetch_of(Address source, StridedCopy copy) {
    std::ranges::sort(copy.axes, {}, &CopyAxis::source_stride_bytes);
    Fetch fetch{source.value, copy.element_bytes, {}, current_site()};
    uint64_t run_bytes = copy.element_bytes;
    for (const CopyAxis& axis : copy.axes) {
        run_bytes *= axis.source_stride_bytes == run_bytes ? axis.count : 1;
        fetch.all_bytes *= axis.source_stride_bytes != 0 ? axis.count : std::min(axis.count, 1U);
    }
    fetch.first_bytes.resize(std::min({run_bytes, fetch.all_bytes, most_sampled_bytes}));
    peek(source, fetch.first_bytes.data(), fetch.first_bytes.size());
    return fetch;
}

void check(Cache& cache, Fetch fetch) {
    const auto old = std::ranges::find(cache.fetches, fetch.address, &Fetch::address);
    if (old != cache.fetches.end()) {
        const auto [in_old, in_new] = std::ranges::mismatch(old->first_bytes, fetch.first_bytes);
        if (in_old != old->first_bytes.end() && in_new != fetch.first_bytes.end()) {
            const RelatedLine earlier{old->site, "this copy brought them into the cache"};
            report({Fault::StaleRead, Severity::Warning,
                    "ND-DMA reads bytes that have changed since it last read them, and its cache may hold the old ones",
                    "call NdDmaDci before this copy", nullptr, &earlier, 1});
        }
        cache.held_bytes -= old->all_bytes;
        cache.fetches.erase(old);
    }
    // A copy takes at least one line of the cache, which also bounds the length of the queue.
    fetch.all_bytes = std::max<uint64_t>(fetch.all_bytes, 128);
    cache.held_bytes += cache.fetches.emplace_back(std::move(fetch)).all_bytes;
    for (; cache.held_bytes > capacity_bytes; cache.fetches.pop_front()) {
        cache.held_bytes -= cache.fetches.front().all_bytes;
    }
}

} // namespace
} // namespace copy_cache

void copy_through_cache(Address destination, Address source, const StridedCopy& copy) {
    const LibraryCall call;
    copy_strided(destination, source, copy);
    // Behind a wait, the copy has yet to read anything.
    if (execute::device().checks_values() && !execute::running_core().pipes.is_held_up(Pipe::Mte2)) {
        copy_cache::check(core_state<copy_cache::Cache>(), copy_cache::fetch_of(source, copy));
    }
}

void drop_copy_cache() {
    const LibraryCall call(LibraryCost::Call);
    core_state<copy_cache::Cache>() = {};
}

} // namespace davsim
