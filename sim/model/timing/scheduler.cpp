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

struct CoreModule : sc_core::sc_module {
    sc_core::sc_event alarm;
    std::function<void()> on_alarm;

    SC_CTOR(CoreModule) { // NOLINT(performance-unnecessary-value-param): SystemC's signature
        SC_METHOD(ring);
        sensitive << alarm;
        dont_initialize();
    }

    void ring() { on_alarm(); }
};

} // namespace

struct Scheduler::Kernel {
    FreshContext context;
    std::vector<std::unique_ptr<CoreModule>> modules;
    Action action;
    std::exception_ptr failure;
    unsigned core_bits = 0;
    uint64_t now = 0; ///< SystemC's time: core c has instant 1 + c + (cycle << core_bits)
    uint64_t cycle = 0;

    void activate(uint32_t core) {
        if (failure) {
            return;
        }
        now = sc_core::sc_time_stamp().value();
        cycle = (now - 1) >> core_bits;
        // SystemC would turn an exception into a report of its own.
        try {
            action(core, cycle);
        } catch (...) {
            failure = std::current_exception();
        }
    }
};

Scheduler::Scheduler(uint32_t cores, Action action) : kernel_(std::make_unique<Kernel>()) {
    kernel_->action = std::move(action);
    kernel_->core_bits = std::bit_width(cores);
    for (uint32_t core = 0; core < cores; ++core) {
        const std::string name = "core" + std::to_string(core);
        kernel_->modules.push_back(std::make_unique<CoreModule>(name.c_str()));
        kernel_->modules.back()->on_alarm = [kernel = kernel_.get(), core] { kernel->activate(core); };
    }
}

Scheduler::~Scheduler() { kernel_->context.make_current(); }

void Scheduler::wake(uint32_t core, uint64_t cycle) {
    const uint64_t instants_per_cycle = uint64_t{1} << kernel_->core_bits;
    uint64_t instant = 1 + core + std::max(cycle, kernel_->cycle) * instants_per_cycle;
    if (instant <= kernel_->now) {
        instant += instants_per_cycle;
    }
    kernel_->context.make_current();
    kernel_->modules[core]->alarm.notify(sc_core::sc_time::from_value(instant - kernel_->now));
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
