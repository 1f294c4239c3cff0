// Decoding in one pass, with a thread for each box. The sigmoid keeps order, so the best class is the one with the
// largest logit: a box needs 6 sigmoids instead of 85, and none is stored.
#pragma once

#include "boxes.h"

template <typename Logit>
__global__ void decode(Box* boxes, const Logit* logits, const Anchor* anchors) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= BOXES) {
        return;
    }
    const Logit* row = logits + i * ROW;
    Box box;
    place(box, anchors[i], sigmoid(row[0]), sigmoid(row[1]), sigmoid(row[2]), sigmoid(row[3]));
    float best = row[FIRST_CLASS];
    box.label = 0;
    for (uint32_t label = 1; label < CLASSES; ++label) {
        const float logit = row[FIRST_CLASS + label];
        box.label = logit > best ? label : box.label;
        best = logit > best ? logit : best;
    }
    box.score = sigmoid(row[OBJECT]) * sigmoid(best);
    boxes[i] = box;
}
