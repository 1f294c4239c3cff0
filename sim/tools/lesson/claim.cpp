// A recursive descent parser for claims, and their evaluation. The grammar is:
//
//     claim = link, then one or more of ("<" or ">") link
//     link  = number, or term, or term "/" term
//     term  = figure "(" version ")", or figure "(" version "," sweep "=" value ")"
//
// A claim holds if each comparison of two neighbouring links does.
#include "tools/lesson/claim.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"

namespace davsim::lesson {
namespace {

class FormulaReader {
public:
    explicit FormulaReader(const std::string& formula) : formula_(formula) {}

    Claim read() {
        Claim claim{.formula = formula_, .links = {link()}};
        while (take('<') || take('>')) {
            claim.relations += formula_[at_ - 1];
            claim.links.push_back(link());
        }
        if (claim.relations.empty() || at_ != formula_.size()) {
            refuse("< or >");
        }
        return claim;
    }

private:
    Link link() {
        char* end = nullptr;
        const double number = std::strtod(&formula_[at_], &end);
        const size_t length = end - &formula_[at_];
        // A number needs a digit: strtod would read the "inf" of a name such as "inflight".
        if (length != 0 && formula_.find_first_of("0123456789", at_) < at_ + length) {
            at_ += length;
            return {.number = number};
        }
        Link link{.terms = {term()}};
        if (take('/')) {
            link.terms.push_back(term());
        }
        return link;
    }

    Term term() {
        Term term{.figure = word("a figure or a number", "(")};
        expect('(');
        term.run.version = word("a version", ",)");
        if (take(',')) {
            term.run.sweep = word("a sweep", "=");
            expect('=');
            term.run.value = word("a value", ")");
        }
        expect(')');
        return term;
    }

    /// Up to the first of `ends`, so a name may hold any other character, as "2 MiB" and "one-core" do.
    std::string word(const char* what, const std::string& ends) {
        const size_t end = std::min(formula_.find_first_of(ends + "<>", at_), formula_.size());
        const std::string_view text = trim(std::string_view(formula_).substr(at_, end - at_));
        if (text.empty()) {
            refuse(what);
        }
        at_ = end;
        return std::string(text);
    }

    bool take(char wanted) {
        at_ = std::min(formula_.find_first_not_of(" \t\n", at_), formula_.size());
        const bool found = at_ < formula_.size() && formula_[at_] == wanted;
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(char wanted) {
        if (!take(wanted)) {
            refuse(std::string(1, wanted));
        }
    }

    [[noreturn]] void refuse(const std::string& wanted) const {
        throw InputError(fmt::format("expected {} after '{}'", wanted, trim(formula_.substr(0, at_))));
    }

    const std::string& formula_;
    size_t at_ = 0;
};

using Measurer = std::function<std::optional<Measure>(const Term&)>;

std::optional<Measure> measure_link(const Link& link, const Measurer& measure) {
    if (link.terms.empty()) {
        return Measure{link.number};
    }
    std::optional<Measure> first = measure(link.terms[0]);
    if (!first || link.terms.size() == 1) {
        return first;
    }
    const std::optional<Measure> second = measure(link.terms[1]);
    return second ? std::optional(Measure{first->value / second->value}) : std::nullopt;
}

} // namespace

bool Claim::has_term(const std::function<bool(const Term&)>& is_wanted) const {
    return std::ranges::any_of(links, [&](const Link& link) { return std::ranges::any_of(link.terms, is_wanted); });
}

Claim parse_claim(const std::string& formula) { return FormulaReader(formula).read(); }

Verdict judge(const Claim& claim, const Measurer& measure) {
    std::vector<std::optional<Measure>> links;
    Format format = Format::Number; // Of the whole chain, so that a bound reads like the figure beside it
    for (const Link& link : claim.links) {
        const std::optional<Measure>& measured = links.emplace_back(measure_link(link, measure));
        format = measured && format == Format::Number ? measured->format : format;
    }
    const auto text_of = [&](size_t i) { return links[i] ? format_value(format, links[i]->value) : "(no figure)"; };
    Verdict verdict{claim.says, claim.formula, claim.chip, true, text_of(0)};
    for (size_t i = 0; i < claim.relations.size(); ++i) {
        const bool is_less = claim.relations[i] == '<';
        const std::optional<Measure>& lower = links[is_less ? i : i + 1];
        const std::optional<Measure>& higher = links[is_less ? i + 1 : i];
        verdict.holds = verdict.holds && lower && higher && lower->value < higher->value;
        verdict.measured += fmt::format(" {} {}", claim.relations[i], text_of(i + 1));
    }
    return verdict;
}

} // namespace davsim::lesson
