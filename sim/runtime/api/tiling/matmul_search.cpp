// Matmul's GetTiling: an exhaustive search over a few candidates, ranked by a rough count of cycles.
//
// 1. `best_split` tries the ways to cut M, N and K into shares, one for each core.
// 2. For each share, `best_base` tries the base blocks that fit L0: first with double buffers, and only then without.
// 3. For the winner, `fill_l1` chooses how many base blocks each load into L1 brings, and how many L1 holds.
//
// Real kernels depend on the choices of the vendor's own search, so some rules here are only there to agree with it.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <tuple>

#include <fmt/core.h>

#include "common/base/units.h"
#include "runtime/api/fractal/rows.h"
#include "tiling/matmul_tiling.h"

namespace davsim::tiling {
namespace {

using matmul_tiling::TPosition;

constexpr int64_t usual_base = 128; ///< The side of the base block that the vendor recommends
constexpr int64_t accumulator_bytes = 4;
constexpr int64_t largest_free_base = 256;
constexpr int64_t reserved_l1_bytes = 256; ///< The vendor's software keeps these for itself
/// Many kernels handle no tails, so a split with tails must be this much faster than the best without.
constexpr double tail_penalty = 1.35;

constexpr int64_t elements_per_mx_scale = 32;
constexpr int64_t mx_axis_bits = 4; ///< With MX scales, K is cut as for elements of this size: in 64s
constexpr int32_t scales_with_each_load = 0x01010101;

struct NoTiling : std::runtime_error {
    using std::runtime_error::runtime_error;
};

int64_t given_or(int64_t given, int64_t otherwise) { return given > 0 ? given : otherwise; }
int32_t field(int64_t value) { return static_cast<int32_t>(value); }

int64_t element_bits(const MatmulOperand& operand, const char* name) {
    using enum matmul_tiling::DataType;
    switch (operand.type) {
    case DT_FLOAT4_E2M1:
    case DT_FLOAT4_E1M2:
    case DT_INT4: return 4;
    case DT_HIFLOAT8:
    case DT_FLOAT8_E5M2:
    case DT_FLOAT8_E4M3FN:
    case DT_INT8:
    case DT_UINT8: return 8;
    case DT_FLOAT16:
    case DT_BF16: return 16;
    case DT_FLOAT:
    case DT_INT32: return 32;
    default: throw NoTiling(fmt::format("the Cube cannot take the data type of {}", name));
    }
}

bool is_turned(const MatmulOperand& operand) {
    return operand.transposed != (operand.format == matmul_tiling::CubeFormat::COLUMN_MAJOR);
}

/// What the host asked for along one of M, N and K.
struct Axis {
    char name;
    int64_t extent;
    int64_t unit; ///< Base blocks are multiples of this
    // One core's share, and the base block: a forced size, or bounds for the search. They count only if above 0.
    int64_t single, single_min, single_max, single_multiple;
    int64_t base, base_min, base_max;

    /// The shares of one core to try, largest first.
    std::vector<int64_t> shares(int64_t cores) const {
        if (single > 0) {
            return {std::min(single, extent)};
        }
        std::vector<int64_t> found;
        const auto consider = [&](int64_t multiple, int64_t count) {
            const int64_t share = std::min(extent, round_up(ceil_div(extent, count), multiple));
            if (share >= std::min(single_min, extent) && share <= given_or(single_max, extent) &&
                base <= round_up(share, unit) && std::ranges::count(found, share) == 0) {
                found.push_back(share);
            }
        };
        const int64_t multiple = std::lcm(unit, given_or(single_multiple, 1));
        for (int64_t count = 1; count <= std::min(cores, ceil_div(extent, unit)); ++count) {
            consider(multiple, count);
            consider(std::lcm(multiple, given_or(base, usual_base)), count);
        }
        return found;
    }

