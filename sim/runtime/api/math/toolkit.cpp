#include "runtime/api/math/toolkit.h"

#include <string>

#include "ascendc/pipe.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

/// Under the core's saturation flag, which holds inside the vendor's library too.
void issue_step(Arithmetic arithmetic, const Lanes& lanes, const Strided& d, const Strided& a, const Strided& b,
                uint64_t scalar) {
    arithmetic.saturate_floats = core_state<VectorState>().saturate_floats;
    elementwise(arithmetic, lanes, d, a, b, scalar);
    vector_barrier();
}

} // namespace

HighLevelCall::HighLevelCall(SetupCost setup, const void* caller) : call_(LibraryCost::Call, caller) {
    charge(LibraryCost::Call, static_cast<uint32_t>(setup));
    reset_vector_state();
    vector_barrier();
}

Scratch::Scratch(const char* function, const LocalView* tmp)
    : function_(function), is_given_(tmp != nullptr), view_(tmp ? *tmp : spare_view(AscendC::TPosition::VECCALC)) {}

Address Scratch::take(uint64_t bytes) {
    require(bytes);
    const Address start = view_.address() + static_cast<int64_t>(taken_bytes_);
    note_temporary_use({start.value, bytes});
    taken_bytes_ += std::min(block_aligned(bytes), bytes_left());
    return start;
}

uint64_t Scratch::fit(uint64_t wanted, uint64_t bytes_each, uint64_t granule) const {
    const uint64_t granules = std::max<uint64_t>(ceil_div(wanted, granule), 1);
    if (bytes_each == 0 || wanted == 0) {
        return granules * granule;
    }
    require(bytes_each * granule);
    charge(LibraryCost::Call, static_cast<uint32_t>(SetupCost::Chunks));
    return std::min(granules, bytes_left() / (bytes_each * granule)) * granule;
}

void Scratch::require(uint64_t bytes) const {
    if (bytes > bytes_left()) {
        report_breach(is_given_ ? Rule::GivenSpace : Rule::SpareSpace,
                      {function_, std::to_string(taken_bytes_ + bytes), std::to_string(view_.bytes)});
    }
}

uint64_t scalar_bits(DataType type, double value) {
    switch (type) {
    case DataType::F32: return float_to_bits(static_cast<float>(value));
    case DataType::F16: return float_to_half_bits(float_rounded_to_odd(value));
    case DataType::Bf16: return float_to_bfloat16_bits(float_rounded_to_odd(value));
    default: return static_cast<uint64_t>(static_cast<int64_t>(value)) & ~uint64_t{0} >> (64 - bits_of(type));
    }
}

double scalar_value(DataType type, uint64_t bits) {
    switch (type) {
    case DataType::F32: return bits_to_float(static_cast<uint32_t>(bits));
    case DataType::F16: return half_bits_to_float(static_cast<uint16_t>(bits));
    case DataType::Bf16: return bfloat16_bits_to_float(static_cast<uint16_t>(bits));
    case DataType::I8: return static_cast<int8_t>(bits);
    case DataType::I16: return static_cast<int16_t>(bits);
    case DataType::I32: return static_cast<int32_t>(bits);
    case DataType::I64: return static_cast<double>(static_cast<int64_t>(bits));
    default: return static_cast<double>(bits);
    }
}

void vector_barrier() { barrier(Pipe::Vector); }

const Steps& Steps::run(VectorOp op, In d, In a, In b, double scalar) const {
    issue_step({op, type_}, lanes_, d, a, b, scalar_bits(type_, scalar));
    return *this;
}

const Steps& Steps::cast_from(DataType from, In d, In a) const {
    if (from != type_) {
        issue_step({VectorOp::Cast, type_, from, Rounding::NearestEven}, lanes_, d, a, {}, float_to_half_bits(1));
    } else if (d.address.value != a.address.value) {
        copy(d, a);
    }
    return *this;
}

const Steps& Steps::cast_to(DataType to, In d, In a) const {
    Steps(to, lanes_).cast_from(type_, d, a);
    return *this;
}

} // namespace davsim::ascendc
