// What the Matmul templates hand to the prebuilt engine.
#pragma once

#include "ascendc/matmul_config.h"

namespace davsim::mm {

struct OperandType {
    DataType type;
    AscendC::TPosition position;
    CubeFormat format;
    LayoutMode layout;
    bool shared; ///< Both Vector cores pass the same matrix
    bool may_transpose;
};

template <class Type>
inline constexpr OperandType operand_type{
    type_of<typename Type::T>, Type::pos, Type::format, Type::layout, Type::ibShare, Type::isTrans};

using CopyOut = void (*)(const __gm__ void*, const AscendC::LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);
using CopyIn = void (*)(const AscendC::LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t,
                        uint64_t);

struct Callbacks {
    CopyOut c;
    CopyIn a;
    CopyIn b;
};

/// The most Matmul objects in one kernel. The manual says four, but the vendor's own operators register more.
constexpr unsigned most_objects = 8;

/// Which base blocks of C are computed.
enum class Coverage : uint8_t { All, UpperTriangle, LowerTriangle };

/// What a policy of the 950 adds.
enum class Extra : uint8_t {
    None,
    MxScales,
    SplitRows, ///< One product serves both Vector cores, and each gets half of the rows of a base block
    SplitColumns,
};

/// A Matmul's template arguments.
struct Spec {
    OperandType a;
    OperandType b;
    OperandType c;
    OperandType bias;
    MatmulApiStaticTiling fixed; ///< Without a base block, only its configuration counts
    Callbacks callbacks;
    Coverage coverage;
    Extra extra;
};

constexpr MatmulApiStaticTiling as_fixed(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling as_fixed(const MatmulConfig& config) { return {{}, config}; }

enum Input : uint8_t { MatrixA, MatrixB, BiasRow, ScaleRow, SparseIndex, input_count };

struct Source {
    Address at;
    bool is_set = false;
    bool transposed = false;
    bool from_ub = false;
    bool is_used = false; ///< By a product, since it was set
};

/// A Matmul object: what its setters were given. The core keeps the rest.
struct Settings {
    const Spec* spec = nullptr;
    uint32_t number = 0; ///< Among the core's objects, from 1
    bool restart = true; ///< The next Iterate begins at the first base block
    bool has_org_shape = false;
    bool has_scale = false;
    bool hf32 = false;
    bool hf32_ties_away = false;
    uint8_t sub_block = 0;
    TCubeTiling tiling;
    int32_t c_pitch = 0;
    Source inputs[input_count];
    Source workspace;
    uint64_t scale = 0;
    uint64_t user_info = 0;
    uint64_t user_data = 0;
    uint32_t batches_a = 1;
    uint32_t batches_b = 1;
};

/// Where and how a call such as GetTensorC or IterateAll wants its result.
struct Delivery {
    Address to;
    bool sync = true;
    uint8_t atomic = 0; ///< As the values of `Atomic`
    bool sequential = false;
    bool waited_for_later = false;
};

struct Batches {
    uint32_t a = 1;
    uint32_t b = 1;
    uint32_t a_stride = 0; ///< In elements; 0 for that of the layout
    uint32_t b_stride = 0;
    bool partial_sum = false;
    uint32_t rounds = 1;
};

} // namespace davsim::mm

// The namespaces tell the compile stage which cores a kernel needs.
namespace davsim::cube {

/// What the template arguments leave open comes from `settings.tiling`.
DAVSIM_EXPORT_AS(Cube) void matmul_init(mm::Settings& settings);
DAVSIM_EXPORT_AS(Query) void matmul_check_org_shape(const mm::Settings& settings);
/// The kernel makes a call that this field of its MatmulConfig leaves out of the vendor's library.
DAVSIM_EXPORT_AS(Query) void matmul_report_left_out(mm::Settings& settings, const char* call, const char* field);
DAVSIM_EXPORT_AS(Cube)
void matmul_set_local(mm::Settings& settings, mm::Input input, ascendc::LocalView tensor, bool transposed);
/// The MX scales of MatrixA or MatrixB. `local_bytes` counts only in UB.
DAVSIM_EXPORT_AS(Cube)
void matmul_set_scales(mm::Settings& settings, mm::Input input, Address at, uint32_t local_bytes, CubeFormat format,
                       bool transposed);
/// `into` is the kernel's own part of L0C, or null.
DAVSIM_EXPORT_AS(Cube) bool matmul_iterate(mm::Settings& settings, bool sync, bool partial_sum, const Address* into);
DAVSIM_EXPORT_AS(Cube)
void matmul_get_tile(mm::Settings& settings, const mm::Delivery& delivery, const Address* also_to);
DAVSIM_EXPORT_AS(Cube) void matmul_iterate_all(mm::Settings& settings, const mm::Delivery& delivery, bool fake);
DAVSIM_EXPORT_AS(Cube)
void matmul_iterate_batch(mm::Settings& settings, const mm::Delivery& delivery, const mm::Batches& batches);
/// Where the next result of Iterate<false> or IterateNBatch is in the workspace. It is copied to `to`, unless that is
/// null.
DAVSIM_EXPORT_AS(Cube) Address matmul_take_staged(mm::Settings& settings, const Address* to);
/// For the oldest call that said it would be waited for. After Iterate<false> or a batch, for all results so far.
DAVSIM_EXPORT_AS(Cube) void matmul_wait(mm::Settings& settings);
DAVSIM_EXPORT_AS(Cube) void matmul_end(mm::Settings& settings);

} // namespace davsim::cube

namespace davsim::matmul_client {

/// On a Cube core, serves the Vector cores until they have left. True if the kernel's code goes on.
DAVSIM_EXPORT_AS(MatmulClient) bool enter(mm::Settings* const* objects, unsigned count, Address workspace);
DAVSIM_EXPORT_AS(MatmulClient) void leave();

} // namespace davsim::matmul_client
