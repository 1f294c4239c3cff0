// A recursive-descent parser that evaluates as it reads. Its levels, from the loosest binding, are `sum`, `product`,
// `factor` (signs and powers) and `operand`.
#include "tools/launch_file/expression.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::launch_file {
namespace {

constexpr size_t longest_expression = 1000;

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

Number quotient(Number a, Number b) {
    if (b == 0) {
        throw InputError("it divides by zero");
    }
    return a / b;
}

Number floor_remainder(Number a, Number b) {
    quotient(a, b); // Refuses a divisor of zero
    const Number rest = std::fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

Number floor_quotient(Number a, Number b) { return std::round((a - floor_remainder(a, b)) / b); }

struct Function {
    size_t arity;
    Number (*apply)(Number, Number);
};

const std::map<std::string, Function> expression_functions{
    {"min", {2, [](Number a, Number b) { return std::min(a, b); }}},
    {"max", {2, [](Number a, Number b) { return std::max(a, b); }}},
    {"ceil_div", {2, [](Number a, Number b) { return -floor_quotient(-a, b); }}},
    {"round_up", {2, [](Number a, Number b) { return -floor_quotient(-a, b) * b; }}},
    {"ceil", {1, [](Number a, Number) { return std::ceil(a); }}},
    {"floor", {1, [](Number a, Number) { return std::floor(a); }}},
    {"sqrt", {1, [](Number a, Number) { return std::sqrt(a); }}},
};

const std::map<std::string, Number> expression_constants{
    {"true", 1}, {"false", 0}, {"inf", HUGE_VALL}, {"infinity", HUGE_VALL}, {"nan", NAN}};

class Evaluator {
public:
    Evaluator(std::string_view text, const NameLookup& look_up) : rest_(text), look_up_(look_up) {}

    Number whole() {
        const Number value = sum();
        if (!trim(rest_).empty()) {
            refuse_rest();
        }
        return value;
    }

private:
    bool take(std::string_view symbol) {
        rest_ = trim(rest_);
        const bool found = rest_.starts_with(symbol);
        rest_.remove_prefix(found ? symbol.size() : 0);
        return found;
    }

    [[noreturn]] void refuse_rest() const {
        throw InputError(rest_.empty()            ? "it ends too soon"
                         : rest_.starts_with('^') ? "a power is written **"
                                                  : fmt::format("'{}' is out of place", rest_));
    }

    void close_bracket() {
        if (!take(")")) {
            throw InputError("a ')' is missing. Inside [] or {}, put quotes around arithmetic that has a comma");
        }
    }

    Number sum() {
        Number value = product();
        while (true) {
            if (take("+")) {
                value += product();
            } else if (take("-")) {
                value -= product();
            } else {
                return value;
            }
        }
    }

    Number product() {
        Number value = factor();
        while (true) {
            if (take("*")) {
                value *= factor();
            } else if (take("//")) {
                value = floor_quotient(value, factor());
            } else if (take("/")) {
                value = quotient(value, factor());
            } else if (take("%")) {
                value = floor_remainder(value, factor());
            } else {
                return value;
            }
        }
    }

    Number factor() {
        if (take("-")) {
            return -factor();
        }
        take("+");
        const Number base = operand();
        if (!take("**")) {
            return base;
        }
        const Number exponent = factor();
        const Number power = std::pow(base, exponent);
        return is_whole(base) && is_whole(exponent) && exponent >= 0 ? std::round(power) : power;
    }

    Number operand() {
        if (take("(")) {
            const Number value = sum();
            close_bracket();
            return value;
        }
        // YAML spells two constants .inf and .nan.
        const bool is_dotted_name = rest_.size() > 1 && rest_[0] == '.' && !is_decimal_digit(rest_[1]);
        rest_.remove_prefix(is_dotted_name ? 1 : 0);
        if (!rest_.empty() && (is_decimal_digit(rest_[0]) || rest_[0] == '.')) {
            const Number value = literal();
            return value * (take("KiB") ? KiB : take("MiB") ? MiB : take("GiB") ? GiB : 1);
        }
        const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_name_character));
        if (name.empty()) {
            refuse_rest();
        }
        rest_.remove_prefix(name.size());
        if (take("(")) {
            return call(name);
        }
        const auto constant = expression_constants.find(lower_case(name));
        return constant != expression_constants.end() ? constant->second : look_up_(name);
    }

    Number literal() {
        const bool is_hex = take("0x") || take("0X");
        const char* const begin = rest_.data();
        const char* const end = begin + rest_.size();
        uint64_t integer = 0;
        double real = 0;
        const auto as_integer = std::from_chars(begin, end, integer, is_hex ? 16 : 10);
        const auto as_real = is_hex ? as_integer : std::from_chars(begin, end, real);
        if (as_real.ec != std::errc()) {
            throw InputError(fmt::format("'{}' is not a number that 64 bits hold", rest_));
        }
        rest_.remove_prefix(as_real.ptr - begin);
        return as_integer.ec == std::errc() && as_integer.ptr == as_real.ptr ? static_cast<Number>(integer) : real;
    }

    Number call(const std::string& name) {
        const auto function = expression_functions.find(name);
        if (function == expression_functions.end()) {
            std::vector<std::string> names;
            std::ranges::transform(expression_functions, std::back_inserter(names),
                                   [](auto& one) { return one.first; });
            throw InputError(fmt::format("there is no function '{}'; there are {}", name, join(names, ", ")));
        }
        std::vector<Number> arguments{sum()};
        while (take(",")) {
            arguments.push_back(sum());
        }
        close_bracket();
        if (arguments.size() != function->second.arity) {
            throw InputError(
                fmt::format("{} takes {}", name, function->second.arity == 1 ? "one number" : "two numbers"));
        }
        return function->second.apply(arguments.front(), arguments.back());
    }

    std::string_view rest_;
    const NameLookup& look_up_;
};

} // namespace

Number evaluate(std::string_view text, const NameLookup& look_up) {
    if (text.size() > longest_expression) {
        throw InputError(fmt::format("arithmetic is limited to {} characters", longest_expression));
    }
    return Evaluator(text, look_up).whole();
}

std::vector<std::string> names_in(std::string_view text) {
    std::vector<std::string> names;
    while (!text.empty()) {
        const size_t length = std::ranges::find_if_not(text, is_name_character) - text.begin();
        if (length > 0 && !is_decimal_digit(text[0])) {
            names.emplace_back(text.substr(0, length));
        }
        text.remove_prefix(text[0] == '"' ? std::min(text.find('"', 1), text.size() - 1) + 1
                                          : std::max<size_t>(length, 1));
    }
    return names;
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_decimal_digit(text[0]) && std::ranges::all_of(text, is_name_character);
}

} // namespace davsim::launch_file
