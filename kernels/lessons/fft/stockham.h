// Stockham's FFT. Every stage pairs the first half of the array with the second, so each is a few long Vector calls.
// It then interleaves the sums and differences, in runs that double from stage to stage, and that sorts the result.
#pragma once

#include "planes.h"
#include "roots.h"

// Transforms the columns of a matrix of `count` numbers, `width` to a row. A single transform has a width of 1.
struct Plan {
    uint32_t count, width, stages;
    __gm__ float* twiddles;   // For each stage, the factor of each difference, in the order of the differences
    __gm__ uint32_t* offsets; // For runs of 1, 2 and 4, where Gather finds each number
};

struct HostPlan {
    HostPlan(uint32_t points, uint32_t width) : count(points * width), width(width) {}

    std::vector<float> ordered_twiddles() const {
        std::vector<float> table;
        for (uint32_t run = width; run < count; run *= 2) {
            append_planes(table, count / 2, [&](uint32_t i) { return root(i / run, count / run); });
        }
        return table;
    }

    std::vector<uint32_t> interleavings() const {
        std::vector<uint32_t> table;
        for (uint32_t run = 1; run < 8; run *= 2) {
            for (uint32_t i = 0; i < count; ++i) {
                table.push_back((i / run % 2 * count + i / (2 * run) * run + i % run) * sizeof(float));
            }
        }
        return table;
    }

    uint32_t count, width;
    davsim::host::Buffer<float> twiddles{ordered_twiddles()};
    davsim::host::Buffer<uint32_t> offsets{interleavings()};
    Plan plan{count, width, static_cast<uint32_t>(twiddles.size() / count), twiddles.data(), offsets.data()};
};

class Stockham {
public:
    __aicore__ Stockham(AscendC::TPipe& pipe, const Plan& plan)
        : count_(plan.count), width_(plan.width), twiddles_(load_once(pipe, plan.twiddles, plan.stages * count_)),
          sums_(reserve<float>(pipe, 2 * count_)) {
        if (width_ < 8) {
            offsets_ = load_once(pipe, plan.offsets, 3 * count_);
        }
    }

    // Overwrites `input`, which may be `output`. The numbers go to and fro between `output` and a second buffer.
    __aicore__ void transform(const Floats& output, const Floats& input) const {
        const uint32_t pairs = count_ / 2;
        const Planes sums = planes_of(sums_, pairs), differences = planes_of(sums_[count_], pairs);
        Planes x = planes_of(input, count_);
        for (uint32_t run = width_, stage = 0; run < count_; run *= 2, ++stage) {
            add(sums, x, x[pairs], pairs);
            subtract(x, x, x[pairs], pairs);
            multiply(differences, x, planes_of(twiddles_[stage * count_], pairs), pairs);

            x = planes_of(output, count_);
            if (run < 8) { // Less than a block: only Gather can move that
                AscendC::Gather(x.re, sums.re, offsets_[run / 2 * count_], 0, count_);
                AscendC::Gather(x.im, sums.im, offsets_[run / 2 * count_], 0, count_);
            } else {
                const AscendC::DataCopyParams everyOtherRun(count_ / run, run / 8, 0, run / 8); // Both planes
                AscendC::DataCopy(output, sums.re, everyOtherRun);
                AscendC::DataCopy(output[run], differences.re, everyOtherRun);
            }
        }
    }

private:
    uint32_t count_, width_;
    Floats twiddles_, sums_;
    AscendC::LocalTensor<uint32_t> offsets_;
};