    /// The base sizes to try in a share, largest first.
    std::vector<int64_t> bases(int64_t share) const {
        if (base > 0) {
            return {base};
        }
        const int64_t whole = round_up(share, unit);
        const int64_t least = std::min(whole, round_up(given_or(base_min, unit), unit));
        const int64_t most = std::min(whole, round_up(given_or(base_max, largest_free_base), unit));
        std::vector<int64_t> found;
        for (int64_t size = most; size > least; size = static_cast<int64_t>(std::bit_floor<uint64_t>(size - 1))) {
            found.push_back(size);
        }
        found.push_back(least);
        return found;
    }
};

struct Sizes {
    int64_t m, n, k;
};

struct Choice {
    Sizes share, base;
    double cycles;
};

class Search {
public:
    explicit Search(const MatmulRequest& request)
        : request_(request), a_bits_(element_bits(request.a, "A")), b_bits_(element_bits(request.b, "B")),
          c_bits_(element_bits(request.c, "C")),
          bias_bits_(request.has_bias ? element_bits(request.bias, "the bias") : 0),
          // A block of 32 B lies along the rows as they are stored.
          m_(axis('M', &Extents::m, is_turned(request.a) ? a_bits_ : 16)),
          n_(axis('N', &Extents::n, is_turned(request.b) ? 16 : b_bits_)),
          k_(axis('K', &Extents::k, request.has_mx_scales ? mx_axis_bits : std::min(a_bits_, b_bits_))),
          space_(request.space) {
        const auto limit = [](int64_t& bytes, Memory memory) {
            const auto whole =
                static_cast<int64_t>(memory_bytes(memory)) - (memory == Memory::L1 ? reserved_l1_bytes : 0);
            bytes = bytes < 0 ? whole : std::min(bytes, whole);
        };
        // Kernels count on the vendor's search not to cut a narrow B that has MX scales.
        n_.single_multiple = given_or(n_.single_multiple, request.has_mx_scales ? usual_base : 0);
        limit(space_.l1, Memory::L1);
        limit(space_.l0a, Memory::L0A);
        limit(space_.l0b, Memory::L0B);
        limit(space_.l0c, Memory::L0C);
        limit(space_.ub, Memory::Ub);
        limit(space_.bias_table, Memory::Bias);
    }

    void run(TCubeTiling& tiling, Extents& cores) const {
        const Choice choice = best_split();
        const Sizes counts = counts_of(choice.share);
        const int64_t used = counts.m * counts.n * counts.k;
        cores = {field(counts.m), field(counts.n), field(counts.k)};
        tiling = {.usedCoreNum = field(std::min(used, given_or(request_.cores, used))),
                  .M = field(given_or(request_.whole.m, m_.extent)),
                  .N = field(given_or(request_.whole.n, n_.extent)),
                  .Ka = field(given_or(request_.whole.k, k_.extent)),
                  .Kb = field(given_or(request_.whole_kb, k_.extent)),
                  .singleCoreM = field(choice.share.m),
                  .singleCoreN = field(choice.share.n),
                  .singleCoreK = field(choice.share.k),
                  .baseM = field(choice.base.m),
                  .baseN = field(choice.base.n),
                  .baseK = field(choice.base.k),
                  .isBias = request_.has_bias ? 1 : 0,
                  .iterateOrder = request_.traverse == matmul_tiling::MatrixTraverse::FIRSTN ? 1 : 0};
        tiling.dbL0A = 2 * a_bytes(choice.base) <= space_.l0a ? 2 : 1;
        tiling.dbL0B = 2 * b_bytes(choice.base) <= space_.l0b ? 2 : 1;
        tiling.dbL0C = 2 * c_bytes(choice.base) <= space_.l0c ? 2 : 1;
        tiling.shareL0CSize = field(tiling.dbL0C * c_bytes(choice.base));
        tiling.mxTypePara = request_.has_mx_scales ? scales_with_each_load : 0;
        fill_l1(choice, tiling);
    }

private:
    Axis axis(char name, int32_t Extents::* member, int64_t bits) const {
        const MatmulRequest& r = request_;
        const Axis made{name,
                        given_or(r.computed.*member, r.whole.*member),
                        std::max(fractal_rows, 8 * block_bytes / bits),
                        r.single.*member,
                        r.single_min.*member,
                        r.single_max.*member,
                        r.single_multiple.*member,
                        r.base.*member,
                        r.base_min.*member,
                        r.base_max.*member};
        if (made.extent <= 0) {
            throw NoTiling(fmt::format("{} is not above 0 in SetShape or SetOrgShape", name));
        }
        if (made.base > 0 && made.base % fractal_rows != 0) {
            throw NoTiling(fmt::format("base{} is {}, which is not a multiple of 16", name, made.base));
        }
        const int64_t share = std::min(given_or(made.single, made.extent), made.extent);
        if (name != 'K' && made.base > round_up(share, made.unit)) {
            throw NoTiling(fmt::format("base{0} is {1}, but one core has only {2} of {0}", name, made.base, share));
        }
        return made;
    }

