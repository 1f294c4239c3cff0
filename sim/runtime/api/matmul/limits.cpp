#include "runtime/api/matmul/limits.h"

#include <algorithm>

#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/checks.h"
#include "davsim/host_order.h"
#include "davsim/intrinsics.h"
#include "davsim/intrinsics/atomic.h"
#include "davsim/rules.h"

namespace davsim::mm {
namespace {

/// A or B, with its fields of the tiling.
struct Side {
    const char* name;
    const char* outer_axis;
    const char* outer_step_name;
    const Matrix& matrix;
    bool has_callback;
    int64_t outer;
    int64_t base;
    int64_t outer_step;
    int64_t k_step;
};

std::array<Side, 2> sides_of(const Problem& problem) {
    const TCubeTiling& t = problem.tiling();
    const Callbacks& callbacks = problem.spec().callbacks;
    return {{{"A", "M", "stepM", problem.a, callbacks.a != nullptr, t.singleCoreM, t.baseM, t.stepM, t.stepKa},
             {"B", "N", "stepN", problem.b, callbacks.b != nullptr, t.singleCoreN, t.baseN, t.stepN, t.stepKb}}};
}

/// How many loads into L1 cover K.
int64_t loads_along_k(const Problem& problem, const Side& side) {
    return ceil_div<int64_t>(std::max(1, problem.tiling().singleCoreK),
                             problem.tiling().baseK * std::max<int64_t>(1, side.k_step));
}

bool one_divides_other(int64_t a, int64_t b) { return a <= 0 || b <= 0 || a % b == 0 || b % a == 0; }

void report_those_that_apply(std::initializer_list<std::pair<bool, const char*>> cases) {
    for (const auto& [applies, what] : cases) {
        if (applies) {
            report_breach(Rule::MatmulOffered, {what});
        }
    }
}

bool is_basic(const MatmulConfig& config) { return config.doBasicBlock || config.doSpecialBasicBlock; }

/// The 950 has wider strides in its copies, and passes requests without global memory.
bool is_atlas_a2() { return !chip_has_path(Memory::L0C, Memory::Ub); }

void check_side(const Problem& problem, const Side& side) {
    const MatmulConfig& config = problem.config();
    const bool is_loaded = side.matrix.at.memory == Memory::Global && !side.has_callback;
    const int64_t rows = side.matrix.rows_along_k ? problem.tiling().singleCoreK : side.outer;
    if (is_loaded && !side.matrix.is_nz && side.matrix.pitch > UINT16_MAX && rows > 1 && !config.intrinsicsCheck &&
        is_atlas_a2()) {
        report_breach(Rule::MatmulRowLength, {side.name, std::to_string(side.matrix.pitch)});
    }
    if (is_basic(config) && side.outer % side.base != 0) {
        report_breach(Rule::MatmulWholeBlocks, {side.outer_axis});
    }
    if (is_loaded && config.doMultiDataLoad && side.outer_step > 1 && side.outer > side.base &&
        loads_along_k(problem, side) > 1) {
        report_breach(Rule::MatmulSteps, {side.outer_step_name, side.name});
    }
}

} // namespace

void check_limits(const Problem& problem) {
    const auto [a, b] = sides_of(problem);
    check_side(problem, a);
    check_side(problem, b);

    const MatmulConfig& config = problem.config();
    const TCubeTiling& t = problem.tiling();
    const bool is_mdl = config.doMultiDataLoad;
    const int64_t a_loads = loads_along_k(problem, a);
    const int64_t b_loads = loads_along_k(problem, b);
    const auto differs = [](uint32_t fixed, int32_t given) { return fixed != 0 && int64_t{fixed} != given; };
    report_those_that_apply({
        {is_basic(config) && problem.sum_type() == DataType::I32, "basic blocks of integers"},
        {is_basic(config) &&
             (differs(config.basicM, t.baseM) || differs(config.basicN, t.baseN) || differs(config.basicK, t.baseK)),
         "a basic block other than its tiling's base block"},
        {is_mdl && !one_divides_other(a.k_step, b.k_step) && !one_divides_other(a_loads, b_loads),
         "MDL, where neither of stepKa and stepKb divides the other"},
        {is_mdl && ((config.doMTE2Preload == 1 && a_loads > 1) || (config.doMTE2Preload == 2 && b_loads > 1)),
         "doMTE2Preload for an operand whose loads do not span K"},
        {is_mdl && config.scheduleType == ScheduleType::OUTER_PRODUCT && t.singleCoreK > t.baseK,
         "MDL and OUTER_PRODUCT, where K exceeds baseK"},
        {problem.type() == DataType::F32 && bits_of(problem.spec().c.type) == 8 && is_atlas_a2(),
         "operands of float and a C of bytes"},
    });
}

void check_batch_limits(const Problem& problem, const Batches& batches, const Delivery& delivery) {
    const Spec& spec = problem.spec();
    const MatmulConfig& config = problem.config();
    const auto shares_rows = [](const OperandType& type) {
        return type.layout == LayoutMode::BSNGD || type.layout == LayoutMode::SBNGD;
    };
    const auto shares_rows_in_nz = [&](const OperandType& type) {
        return shares_rows(type) && type.format == CubeFormat::NZ;
    };
    const BatchMode mode = spec.a.layout == LayoutMode::NORMAL ? config.batchMode : BatchMode::BATCH_LESS_THAN_L1;
    report_those_that_apply({
        {!config.doNorm, "a batch and another template than Norm"},
        {spec.a.layout == LayoutMode::NONE || spec.b.layout == LayoutMode::NONE, "a batch of operands with no layout"},
        {shares_rows_in_nz(spec.a) || shares_rows_in_nz(spec.b) || shares_rows_in_nz(spec.c),
         "a batch in NZ whose layout is BSNGD or SBNGD"},
        {shares_rows(spec.c) && delivery.sequential, "a sequential batch whose layout is BSNGD or SBNGD"},
        {problem.type() == DataType::I4, "a batch of int4b_t"},
        {problem.is_scaled(), "a batch whose result is scaled"},
        {problem.bias && !config.isBiasBatch && mode == BatchMode::SINGLE_LARGE_THAN_L1,
         "one bias for a batch in SINGLE_LARGE_THAN_L1"},
    });
    if (mode != BatchMode::BATCH_LESS_THAN_L1 && mode != BatchMode::BATCH_LARGE_THAN_L1) {
        return;
    }
    const auto held_bytes = [&](const Side& side, uint32_t count) -> int64_t {
        const int64_t k = problem.tiling().singleCoreK;
        const auto [rows, columns] = side.matrix.rows_along_k ? std::pair(k, side.outer) : std::pair(side.outer, k);
        const int64_t elements = round_up(rows, fractal_rows) * round_up(columns, elements_per_block(problem.type()));
        return bytes_of(problem.type(), elements) * (mode == BatchMode::BATCH_LESS_THAN_L1 ? count : 1);
    };
    const auto [a, b] = sides_of(problem);
    const int64_t bytes = held_bytes(a, batches.a) + held_bytes(b, batches.b);
    if (const auto room_bytes = static_cast<int64_t>(memory_bytes(Memory::L1)); bytes > room_bytes) {
        report_breach(Rule::MatmulBatchInL1, {std::to_string(bytes), std::to_string(room_bytes)});
    }
}

void check_system_workspace(Address workspace) {
    if (!is_checking() || !is_atlas_a2()) {
        return;
    }
    // Each Cube core has its rings of messages there, one core's after another's.
    constexpr int64_t ring_bytes = 32 * KiB;
    const Address rings = workspace + physical_core() * ring_bytes;
    char last = 0;
    const bool is_allocated = peek(rings + (ring_bytes - 1), &last, 1);
    check_rule(Rule::MatmulSystemSpace, is_allocated);
    if (is_allocated) {
        reserve_for_requests(pointer_to(rings), ring_bytes);
    }
}

} // namespace davsim::mm
