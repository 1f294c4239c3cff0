// What davsim tells the `main` that it makes for a launch file, and what comes back. Values travel here and not in
// that program's source, so new shapes, data and scalars compile nothing.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/bytes.h"

namespace davsim::protocol {

/// The program's first argument. The next two are descriptors of files: one for the plan and then the answer, and one
/// for the buffers' bytes.
constexpr std::string_view describe_command = "describe";
constexpr std::string_view launch_command = "launch";

/// A parameter, a member or an element, as the compiler laid it out.
struct Described {
    /// The values are those of davsim::harness::Form.
    enum class Form : uint8_t { Number, Pointer, Struct, Array, Other };

    Form form = Form::Other;
    std::string name;
    std::string type; ///< A number's, as NumPy has it, or a struct's
    uint64_t offset = 0;
    uint64_t bytes = 0;
    std::string initial;             ///< A struct's bytes as its members' initialisers leave them, or empty
    std::vector<Described> children; ///< A struct's members; an array's element; what a pointer points to
};

struct Signature {
    std::string kernel;
    std::vector<Described> parameters;
    int32_t workspace = -1; ///< The parameter whose start is the system's
    /// What a GM_ADDR could point to. The entry's own code names the first `named_structs` of them.
    std::vector<Described> structs;
    uint32_t named_structs = 0;
};

struct PlannedBuffer {
    uint64_t bytes = 0;
    uint64_t slot = 0; ///< Where its bytes are in the data file
    uint32_t line = 0;
    bool uploads = false;
    bool zeroes = false;
    bool downloads = false;
    /// The buffers whose addresses are its last words.
    std::vector<uint32_t> pointees;
    uint64_t address = 0; ///< In global memory, where a step's buffer must lie; otherwise 0
};

struct PlannedArgument {
    std::string bytes;
    int32_t buffer = -1; ///< If it is one, the argument is its address
};

struct Grid {
    using Extent = std::array<uint32_t, 3>;

    Extent blocks{0, 1, 1};
    Extent threads{}; ///< Of each block; 0 unless the kernel's own code is SIMT code
    uint64_t dynamic_shared_bytes = 0;
};

struct UndefinedBytes {
    uint32_t buffer = 0;
    uint64_t begin = 0;
    uint64_t end = 0;
};

struct LaunchPlan {
    std::string launch_file;
    uint32_t line = 0;
    Grid grid;
    uint32_t questions = 0; ///< For operators::ask_chip
    /// The block count came from the number of cores of this kind, as a CoreKind; or -1.
    int32_t counted_cores = -1;
    std::vector<PlannedBuffer> buffers;
    std::vector<PlannedArgument> arguments;
    std::vector<UndefinedBytes> undefined; ///< What earlier steps left so
};

/// These take a file's descriptor, move all of the bytes, and throw std::system_error if they cannot.
void write_at(int file, uint64_t offset, std::string_view bytes);
std::string read_at(int file, uint64_t offset, uint64_t size);
std::string read_all(int file);

/// One value at the start of a file.
void store(int file, const auto& value) { write_at(file, 0, to_bytes(value)); }
void load(int file, auto& value) { from_bytes(read_all(file), value); }

/// Marks a CodeAddress's offset, or a Site, as a line of a launch file.
constexpr uint64_t launch_line_bit = uint64_t{1} << 63U;

} // namespace davsim::protocol
