// A loop whose rounds run on all processors.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

#include "common/base/processors.h"

namespace davsim::grade {

/// Calls `work` with each number below `count`, on a thread for each processor. It passes on an exception.
inline void in_parallel(size_t count, const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> workers(usable_processors());
    for (std::future<void>& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (size_t i = next++; i < count; i = next++) {
                work(i);
            }
        });
    }
    for (std::future<void>& worker : workers) {
        worker.get();
    }
}

} // namespace davsim::grade
