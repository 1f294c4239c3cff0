// A time's error is predicted / measured - 1, and a hit rate's is the difference. Each kind of figure is summed up by
// its mean and its worst absolute error, leaving out pipes that were hardly busy. Every two cases of a family are also
// compared: they are an inversion if one is clearly slower on the chip, and not slower here.
#include "tools/validate/accuracy.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace davsim::validate {
namespace {

constexpr double significant_share = 0.01;
constexpr double clear_difference = 1.05;      // Near-identical kernels differ by half of this on the chip
constexpr double clear_simt_difference = 1.25; // These are single runs of a few microseconds

std::vector<Summary> summaries_of(const std::vector<Comparison>& cases) {
    std::vector<Summary> summaries{{"time"},      {"blind_time"},     {"busiest_pipe"}, {"l2_read_hit_rate"},
                                   {"simt_time"}, {"simt_blind_time"}};
    const auto first_pipe = std::ssize(summaries);
    for (const Comparison& one : cases) {
        const std::string& group = one.prediction.of.group;
        const auto add = [&](const std::string& name, std::optional<double> error) {
            if (!error) {
                return;
            }
            const std::string figure = group.empty() ? name : fmt::format("{}_{}", group, name);
            const auto known = std::ranges::find(summaries, figure, &Summary::figure);
            Summary& summary = known != summaries.end() ? *known : summaries.emplace_back(Summary{figure});
            const double size = std::abs(*error);
            summary.mean += (size - summary.mean) / static_cast<double>(++summary.count);
            if (size >= summary.worst) {
                summary.worst = size;
                summary.worst_case = one.prediction.of.id;
            }
        };
        add(std::string(one.prediction.of.is_simt ? "simt_" : "") + (one.prediction.of.blind ? "blind_time" : "time"),
            one.time_us.error());
        add("l2_read_hit_rate", one.l2_read_hit_rate.difference());
        for (const PipePair& pipe : one.pipes) {
            add("busiest_pipe", pipe.busiest ? pipe.us.error() : std::nullopt);
            add(pipe.core + "." + pipe.pipe, pipe.significant ? pipe.us.error() : std::nullopt);
        }
    }
    std::ranges::sort(summaries.begin() + first_pipe, summaries.end(), {}, &Summary::figure);
    std::erase_if(summaries, [](const Summary& summary) { return summary.count == 0; });
    return summaries;
}

bool is_inverted(const Pair& fast, const Pair& slow, bool is_simt) {
    return fast.measured && fast.predicted && slow.measured && slow.predicted &&
           *slow.measured > (is_simt ? clear_simt_difference : clear_difference) * *fast.measured &&
           *slow.predicted <= *fast.predicted;
}

} // namespace

std::optional<double> Pair::error() const {
    return predicted && measured > 0 ? std::optional(*predicted / *measured - 1) : std::nullopt;
}

std::optional<double> Pair::difference() const {
    return predicted && measured ? std::optional(*predicted - *measured) : std::nullopt;
}

bool Comparison::over_limit() const { return std::abs(time_us.error().value_or(0)) > prediction.of.limit; }

std::vector<PipePair> pipe_pairs(const Figures& predicted, const Figures& measured) {
    std::vector<PipePair> pairs;
    pairs.reserve(predicted.pipes.size());
    for (const PipeTime& time : predicted.pipes) {
        PipePair pair{.core = time.core, .pipe = time.pipe, .us = {.predicted = time.us}};
        for (const PipeTime& other : measured.pipes) {
            if (other.core == time.core && other.pipe == time.pipe) {
                pair.us.measured = other.is_sum ? other.us / time.cores : other.us;
                pair.significant = other.us > 0 && pair.us.measured >= significant_share * measured.time_us.value_or(0);
            }
        }
        pairs.push_back(std::move(pair));
    }
    const auto busy_us = [](const PipePair& pair) {
        return pair.pipe == whole_core ? 0 : pair.us.measured.value_or(0);
    };
    if (const auto most = std::ranges::max_element(pairs, {}, busy_us); most != pairs.end()) {
        most->busiest = busy_us(*most) > 0;
    }
    return pairs;
}

Accuracy accuracy_of(const std::vector<Prediction>& predictions) {
    Accuracy accuracy;
    for (const Prediction& one : predictions) {
        const Figures& measured = one.of.measured;
        accuracy.cases.push_back({.prediction = one,
                                  .time_us = {one.figures.time_us, measured.time_us},
                                  .pipes = pipe_pairs(one.figures, measured),
                                  .l2_read_hit_rate = {one.figures.l2_read_hit_rate, measured.l2_read_hit_rate}});
    }
    accuracy.summaries = summaries_of(accuracy.cases);
    for (const Comparison& fast : accuracy.cases) {
        for (const Comparison& slow : accuracy.cases) {
            if (fast.prediction.of.family == slow.prediction.of.family &&
                is_inverted(fast.time_us, slow.time_us, fast.prediction.of.is_simt)) {
                accuracy.inversions.push_back({fast.prediction.of.id, slow.prediction.of.id});
            }
        }
    }
    return accuracy;
}

} // namespace davsim::validate
