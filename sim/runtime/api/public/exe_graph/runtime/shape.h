// Shapes as tiling and inference functions see them.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <limits>

#include "graph/types.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (const int64_t dim : dims) {
            AppendDim(dim);
        }
    }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }

    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    void SetDim(size_t index, int64_t dim) {
        if (index < kMaxDimNum) {
            dims_[index] = dim;
            rank_ = index < rank_ ? rank_ : index + 1;
        }
    }
    Shape& AppendDim(int64_t dim) {
        SetDim(rank_, dim);
        return *this;
    }
    const int64_t& operator[](size_t index) const { return dims_[index]; }
    int64_t& operator[](size_t index) { return dims_[index]; }

    /// The number of elements: 1 for a scalar.
    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (size_t i = 0; i < rank_; ++i) {
            if (__builtin_mul_overflow(size, GetDim(i), &size)) {
                return kInvalidDimValue;
            }
        }
        return size;
    }

    bool operator==(const Shape& other) const {
        bool same = rank_ == other.rank_;
        for (size_t i = 0; same && i < rank_; ++i) {
            same = GetDim(i) == other.GetDim(i);
        }
        return same;
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

/// The shape that the model has, and the one in memory. They differ in formats such as FRACTAL_NZ.
class StorageShape {
public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}

    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    const Shape& GetShape() const { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    Shape& MutableShape() { return origin_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
};

/// The steps between a view's elements along each axis.
class Stride : private Shape {
public:
    using Shape::GetDimNum;
    using Shape::SetDimNum;
    using Shape::Shape;
    using Shape::operator[];
    int64_t GetStride(size_t index) const { return GetDim(index); }
    void SetStride(size_t index, int64_t stride) { SetDim(index, stride); }
};

template <typename T>
class Range {
public:
    Range() = default;
    Range(T* min, T* max) : min_(min), max_(max) {}
    T* GetMin() const { return min_; }
    T* GetMax() const { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

private:
    T* min_ = nullptr;
    T* max_ = nullptr;
};

} // namespace gert
