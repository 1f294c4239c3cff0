// What the kernels and the host agree on: the output of YOLOv5 for an image of 320 x 320, and the boxes that it means.
#pragma once

#include "simt_api/asc_simt.h"

// Three grids of 40, 20 and 10 cells a side, with three anchors in each cell. Each anchor predicts one box.
constexpr uint32_t IMAGE = 320, BOXES = 3 * (40 * 40 + 20 * 20 + 10 * 10);
// A prediction is a row of logits: x, y, width, height, "is there an object?", and one for each class.
constexpr uint32_t OBJECT = 4, FIRST_CLASS = 5, CLASSES = 80, ROW = FIRST_CLASS + CLASSES;

constexpr float LEAST_SCORE = 0.25F; // Of a candidate
constexpr float MOST_OVERLAP = 0.45F;
constexpr uint32_t MOST_CANDIDATES = 1024;

// The kernels that take a box for each thread have a block on nearly every one of the 64 cores.
constexpr uint32_t THREADS = 128, BLOCKS = (BOXES + THREADS - 1) / THREADS;

// In pixels.
struct Anchor {
    float left, top, cell, width, height;
};

struct Box {
    float left, top, right, bottom, score;
    uint32_t label;
};

__aicore__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

// From the sigmoids of a row's first four logits.
__aicore__ inline void place(Box& box, const Anchor& anchor, float x, float y, float width, float height) {
    const float centreX = anchor.left + (2 * x - 0.5F) * anchor.cell;
    const float centreY = anchor.top + (2 * y - 0.5F) * anchor.cell;
    const float halfWidth = 2 * width * width * anchor.width, halfHeight = 2 * height * height * anchor.height;
    box.left = centreX - halfWidth;
    box.top = centreY - halfHeight;
    box.right = centreX + halfWidth;
    box.bottom = centreY + halfHeight;
}

// Whether they are of one class, and their intersection is too large a share of their union.
__host__ __aicore__ inline bool is_duplicate(const Box& a, const Box& b) {
    if (a.label != b.label) {
        return false;
    }
    const float width = (a.right < b.right ? a.right : b.right) - (a.left > b.left ? a.left : b.left);
    const float height = (a.bottom < b.bottom ? a.bottom : b.bottom) - (a.top > b.top ? a.top : b.top);
    if (width <= 0 || height <= 0) {
        return false;
    }
    const float both = (a.right - a.left) * (a.bottom - a.top) + (b.right - b.left) * (b.bottom - b.top);
    return width * height > MOST_OVERLAP * (both - width * height);
}

// The score above the box's number, so that one maximum finds both and no two are equal. A candidate's is never 0.
constexpr uint32_t NUMBERS = 8192;
__host__ __aicore__ inline uint32_t key_of(float score, uint32_t number) {
    return static_cast<uint32_t>(score * 524287) * NUMBERS + number;
}
