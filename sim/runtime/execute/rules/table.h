// The rules that the vendor's manual gives for Atlas A2, as data. The element types are in ascendc/accepted_types.h,
// because the compiler enforces them.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "davsim/rules.h"

namespace davsim::execute {

struct Bounds {
    uint64_t least = 0;
    uint64_t most = UINT64_MAX;
    uint64_t multiple = 1;
};

enum class Breach : uint8_t {
    Tolerated, ///< A warning: kernels that work do it
    Wrong,     ///< An error
    Wraps,     ///< An error: the instruction's field keeps the low bits, and `most` has them all set
    Stops,     ///< An error, after which the kernel cannot go on
};

struct RuleRow {
    Rule rule;
    std::string_view subject; ///< What has the bounds. Without bounds, the whole message, perhaps with blanks.
    std::optional<Bounds> bounds;
    Breach breach;
    Fault kind;
    std::optional<CoreKind> core; ///< The only kind that it applies to, if the other kind skips the call
    std::string_view fix;
    std::string_view page; ///< Of the manual
};

/// In the order of Rule.
std::span<const RuleRow> rule_rows();

/// Whether the destination may be where a source is.
enum class InPlace : uint8_t {
    Allowed,
    Accumulates, ///< Allowed, and the second source may be what the last repeat wrote, if one of the two stands still
    Forbidden,   ///< But not known to give wrong values
    Wrong,
    WrongInFloat,
    WrongForNegativeFloats,
};

/// The manual's page has the name of the call.
struct OverlapRow {
    std::string_view call;
    InPlace in_place;
};

/// An instruction with no row may work in place.
std::span<const OverlapRow> instruction_overlap_rows();
/// A high-level function with no row may not.
std::span<const OverlapRow> function_overlap_rows();

InPlace in_place_rule(std::span<const OverlapRow> rows, std::string_view call, InPlace without_row);

/// The arguments for which a high-level function's result is valid.
struct DomainRow {
    std::string_view call;
    float least;
    float most;
};
std::span<const DomainRow> domain_rows();

} // namespace davsim::execute
