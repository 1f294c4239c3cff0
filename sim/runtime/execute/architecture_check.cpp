#include "runtime/execute/architecture_check.h"

#include <fmt/core.h>

#include "common/base/names.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/device.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

[[noreturn]] void refuse_on_chip(std::string_view what, const char* fix) {
    unsupported(fmt::format("{} on {}", what, architecture().title).c_str(), fix);
}

const char* way_around(Memory from, Memory to) {
    if (from == to) {
        return "fill L1, and load from there";
    }
    const config::ArchitectureRow& chip = architecture();
    if (chip.path(from, Memory::L1) != nullptr && chip.path(Memory::L1, to) != nullptr) {
        return "the chip has no such path: go through L1";
    }
    if (chip.path(from, Memory::Global) != nullptr && chip.path(Memory::Global, to) != nullptr) {
        return "the chip has no such path: go through global memory";
    }
    return "the chip has no such path";
}

} // namespace

const config::ArchitectureRow& architecture() { return config::row_of(device().machine().architecture); }

Pipe pipe_between(Memory from, Memory to, std::string_view instruction) {
    const config::DataPath* path = architecture().path(from, to);
    if (path == nullptr) {
        refuse_on_chip(from == to ? fmt::format("{} in {}", instruction, name_of(to))
                                  : fmt::format("{} from {} to {}", instruction, name_of(from), name_of(to)),
                       way_around(from, to));
    }
    return path->pipe;
}

void require_on_chip(const isa::Shape& shape) {
    if (shape.opcode == isa::Opcode::Transfer) {
        const isa::TransferShape& transfer = shape.transfer;
        pipe_between(transfer.reformat == isa::Reformat::Fill ? transfer.to : transfer.from, transfer.to, shape.name);
    } else if (shape.opcode == isa::Opcode::Mmad) {
        if (!architecture().multiplies(shape.mmad.type)) {
            refuse_on_chip(fmt::format("{} of {}", shape.name, name_of(shape.mmad.type)),
                           "cast the operands to a type that its Cube has");
        }
        if (shape.mmad.sparse) {
            require_feature(Feature::SparseMmad, "MmadWithSparse", "multiply the dense matrix");
        }
    }
}

} // namespace davsim::execute

namespace davsim {

bool chip_has(Feature feature) { return execute::architecture().has(feature); }

bool chip_has_path(Memory from, Memory to) { return execute::architecture().path(from, to) != nullptr; }

uint32_t chip_architecture_number() { return std::stoul(std::string(execute::architecture().number)); }

const char* chip_compute_unit() {
    const protocol::Machine& machine = execute::device().machine();
    return config::compute_unit_of(machine.architecture, machine.soc).begin();
}

const char* whose_limit() {
    return execute::device().machine().architecture == Architecture::A2 ? "On Atlas A2, " : "In davsim, ";
}

void require_feature(Feature feature, const char* what, const char* fix) {
    if (!chip_has(feature)) {
        const execute::InlineLibraryCall entry(__builtin_return_address(0));
        execute::refuse_on_chip(what, fix);
    }
}

} // namespace davsim