    int64_t a_bytes(const Sizes& base) const { return round_up(base.m, m_.unit) * base.k * a_bits_ / 8; }
    int64_t b_bytes(const Sizes& base) const { return round_up(base.n, n_.unit) * base.k * b_bits_ / 8; }
    static int64_t c_bytes(const Sizes& base) { return base.m * base.n * accumulator_bytes; }

    /// An operand in TSCM is in L1 already, in the kernel's own buffer.
    int64_t l1_bytes(const Sizes& base, int64_t a_blocks, int64_t b_blocks) const {
        return (request_.a.position == TPosition::TSCM ? 0 : a_blocks * a_bytes(base)) +
               (request_.b.position == TPosition::TSCM ? 0 : b_blocks * b_bytes(base)) +
               (request_.has_mx_scales ? (a_blocks * base.m + b_blocks * base.n) * base.k / elements_per_mx_scale : 0) +
               base.n * (bias_bits_ / 8 + (request_.scale_per_column ? 8 : 0));
    }

    /// The first memory that cannot hold `copies` of each input block, or null.
    const char* overflowed(const Sizes& base, int64_t copies) const {
        const bool c_in_ub = request_.c.position == TPosition::VECIN || request_.c.position == TPosition::VECCALC;
        const std::pair<const char*, bool> memories[] = {
            {"L0C", c_bytes(base) > space_.l0c},
            {"L0A", copies * a_bytes(base) > space_.l0a},
            {"L0B", copies * b_bytes(base) > space_.l0b},
            {"L1", l1_bytes(base, copies, copies) > space_.l1},
            {"the bias table", request_.has_bias && base.n * accumulator_bytes > space_.bias_table},
            {"UB", c_in_ub && base.m * base.n * c_bits_ / 8 > space_.ub}};
        const auto* found = std::ranges::find(memories, true, &std::pair<const char*, bool>::second);
        return found == std::end(memories) ? nullptr : found->first;
    }

    /// Rough, and only for ranking: the Cube's cycles, plus the loads at 128 B a cycle, plus a start for each block.
    double cycles_of(const Sizes& share, const Sizes& base) const {
        const double tiles =
            static_cast<double>(ceil_div(share.m, base.m)) * static_cast<double>(ceil_div(share.n, base.n));
        const int64_t products = base.m * base.n * base.k * a_bits_ / (fractal_rows * 8 * fractal_bytes);
        const int64_t block = products + (a_bytes(base) + b_bytes(base)) / 128 + 8;
        return tiles * (static_cast<double>(block) * static_cast<double>(share.k) / static_cast<double>(base.k) +
                        static_cast<double>(c_bytes(base)) / 128);
    }

    std::optional<Choice> best_base(const Sizes& share) const {
        std::optional<Choice> best;
        for (int64_t copies = 2; copies > 0 && !best; --copies) {
            // The wider block wins a tie, which gives the recommended 128 x 256.
            for (const int64_t n : n_.bases(share.n)) {
                for (const int64_t m : m_.bases(share.m)) {
                    // A chip's pipe times show that the vendor's search makes a narrow block deep, and not tall.
                    if (m > usual_base && n < usual_base && m_.base <= 0) {
                        continue;
                    }
                    for (const int64_t k : k_.bases(share.k)) {
                        const Sizes base{m, n, k};
                        if (overflowed(base, copies) == nullptr && (!best || cycles_of(share, base) < best->cycles)) {
                            best = {share, base, cycles_of(share, base)};
                        }
                    }
                }
            }
        }
        return best;
    }

    Sizes counts_of(const Sizes& share) const {
        return {ceil_div(m_.extent, share.m), ceil_div(n_.extent, share.n), ceil_div(k_.extent, share.k)};
    }

