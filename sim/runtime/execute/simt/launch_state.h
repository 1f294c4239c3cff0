// What the thread blocks of one launch share: the code's points, the layout of shared memory, and the trace's tables.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "common/isa/region.h"
#include "runtime/execute/simt/lane.h"
#include "runtime/execute/simt/request.h"

namespace davsim::execute {
class Launch;
struct Allocation;
} // namespace davsim::execute

namespace davsim::execute::simt {

/// A place in the code where lanes stop.
struct Point {
    Site site = nullptr;
    protocol::CodePoint code;
    bool result_is_used = false;

    // What its last instruction had, which the next mostly has too.
    std::vector<std::pair<uint64_t, uint16_t>> shapes; ///< By their leading bytes
    uint32_t offsets = 0;
    int64_t address = 0;
    const Allocation* allocation = nullptr;
};

struct SharedVariable {
    const char* name = nullptr; ///< Null for the dynamic memory
    isa::ByteRange bytes;
    const char* twin = nullptr; ///< Its name in the build for the other kind of core
    CoreKind first_met_by = CoreKind::Vector;
};

/// A thread block that is queued on a Vector pipe.
struct ThreadCall {
    Extent block;
    ThreadBody body;
    std::vector<std::max_align_t> arguments;
    Site site = nullptr;
};

struct LaunchState {
    /// Unused bytes between variables, so that an overrun does not pass for an access to the next. It is a whole
    /// number of rows of banks.
    static constexpr int64_t gap_bytes = 512;

    explicit LaunchState(Launch& launch);

    /// That of the running core's launch. Stops on a chip without SIMT.
    static LaunchState& current();

    Point& point_of(const Lane& lane);

    /// Interns the shape, after filling in the point's arithmetic and site.
    uint16_t shape_index(Point& point, isa::WarpShape shape);
    /// Interns the lanes' offsets from their lowest address, and gives where they start in the trace's pool.
    uint32_t offsets_index(Point& point, std::span<const uint64_t> offsets);
    /// Marks as posted the atomic additions whose results no thread has read so far, since a warp need not wait for
    /// those.
    void update_posted_atomics();

    /// Gives the variable its place at its first use. Stops if it does not fit.
    int64_t offset_of(const char* name, uint64_t bytes, uint64_t alignment);

    static std::unique_ptr<Lanes> take_lanes();
    static void give_back(std::unique_ptr<Lanes> lanes);

    Launch& launch;
    const Request& request;
    std::vector<SharedVariable> variables; ///< By address
    std::map<uint32_t, ThreadCall> calls;  ///< By the index of their block in the trace
    /// By stream: where a block that scalar code has started, and that has given way, waits for a store to UB.
    std::map<uint32_t, Site> spins_on_ub;
    /// Where the running block keeps what `__launch_bounds__` says.
    uint32_t* bound = nullptr;

private:
    void reserve_shared(const char* name, isa::ByteRange bytes);

    std::unordered_map<const protocol::CodePoint*, Point> points_;
    std::unordered_map<uint64_t, uint32_t> offsets_by_hash_;
    std::vector<std::pair<const Point*, uint16_t>> additions_; ///< The shapes that can be posted
};

} // namespace davsim::execute::simt
