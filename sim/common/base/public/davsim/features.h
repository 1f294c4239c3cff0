// What one architecture has and another lacks. The table in config/architecture.h says which has what.
#pragma once

#include "davsim/machine.h"

namespace davsim {

enum class Feature : uint8_t {
    Simt,
    RegisterVectors,
    LoneUbBarrier,  ///< A DataSyncBarrier for UB waits for the scalar unit's own accesses, and for no other pipe
    FullReciprocal, ///< Reciprocal and Rsqrt are no estimates
    SparseMmad,
    NzInL0A, ///< And not ZZ
    MxScales,
    LoadBoundary,   ///< Loads from L1 can wrap around
    PipeAwaitsFlag, ///< A wait for a cross-core flag stalls one pipe, and a flag can go to one Vector core
    WideFixpipe,    ///< Column-major results, scaled floats, FP8 results and 32 bits to L1, but no shift by the scale
    ShortHf32,      ///< 10 bits of fraction, and not 11
    FineTables,     ///< The bias table and the FixPipe's buffer are filled in half units, and the first from bfloat16
    CoreSignals,    ///< Cross-core flags
    OneBuild,       ///< A kernel is compiled once, for a core that is neither a Cube core nor a Vector core
};

} // namespace davsim
