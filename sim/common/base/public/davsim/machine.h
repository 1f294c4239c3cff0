// The parts of the machine, named once for kernels, the trace and the timing model.
// Traces store these values: add new ones at the end.
#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): kernels use the unqualified names

namespace davsim {

/// Each has a row in config/architecture.h.
enum class Architecture : uint8_t { A2, Ascend950, Ascend310B };

enum class CoreKind : uint8_t { Vector, Cube };

/// The cores that one block of a launch runs on. A `Unified` block is one Cube core that has a Vector unit and UB too.
enum class KernelKind : uint8_t { VectorOnly, CubeOnly, Mixed1To1, Mixed1To2, Unified };

enum class Memory : uint8_t { Global, Ub, L1, L0A, L0B, L0C, Bias, FixBuffer };
constexpr unsigned memory_count = 8;

enum class Pipe : uint8_t { Scalar, Vector, Cube, Mte1, Mte2, Mte3, Fixpipe };
constexpr unsigned pipe_count = 7;

/// Flags between two pipes are numbered from 0 to one less than this.
constexpr unsigned event_id_count = 8;

// clang-format off
enum class DataType : uint8_t {
    None, I4, I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F8E4M3, F8E5M2, HiF8, F4E2M1, F4E1M2, F8E8M0
};
// clang-format on

constexpr unsigned bits_of(DataType type) {
    constexpr unsigned bits[] = {0, 4, 8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 8, 8, 8, 4, 4, 8};
    return bits[static_cast<unsigned>(type)];
}

/// Those of small_floats.h.
constexpr bool is_small_float(DataType type) { return type >= DataType::F8E4M3 && type <= DataType::F8E8M0; }

enum class Rounding : uint8_t { NearestEven, Floor, Ceil, NearestAway, Trunc, Odd };

/// How a write to global memory combines with what is there.
enum class Atomic : uint8_t { None, Add, Max, Min };

/// Scalar work inside the vendor's library. The hardware file gives each kind its cycles.
enum class LibraryCost : uint8_t {
    None,
    Call,             ///< Setting up one instruction, or a call of like size
    QueueCall,        ///< AllocTensor, EnQue, DeQue, FreeTensor, InitBuffer
    MatmulStep,       ///< One base block of the Matmul class
    MatmulStepMdl,    ///< The same with multi-block loads
    MatmulStepStatic, ///< The same with a tiling known at compile time
    Pipe,             ///< Constructing a TPipe
    MatmulMessage     ///< Passing one cache line of a Matmul request through global memory
};
constexpr unsigned library_cost_count = 8;

/// The Vector unit and the copy engines work in blocks, eight to a repeat.
constexpr unsigned block_bytes = 32;
constexpr unsigned blocks_per_repeat = 8;
constexpr unsigned repeat_bytes = block_bytes * blocks_per_repeat;
/// The Cube works in fractals: 16 rows of one block.
constexpr unsigned fractal_bytes = 512;

/// What davsim can find wrong with a program.
enum class Fault : uint8_t {
    Race,
    Deadlock,
    OutOfBounds,
    Misaligned,
    Uninitialized,
    Capacity,
    Truncated,
    QueueMisuse,
    FlagMisuse,
    Leak,
    FalseSharing,
    Crash,
    Timeout,
    Mismatch,
    Unsupported,
    Overlap,
    StaleRead,
    Precision
};

/// An error is where the chip would hang, fault or give wrong values.
enum class Severity : uint8_t { Warning, Error };

} // namespace davsim
