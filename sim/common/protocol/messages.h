// What davsim and the user's process tell each other. Both ends come from one build, so this has no versions.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "common/base/memory_limit.h"
#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::protocol {

/// What a program can find out about the chip. No time is worked out from these.
struct Machine {
    std::string soc;
    uint32_t cube_cores = 0;
    uint32_t vector_cores = 0;
    std::array<uint64_t, memory_count> memory_bytes{};
    uint64_t l2_bytes = 0;
    uint64_t l2_bytes_per_core_cycle = 0;
    uint64_t dram_bytes_per_core_cycle = 0;
    uint32_t queue_depth = 0; ///< Instructions that can wait for one pipe; 0 for any number
    Architecture architecture = Architecture::A2;
    bool has_unified_cores = false;
};

struct ExecutionOptions {
    /// The vendor's compiler orders tensor element access against the other pipes.
    bool auto_sync = true;
    /// For the whole program; 0 for none.
    double timeout_seconds = 0;
    /// Look for undefined bytes and overruns of buffers.
    bool check = false;
    /// Skip bulk values, and so those checks. An `uninitialized` finding then means that the program needs them.
    bool timing_only = false;
    /// A debugger may look at memory at any time, so no arithmetic is put off.
    bool debugged = false;
    MemoryLimit memory_limit;
    /// The program has a library's headers, so a site needs the calls that lead to it.
    bool follows_calls = false;
};

struct KernelEntry {
    std::string name;
    /// "LINE.N SOURCE": it is the Nth kernel that its line defines, in that source of the program. It tells overloads
    /// apart, whose parameters the host's compiler and the device's mangle differently.
    std::string place;
    KernelKind kind = KernelKind::VectorOnly;
    std::array<uint32_t, 2> row{}; ///< In the table of the module for each CoreKind
    bool needs_threads = false;    ///< Its own code is SIMT code
    bool passes_flags = true; ///< Between cores. Not if it is declared for one kind of core alone, as by `__vector__`
};

/// davsim's message to the program before its `main`.
struct Setup {
    Machine machine;
    ExecutionOptions options;
    std::array<std::string, 2> modules; ///< The shared object for each CoreKind. They may be the same file, or empty.
    std::vector<KernelEntry> kernels;
};

/// An address within an instruction of a loaded file, as its debug information has it.
struct CodeAddress {
    std::string file;
    uint64_t offset = 0;

    auto operator<=>(const CodeAddress&) const = default;
};

/// Frames, innermost first. The line to show is the first that is the user's own, with a library's before it.
using CodeSite = std::vector<CodeAddress>;

/// `code` has one entry for each of the finding's locations, whose `source` davsim fills in.
struct FindingMessage {
    results::Finding finding;
    std::vector<CodeSite> code;
};

/// `code` has one entry for each site; davsim fills in `launch.sites`.
struct LaunchMessage {
    isa::Launch launch;
    std::vector<CodeSite> code;
};

/// davsim fills in `event.site`. It answers `ReadElapsed` with the seconds.
struct HostMessage {
    isa::HostEvent event;
    CodeSite code;
};

/// The program ends here because of an error finding, not by its own choice.
struct StoppedMessage {};

/// The program ends here because davsim's runtime has failed.
struct OwnFaultMessage {
    std::string cause;
};

using Message = std::variant<HostMessage, LaunchMessage, FindingMessage, StoppedMessage, OwnFaultMessage>;

} // namespace davsim::protocol
