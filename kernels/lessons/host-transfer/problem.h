// What the versions share on the host: a sensor that gives a cloud of points for each frame, and the check.
#pragma once

#include "davsim/lesson.h"
#include "field.h"

#define CHECK(call) davsim::host::require(call, #call)

constexpr float MILLIMETRE = 0.001F; // What the sensor counts in

// In the exercise, every frame sees the same cloud.
enum class Scene { Changing, Still };

class Problem {
public:
    Problem(int argc, char** argv, Scene scene = Scene::Changing)
        : arguments(argc, argv, {{"points", 70000}, {"frames", 8}, {"thin", 7}}), scene(scene) {
        davsim::lesson::require(points % 8 == 0 && kept >= 8 * BLOCKS,
                                "points is a multiple of 8, and points / thin at least 256");
        CHECK(aclrtCreateEvent(&second));
        CHECK(aclrtCreateEvent(&latest));
    }
    ~Problem() {
        aclrtDestroyEvent(second);
        aclrtDestroyEvent(latest);
    }

    // Writes the first `count` points of a frame's cloud. They are in no order, so that is a fair sample.
    void capture(uint32_t frame, float* cloud, uint32_t count) {
        captured = count;
        for (uint32_t axis = 0; axis < 3; ++axis) {
            std::memcpy(cloud + axis * count, coordinates(frame, axis), count * sizeof(float));
        }
    }

    // Writes a whole cloud in millimetres.
    void capture_packed(uint32_t frame, int16_t* cloud) const {
        std::memcpy(cloud, &measured[size_t{frame} * points], 3 * points * sizeof(int16_t));
    }

    // Takes the next frame's result, and notes the time.
    void accept(const float* result) {
        CHECK(aclrtRecordEvent(field.size() == CELLS ? second : latest, device.stream()));
        for (uint32_t cell = 0; cell < CELLS; ++cell) {
            float least = result[cell];
            for (uint32_t block = 1; block < BLOCKS; ++block) {
                least = result[block * CELLS + cell] < least ? result[block * CELLS + cell] : least;
            }
            field.push_back(__builtin_sqrtf(least));
        }
    }

    // The field must be right for the points that were captured. The error is against that of the whole cloud.
    int check() const {
        std::vector<float> expected;
        double error = 0;
        for (uint32_t i = 0; i < frames * CELLS; ++i) {
            expected.push_back(distance(i / CELLS, i % CELLS, scene == Scene::Still ? points : captured));
            const float exact = captured == points ? expected[i] : distance(i / CELLS, i % CELLS, points);
            error += expected[i] - exact;
        }
        davsim::lesson::figure("error_mm", 1000 * error / expected.size());
        if (frames > 2) { // The mean, once both of two streams have started
            float milliseconds = 0;
            CHECK(aclrtSynchronizeEvent(latest));
            CHECK(aclrtEventElapsedTime(&milliseconds, second, latest));
            davsim::lesson::figure("frame", 1000 * milliseconds / (frames - 2));
        }
        return davsim::host::compare("field", field, expected, {1e-4, 1e-6}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t points = arguments["points"];
    uint32_t frames = arguments["frames"];
    uint32_t kept = points / arguments["thin"] / 8 * 8; // For the thinned version
    davsim::host::Device device;

private:
    static std::vector<float> in_metres(const std::vector<int16_t>& millimetres) {
        std::vector<float> metres(millimetres.begin(), millimetres.end());
        for (float& coordinate : metres) {
            coordinate *= MILLIMETRE;
        }
        return metres;
    }

    const float* coordinates(uint32_t frame, uint32_t axis) const {
        return &world[size_t{scene == Scene::Still ? axis : frame + axis} * points];
    }

    float distance(uint32_t frame, uint32_t cell, uint32_t count) const {
        const float *x = coordinates(frame, 0), *y = coordinates(frame, 1), *z = coordinates(frame, 2);
        const float cx = centre(cell, 0, frame), cy = centre(cell, 1, frame), cz = centre(cell, 2, frame);
        float least[8] = {100, 100, 100, 100, 100, 100, 100, 100}; // Eight at once, which a CPU does faster
        for (size_t at = 0; at < count; at += 8) {
            for (size_t lane = 0; lane < 8; ++lane) {
                const float dx = x[at + lane] - cx, dy = y[at + lane] - cy, dz = z[at + lane] - cz;
                const float squared = dx * dx + dy * dy + dz * dz;
                least[lane] = squared < least[lane] ? squared : least[lane];
            }
        }
        for (const float lane : least) {
            least[0] = lane < least[0] ? lane : least[0];
        }
        return __builtin_sqrtf(least[0]);
    }

    Scene scene;
    aclrtEvent second = nullptr, latest = nullptr;
    uint32_t captured = points;
    std::vector<int16_t> measured = davsim::host::random<int16_t>(size_t{frames + 2} * points, 1, -1000, 1000);
    std::vector<float> world = in_metres(measured);
    std::vector<float> field;
};
