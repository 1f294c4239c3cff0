// Puts a goal into words. Each comparison is solved for the answer's figure, so that the student reads a bound in that
// figure's own unit: `time(starter) / time(yours) > 2` becomes "yours must be under" half the starter's time. A
// comparison that names the answer twice, or not at all, cannot be solved so, and is only described.
#include "tools/lesson/goal.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/base/text.h"

namespace davsim::lesson {
namespace {

bool is_yours(const Term& term) { return term.run.version == "yours"; }

class GoalWriter {
public:
    GoalWriter(const Lesson& lesson, const std::vector<Run>& runs) : lesson_(lesson), runs_(runs) {}

    /// Says that `link` must be under `other`, or over it.
    std::string sentence(const Link& link, bool is_under, const Link& other) const {
        const auto yours = std::ranges::find_if(link.terms, is_yours);
        if (yours == link.terms.end() && std::ranges::any_of(other.terms, is_yours)) {
            return sentence(other, !is_under, link);
        }
        if (std::ranges::count_if(link.terms, is_yours) != 1 || std::ranges::any_of(other.terms, is_yours)) {
            return fmt::format("{} must be {} {}.", described(link), is_under ? "under" : "over", described(other));
        }
        // If the answer's figure is the divisor, solving for it turns the comparison round.
        const bool divides = yours != link.terms.begin();
        const Term* partner = link.terms.size() == 2 ? &link.terms[divides ? 0 : 1] : nullptr;
        const double scale = partner != nullptr ? value(*partner) : 1;
        const double bound = divides ? scale / value(other) : scale * value(other);
        std::string text = fmt::format("{}: yours is {}, and must be {} {}.", figure(*yours).title, shown(*yours),
                                       is_under != divides ? "under" : "over", shown(figure(*yours).format, bound));
        if (partner != nullptr && partner->figure == yours->figure) {
            const double ratio = value(*yours) / scale;
            const std::string speedup = shown(Format::Number, 1 / ratio);
            const std::string against = figure(*yours).format != Format::Time ? shown(Format::Percent, ratio) + " of it"
                                        : speedup == "1"                      ? "just as fast"
                                                                              : speedup + " times as fast";
            text += fmt::format(" The {}'s is {}, so yours is {}.", partner->run.version, shown(*partner), against);
        }
        return text;
    }

private:
    const Figure& figure(const Term& term) const { return lesson_.figure(term.figure); }

    /// NaN if the run has no such figure.
    double value(const Term& term) const { return find_run(runs_, term.run)->reading.value(term.figure).value_or(NAN); }

    double value(const Link& link) const {
        return link.terms.empty() ? link.number
                                  : value(link.terms[0]) / (link.terms.size() == 2 ? value(link.terms[1]) : 1);
    }

    static std::string shown(Format format, double number) {
        const bool is_fraction = format == Format::Count && number != std::round(number);
        return std::isfinite(number) ? format_value(is_fraction ? Format::Number : format, number) : "unknown";
    }

    std::string shown(const Term& term) const { return shown(figure(term).format, value(term)); }

    std::string described(const Link& link) const {
        std::vector<std::string> terms;
        terms.reserve(link.terms.size());
        for (const Term& term : link.terms) {
            terms.push_back(fmt::format("{} of {}{} ({})", figure(term).title, is_yours(term) ? "" : "the ",
                                        term.run.version, shown(term)));
        }
        const std::string number = shown(Format::Number, value(link));
        return terms.empty() ? number
                             : join(terms, " divided by ") + (terms.size() == 2 ? ", which is " + number + "," : "");
    }

    const Lesson& lesson_;
    const std::vector<Run>& runs_;
};

} // namespace

Verdict judge_goal(const Claim& goal, const Lesson& lesson, const std::vector<Run>& runs) {
    std::vector<std::string> sentences;
    sentences.reserve(goal.relations.size());
    for (size_t i = 0; i < goal.relations.size(); ++i) {
        sentences.push_back(
            GoalWriter(lesson, runs).sentence(goal.links[i], goal.relations[i] == '<', goal.links[i + 1]));
    }
    Verdict verdict = judge(goal, lesson, runs);
    verdict.explanation = join(sentences, " ");
    return verdict;
}

} // namespace davsim::lesson
