// What the LLVM pass tells davsim of the module that it has compiled.
#pragma once

#include <string>
#include <vector>

#include "common/base/source_location.h"
#include "davsim/annotations.h"

namespace davsim::protocol {

/// What one core's build says about a kernel's kind.
struct KernelUse {
    std::string symbol;
    std::string place;  ///< Tells it from other kernels of its name: see `KernelEntry`
    uint32_t roles = 0; ///< A bit for the `Role` of each library function that it reaches
    bool reads_thread_index = false;
    Authority authority = Authority::None; ///< The highest that names a kind
    std::vector<uint8_t> task_types;       ///< Those that it names, as values of the vendor's KernelMetaType

    bool reaches(Role role) const { return (roles >> static_cast<unsigned>(role) & 1) != 0; }
};

/// Code that the chip's compiler would refuse.
struct Refusal {
    /// What the IR cannot tell from legal code, so that the source decides.
    enum class Condition : uint8_t {
        None,
        IsExplicitCast, ///< The compiler has not called it an implicit conversion
        IsSpelledOut,   ///< The line has `std::` and `name`
    };

    std::string message;
    std::vector<SourceLocation> lines; ///< Where it is, then the calls that lead there
    Condition condition = Condition::None;
    std::string name;
};

/// A call of one of davsim's functions from the program's own code.
struct LibraryCall {
    std::string name;                  ///< Without its scope
    std::vector<SourceLocation> lines; ///< As a refusal's
};

struct DeviceReport {
    std::string compiler;
    std::vector<KernelUse> kernels; ///< As in the module's table
    std::vector<Refusal> refusals;
    std::vector<LibraryCall> library_calls; ///< The first of each name, if davsim asks for them
};

} // namespace davsim::protocol
