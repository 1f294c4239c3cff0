// The Ascend 950's Sort. One instruction gives the sorted values, and another their indices.
#include "ascendc/ascend950/sort.h"

#include "runtime/api/rows/needs.h"

namespace davsim::ascendc {

void sort_call(const AscendC::SortConfig& config, const SortOperands& operands, rowwise::Operand tmp, uint32_t count) {
    using namespace rowwise;
    const HighLevelCall call;
    const DataType type = operands.src.type;
    if (config.type == AscendC::SortType::MERGE_SORT &&
        (count % sort_group_records != 0 || (type != DataType::F16 && type != DataType::F32))) {
        refuse("Sort", "with MERGE_SORT takes a multiple of 32 halves or floats");
    }
    const SortOrder order{count, type, config.isDescend};
    const auto covered = [&](const Operand& operand) { return covered_by(operand, operand ? count : 0); };
    for (const Operand& result : {operands.values, operands.indices}) {
        check_overlap("Sort", type, covered(result), {covered(operands.src), covered(operands.src_indices)},
                      covered_by(tmp, 1));
    }
    if (operands.indices) {
        const Address items = operands.src_indices.address();
        sort_items(order, operands.indices.type, operands.indices.address(), operands.src.address(),
                   operands.src_indices ? &items : nullptr);
    }
    sort_values(order, operands.values.address(), operands.src.address());
    vector_barrier();
}

} // namespace davsim::ascendc
