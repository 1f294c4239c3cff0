#include "runtime/execute/fiber.h"

#include <exception>
#include <utility>

#include <boost/context/fiber.hpp>
#include <sys/mman.h>

#include "runtime/execute/address_space.h"
#include "runtime/execute/byte_ranges.h"

#ifdef DAVSIM_SANITIZER_LIBRARY
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#endif

namespace davsim::execute {
namespace {

/// The addresses below a stack that fault. They are so many that a large array on the stack cannot step over them.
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

struct StackBounds {
    const void* bottom = nullptr;
    size_t bytes = 0;
};

// AddressSanitizer must be told of each change of stack.
#ifdef DAVSIM_SANITIZER_LIBRARY
void leave_for(StackBounds stack) { __sanitizer_start_switch_fiber(nullptr, stack.bottom, stack.bytes); }
void arrive_from(StackBounds& stack) { __sanitizer_finish_switch_fiber(nullptr, &stack.bottom, &stack.bytes); }
void forget_frames(StackBounds stack) { ASAN_UNPOISON_MEMORY_REGION(stack.bottom, stack.bytes); }
/// What an abandoned fiber has allocated is left on purpose.
using MayLeak = __lsan::ScopedDisabler;
#else
void leave_for(StackBounds /*stack*/) {}
void arrive_from(StackBounds& /*stack*/) {}
void forget_frames(StackBounds /*stack*/) {}
struct MayLeak {};
#endif

} // namespace

struct Fiber::State {
    std::byte* guard = static_cast<std::byte*>(reserve_pages(guard_bytes + stack_bytes));
    StackBounds stack{guard + guard_bytes, stack_bytes};
    StackBounds caller_stack;
    std::function<void()> body;
    std::exception_ptr thrown;
    boost::context::fiber self;
    boost::context::fiber caller;
};

Fiber::Fiber() : state_(std::make_unique<State>()) { make_usable(state_->guard + guard_bytes, stack_bytes); }

Fiber::~Fiber() {
    // Overwriting Boost's fiber keeps its destructor from unwinding the stack.
    std::construct_at(&state_->self);
    forget_frames(state_->stack);
    munmap(state_->guard, guard_bytes + stack_bytes);
}

void Fiber::start(std::function<void()> body) {
    State* state = state_.get();
    state->body = std::move(body);
    forget_frames(state->stack);
    const auto enter = [state](boost::context::fiber&& caller) {
        arrive_from(state->caller_stack);
        state->caller = std::move(caller);
        try {
            state->body();
        } catch (...) {
            state->thrown = std::current_exception();
        }
        leave_for(state->caller_stack);
        return std::move(state->caller);
    };
    std::construct_at(&state->self, std::allocator_arg, KeptStack{state->guard + guard_bytes + stack_bytes}, enter);
}

void Fiber::resume() {
    [[maybe_unused]] const MayLeak may_leak;
    leave_for(state_->stack);
    state_->self = std::move(state_->self).resume();
    arrive_from(state_->stack);
    if (state_->thrown) {
        std::rethrow_exception(std::exchange(state_->thrown, nullptr));
    }
}

void Fiber::suspend() {
    leave_for(state_->caller_stack);
    state_->caller = std::move(state_->caller).resume();
    arrive_from(state_->caller_stack);
}

bool Fiber::finished() const { return !state_->self; }

bool Fiber::holds(const void* pointer) const { return lies_in(pointer, state_->guard + guard_bytes, stack_bytes); }

bool Fiber::guards(const void* pointer) const { return lies_in(pointer, state_->guard, guard_bytes); }

} // namespace davsim::execute
