// The host's side of every version: what a network might say of a scene with `objects` objects, and the check.
#pragma once

#include <algorithm>
#include <cmath>

#include "boxes.h"
#include "davsim/lesson.h"

inline std::vector<Anchor> all_anchors() {
    const float sizes[9][2] = {{10, 13},  {16, 30},  {33, 23},   {30, 61},  {62, 45},
                               {59, 119}, {116, 90}, {156, 198}, {373, 326}};
    std::vector<Anchor> anchors;
    for (uint32_t kind = 0; kind < 9; ++kind) {
        const uint32_t cell = 8 << kind / 3, cells = IMAGE / cell;
        for (uint32_t i = 0; i < cells * cells; ++i) {
            anchors.push_back(
                {float(i % cells * cell), float(i / cells * cell), float(cell), sizes[kind][0], sizes[kind][1]});
        }
    }
    return anchors;
}

// Every anchor that can reach an object predicts it, a little wrongly. The others see nothing.
inline std::vector<float> scene(const std::vector<Anchor>& anchors, uint32_t objects) {
    const auto logit = [](float p) { return std::log(p / (1 - p)); };
    const auto within = [](float p) { return p > 0.05F && p < 0.95F; };
    std::vector<float> logits = davsim::host::random<float>(BOXES * ROW, 1, -8, -4);
    const std::vector<float> noise = davsim::host::random<float>(BOXES * FIRST_CLASS, 2);
    const std::vector<float> truth = davsim::host::random<float>(4 * size_t{objects}, 3, 0, 1);
    for (uint32_t i = 0; i < BOXES; ++i) {
        const Anchor& a = anchors[i];
        float* row = &logits[i * ROW];
        const float* error = &noise[i * FIRST_CLASS];
        std::copy(error, error + OBJECT, row);
        uint32_t label = i % CLASSES;
        for (uint32_t object = 0; object < objects; ++object) {
            const float* t = &truth[4 * object];
            const float wanted[] = {
                ((t[0] * IMAGE - a.left) / a.cell + 0.5F) / 2, ((t[1] * IMAGE - a.top) / a.cell + 0.5F) / 2,
                std::sqrt((20 + 80 * t[2]) / a.width) / 2, std::sqrt((20 + 80 * t[3]) / a.height) / 2};
            if (std::all_of(wanted, wanted + OBJECT, within)) {
                for (uint32_t j = 0; j < OBJECT; ++j) {
                    row[j] = logit(wanted[j]) + 0.1F * error[j];
                }
                row[OBJECT] = 1 + 2 * error[OBJECT];
                label = object % 5;
            }
        }
        row[FIRST_CLASS + label] = 3 + error[0];
    }
    return logits;
}

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"objects", 30}, {"stages", 2}}) {
        davsim::lesson::require(arguments["objects"] <= 50,
                                "objects is at most 50, which keeps the candidates to a block");
    }

    // `precision` is that of the logits as the kernel got them.
    bool check_boxes(double precision = 1e-6) const {
        const std::vector<Box> actual = boxes.read();
        std::vector<double> corners, exactCorners, scores, exactScores;
        for (uint32_t i = 0; i < BOXES; ++i) {
            const float* row = &logits[i * ROW];
            const auto p = [&](size_t j) { return 1 / (1 + std::exp(-double{row[j]})); };
            const size_t best = std::max_element(row + FIRST_CLASS, row + ROW) - row;
            const Anchor& a = anchorValues[i];
            const double x = a.left + (2 * p(0) - 0.5) * a.cell, width = std::pow(2 * p(2), 2) * a.width;
            const double y = a.top + (2 * p(1) - 0.5) * a.cell, height = std::pow(2 * p(3), 2) * a.height;
            const Box& b = actual[i];
            corners.insert(corners.end(), {b.left, b.top, b.right, b.bottom});
            exactCorners.insert(exactCorners.end(), {x - width / 2, y - height / 2, x + width / 2, y + height / 2});
            scores.insert(scores.end(), {b.score, double(b.label)});
            exactScores.insert(exactScores.end(), {p(OBJECT) * p(best), double(best - FIRST_CLASS)});
        }
        double worst = 0;
        for (size_t i = 0; i < corners.size(); ++i) {
            worst = std::max(worst, std::abs(corners[i] - exactCorners[i]));
        }
        davsim::lesson::figure("corner_error", worst);
        return davsim::host::compare("corners", corners, exactCorners, {0, precision * IMAGE}) &&
               davsim::host::compare("scores and labels", scores, exactScores, {0, precision});
    }

    // Suppression is checked exactly, on the boxes that the device decoded.
    bool check_kept() const {
        const std::vector<Box> all = boxes.read();
        std::vector<uint32_t> keys, expected;
        for (uint32_t i = 0; i < BOXES; ++i) {
            if (all[i].score > LEAST_SCORE) {
                keys.push_back(key_of(all[i].score, i));
            }
        }
        davsim::lesson::figure("candidates", keys.size());
        while (!keys.empty()) {
            const uint32_t best = *std::max_element(keys.begin(), keys.end()) % NUMBERS;
            expected.push_back(best);
            const auto is_gone = [&](uint32_t key) { return is_duplicate(all[key % NUMBERS], all[best]); };
            keys.erase(std::remove_if(keys.begin(), keys.end(), is_gone), keys.end());
        }
        davsim::lesson::figure("kept", expected.size());
        expected.resize(kept.size(), BOXES);
        return davsim::host::compare("kept", kept.read(), expected);
    }

    int check(double precision = 1e-6) const { return check_boxes(precision) && (decodesOnly || check_kept()) ? 0 : 1; }

    davsim::lesson::Arguments arguments;
    bool decodesOnly = arguments["stages"] == 1;
    std::vector<Anchor> anchorValues = all_anchors();
    std::vector<float> logits = scene(anchorValues, arguments["objects"]);
    davsim::host::Device device;
    aclrtStream stream = device.stream();
    davsim::host::Buffer<Anchor> anchors{anchorValues};
    davsim::host::Buffer<Box> boxes{BOXES};
    davsim::host::Buffer<uint32_t> count{std::vector<uint32_t>{0}}, candidates{MOST_CANDIDATES};
    davsim::host::Buffer<uint32_t> kept{std::vector<uint32_t>(MOST_CANDIDATES, BOXES)}; // Best first; BOXES means none
};
