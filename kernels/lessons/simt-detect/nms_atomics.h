// Non-maximum suppression in which each thread speaks for itself, with an atomic.
#pragma once

#include "problem.h"

// Lists the boxes with a good score.
__global__ void shortlist(uint32_t* candidates, uint32_t* count, const Box* boxes) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < BOXES && boxes[i].score > LEAST_SCORE) {
        candidates[asc_atomic_add(count, 1U)] = i;
    }
}

// One block, with a thread for each candidate. Each round keeps the best that is left, and drops its duplicates.
__global__ void suppress(uint32_t* kept, const uint32_t* candidates, const uint32_t* count, const Box* boxes) {
    __ubuf__ uint32_t best[MOST_CANDIDATES]; // The key of each round's winner
    best[threadIdx.x] = 0;
    Box mine{};
    uint32_t key = 0; // Of a thread with no box, or whose box was dropped
    if (threadIdx.x < *count) {
        mine = boxes[candidates[threadIdx.x]];
        key = key_of(mine.score, candidates[threadIdx.x]);
    }
    asc_syncthreads();

    for (uint32_t round = 0; round < MOST_CANDIDATES; ++round) {
        if (key != 0) {
            asc_atomic_max(&best[round], key);
        }
        asc_syncthreads();
        if (best[round] == 0) {
            break;
        }
        const uint32_t winner = best[round] % NUMBERS;
        if (threadIdx.x == 0) {
            kept[round] = winner;
        }
        if (key != 0 && is_duplicate(mine, boxes[winner])) { // The winner is its own duplicate
            key = 0;
        }
    }
}

inline void remove_duplicates(const Problem& p) {
    if (p.decodesOnly) {
        return;
    }
    shortlist<<<BLOCKS, THREADS, 0, p.stream>>>(p.candidates.data(), p.count.data(), p.boxes.data());
    suppress<<<1, MOST_CANDIDATES, 0, p.stream>>>(p.kept.data(), p.candidates.data(), p.count.data(), p.boxes.data());
}
