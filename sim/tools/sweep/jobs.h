// What is left to do of a sweep, in the pieces that a worker takes.
#pragma once

#include <span>
#include <vector>

#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace davsim::sweep {

struct Job {
    enum class Kind : uint8_t {
        Points, ///< Those after the first differ from it only in keys of energy and area, and share its timing
        Base,   ///< The base of the group that starts at this point
        Causes, ///< A finished point once more, for its critical path
    };

    Kind kind = Kind::Points;
    std::vector<uint32_t> points;
};

/// The extension of the journals that hold such results.
std::string shelf_of(const Plan& plan, Job::Kind kind);

/// For the points and bases that the store lacks.
std::vector<Job> jobs_to_do(const Plan& plan, const Store& store);

/// How many results the jobs give.
size_t results_of(std::span<const Job> jobs);

} // namespace davsim::sweep
