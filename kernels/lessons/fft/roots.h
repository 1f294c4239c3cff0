// Complex numbers for the host: roots of unity, and the transform that every version is checked against.
#pragma once

#include <cmath>

#include "davsim/lesson.h"

struct Number {
    double re, im;
};

// exp(-2 pi i k / n)
inline Number root(uint64_t k, uint64_t n) {
    const double angle = -2 * M_PI * static_cast<double>(k % n) / static_cast<double>(n);
    return {std::cos(angle), std::sin(angle)};
}

inline bool is_power_of_two(uint32_t n) { return (n & (n - 1)) == 0; }

// The kernels keep complex arrays as two planes: all the real parts, then all the imaginary ones.
template <typename Function>
void append_planes(std::vector<float>& planes, uint32_t count, Function number) {
    const size_t start = planes.size();
    planes.resize(start + 2 * size_t{count});
    for (uint32_t i = 0; i < count; ++i) {
        const Number z = number(i);
        planes[start + i] = static_cast<float>(z.re);
        planes[start + count + i] = static_cast<float>(z.im);
    }
}

// Transforms, in double precision and in place, `n` numbers that lie `stride` apart.
class Reference {
public:
    explicit Reference(uint32_t n) : n_(n), result_(n) {
        for (uint32_t k = 0; k < n / 2; ++k) {
            roots_.push_back(root(k, n));
        }
    }

    void transform(double* re, double* im, size_t stride) {
        split(result_.data(), re, im, stride, n_);
        for (size_t k = 0; k < n_; ++k) {
            re[k * stride] = result_[k].re;
            im[k * stride] = result_[k].im;
        }
    }

private:
    void split(Number* out, const double* re, const double* im, size_t stride, uint32_t n) const {
        if (n == 1) {
            *out = {*re, *im};
            return;
        }
        Number* odd = out + n / 2;
        split(out, re, im, 2 * stride, n / 2);
        split(odd, re + stride, im + stride, 2 * stride, n / 2);
        for (size_t k = 0; k < n / 2; ++k) {
            const Number w = roots_[k * (n_ / n)], a = out[k], b = odd[k];
            const Number t{b.re * w.re - b.im * w.im, b.re * w.im + b.im * w.re};
            out[k] = {a.re + t.re, a.im + t.im};
            odd[k] = {a.re - t.re, a.im - t.im};
        }
    }

    uint32_t n_;
    std::vector<Number> roots_, result_;
};

// The results of a transform of `count` random numbers are about sqrt(count) in size.
inline int check_spectrum(const std::vector<float>& actual, const std::vector<double>& expected, uint32_t count) {
    return davsim::host::compare("spectrum", actual, expected, {0, 1e-5 * std::sqrt(count)}) ? 0 : 1;
}
