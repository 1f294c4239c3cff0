// A module's machine code, as far as the flow of control and of loaded values goes. It reads x86-64 and AArch64.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace davsim::compile {

struct MachineInstruction {
    enum class Kind : uint8_t {
        Move,       ///< Or anything else that only the host's processor needs
        Arithmetic, ///< The chip would have an instruction like it
        Division,
        Call,
        Branch,
        Jump,
        Return,
    };

    uint32_t offset = 0;
    Kind kind = Kind::Move;
    uint32_t target = 0;       ///< Of a branch or jump
    std::string_view callee;   ///< Empty if the call is through a pointer
    bool reads_memory = false; ///< Other than the stack and constants
    /// Registers and places on the stack, each as a number. 0 is none.
    std::vector<size_t> sources;
    size_t destination = 0;
};

using MachineFunction = std::vector<MachineInstruction>;

/// The register that holds a call's first argument.
bool is_first_argument(size_t place);

/// `listing` is from `objdump -d --no-show-raw-insn`, and must outlive the result.
std::vector<MachineFunction> read_disassembly(std::string_view listing);

} // namespace davsim::compile
