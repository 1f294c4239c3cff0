// The instruction behind `run_lane_map`: any operation on up to three sources, each of which may be a tensor, a scalar,
// a bit mask or a table. It is the general, slow way beside elementwise.cpp. For each repeat it unpacks every lane to
// 64 bits, computes them in lane_values.cpp, and packs the results.
#include "davsim/intrinsics/lane_map.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "common/base/units.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/lane_values.h"
#include "runtime/execute/vector/operands.h"

namespace davsim::execute {
namespace lane_map {
namespace {

using Form = LaneOperand::Form;
using isa::VectorCost;

struct Effort {
    VectorCost cost;
    uint8_t instructions; ///< For each register of lanes
};

Effort effort_of(LaneOp op) {
    using enum LaneOp;
    switch (op) {
    case Copy: return {VectorCost::Move, 1};
    case And:
    case Or:
    case Xor:
    case Not:
    case ShiftLeft:
    case ShiftRight: return {VectorCost::Logic, 1};
    case Add:
    case Sub:
    case Neg:
    case AbsSub:
    case Ramp: return {VectorCost::Add, 1};
    case AddRelu:
    case SubRelu: return {VectorCost::Add, 2};
    case Mul:
    case MulHigh:
    case Prelu:
    case MulAdd: return {VectorCost::Multiply, 1};
    case MulAddRelu: return {VectorCost::Multiply, 2};
    case Div:
    case Reciprocal: return {VectorCost::Divide, 1};
    case ExpSub: return {VectorCost::Exp, 1};
    case Hypot: return {VectorCost::Sqrt, 3};
    case Cast:
    case Whole: return {VectorCost::Cast, 1};
    case Quantize:
    case AntiQuantize: return {VectorCost::Cast, 3};
    case ComplexAdd:
    case ComplexSub: return {VectorCost::Add, 1};
    case ComplexMul: return {VectorCost::Multiply, 4};
    case ComplexDiv: return {VectorCost::Divide, 4};
    case ComplexAbs: return {VectorCost::Sqrt, 3};
    case HybridCast: return {VectorCost::Cast, 1};
    case FromDouble:
    case ToDouble: return {VectorCost::Logic, 16};
    case EqualDoubles:
    case Sign: return {VectorCost::Compare, 4};
    case Power: return {VectorCost::Multiply, 32};
    case Clamp:
    case LogicalNot:
    case IsNan: return {VectorCost::Compare, 2};
    case IsInf:
    case IsFinite: return {VectorCost::Compare, 3};
    case LogicalAnd:
    case LogicalOr:
    case LogicalXor: return {VectorCost::Compare, 4};
    default: return {VectorCost::Compare, 1};
    }
}

/// An operand, less what changes from call to call.
struct Port {
    /// A scalar's bits, unless it is the immediate. For a third source in UB, its distance from the destination.
    uint64_t value = 0;
    Strides strides;
    uint32_t group_rows = 0;
    uint32_t group_columns = 0;
    Form form = Form::Absent;
    DataType type = DataType::None;
    uint8_t operand = 0; ///< Of the instruction
    bool is_immediate = false;

    bool in_ub() const { return form > Form::Scalar; }
    int64_t offset_bytes() const { return in_ub() ? static_cast<int64_t>(value) : 0; }
    Layout layout() const { return {bits_of(type), strides}; }
};

struct MapLanes {
    LaneMap map;
    Lanes lanes;
    std::array<Port, 4> ports; ///< d, a, b, c

    DataType widest_type() const {
        DataType widest = DataType::U8;
        for (const Port& port : ports) {
            widest = port.form == Form::Lanes && bits_of(port.type) >= bits_of(widest) ? port.type : widest;
        }
        return widest;
    }
    /// It takes half a register of bytes at a time.
    Walk walk() const { return {lanes, std::max(16U, bits_of(widest_type()))}; }

    uint64_t table_index(const Port& port, uint64_t lane) const {
        return lane / map.row_lanes / port.group_rows * ceil_div<uint64_t>(map.row_lanes, port.group_columns) +
               lane % map.row_lanes / port.group_columns;
    }

    Alignment alignment() const {
        Alignment alignment{};
        for (const Port& port : ports) {
            if (port.form == Form::Table && port.operand != 0) {
                alignment.at(port.operand) = bits_of(port.type) / 8;
            }
        }
        return alignment;
    }

    void describe_port(const Walk& walk, const Port& port, isa::Access access, isa::Shape& shape) const {
        const uint32_t last = walk.repeats() - 1;
        const uint64_t end_lane = uint64_t{last} * walk.lanes_per_repeat() + walk.mask_of(last).end();
        const size_t first_region = shape.regions.size();
        const auto walks = shape.vector.operands;
        if (port.form == Form::Lanes) {
            OperandWalk(walk, port.layout()).describe(shape, port.operand, access);
        } else {
            const uint64_t bytes = port.form == Form::Bits
                                       ? ceil_div<uint64_t>(end_lane, 8)
                                       : (table_index(port, end_lane - 1) + 1) * bits_of(port.type) / 8;
            shape.regions.push_back({Memory::Ub, access, port.operand, 0, bytes});
        }
        if (port.operand == 0 && access == isa::Access::Read) {
            shape.vector.operands = walks;
            for (size_t i = first_region; i < shape.regions.size(); ++i) {
                shape.regions[i].offset_bytes += port.offset_bytes();
            }
        }
    }

