// Tiles for products on the Cube, by exhaustive search: of all that fit the chip, those with the least estimated time.
//
// L0C bounds a tile, and a larger tile loads each value less often. With room for two, one is stored while the next is
// summed. L0A and L0B bound a step. L1 bounds the depth that is fetched at once, and what is left of it keeps the right
// operand from one tile to the next. The number of cores decides which sizes leave none idle in the last round.
#pragma once

#include "problem.h"

constexpr uint32_t SIDE = 16; // The Cube works on fractals of 16 x 16 halves

// `batches` products of m x k by k x n, which share their right operand.
struct Products {
    uint32_t batches, m, n, k;
    uint32_t imageSide = 0; // If the left operand is the 3 x 3 windows of a square image
    bool wholeRows = false; // A core takes all columns of its rows, and shares no right operand among them
};

// In elements.
struct CubeTiling {
    uint32_t rows, columns; // Of a tile
    uint32_t depth, step;   // Along k: of a chunk in L1, and of a step in L0
    uint32_t leftChunk;     // Room for a chunk of the left operand
    uint32_t places;        // Chunks of the right operand that L1 holds
    uint32_t halfL1;
    uint32_t secondSums;   // Where in L0C every other tile goes: 0 if two do not fit
    uint32_t down, across; // Tiles of all the results
    uint32_t run;          // Tiles below one another that a core takes together
    uint32_t blocks;

    __host__ __aicore__ uint32_t runs() const { return pieces_of(down, run) * across; }

    // Calls `visit(down, across)` for each tile of a block. The tiles of a run share their right operand, in L1. Runs
    // are dealt out across the result, so that those under way share their left operand, in L2.
    template <typename Visit>
    __aicore__ void for_each_tile(uint32_t block, Visit visit) const {
        for (uint32_t next = block; next < runs(); next += blocks) {
            const uint32_t first = next / across * run;
            for (uint32_t tile = first; tile < at_most(first + run, down); ++tile) {
                visit(tile, next % across);
            }
        }
    }
};

class CubeTiler {
public:
    explicit CubeTiler(const Products& products) : p(products) {
        require(p.m % SIDE == 0 && p.n % SIDE == 0 && p.k % SIDE == 0, "the sizes are multiples of 16");
    }

    CubeTiling best() const {
        CubeTiling best{};
        double least = 0;
        for (uint32_t columns = SIDE; columns <= at_most(p.n, LONGEST); columns *= 2) {
            for (uint32_t rows = SIDE; rows <= at_most(p.m, LONGEST) && rows * columns <= sums; rows += SIDE) {
                for (const uint32_t units : {1, 2, 4, 8}) {
                    CubeTiling t = laid_out(rows, columns, at_most(units * (p.imageSide ? 9 * SIDE : 64), p.k));
                    for (; t.places >= 2 && t.run <= longest_run(t); ++t.run) {
                        if (best.rows == 0 || cycles(t) < least) {
                            best = t;
                            least = cycles(t);
                        }
                    }
                }
            }
        }
        require(best.rows != 0, "L1 or L0 is too small for the smallest tile");
        best.blocks = at_most(best.runs(), cores);
        return best;
    }

private:
    static constexpr uint32_t LONGEST = 2048;

    // With no places if it does not fit.
    CubeTiling laid_out(uint32_t rows, uint32_t columns, uint32_t depth) const {
        const uint32_t longestStep = std::min(halfL0A / rows, halfL0B / columns) / SIDE * SIDE;
        const uint32_t left =
            p.imageSide ? (pieces_of(rows, p.imageSide) + 3) * p.imageSide * (depth / 9) : rows * depth;
        const uint32_t leftChunk = pieces_of(left, SIDE * SIDE) * SIDE * SIDE;
        // MTE1's queue holds about nine steps. With more in a chunk, the next chunk would be asked for too late.
        if (depth > 9 * longestStep || leftChunk > halfL1) {
            return {};
        }
        const uint32_t step = pieces_of(depth / SIDE, pieces_of(depth, longestStep)) * SIDE;
        const uint32_t places = (halfL1 - leftChunk) / (columns * depth) * 2;
        const uint32_t secondSums = 2 * rows * columns <= sums ? rows * columns : 0;
        const uint32_t down = p.batches * pieces_of(p.m, rows), across = p.wholeRows ? 1 : pieces_of(p.n, columns);
        return {rows, columns, depth, step, leftChunk, places, halfL1, secondSums, down, across, 1};
    }

    // A run's left operand should stay in even a small L2.
    uint32_t longest_run(const CubeTiling& t) const {
        constexpr uint32_t HALVES = 1 << 20;
        return t.across == 1 ? 1 : std::clamp(HALVES / t.rows / p.k, 1U, t.down);
    }

    // At the rates of an Atlas A2, since the platform reports none. Loads count even where the Cube would hide them:
    // on a chip with less bandwidth it does not.
    double cycles(const CubeTiling& t) const {
        const double rounds = pieces_of(t.runs(), cores) * t.run, chunks = pieces_of(p.k, t.depth);
        const double rightUses = p.wholeRows || t.places < chunks ? 1 : cores % t.across == 0 ? rounds : t.run;
        const double left =
            p.imageSide ? t.leftChunk : t.rows * std::max(t.depth, 256U); // A short row takes a whole request
        const double right = t.columns * t.depth;
        const double loadRate = std::min(56.0, 1400.0 / cores); // Halves a cycle: a core's own, or its share of L2's
        const double loads = chunks * (100 + (left + right / rightUses) / loadRate);
        const double steps = chunks * pieces_of(t.depth, t.step);
        const double cube = steps * (2 + t.rows * t.columns * t.step / 4096.0);    // A short last step leaves a gap
        const double feed = p.k * (t.rows / 96.0 + t.columns / 48.0) + steps * 65; // MTE1, with its waits for L1
        const double store = t.rows * t.columns / 56.0;
        const double beyondL2 = p.wholeRows ? 0 : 1.5 * chunks * left / loadRate; // A large left operand may miss
        const double tile = std::max({cube, feed, loads}) + loads / 2 + beyondL2 + (t.secondSums ? 0 : store / 2);
        const double ends = (left + right) / 14 + store; // All cores fetch their first chunk from DRAM at once
        return ends + tile * (p.wholeRows ? (rounds + 1) * pieces_of(p.n, t.columns) : rounds);
    }

    static uint32_t half_of(CoreMemType memory) { return bytes_in(memory) / 1024 * 512 / sizeof(half); }

    Products p;
    uint32_t cores = chip().GetCoreNumAic();
    uint32_t halfL1 = half_of(CoreMemType::L1), halfL0A = half_of(CoreMemType::L0_A),
             halfL0B = half_of(CoreMemType::L0_B);
    uint32_t sums = bytes_in(CoreMemType::L0_C) / sizeof(float);
};
