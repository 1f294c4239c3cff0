// What is running now. Every intrinsic and every hook in a kernel's code reads this, so it is plain data.
#pragma once

#include <cstdint>
#include <utility>

#include "davsim/intrinsics/library.h"
#include "runtime/execute/call_tree.h"

namespace davsim::reg {
class Function;
}

namespace davsim::execute {

class Core;
struct VectorRegisters;
namespace simt {
struct Lane;
}

/// It is swapped with a core's own copy whenever that core is resumed or gives way.
struct Running {
    Core* core = nullptr;         ///< Null on the host
    Site site = nullptr;          ///< The line that made the outermost LibraryCall
    Site caller = nullptr;        ///< The call around the kernel's code, if the program follows calls: see call_tree.h
    uint32_t call_depth = 0;      ///< LibraryCalls that are open
    uint32_t own_steps_depth = 0; ///< OwnSteps that live
    simt::Lane* lane = nullptr;   ///< The SIMT thread whose code this is
    reg::Function* function = nullptr; ///< The vector function whose code this is
    /// While the backlog computes an instruction: those of the core that issued it, which may have ended since.
    VectorRegisters* backlog_registers = nullptr;
    /// No code or pointer of the user's is in use, so a crash is davsim's. An exception leaves it set.
    bool in_own_work = false;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Running running;

[[noreturn]] void stop_outside_kernel();

inline Core& running_core() {
    if (!running.core) {
        stop_outside_kernel();
    }
    return *running.core;
}

/// Runs `work` with `in_own_work` set.
inline void as_own_work(const auto& work) {
    const bool before = std::exchange(running.in_own_work, true);
    work();
    running.in_own_work = before;
}

/// The site of a return address in the running code.
inline Site site_of(Site address) {
    if (running.caller) {
        return site_within(running.caller, address);
    }
    return running.core ? address : host_site(address);
}

/// A LibraryCall for this library's own entry points, which the compiler can inline.
class InlineLibraryCall {
public:
    explicit InlineLibraryCall(Site caller) {
        if (running.call_depth++ == 0) {
            running.site = site_of(caller);
        }
    }
    ~InlineLibraryCall() { --running.call_depth; }
    InlineLibraryCall(const InlineLibraryCall&) = delete;
    InlineLibraryCall& operator=(const InlineLibraryCall&) = delete;
};

} // namespace davsim::execute
