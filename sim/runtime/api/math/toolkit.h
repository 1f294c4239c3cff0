// For high-level functions: scratch space, chunks that fit it, and sequences of Vector instructions.
//
//     const HighLevelCall call;
//     Scratch scratch("Sigmoid", tmp);
//     const uint64_t size = scratch.fit(count, sizeof(float), 8);
//     const Address t = scratch.take(size * sizeof(float));
//     for (const Chunk chunk : Chunks(count, size)) {
//         const Steps v(DataType::F32, chunk.count);
//         const Address y = element_at(dst, DataType::F32, chunk.first);
//         v.exp(y, element_at(src, DataType::F32, chunk.first)).adds(t, y, 1).div(y, y, t);
//     }
#pragma once

#include <algorithm>

#include "ascendc/tensor.h"
#include "common/base/units.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/vector.h"
#include "davsim/rules.h"

namespace davsim::ascendc {

/// The library's scalar work before a function's first instruction, as so many LibraryCost::Call. Fitted to the
/// library's own sequences on this model.
enum class SetupCost : uint8_t {
    None = 0,
    Mask = 3,       ///< To switch counter mode on and off
    Chunks = 8,     ///< To divide the temporary space; Scratch::fit charges this on top
    Pattern = 16,   ///< To choose a method of reduction from the shape
    Broadcast = 22, ///< To choose a method of broadcast from the shapes
};

/// Opens an exported high-level function, in place of a LibraryCall. It waits for earlier Vector work, which may be
/// using the same scratch, and puts the core in normal mode with a full mask, as the vendor's functions leave it.
class HighLevelCall {
public:
    explicit HighLevelCall(SetupCost setup = SetupCost::Mask, const void* caller = __builtin_return_address(0));

private:
    LibraryCall call_;
    OwnSteps own_steps_;
};

/// For `check_overlap`: the first elements of a tensor, or all that it has. None if it is a scalar or absent.
constexpr OperandBytes covered_by(const auto& operand, uint64_t elements = UINT32_MAX) {
    return {operand.view.offset_bytes, std::min<uint64_t>(operand.view.bytes, elements * bits_of(operand.type) / 8)};
}

constexpr Address element_at(Address start, DataType type, uint64_t index) {
    return start + static_cast<int64_t>(index * bits_of(type) / 8);
}
constexpr uint64_t elements_per_block(DataType type) { return block_bytes * 8 / bits_of(type); }
/// Rounds a size up to whole blocks.
constexpr uint64_t block_aligned(uint64_t bytes) { return round_up<uint64_t>(bytes, block_bytes); }

/// Temporary space: the caller's tensor or, if `tmp` is null, the UB that no buffer holds.
/// A copy hands out the same space again. Asking for more than there is stops with a `capacity` finding.
class Scratch {
public:
    Scratch(const char* function, const LocalView* tmp);

    /// The next `bytes` of the space. Each piece starts on a block.
    Address take(uint64_t bytes);
    uint64_t bytes_left() const { return view_.bytes - taken_bytes_; }

    /// How many of `wanted` elements or rows to work on at a time, if each needs `bytes_each`: a multiple of
    /// `granule`, so possibly a little more than wanted. It takes no space, and stops if not one granule fits.
    uint64_t fit(uint64_t wanted, uint64_t bytes_each, uint64_t granule = 1) const;
    /// Stops unless so much is left.
    void require(uint64_t bytes) const;

private:
    const char* function_;
    bool is_given_;
    LocalView view_;
    uint64_t taken_bytes_ = 0;
};

struct Chunk {
    uint64_t first;
    uint64_t count;
};

/// Cuts `total` elements or rows into chunks of `size`; the last may be shorter.
class Chunks {
public:
    Chunks(uint64_t total, uint64_t size) : total_(total), size_(size) {}

    Chunks begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
    bool operator==(std::nullptr_t) const { return first_ >= total_; }
    void operator++() { first_ += size_; }
    Chunk operator*() const { return {first_, std::min(size_, total_ - first_)}; }

private:
    uint64_t total_;
    uint64_t size_;
    uint64_t first_ = 0;
};

/// The bits of `value` as an element of `type`.
uint64_t scalar_bits(DataType type, double value);
/// The reverse.
double scalar_value(DataType type, uint64_t bits);

/// Steps adds this after each of its instructions. Call it after any other Vector intrinsic.
void vector_barrier();

/// Element-wise instructions on the same lanes, each followed by a Vector barrier. The destination comes first.
class Steps {
public:
    using In = const Strided&;

    Steps(DataType type, const Lanes& lanes) : type_(type), lanes_(lanes) {}

    const Steps& run(VectorOp op, In d, In a = {}, In b = {}, double scalar = 0) const;

    const Steps& add(In d, In a, In b) const { return run(VectorOp::Add, d, a, b); }
    const Steps& sub(In d, In a, In b) const { return run(VectorOp::Sub, d, a, b); }
    const Steps& mul(In d, In a, In b) const { return run(VectorOp::Mul, d, a, b); }
    const Steps& div(In d, In a, In b) const { return run(VectorOp::Div, d, a, b); }
    const Steps& max(In d, In a, In b) const { return run(VectorOp::Max, d, a, b); }
    const Steps& adds(In d, In a, double s) const { return run(VectorOp::Adds, d, a, {}, s); }
    const Steps& muls(In d, In a, double s) const { return run(VectorOp::Muls, d, a, {}, s); }
    const Steps& maxs(In d, In a, double s) const { return run(VectorOp::Maxs, d, a, {}, s); }
    const Steps& mins(In d, In a, double s) const { return run(VectorOp::Mins, d, a, {}, s); }
    const Steps& exp(In d, In a) const { return run(VectorOp::Exp, d, a); }
    const Steps& ln(In d, In a) const { return run(VectorOp::Ln, d, a); }
    const Steps& sqrt(In d, In a) const { return run(VectorOp::Sqrt, d, a); }
    const Steps& copy(In d, In a) const { return run(VectorOp::Copy, d, a); }
    const Steps& fill(In d, double s) const { return run(VectorOp::Duplicate, d, {}, {}, s); }

    /// From another type into that of the steps, and back. Between equal types, a copy or nothing.
    const Steps& cast_from(DataType from, In d, In a) const;
    const Steps& cast_to(DataType to, In d, In a) const;

private:
    DataType type_;
    Lanes lanes_;
};

} // namespace davsim::ascendc
