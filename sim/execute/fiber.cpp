#include "execute/fiber.h"

#include <exception>
#include <utility>

#include <boost/context/fiber.hpp>
#include <sys/mman.h>

#include "execute/address_space.h"

namespace davsim::execute {
namespace {

/// Wide, so that a large array on the stack cannot step over it.
constexpr size_t guard_bytes = 256 * MiB;

/// Hands Boost the one stack that a fiber keeps from block to block.
struct KeptStack {
    std::byte* top;

    boost::context::stack_context allocate() const {
        boost::context::stack_context stack;
        stack.size = Fiber::stack_bytes;
        stack.sp = top;
        return stack;
    }
    void deallocate(boost::context::stack_context&) const {}
};

} // namespace

struct Fiber::State {
    std::byte* guard = static_cast<std::byte*>(reserve_pages(guard_bytes + stack_bytes));
    std::function<void()> body;
    std::exception_ptr thrown;
    boost::context::fiber self;
    boost::context::fiber caller;
};

Fiber::Fiber() : state_(std::make_unique<State>()) { make_usable(state_->guard + guard_bytes, stack_bytes); }

Fiber::~Fiber() {
    std::construct_at(&state_->self);
    munmap(state_->guard, guard_bytes + stack_bytes);
}

void Fiber::start(std::function<void()> body) {
    State* state = state_.get();
    state->body = std::move(body);
    const auto enter = [state](boost::context::fiber&& caller) {
        state->caller = std::move(caller);
        try {
            state->body();
        } catch (...) {
            state->thrown = std::current_exception();
        }
        return std::move(state->caller);
    };
    std::construct_at(&state->self, std::allocator_arg, KeptStack{state->guard + guard_bytes + stack_bytes}, enter);
}

void Fiber::resume() {
    state_->self = std::move(state_->self).resume();
    if (state_->thrown) {
        std::rethrow_exception(std::exchange(state_->thrown, nullptr));
    }
}

void Fiber::suspend() { state_->caller = std::move(state_->caller).resume(); }

bool Fiber::finished() const { return !state_->self; }

bool Fiber::holds(const void* pointer) const {
    return reinterpret_cast<uint64_t>(pointer) - reinterpret_cast<uint64_t>(state_->guard + guard_bytes) < stack_bytes;
}

bool Fiber::guards(const void* pointer) const {
    return reinterpret_cast<uint64_t>(pointer) - reinterpret_cast<uint64_t>(state_->guard) < guard_bytes;
}

} // namespace davsim::execute
