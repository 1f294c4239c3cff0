// An element-wise formula, written as an expression and run as Vector instructions: one for each operator.
//
//     Formula formula;
//     const Value x = formula.input({src, type}).to(DataType::F32);
//     formula.output({dst, type}, x / (abs(x) + 1));
//     formula.run(Scratch("Softsign", tmp), count);
//
// C++ evaluates the operands of a call or an operator in any order, and compilers differ. So at most one operand may
// add instructions: name the others first. Otherwise the scratch and the time would depend on how davsim was built.
#pragma once

#include <span>
#include <vector>

#include "davsim/intrinsics/select.h"
#include "runtime/api/math/toolkit.h"

namespace davsim::ascendc {

/// A tensor that a formula reads or writes, as rows.
struct Rows {
    Address start;
    DataType type;
    uint64_t pitch_elements = 0; ///< 0 gives every row the same elements
    bool one_block = false;      ///< The row's first block stands for all of it
};

/// The vendor's element-wise functions work on multiples of so many elements.
constexpr uint64_t chunk_granule = 32;

/// Makes a formula cut its input as the vendor's function does, where it could manage with larger chunks itself.
struct Chunking {
    uint64_t bytes_each = 0; ///< Of scratch, for each element
    uint64_t granule = 1;    ///< In elements
    bool by_row = false;
};

class Formula;

/// An input, or what one instruction gives.
struct Value {
    Formula* formula;
    int index;

    DataType type() const;
    /// A Cast, unless the value has this type.
    Value to(DataType wanted) const;
    /// An instruction with this value as its first source.
    Value apply(VectorOp op, double scalar = 0) const;
    Value apply(VectorOp op, Value second) const;
};

/// A bit for each lane, from a comparison.
struct Condition {
    Value bits;
};

class Formula {
public:
    enum class Kind : uint8_t { Input, Elementwise, Compare, Select };
    static constexpr int none = -1;

    struct Step {
        Kind kind;
        DataType type; ///< Of the result, or of what is compared
        int a = none;
        int b = none;     ///< If none, the instruction takes `scalar`
        int third = none; ///< The bits of a Select, or what an Axpy adds to
        double scalar = 0;
        VectorOp op = VectorOp::Copy;
        Rounding rounding = Rounding::NearestEven;
        Comparison comparison = Comparison::Equal;
        int last_reader = none;
        int place = none;
    };

    Value input(const Rows& rows);
    Value constant(DataType type, double value);
    Value append(const Step& step);
    DataType type_of_value(int index) const { return steps_[index].type; }

    /// Ends the formula, and gives each value a place. The destination may be one of the inputs, unless keeping that
    /// input would take more scratch than `most_bytes_each`: it is then lost, as on the chip.
    void output(const Rows& rows, Value result, uint64_t most_bytes_each = UINT64_MAX);

    uint64_t instructions() const { return steps_.size(); }
    uint64_t scratch_bytes_per_element() const { return registers_ * register_bytes_; }
    /// Works through the tensors in chunks that fit the scratch.
    void run(Scratch scratch, uint64_t width, uint64_t rows = 1, const Chunking& chunking = {}) const;

private:
    int destination() const { return static_cast<int>(tensors_.size()) - 1; }
    void assign_places(bool keeps_inputs);
    void load_select_operand(const Step& step, std::span<const Strided> places, uint64_t register_bytes) const;
    void issue(const Step& step, uint64_t width, uint64_t rows, std::span<const Strided> places) const;

    std::vector<Step> steps_;
    std::vector<Rows> tensors_; ///< The inputs, then the destination. Places past these are registers in the scratch.
    uint64_t registers_ = 0;
    uint64_t register_bytes_ = 2;
};

inline Value operator+(Value a, Value b) { return a.apply(VectorOp::Add, b); }
inline Value operator-(Value a, Value b) { return a.apply(VectorOp::Sub, b); }
inline Value operator*(Value a, Value b) { return a.apply(VectorOp::Mul, b); }
inline Value operator/(Value a, Value b) { return a.apply(VectorOp::Div, b); }
inline Value operator&(Value a, Value b) { return a.apply(VectorOp::And, b); }
inline Value operator|(Value a, Value b) { return a.apply(VectorOp::Or, b); }
inline Value operator~(Value a) { return a.apply(VectorOp::Not); }
inline Value operator+(Value a, double s) { return a.apply(VectorOp::Adds, s); }
inline Value operator-(Value a, double s) { return a + -s; }
inline Value operator*(Value a, double s) { return a.apply(VectorOp::Muls, s); }
inline Value operator-(Value a) { return a * -1; }
inline Value operator-(double s, Value a) { return -a + s; }
/// A Div, because Reciprocal is a rough estimate on the chip.
inline Value operator/(double s, Value a) { return a.formula->constant(a.type(), s) / a; }
/// Shifts move the bits of a value of any 32-bit type, and fill with zeros.
inline Value operator<<(Value a, int bits) { return a.apply(VectorOp::ShiftLeft, bits); }
inline Value operator>>(Value a, int bits) { return a.apply(VectorOp::ShiftRight, bits); }

inline Value abs(Value a) { return a.apply(VectorOp::Abs); }
inline Value exp(Value a) { return a.apply(VectorOp::Exp); }
inline Value ln(Value a) { return a.apply(VectorOp::Ln); }
inline Value sqrt(Value a) { return a.apply(VectorOp::Sqrt); }
inline Value min(Value a, Value b) { return a.apply(VectorOp::Min, b); }
inline Value min(Value a, double s) { return a.apply(VectorOp::Mins, s); }
inline Value max(Value a, double s) { return a.apply(VectorOp::Maxs, s); }
inline Value square(Value a) { return a * a; }
/// sum + a * s
Value axpy(Value sum, Value a, double s);
/// A float, rounded to a whole number.
Value whole(Value a, Rounding rounding);

Condition compared(Value a, Comparison comparison, double s);
Condition operator<(Value a, Value b);
inline Condition operator<(Value a, double s) { return compared(a, Comparison::Less, s); }
inline Condition operator>(Value a, double s) { return compared(a, Comparison::Greater, s); }
inline Condition equal(Value a, double s) { return compared(a, Comparison::Equal, s); }
inline Condition unequal(Value a, double s) { return compared(a, Comparison::NotEqual, s); }
Value where(Condition condition, Value then, Value otherwise);
Value where(Condition condition, Value then, double otherwise);

} // namespace davsim::ascendc
