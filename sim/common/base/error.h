#pragma once

#include <stdexcept>

namespace davsim {

/// The user's input was refused (exit status 2). The message names the cause. Any other exception is davsim's fault.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace davsim
