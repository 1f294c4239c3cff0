// A fiber is a stack of its own for a core, so that the core can wait for another in the middle of its C++.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace davsim::execute {

class Fiber {
public:
    static constexpr size_t stack_bytes = size_t{1} << 20;

    Fiber();
    /// One that has not finished is dropped without unwinding, since its destructors would issue instructions.
    ~Fiber();

    void start(std::function<void()> body);
    /// Runs it until it suspends or finishes, and throws what its body threw.
    void resume();
    /// Called by the body.
    void suspend();
    bool finished() const;

    bool holds(const void* pointer) const;
    /// Whether a fault at this address means that the stack ran out.
    bool guards(const void* pointer) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace davsim::execute
