// The flags that keep the engine's pipes from overtaking each other in a buffer.
//
// A Fence numbers its flags with tickets. When a pipe reads a buffer, the buffer's Piece notes the ticket of the next
// flag from that pipe. Before anything overwrites the piece, the writing pipe waits for that ticket. So each wait comes
// as late as it can, and no pipe waits for a buffer that it does not touch.
#pragma once

#include <array>
#include <vector>

#include "runtime/api/matmul/problem.h"

namespace davsim::mm {

/// All flags from one pipe to another. They are waited for in the order in which they were set, so a few event ids
/// serve any number of buffers. It takes the highest ids that are free, away from those that kernels choose by hand.
class Fence {
public:
    /// Counts the flags from 1.
    using Ticket = uint64_t;

    Fence(Pipe from, Pipe to) : from_(from), to_(to) {}

    /// The flag that will cover all that has been issued so far.
    Ticket next() const { return set_ + 1; }
    void set();
    /// Sets the flag first, if that has not happened yet.
    void wait(Ticket ticket);
    /// Makes the second pipe wait for all that the first has been given so far.
    void pass() { wait(next()); }
    /// Waits for the flags that are still set. It is for the end of a block, when the core's table of event ids may be
    /// gone, so it does not touch that.
    void clear_flags();

private:
    static constexpr Ticket most_pending = 4;

    Pipe from_;
    Pipe to_;
    Ticket set_ = 0;
    Ticket waited_ = 0;
    std::array<int, most_pending> ids_{};
};

/// Which part of which operand a piece of L1 holds.
struct BlockKey {
    Range outer;
    Range k;
    uint64_t source = 0;
    Input input = input_count;
    Pass pass;

    bool operator==(const BlockKey&) const = default;
};

/// What the engine has put in one local memory, and which flag says that each piece has been read.
class Pieces {
public:
    /// Makes the writing pipe wait for the readers of what was there.
    void overwrite(Address start, int64_t bytes, const BlockKey& key = {});
    /// The piece at `start` is free at the fence's next flag.
    void read(Address start, Fence& release);
    std::optional<uint64_t> find(const BlockKey& key) const;
    /// Leaves all of the memory to the kernel's own instructions.
    void release_all();

private:
    struct Piece {
        uint64_t begin = 0;
        uint64_t end = 0;
        BlockKey key;
        Fence* release = nullptr;
        Fence::Ticket ticket = 0;
    };

    void release(uint64_t begin, uint64_t end);

    std::vector<Piece> pieces_;
};

} // namespace davsim::mm