    isa::Shape describe() const {
        const bool has_bytes = bits_of(widest_type()) == 8;
        if (has_bytes && lanes.kind != Lanes::Kind::Counted) {
            unsupported((std::string(map.name) + " on 8-bit elements with a mask and repeats").c_str(), "give a count");
        }
        const Walk lanes_walk = walk();
        const Effort effort = effort_of(map.op);
        const bool computes = effort.cost != VectorCost::Move && effort.cost != VectorCost::Logic;
        isa::Shape shape = lanes_walk.shape(map.name, effort.cost, widest_type(), computes ? 1 : 0);
        if (lanes_walk.repeats() == 0) {
            return shape;
        }
        for (const Port& port : ports) {
            if (port.in_ub()) {
                describe_port(lanes_walk, port, &port == ports.data() ? isa::Access::Write : isa::Access::Read, shape);
            }
        }
        const uint64_t instructions = map.instructions != 0 ? map.instructions : effort.instructions;
        if (has_bytes || instructions > 1) {
            shape.vector.repeats = ceil_div(shape.vector.repeats, has_bytes ? 2U : 1U) * instructions;
            shape.vector.operands = {};
        }
        return shape;
    }

    void read(const Walk& walk, uint32_t repeat, const Port& port, const std::byte* start, LaneWork& work,
              LaneBits& bits) const {
        if (port.form == Form::Lanes) {
            RepeatBuffer packed{};
            OperandWalk(walk, port.layout()).gather(repeat, start, packed);
            unpack_lanes(packed.data(), bits_of(port.type), work.lanes, bits);
        } else if (port.form == Form::Bits) {
            unpack_lanes(start + work.first_lane / 8, 1, work.lanes, bits);
        } else {
            const unsigned bytes = bits_of(port.type) / 8;
            for (unsigned lane = 0; lane < work.lanes; ++lane) {
                std::memcpy(&bits[lane], start + table_index(port, work.first_lane + lane) * bytes, bytes);
            }
        }
    }

    void apply(const Operands& at, uint64_t immediate = 0) const {
        const Walk lanes_walk = walk();
        LaneWork work;
        for (size_t i = 0; i < ports.size(); ++i) {
            work.types[i] = ports[i].type;
            if (ports[i].form == Form::Scalar) {
                work.bits[i].fill(ports[i].is_immediate ? immediate : ports[i].value);
            }
        }
        for (uint32_t repeat = 0; repeat < lanes_walk.repeats(); ++repeat) {
            work.lanes = lanes_walk.mask_of(repeat).end();
            work.first_lane = uint64_t{repeat} * lanes_walk.lanes_per_repeat();
            for (size_t i = 1; i < ports.size(); ++i) {
                if (const Port& port = ports[i]; port.in_ub()) {
                    read(lanes_walk, repeat, port, at[port.operand] + port.offset_bytes(), work, work.bits[i]);
                }
            }
            compute_lanes(map, work);
            if (ports[0].form == Form::Bits) {
                pack_lanes(work.bits[0], 1, work.lanes, at[0] + work.first_lane / 8);
            } else {
                RepeatBuffer packed{};
                pack_lanes(work.bits[0], bits_of(ports[0].type), work.lanes, packed.data());
                OperandWalk(lanes_walk, ports[0].layout()).scatter(repeat, packed, at[0]);
            }
        }
    }
};

} // namespace
} // namespace lane_map
} // namespace davsim::execute

namespace davsim {

void run_lane_map(const LaneMap& map, const Lanes& lanes, const LaneOperand& d, const LaneSources& sources) {
    using namespace execute::lane_map;
    const LibraryCall call;
    MapLanes instruction{map, lanes, {}};
    std::array<Address, 3> addresses{};
    uint8_t in_ub = 0;
    std::optional<uint64_t> immediate;
    Port* port = instruction.ports.data();
    for (const LaneOperand* given : {&d, &sources.a, &sources.b, &sources.c}) {
        *port = {0, given->place.strides, given->group_rows, given->group_columns, given->form, given->type};
        if (port->in_ub()) {
            execute::require_in_ub(given->place.address, map.name);
            if (in_ub < addresses.size()) {
                port->operand = in_ub++;
                addresses.at(port->operand) = given->place.address;
            } else {
                port->value = given->place.address.value - d.place.address.value;
            }
        } else if (given->form == Form::Scalar && !immediate) {
            port->is_immediate = true;
            immediate = given->bits;
        } else {
            port->value = given->bits;
        }
        ++port;
    }
    execute::issue(instruction, addresses[0], addresses[1], addresses[2], immediate.value_or(0));
}

} // namespace davsim
