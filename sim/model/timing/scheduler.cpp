#include "model/timing/scheduler.h"

#include <algorithm>
#include <bit>
#include <exception>
#include <string>
#include <vector>

#include <systemc>

/// The SystemC library refers to this, and never calls it in a program that has its own main.
extern "C" __attribute__((visibility("default"))) int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace davsim::timing {
namespace {

/// SystemC can elaborate only once on a context, so each scheduler gets a new one.
class FreshContext {
public:
    FreshContext() { make_current(); }
    FreshContext(const FreshContext&) = delete;
    FreshContext& operator=(const FreshContext&) = delete;
    ~FreshContext() {
        context_.reset();
        sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
    }

    void make_current() const { sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_.get(); }

private:
    std::unique_ptr<sc_core::sc_simcontext> context_ = std::make_unique<sc_core::sc_simcontext>();
};

struct AlarmModule : sc_core::sc_module {
    sc_core::sc_event due;
    std::function<void()> on_ring;

    SC_CTOR(AlarmModule) { // NOLINT(performance-unnecessary-value-param): SystemC's signature
        SC_METHOD(ring);
        sensitive << due;
        dont_initialize();
    }

    void ring() { on_ring(); }
};

} // namespace

struct Scheduler::Kernel {
    FreshContext context;
    std::vector<std::unique_ptr<AlarmModule>> modules;
    Action action;
    std::exception_ptr failure;
    unsigned alarm_bits = 0;
    uint64_t now = 0; ///< SystemC's time: alarm a has instant 1 + a + (cycle << alarm_bits)
    uint64_t cycle = 0;

    void activate(uint32_t alarm) {
        if (failure) {
            return;
        }
        now = sc_core::sc_time_stamp().value();
        cycle = (now - 1) >> alarm_bits;
        // SystemC would turn an exception into a report of its own.
        try {
            action(alarm, cycle);
        } catch (...) {
            failure = std::current_exception();
        }
    }
};

Scheduler::Scheduler(uint32_t alarms, Action action) : kernel_(std::make_unique<Kernel>()) {
    kernel_->action = std::move(action);
    kernel_->alarm_bits = std::bit_width(alarms);
    for (uint32_t alarm = 0; alarm < alarms; ++alarm) {
        const std::string name = "alarm" + std::to_string(alarm);
        kernel_->modules.push_back(std::make_unique<AlarmModule>(name.c_str()));
        kernel_->modules.back()->on_ring = [kernel = kernel_.get(), alarm] { kernel->activate(alarm); };
    }
}

Scheduler::~Scheduler() { kernel_->context.make_current(); }

void Scheduler::wake(uint32_t alarm, uint64_t cycle) {
    const uint64_t instants_per_cycle = uint64_t{1} << kernel_->alarm_bits;
    uint64_t instant = 1 + alarm + std::max(cycle, kernel_->cycle) * instants_per_cycle;
    if (instant <= kernel_->now) {
        instant += instants_per_cycle;
    }
    kernel_->context.make_current();
    kernel_->modules[alarm]->due.notify(sc_core::sc_time::from_value(instant - kernel_->now));
}

void Scheduler::run() {
    kernel_->context.make_current();
    sc_core::sc_start();
    if (kernel_->failure) {
        std::rethrow_exception(kernel_->failure);
    }
}

void Scheduler::pause() {
    kernel_->context.make_current();
    sc_core::sc_pause();
}

} // namespace davsim::timing
