// A lesson's point as a chain of comparisons: `time(serial) / time(overlapped, tile=256) > 1.4`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/lesson/figure.h"

namespace davsim::lesson {

/// A version as it stands, or at one point of a sweep.
struct RunName {
    std::string version;
    std::string sweep;
    std::string value;

    bool operator==(const RunName&) const = default;
};

/// One figure of one run.
struct Term {
    std::string figure;
    RunName run;
};

/// What stands between two comparisons: `number` if it has no term, and a ratio if it has two.
struct Link {
    double number = 0;
    std::vector<Term> terms;
};

struct Claim {
    std::string says; ///< In words
    std::string formula;
    std::string chip;
    std::vector<Link> links;
    std::string relations; ///< '<' or '>' between each link and the next

    bool has_term(const std::function<bool(const Term&)>& is_wanted) const;
};

/// Fills in all but `says` and `chip`. Throws InputError.
Claim parse_claim(const std::string& formula);

struct Verdict {
    std::string says;
    std::string formula;
    std::string chip; ///< That the claim is made for
    bool holds = false;
    std::string measured;      ///< The formula with its values: "1.64 > 1.4"
    std::string explanation{}; ///< Of a goal: in words, what was measured and what is needed
};

struct Measure {
    double value = 0;
    Format format = Format::Number;
};

/// A claim with a figure that is missing does not hold.
Verdict judge(const Claim& claim, const std::function<std::optional<Measure>(const Term&)>& measure);

} // namespace davsim::lesson
