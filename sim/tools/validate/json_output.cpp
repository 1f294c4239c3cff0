// The accuracy as JSON.
#include <nlohmann/json.hpp>

#include "tools/validate/output.h"

namespace davsim::validate {
namespace {

using Json = nlohmann::ordered_json;

Json number_or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json time_json(const Pair& us) {
    return {{"predicted_us", number_or_null(us.predicted)},
            {"measured_us", number_or_null(us.measured)},
            {"error", number_or_null(us.error())}};
}

Json case_json(const Comparison& one) {
    const Prediction& run = one.prediction;
    Json json{
        {"id", run.of.id}, {"family", run.of.family}, {"chip", run.of.chip}, {"role", run.of.blind ? "blind" : "fit"}};
    json["mode"] = run.of.is_simt ? "simt" : "simd";
    json["group"] = run.of.group.empty() ? Json() : Json(run.of.group);
    json.update(time_json(one.time_us));
    json["limit"] = run.of.limit;
    json["cores"] = json["pipes"] = {{"aiv", nullptr}, {"aic", nullptr}};
    json["busiest_pipe"] = nullptr;
    for (const PipePair& pipe : one.pipes) {
        (pipe.pipe == whole_core ? json["cores"][pipe.core] : json["pipes"][pipe.core][pipe.pipe]) = time_json(pipe.us);
        if (pipe.busiest) {
            json["busiest_pipe"] = pipe.core + "." + pipe.pipe;
        }
    }
    json["l2_read_hit_rate"] = {{"predicted", number_or_null(one.l2_read_hit_rate.predicted)},
                                {"measured", number_or_null(one.l2_read_hit_rate.measured)}};
    json["origin"] = run.of.origin;
    json["credit"] = run.of.credit;
    json["failure"] = run.failure.empty() ? Json() : Json(run.failure);
    json["run"] = {{"cpu_seconds", run.cpu_seconds}, {"peak_bytes", run.peak_bytes}};
    return json;
}

} // namespace

std::string accuracy_json(const Accuracy& accuracy, const std::vector<std::string>& overrides) {
    Json json{{"format", 1},
              {"set", overrides},
              {"cases", Json::array()},
              {"errors", Json::object()},
              {"wrong_order", Json::array()}};
    for (const Comparison& one : accuracy.cases) {
        json["cases"].push_back(case_json(one));
    }
    for (const Summary& summary : accuracy.summaries) {
        json["errors"][summary.figure] = {{"cases", summary.count},
                                          {"mean", summary.mean},
                                          {"worst", summary.worst},
                                          {"worst_case", summary.worst_case}};
    }
    for (const auto& [faster, slower] : accuracy.inversions) {
        json["wrong_order"].push_back({{"faster", faster}, {"slower", slower}});
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace davsim::validate
