// Counts bank conflicts by running one instruction cycle by cycle. Each repeat lists the blocks that it reads. A cycle
// serves as many of them as the banks allow, and the rest wait for the next. The repeat's writes are then booked a
// fixed delay ahead, in a ring that tells later reads which banks are taken.
#include "model/timing/ub_banks.h"

#include <algorithm>
#include <array>
#include <bit>

#include "common/base/hash.h"

namespace davsim::timing {
namespace {

/// Sets of groups and of banks are bit masks. In a UB of more banks than this, the address map repeats.
constexpr uint32_t mask_bits = 64;

/// The blocks that a repeat still has to read or write, by number.
struct Blocks {
    std::array<uint32_t, 2 * blocks_per_repeat> numbers;
    uint32_t count = 0;

    void add(const isa::VectorOperand& operand, uint64_t address, uint32_t repeat) {
        const auto first = static_cast<uint32_t>(address / block_bytes) + repeat * operand.repeat_stride;
        for (uint32_t block = 0; block < blocks_per_repeat; ++block) {
            if ((operand.block_mask >> block & 1) != 0) {
                numbers[count++] = first + block * operand.block_stride;
            }
        }
    }
};

class BankMap {
public:
    explicit BankMap(const config::Hardware::UbBanks& banks)
        : groups_(banks.groups), layer_banks_(banks.groups * banks.interleaved),
          layer_bits_(std::countr_zero(layer_banks_ * banks.rows)) {}

    /// One cycle: removes from `blocks` up to `per_group` for each group, one for each bank, and their duplicates.
    /// Returns the banks used.
    uint64_t serve(Blocks& blocks, uint64_t busy_banks, uint32_t per_group) const {
        std::array<uint32_t, mask_bits> served_in_bank;
        uint64_t used_groups = 0;
        uint64_t full_groups = 0;
        uint64_t used_banks = 0;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < blocks.count; ++i) {
            const uint32_t block = blocks.numbers[i];
            const uint64_t group = uint64_t{1} << (block & (groups_ - 1));
            const uint32_t bank = ((block >> layer_bits_) * layer_banks_ + (block & (layer_banks_ - 1))) % mask_bits;
            // A block waits if its bank serves another block, if its group is full, or if a write has the bank.
            if ((used_banks >> bank & 1) != 0 ? served_in_bank[bank] != block
                                              : (full_groups & group) != 0 || (busy_banks >> bank & 1) != 0) {
                blocks.numbers[kept++] = block;
            } else if ((used_banks >> bank & 1) == 0) {
                full_groups |= per_group == 1 ? group : used_groups & group;
                used_groups |= group;
                used_banks |= uint64_t{1} << bank;
                served_in_bank[bank] = block;
            }
        }
        blocks.count = kept;
        return used_banks;
    }

private:
    uint32_t groups_;
    uint32_t layer_banks_; ///< A layer is the banks that consecutive blocks go round
    uint32_t layer_bits_;
};

} // namespace

uint32_t conflict_cycles(const config::Hardware::UbBanks& banks, const isa::VectorShape& shape,
                         const isa::Addresses& addresses) {
    const BankMap map(banks);
    constexpr uint32_t horizon = 128; // The longest delay, and the longest write after it
    std::array<uint64_t, horizon> written_banks{};
    uint32_t cycle = 0;
    uint32_t next_write = 0;
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        Blocks reads;
        reads.add(shape.operands[1], addresses[1], repeat);
        reads.add(shape.operands[2], addresses[2], repeat);
        // The repeat also holds on until the write port will be free for it.
        do {
            map.serve(reads, written_banks[cycle % horizon], banks.group_reads);
            written_banks[cycle++ % horizon] = 0;
        } while (reads.count != 0 || cycle <= next_write);

        Blocks writes;
        writes.add(shape.operands[0], addresses[0], repeat);
        for (next_write = cycle - 1; writes.count != 0; ++next_write) {
            written_banks[(next_write + banks.write_delay_cycles) % horizon] = map.serve(writes, 0, 1);
        }
    }
    return std::max(cycle, next_write) - shape.repeats;
}

uint32_t ConflictMemo::cycles(const isa::VectorShape& shape, const isa::Instruction& instruction) {
    constexpr unsigned index_bits = 12;
    if (memos_.empty()) {
        memos_.resize(size_t{1} << index_bits);
    }
    uint64_t hash = instruction.shape;
    for (const uint64_t address : instruction.addresses) {
        hash = spread(std::rotl(hash, 23) ^ address);
    }
    Memo& memo = memos_[hash >> (64 - index_bits)];
    if (memo.shape != instruction.shape || memo.addresses != instruction.addresses) {
        memo = {instruction.addresses, instruction.shape, conflict_cycles(banks_, shape, instruction.addresses)};
    }
    return memo.cycles;
}

} // namespace davsim::timing