    Choice best_split() const {
        const int64_t cores = given_or(request_.cores, 1);
        // Forced shares stand even if they outnumber the cores: the kernel then takes several on each.
        const Sizes forced =
            counts_of({given_or(m_.single, m_.extent), given_or(n_.single, n_.extent), given_or(k_.single, k_.extent)});
        const int64_t most = std::max(cores, forced.m * forced.n * forced.k);
        std::optional<Choice> best;
        std::optional<Sizes> tried;
        Axis depth = k_;
        depth.base = std::min(k_.base, k_.extent);
        for (const int64_t k : depth.shares(request_.split_k ? cores : 1)) {
            for (const int64_t n : n_.shares(stays_whole(n_, request_.b, cores) ? 1 : cores)) {
                for (const int64_t m : m_.shares(stays_whole(m_, request_.a, cores) ? 1 : cores)) {
                    const Sizes counts = counts_of({m, n, k});
                    if (counts.m * counts.n * counts.k > most) {
                        continue;
                    }
                    tried = {m, n, k};
                    std::optional<Choice> choice = best_base(*tried);
                    if (choice && (has_tail(m_, m) || has_tail(n_, n) || has_tail(k_, k))) {
                        choice->cycles *= tail_penalty;
                    }
                    // Of equally good splits the vendor's search takes the one along M, but along N where the base
                    // block is forced, and kernels count on that.
                    if (choice && (!best || choice->cycles < best->cycles ||
                                   (choice->cycles == best->cycles && n_.base > 0 && n < best->share.n))) {
                        best = choice;
                    }
                }
            }
        }
        if (best) {
            return *best;
        }
        if (!tried) {
            throw NoTiling(fmt::format("no split over {} cores keeps to SetSingleRange and SetAlignSplit", cores));
        }
        const Sizes least{m_.bases(tried->m).back(), n_.bases(tried->n).back(), k_.bases(tried->k).back()};
        throw NoTiling(fmt::format("a base block of {} x {} x {} does not fit {}", least.m, least.n, least.k,
                                   overflowed(least, 1)));
    }

    /// Kernels count on the vendor's search not to split an operand that is in L1. Nor does it split an M of at most
    /// one usual base block, if it is free to choose the block and N has such a block for every core.
    bool stays_whole(const Axis& axis, const MatmulOperand& operand, int64_t cores) const {
        const bool is_short_m =
            &axis == &m_ && m_.base <= 0 && m_.extent <= usual_base && n_.extent >= usual_base * cores;
        return axis.single_max <= 0 && (operand.position == TPosition::TSCM || is_short_m);
    }

    static bool has_tail(const Axis& axis, int64_t share) {
        return axis.extent % share != 0 || (share < axis.extent && share % given_or(axis.base, 1) != 0);
    }

    /// How one operand lies in L1, in base blocks.
    struct Load {
        int64_t along_k = 1;
        int64_t across = 1; ///< Along M or N
        int64_t copies = 2;

        int64_t depth() const { return along_k * across * copies; }
    };
    using Loads = std::array<Load, 2>; ///< A's and B's

    bool fits(const Sizes& base, const Loads& loads) const {
        return l1_bytes(base, loads[0].depth(), loads[1].depth()) <= space_.l1;
    }

    /// Each operand gets half of L1, in two buffers whose rows are whole multiples of 512 B or 256 B where they can be.
    Loads halves_of_l1(const Sizes& base, int64_t blocks) const {
        const int64_t half_bytes = (space_.l1 + reserved_l1_bytes) / 2;
        Loads loads{Load{std::max<int64_t>(half_bytes / a_bytes(base) / 2, 1)},
                    Load{std::max<int64_t>(half_bytes / b_bytes(base) / 2, 1)}};
        if (Load& smaller = loads[base.m <= base.n ? 0 : 1]; !fits(base, loads)) {
            smaller.along_k = std::max<int64_t>(smaller.along_k / 2, 1);
        }
        for (const size_t operand : {0, 1}) {
            const int64_t row_bytes = base.k * (operand == 0 ? a_bits_ : b_bits_) / 8;
            int64_t& step = loads[operand].along_k;
            step = std::min(step, blocks);
            const int64_t unit = std::max<int64_t>((step * row_bytes >= 512 ? 512 : 256) / row_bytes, 1);
            step = step >= unit ? step / unit * unit : step;
        }
        const auto [smaller, larger] = std::minmax_element(
            loads.begin(), loads.end(), [](const Load& one, const Load& other) { return one.along_k < other.along_k; });
        larger->along_k -= larger->along_k % smaller->along_k;
        return loads;
    }

