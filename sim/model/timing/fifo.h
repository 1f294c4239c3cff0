#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace davsim::timing {

/// A queue in a ring whose size is a power of two. Unlike std::deque, it allocates nothing until it is used: each core
/// has hundreds, nearly all idle.
template <typename T>
class Fifo {
public:
    bool empty() const { return size_ == 0; }
    const T& front() const { return slots_[head_]; }

    void push(const T& value) {
        if (size_ == capacity_) {
            grow();
        }
        slots_[(head_ + size_++) & (capacity_ - 1)] = value;
    }

    T pop() {
        const T value = front();
        head_ = (head_ + 1) & (capacity_ - 1);
        --size_;
        return value;
    }

    template <typename Visit>
    void for_each(Visit&& visit) {
        for (uint32_t i = 0; i < size_; ++i) {
            visit(slots_[(head_ + i) & (capacity_ - 1)]);
        }
    }

    void clear() { size_ = 0; }

private:
    void grow() {
        std::rotate(slots_.begin(), slots_.begin() + head_, slots_.end());
        head_ = 0;
        capacity_ = std::max<uint32_t>(4, 2 * capacity_);
        slots_.resize(capacity_);
    }

    std::vector<T> slots_;
    uint32_t capacity_ = 0;
    uint32_t head_ = 0;
    uint32_t size_ = 0;
};

} // namespace davsim::timing
