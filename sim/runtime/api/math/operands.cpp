#include "runtime/api/math/operands.h"

#include <string>

#include <fmt/core.h>

#include "common/base/names.h"
#include "davsim/architecture.h"
#include "runtime/api/math/toolkit.h"

namespace davsim::ascendc {

void require_type(const char* function, DataType type, std::initializer_list<DataType> supported) {
    if (std::ranges::find(supported, type) != supported.end()) {
        return;
    }
    std::string fix = whose_limit() + ("this operand of " + std::string(function)) + " is ";
    for (const DataType& other : supported) {
        fix += &other == supported.begin() ? "" : &other + 1 == supported.end() ? " or " : ", ";
        fix += name_of(other);
    }
    unsupported(fmt::format("{} on {}", function, name_of(type)).c_str(), fix.c_str());
}

void require_whole_blocks(const char* function, const char* parameter, uint64_t elements, DataType type) {
    if (elements % elements_per_block(type) == 0) {
        return;
    }
    const std::string message = fmt::format("{} needs rows of whole blocks, and {} gives rows of {} {}", function,
                                            parameter, elements, name_of(type));
    const std::string fix = fmt::format("Pad the rows to a multiple of {} elements", elements_per_block(type));
    stop({Fault::Misaligned, Severity::Error, message.c_str(), fix.c_str()});
}

double value_of(const MathOperand& scalar) { return scalar_value(scalar.type, scalar.bits); }

Value read_source(Formula& formula, const MathOperand& source, DataType working, uint64_t first) {
    return source.tensor()
               ? formula.input({element_at(source.view.address(), source.type, first), source.type}).to(working)
               : formula.constant(working, value_of(source));
}

void not_on_a2(const char* what) {
    const LibraryCall call;
    unsupported(what, chip_has(Feature::RegisterVectors)
                          ? "davsim has only the default algorithm"
                          : "Atlas A2 does not have it; the vendor offers it on later chips only");
}

} // namespace davsim::ascendc
