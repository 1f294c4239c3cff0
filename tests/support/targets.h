// Runs a check once for each instruction set that this CPU has and davsim is built for.
#pragma once

#include <functional>
#include <set>

#include <hwy/targets.h>

#include "runtime/execute/vector/simd.h"
#include "support/catch.h"

namespace davsim::test {

inline void on_each_target(const std::function<void()>& body) {
    std::set<int64_t> done;
    for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
        hwy::SetSupportedTargetsForTest(targets);
        if (const int64_t target = execute::simd_loops().target; done.insert(target).second) {
            INFO(hwy::TargetName(target));
            body();
        }
    }
    hwy::SetSupportedTargetsForTest(0);
    REQUIRE(*done.rbegin() >= HWY_STATIC_TARGET); // The loops that every such CPU can run were among them
}

} // namespace davsim::test
