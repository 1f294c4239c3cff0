// On the chip each core has its own copy of a kernel's global variables, but the loaded module has room for only one.
// So the values are swapped in and out, lazily, when another core is about to run.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace davsim::execute {

class ModuleGlobals {
public:
    explicit ModuleGlobals(std::span<std::byte> data) : data_(data), initial_(data.begin(), data.end()) {}

    /// `copy` keeps a core's values while another has the module. It starts empty.
    void hand_to(std::vector<std::byte>& copy) {
        if (holder_ == &copy) {
            return;
        }
        if (holder_) {
            holder_->assign(data_.begin(), data_.end());
        }
        const std::vector<std::byte>& values = copy.empty() ? initial_ : copy;
        std::copy(values.begin(), values.end(), data_.begin());
        holder_ = &copy;
    }

    /// Call it before `copy` is destroyed.
    void take_from(const std::vector<std::byte>& copy) {
        if (holder_ == &copy) {
            holder_ = nullptr;
        }
    }

private:
    std::span<std::byte> data_;
    std::vector<std::byte> initial_;
    std::vector<std::byte>* holder_ = nullptr;
};

} // namespace davsim::execute
