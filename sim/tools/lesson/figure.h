// The numbers that a lesson shows of a run, and where each comes from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace davsim::lesson {

enum class Format { Number, Count, Bytes, Percent, Time, Flops, Energy, Power, Word };

/// Mean is weighted by the launches' times.
enum class OverLaunches { Sum, Mean, Most };

struct Figure {
    std::string name;
    std::string title;
    Format format = Format::Number;
    /// Dotted, in the JSON report or in each of its launches. The largest counts. With none, the program prints it.
    std::vector<std::string> fields;
    OverLaunches over_launches = OverLaunches::Sum;
};

const std::vector<Figure>& common_figures();

struct TopAdvice {
    std::string rule;
    std::string message;
    std::string fix;
    double speedup = 1;
};

/// What one run gave. A figure that does not apply is missing.
struct Reading {
    std::map<std::string, double> values;
    std::string bound;               ///< Of the longest launch
    std::optional<TopAdvice> advice; ///< For that launch, or for the program if the headline is `total`
    std::vector<std::string> finding_kinds;

    std::optional<double> value(const std::string& figure) const;
    /// For a table: "7.478 us", or a dash.
    std::string text(const Figure& figure) const;
};

/// `report` is a run's JSON, and `output` what it printed.
Reading read_figures(const std::vector<Figure>& figures, const std::string& headline, const std::string& report,
                     const std::string& output);

std::string format_value(Format format, double value);

} // namespace davsim::lesson
