// Sensitivity analysis to first order, without timing the launch again.
//
// Each large part of the critical path has a price that follows from the hardware alone: an instruction's cost, a
// latency or a bandwidth. Each assumed key in turn is made twice as slow, and the parts are priced again. The key's
// share is how much the prices change, each weighted by its part's share of the time. A key that acts only through
// queues and caches, such as L2's ways, changes no price and so is never named.
#include "model/analysis/assumptions.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "common/base/names.h"
#include "common/config/key.h"
#include "model/analysis/simt/warps.h"
#include "model/timing/costs.h"
#include "model/timing/simt/load_store_unit.h"

namespace davsim::analysis {
namespace {

constexpr double least_key_share = 0.05;
constexpr double least_part_share = 0.005;
/// A level of memory that is less busy than this has room to be slower.
constexpr double limiting_use = 0.6;

using Price = std::function<double(const config::Hardware&)>;

struct PricedPart {
    double share = 0;
    Price price;
};

/// The price of all the C++ and library calls in the longest stream of each kind of core.
Price scalar_code_price(const isa::Launch& launch) {
    std::array<const isa::Stream*, 2> longest{};
    for (const isa::Stream& stream : launch.streams) {
        const isa::Stream*& known = longest[index_of(stream.core)];
        known = known == nullptr || stream.instructions.size() > known->instructions.size() ? &stream : known;
    }
    std::map<std::array<unsigned, 3>, std::pair<isa::Preamble, double>> counts;
    size_t issued = 0;
    for (const isa::Stream* stream : longest) {
        for (const isa::Instruction& instruction :
             stream != nullptr ? std::span(stream->instructions) : std::span<const isa::Instruction>()) {
            const isa::Preamble& code = instruction.preamble;
            ++issued;
            ++counts.try_emplace({code.path, code.calls, code.queue_calls}, code, 0).first->second.second;
            // The rounds of a loop that issues nothing
            if (launch.shapes[instruction.shape].opcode == isa::Opcode::ScalarWork && instruction.addresses[2] != 0) {
                const isa::Preamble round{static_cast<uint16_t>(instruction.addresses[2])};
                counts.try_emplace({round.path, 0, 0}, round, 0).first->second.second += instruction.addresses[0];
            }
        }
    }
    return [&launch, issued, counts = std::move(counts)](const config::Hardware& hardware) {
        const timing::Costs costs(hardware, launch);
        auto ticks = static_cast<double>(issued * timing::ticks_of_cycles(hardware.scalar.issue_cycles));
        for (const auto& [key, counted] : counts) {
            ticks += counted.second * static_cast<double>(costs.of(counted.first));
        }
        return ticks;
    };
}

PricedPart part_of(const TimedLaunch& timed, const timing::PathShare& step, double share) {
    using enum timing::Cause;
    using config::Hardware;
    switch (step.cause) {
    case BlockStart: return {share, [](const Hardware& chip) { return chip.launch.block_start_seconds; }};
    case Fetch:
        return {share, [is_cold = timed.timing.cold_fills != 0](const Hardware& chip) {
                    const Hardware::InstructionCache& cache = chip.instruction_cache;
                    return cache.operation_bytes * (is_cold ? cache.cold_miss_seconds : cache.miss_seconds);
                }};
    case Flag: return {share, [](const Hardware& chip) { return chip.sync.flag_cycles; }};
    case OtherCore: return {share, [](const Hardware& chip) { return chip.sync.cross_core_seconds; }};
    default: break;
    }
    if (step.shape == timing::no_shape) {
        return {};
    }
    const isa::Shape& shape = timed.launch.shapes[step.shape];
    const timing::Cost cost = timing::cost_of(timed.hardware, shape);
    const Price occupancy = [&shape](const Hardware& chip) { return timing::cost_of(chip, shape).occupancy; };
    if (cost.uses_global_memory && (step.cause == Latency || step.cause == ScalarAccess)) {
        return {share, [misses = 1 - timed.figures.l2.hit_rate.value_or(1)](const Hardware& chip) {
                    return chip.l2.latency_seconds + misses * chip.dram.latency_seconds;
                }};
    }
    if (cost.uses_global_memory && step.cause == Work) {
        // Only so much of such a transfer's time is its own path's.
        const auto& busy = timed.timing.observation->shapes[step.shape].pipe_busy;
        const double own = static_cast<double>(cost.occupancy * timed.work.shape_counts[step.shape]) /
                           static_cast<double>(std::max<timing::Tick>(1, busy[0] + busy[1]));
        return {own >= limiting_use ? share * std::min(1.0, own) : 0, occupancy};
    }
    switch (step.cause) {
    case ScalarAccess:
    case LibraryCode:
    case Work: return {share, occupancy};
    case MaskSetup: return {share, [&shape](const Hardware& chip) { return timing::cost_of(chip, shape).setup; }};
    case Latency: return {share, [&shape](const Hardware& chip) { return timing::cost_of(chip, shape).latency; }};
    default: return {};
    }
}

std::vector<PricedPart> priced_parts(const TimedLaunch& timed) {
    using config::Hardware;
    const results::LaunchFigures& figures = timed.figures;
    const auto share_of = [&](timing::Tick ticks) { return timed.us(ticks) / figures.time_us; };
    const auto if_limiting = [](double use) { return use >= limiting_use ? std::min(1.0, use) : 0; };
    std::vector<PricedPart> parts{
        {figures.overhead_us / figures.time_us, [](const Hardware& chip) { return chip.launch.overhead_seconds; }},
        {if_limiting(share_of(timed.timing.memory.dram_busy)),
         [](const Hardware& chip) { return 1 / (chip.dram.bytes_per_second * chip.dram.efficiency); }},
        {if_limiting(share_of(timed.timing.memory.l2_busy)),
         [](const Hardware& chip) { return 1 / chip.l2.bytes_per_second; }},
        {figures.host_link ? figures.host_link->utilization : 0,
         [](const Hardware& chip) { return 1 / chip.host.bytes_per_second; }}};
    double scalar_share = 0;
    for (const timing::PathShare& step : timed.timing.observation->critical_path) {
        if (step.cause == timing::Cause::Issue || step.cause == timing::Cause::ScalarCode) {
            scalar_share += share_of(step.ticks);
        } else if (share_of(step.ticks) >= least_part_share) {
            parts.push_back(part_of(timed, step, share_of(step.ticks)));
        }
    }
    if (scalar_share >= least_key_share) {
        parts.push_back({scalar_share, scalar_code_price(timed.launch)});
    }
    if (const timing::SimtTiming& simt = timed.timing.simt; simt.running != 0) {
        const double issuing = static_cast<double>(simt.issuing) / static_cast<double>(simt.running);
        parts.push_back({issuing * share_of(timed.timing.duration),
                         [&timed, shares = warp_time_shares(simt)](const Hardware& chip) {
                             const std::vector<timing::Tick> ticks = timing::SimtChip(chip, timed.launch).arithmetic;
                             return std::inner_product(shares.begin(), shares.end(), ticks.begin(), 0.0);
                         }});
    }
    std::erase_if(parts, [](const PricedPart& part) { return part.share < least_part_share; });
    return parts;
}

} // namespace

std::vector<results::Assumption> assumptions_of(const TimedLaunch& timed) {
    // Binding the keys costs more than all the rest does for a small launch.
    static config::Hardware slower;
    static const config::KeyTable keys = config::keys_of(slower);
    slower = timed.hardware;
    const std::vector<PricedPart> parts = timed.figures.time_us > 0 ? priced_parts(timed) : std::vector<PricedPart>{};
    std::vector<double> prices(parts.size());
    std::ranges::transform(parts, prices.begin(), [&](const PricedPart& part) { return part.price(timed.hardware); });

    std::vector<results::Assumption> assumptions;
    for (const std::string& name : timed.hardware.assumed_keys) {
        const config::Key& key = *keys.find(name);
        const std::optional<double> value = key.number();
        if (!value) {
            continue;
        }
        key.set_number(std::clamp(key.is_cost() ? *value * 2 : *value / 2, key.limits.low, key.limits.high));
        double share = 0;
        for (size_t part = 0; part < parts.size(); ++part) {
            share += prices[part] > 0 ? parts[part].share * std::abs(parts[part].price(slower) / prices[part] - 1) : 0;
        }
        key.set_number(*value);
        if (share >= least_key_share) {
            assumptions.push_back({name, std::min(1.0, share)});
        }
    }
    std::ranges::stable_sort(assumptions, std::greater{}, &results::Assumption::share);
    return assumptions;
}

} // namespace davsim::analysis