    /// Gives `operand` the most blocks along K in one load: a number that divides `of`, is at most `most`, and fits L1
    /// beside the other operand.
    void deepen(const Sizes& base, Loads& loads, size_t operand, int64_t of, int64_t most) const {
        int64_t& step = loads[operand].along_k;
        for (step = std::min({of, most, space_.l1 / fractal_bytes});
             step > 1 && (of % step != 0 || !fits(base, loads));) {
            --step;
        }
    }

    /// Keeps both operands whole in L1 if they fit, or else the one that saves more loads, or else neither.
    Loads least_traffic(const Choice& choice, int64_t blocks) const {
        const Sizes& base = choice.base;
        const std::array tiles{ceil_div(choice.share.m, base.m), ceil_div(choice.share.n, base.n)};
        const Loads whole{Load{blocks, tiles[0], 1}, Load{blocks, tiles[1], 1}};
        if (fits(base, whole)) {
            return whole;
        }
        const std::array can_hold{fits(base, {whole[0], Load()}), fits(base, {Load(), whole[1]})};
        // The other operand is loaded again for each tile of the one that is held.
        const std::array traffic{tiles[0] * (a_bytes(base) + tiles[1] * b_bytes(base)),
                                 tiles[1] * (b_bytes(base) + tiles[0] * a_bytes(base))};
        const bool holds_one = can_hold[0] || can_hold[1];
        const bool favours_a = can_hold[0] && can_hold[1] ? traffic[0] <= traffic[1]
                               : holds_one                ? can_hold[0]
                               : request_.b.transposed    ? !request_.a.transposed && base.m > base.n
                                                          : true;
        const size_t favoured = favours_a ? 0 : 1;
        Loads loads;
        if (holds_one) {
            loads[favoured] = whole[favoured];
        } else {
            deepen(base, loads, favoured, blocks, blocks);
        }
        // The other loads about 32 fractals at a time.
        const int64_t k = std::max<int64_t>(base.k * a_bits_ / 8 / block_bytes, 1);
        const int64_t across = (favours_a ? base.n : base.m) / fractal_rows;
        deepen(base, loads, 1 - favoured, loads[favoured].along_k,
               std::max(32 / (k + base.m / fractal_rows), ceil_div(ceil_div<int64_t>(32, across), k)));
        return loads;
    }

    void fill_l1(const Choice& choice, TCubeTiling& tiling) const {
        const Sizes& base = choice.base;
        const int64_t blocks = ceil_div(choice.share.k, base.k);
        const bool takes_halves = request_.cores > 0 && request_.computed.m <= 0 && !request_.split_k;
        Loads loads = takes_halves ? halves_of_l1(base, blocks) : least_traffic(choice, blocks);
        loads = fits(base, loads) ? loads : least_traffic(choice, blocks);
        loads = fits(base, loads) ? loads : Loads{Load{.copies = 1}, Load{.copies = 1}};
        tiling.stepM = field(loads[0].across);
        tiling.stepN = field(loads[1].across);
        tiling.stepKa = field(loads[0].along_k);
        tiling.stepKb = field(loads[1].along_k);
        tiling.depthA1 = field(loads[0].depth());
        tiling.depthB1 = field(loads[1].depth());
        tiling.shareL1Size = field(l1_bytes(base, loads[0].depth(), loads[1].depth()));
        if (request_.traverse == matmul_tiling::MatrixTraverse::NOSET && loads[0].copies < loads[1].copies) {
            tiling.iterateOrder = 1;
        }
    }

    const MatmulRequest& request_;
    int64_t a_bits_, b_bits_, c_bits_, bias_bits_;
    Axis m_, n_, k_;
    MatmulSpace space_;
};

void copy_batch(const MatmulRequest& request, TCubeTiling& t) {
    t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
    t.BatchNum = request.batch;
    std::tie(t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD) =
        std::tuple_cat(request.a_layout);
    std::tie(t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD) =
        std::tuple_cat(request.b_layout);
    std::tie(t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2) =
        std::tuple_cat(request.c_layout);
}

} // namespace

bool find_matmul_tiling(const MatmulRequest& request, TCubeTiling& tiling, Extents& cores) {
    try {
        Search(request).run(tiling, cores);
    } catch (const NoTiling& reason) {
        fmt::print(stderr, "davsim: GetTiling returns -1: {}\n", reason.what());
        return false;
    }
    copy_batch(request, tiling);
    return true;
}

} // namespace davsim::tiling
