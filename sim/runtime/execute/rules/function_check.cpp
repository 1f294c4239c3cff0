// The rules for the library's high-level functions, such as SoftMax: which operands may overlap, and which arguments
// are valid. A function names its operands and temporary bytes as it runs. When it returns, the temporary bytes become
// undefined, because the chip's library leaves other values there than davsim's does.
#include <algorithm>

#include <fmt/core.h>

#include "davsim/float_bits.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/rules/table.h"
#include "runtime/execute/vector/operands.h"

namespace davsim::execute {
namespace {

bool share_bytes(OperandBytes a, OperandBytes b) {
    return std::max(a.offset, b.offset) < std::min(a.offset + a.count, b.offset + b.count);
}

/// Of the high-level function that is running.
struct FunctionBytes {
    const char* name = nullptr; ///< Null unless it has named its operands
    std::vector<OperandBytes> operands;
    std::vector<OperandBytes> temporaries;
};

void leave_garbage(Core& core, const FunctionBytes& function) {
    const UndefinedSource* origin = nullptr;
    for (const OperandBytes used : function.temporaries) {
        if (std::ranges::any_of(function.operands, [&](OperandBytes operand) { return share_bytes(operand, used); })) {
            continue;
        }
        if (!origin) {
            origin = device().keep({running.site, fmt::format("{} uses them as temporary space here", function.name)});
        }
        core.resources.defined[index_of(Memory::Ub)].undefine(range_at(used.offset, used.count), origin);
    }
}

bool has_negative_float(OperandBytes operand) {
    std::vector<float> values(std::min(operand.count, device().bytes_of(Memory::Ub)) / sizeof(float));
    return peek(ub(operand.offset), values.data(), values.size() * sizeof(float)) &&
           std::ranges::any_of(values, [](float value) { return value < 0; });
}

float number_at(const std::byte* data, DataType type) {
    return type == DataType::F32   ? value_at<float>(data)
           : type == DataType::F16 ? half_bits_to_float(value_at<uint16_t>(data))
                                   : static_cast<float>(value_at<uint8_t>(data));
}

void hold_to_domain(const DomainRow& domain, DataType type, OperandBytes source) {
    running_core().launch.backlog.catch_up();
    const CoreResources& resources = running_core().resources;
    const std::byte* const data = resources.memory[index_of(Memory::Ub)];
    const int64_t size = bits_of(type) / 8;
    std::optional<float> stray;
    resources.defined[index_of(Memory::Ub)].for_each_stretch(
        range_at(source.offset, source.count), true, [&](isa::ByteRange bytes) {
            for (int64_t at = round_up(bytes.begin, size); at + size <= bytes.end && !stray; at += size) {
                if (const float value = number_at(data + at, type); value < domain.least || value > domain.most) {
                    stray = value;
                }
            }
        });
    if (stray) {
        report_breach(Rule::FunctionDomain, {domain.call, fmt::format("{}", *stray), fmt::format("{}", domain.least),
                                             fmt::format("{}", domain.most)});
    }
}

bool gives_wrong_values(InPlace rule, DataType type, OperandBytes source) {
    switch (rule) {
    case InPlace::Wrong: return true;
    case InPlace::WrongInFloat: return type == DataType::F32;
    case InPlace::WrongForNegativeFloats: return type == DataType::F32 && has_negative_float(source);
    default: return false;
    }
}

} // namespace
} // namespace davsim::execute

namespace davsim {

using execute::running;

void check_overlap(const char* function, DataType type, OperandBytes destination,
                   std::initializer_list<OperandBytes> sources, OperandBytes temporary) {
    using execute::InPlace;
    if (!execute::device().options().check || !this_core().has(CoreKind::Vector)) {
        return;
    }
    auto& running_function = core_state<execute::FunctionBytes>();
    running_function.name = running_function.name ? running_function.name : function;
    running_function.operands.push_back(destination);
    running_function.operands.insert(running_function.operands.end(), sources);

    const auto complain = [&](Severity severity, std::string_view what, std::string fix) {
        execute::device().report(
            {Fault::Overlap, severity, fmt::format("{} {}", function, what), std::move(fix), {{running.site}}});
    };
    // A temporary tensor is often the rest of a large buffer, of which a function takes about its destination's size.
    temporary.count = std::min(temporary.count, destination.count);
    bool temporary_is_shared = execute::share_bytes(temporary, destination);
    for (const OperandBytes source : sources) {
        temporary_is_shared |= execute::share_bytes(temporary, source);
        if (!execute::share_bytes(source, destination)) {
            continue;
        }
        const InPlace rule = execute::in_place_rule(execute::function_overlap_rows(), function, InPlace::Forbidden);
        if (execute::gives_wrong_values(rule, type, source)) {
            complain(Severity::Error,
                     "has a destination that overlaps its source, and on the chip it reads the source again after it "
                     "has overwritten it",
                     "give the result a tensor of its own");
        } else if (rule != InPlace::Allowed || source.offset != destination.offset) {
            complain(Severity::Warning, "has a destination that overlaps its source, which the vendor's manual forbids",
                     "give the result a tensor of its own");
        }
    }
    if (temporary_is_shared) {
        complain(Severity::Warning,
                 "has a temporary tensor that overlaps an operand, which the vendor's manual forbids",
                 "give it temporary space of its own");
    }
}

void check_results_apart(const char* function, std::initializer_list<OperandBytes> results) {
    for (const auto* one = results.begin(); one != results.end() && execute::device().options().check; ++one) {
        if (std::any_of(results.begin(), one, [&](OperandBytes other) { return execute::share_bytes(*one, other); })) {
            report_breach(Rule::ResultsApart, {function});
        }
    }
}

void check_domain(const char* function, DataType type, OperandBytes source) {
    const auto domain = std::ranges::find(execute::domain_rows(), function, &execute::DomainRow::call);
    execute::Core& core = execute::running_core();
    if (domain != execute::domain_rows().end() && execute::device().checks_values() &&
        core.info.has(CoreKind::Vector)) {
        core.check_sources([&row = *domain, type, source] { execute::hold_to_domain(row, type, source); });
    }
}

void note_source_reused(OperandBytes source) {
    if (!execute::device().options().check) {
        return;
    }
    auto& function = core_state<execute::FunctionBytes>();
    const auto operand = std::ranges::find(function.operands, source.offset, &OperandBytes::offset);
    if (operand != function.operands.end()) {
        function.operands.erase(operand);
        function.temporaries.push_back(source);
    }
}

void note_temporary_use(OperandBytes bytes) {
    if (execute::device().options().check) {
        core_state<execute::FunctionBytes>().temporaries.push_back(bytes);
    }
}

OwnSteps::OwnSteps() {
    if (running.own_steps_depth++ == 0 && execute::device().options().check) {
        core_state<execute::FunctionBytes>() = {};
    }
}

OwnSteps::~OwnSteps() {
    if (--running.own_steps_depth == 0 && running.core && execute::device().options().check) {
        if (const auto& function = core_state<execute::FunctionBytes>(); function.name) {
            execute::leave_garbage(*running.core, function);
        }
    }
}

} // namespace davsim
