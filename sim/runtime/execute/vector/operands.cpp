#include "runtime/execute/vector/operands.h"

#include <string>

#include "common/base/names.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/library.h"

namespace davsim::execute {
namespace {

[[noreturn]] void refuse_type(DataType type, std::string_view operation, const std::string& accepted) {
    const std::string name(operation);
    unsupported((name + " on " + std::string(name_of(type))).c_str(),
                (whose_limit() + name + " takes " + accepted).c_str());
}

} // namespace

void require_in_ub(const Address& operand, std::string_view operation) {
    if (operand.memory != Memory::Ub) {
        const std::string what = std::string(operation) + " on an operand in " + std::string(name_of(operand.memory));
        unsupported(what.c_str(), "The Vector unit reaches only UB: use a tensor at VECIN, VECCALC or VECOUT");
    }
}

void require_float(DataType type, std::string_view operation) {
    if (type != DataType::F16 && type != DataType::F32) {
        refuse_type(type, operation, "half or float");
    }
}

void require_width(DataType type, unsigned least_bits, unsigned most_bits, std::string_view operation) {
    if (bits_of(type) < least_bits || bits_of(type) > most_bits) {
        const std::string range = least_bits == most_bits ? "" : std::to_string(least_bits) + " to ";
        refuse_type(type, operation, "types of " + range + std::to_string(most_bits) + " bits");
    }
}

} // namespace davsim::execute
