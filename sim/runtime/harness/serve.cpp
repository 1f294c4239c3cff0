// The host program of every launch file. davsim starts it with a command and the descriptors of open files.
//
// Asked to describe, it writes the kernel's signature to the first file. Otherwise it reads a LaunchPlan from that
// file, and maps the second, which has a slot for each tensor's bytes. It uploads the tensors, launches the kernel,
// downloads the results to their slots, and writes back which of their bytes are undefined.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/units.h"
#include "common/protocol/plan.h"
#include "davsim/entry.h"
#include "davsim/intrinsics/simt.h"
#include "davsim/operator_host.h"
#include "runtime/execute/device.h"
#include "runtime/execute/running.h"

namespace davsim::harness {
namespace {

/// A stack of the parts of the signature that are being described. At the bottom is a root that collects them all.
std::vector<protocol::Described> open_parts(1);

protocol::Signature signature_of(const Entry& entry) {
    entry.describe();
    const std::vector<protocol::Described>& parts = open_parts.front().children;
    return {.kernel = entry.name,
            .parameters = {parts.begin(), parts.begin() + entry.parameters},
            .workspace = entry.workspace,
            .structs = {parts.begin() + entry.parameters, parts.end()},
            .named_structs = entry.named_structs};
}

/// Until it ends, what the host does belongs to a line of the launch file.
LibraryCall at_line(uint32_t line) {
    return LibraryCall(LibraryCost::None, reinterpret_cast<const void*>(protocol::launch_line_bit | line));
}

char* map_whole(int file) {
    struct stat status{};
    void* data = ::fstat(file, &status) != 0
                     ? MAP_FAILED
                     : ::mmap(nullptr, status.st_size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (data == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category(), "mmap");
    }
    return static_cast<char*>(data);
}

std::vector<void*> set_up_buffers(const protocol::LaunchPlan& plan, char* data) {
    std::vector<void*> addresses;
    for (const protocol::PlannedBuffer& buffer : plan.buffers) {
        const LibraryCall call = at_line(buffer.line);
        if (buffer.address != 0) {
            execute::device().memory().continue_at(buffer.address);
        }
        void* address = allocate(buffer.bytes);
        if (address == nullptr) {
            const std::string message = fmt::format("global memory has no room for {}", format_bytes(buffer.bytes));
            stop(
                {.kind = Fault::Capacity, .message = message.c_str(), .fix = "use smaller shapes, or raise dram.size"});
        }
        // A buffer that points to others, as a list of tensors does, ends in their addresses.
        char* word = data + buffer.slot + buffer.bytes - buffer.pointees.size() * sizeof(void*);
        for (const uint32_t pointee : buffer.pointees) {
            word = static_cast<char*>(mempcpy(word, static_cast<const void*>(&addresses[pointee]), sizeof(void*)));
        }
        if (buffer.uploads) {
            host_copy(address, data + buffer.slot, buffer.bytes);
        } else if (buffer.zeroes && buffer.bytes > 0) {
            host_set(address, 0, buffer.bytes);
        }
        addresses.push_back(address);
    }
    for (const auto& [buffer, begin, end] : plan.undefined) {
        const LibraryCall call = at_line(plan.buffers[buffer].line);
        execute::Device& device = execute::device();
        device.memory()
            .nearest(addresses[buffer])
            ->defined->undefine(
                {static_cast<int64_t>(begin), static_cast<int64_t>(end)},
                device.checks_values()
                    ? device.keep({execute::running.site, "the earlier steps left bytes of this tensor undefined"})
                    : nullptr);
    }
    return addresses;
}

void launch_kernel(const protocol::LaunchPlan& plan, const Entry& entry, std::vector<void*> addresses) {
    struct alignas(64) AlignedBytes {
        char bytes[64];
    };
    std::vector<std::vector<AlignedBytes>> values;
    std::vector<void*> arguments;
    for (const protocol::PlannedArgument& argument : plan.arguments) {
        void* value = values.emplace_back(argument.bytes.size() / sizeof(AlignedBytes) + 1).data();
        std::memcpy(value, argument.bytes.data(), argument.bytes.size());
        arguments.push_back(argument.buffer < 0 ? value : static_cast<void*>(&addresses[argument.buffer]));
    }
    {
        const LibraryCall call = at_line(plan.line);
        const auto& [blocks, threads, dynamic_shared_bytes] = plan.grid;
        if (threads[0] == 0) {
            configure_launch(blocks[0], 0);
        } else {
            simt::configure_threads({blocks[0], blocks[1], blocks[2]}, {threads[0], threads[1], threads[2]}, 0);
        }
        simt::configure_dynamic_memory(dynamic_shared_bytes);
    }
    entry.call(arguments.data());
    synchronize(0);
}

std::vector<protocol::UndefinedBytes> run_plan(const protocol::LaunchPlan& plan, const Entry& entry, char* data) {
    execute::set_launch_file(plan.launch_file);
    // The plan depends on what the chip answered while it was made. Asking again records that in the trace, which is
    // then used only for chips that would have got the same plan.
    operators::ask_chip(plan.questions);
    if (plan.counted_cores >= 0) {
        chip_cores(static_cast<CoreKind>(plan.counted_cores));
    }
    const std::vector<void*> addresses = set_up_buffers(plan, data);
    launch_kernel(plan, entry, addresses);

    const auto page = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE));
    std::vector<protocol::UndefinedBytes> undefined;
    for (uint32_t i = 0; i < plan.buffers.size(); ++i) {
        const protocol::PlannedBuffer& buffer = plan.buffers[i];
        const LibraryCall call = at_line(buffer.line);
        if (buffer.downloads && buffer.bytes > 0) {
            if (!execute::device().options().timing_only) {
                // Only a hint: one call is quicker than a fault on each page.
                ::madvise(data + buffer.slot / page * page, buffer.bytes, MADV_POPULATE_WRITE);
            }
            host_copy(data + buffer.slot, addresses[i], buffer.bytes);
            if (execute::device().tracks_values()) {
                const execute::DefinedBytes& marks = *execute::device().memory().nearest(addresses[i])->defined;
                marks.for_each_stretch({0, static_cast<int64_t>(buffer.bytes)}, false, [&](isa::ByteRange range) {
                    undefined.push_back({i, static_cast<uint64_t>(range.begin), static_cast<uint64_t>(range.end)});
                });
            }
        }
        release(addresses[i]);
    }
    return undefined;
}

} // namespace

void open_part(Form form, const char* name, const char* type, uint64_t offset, uint64_t bytes, const void* initial) {
    open_parts.push_back({static_cast<protocol::Described::Form>(form), name, type, offset, bytes,
                          initial != nullptr ? std::string(static_cast<const char*>(initial), bytes) : ""});
}

void close_part() {
    protocol::Described part = std::move(open_parts.back());
    open_parts.pop_back();
    open_parts.back().children.push_back(std::move(part));
}

int serve(char** argv, const Entry& entry) {
    const auto descriptor = [&](int position) { return static_cast<int>(std::strtol(argv[position], nullptr, 10)); };
    if (argv[1] == protocol::describe_command) {
        protocol::store(descriptor(2), signature_of(entry));
        return 0;
    }
    protocol::LaunchPlan plan;
    protocol::load(descriptor(2), plan);
    protocol::store(descriptor(2), run_plan(plan, entry, map_whole(descriptor(3))));
    return 0;
}

} // namespace davsim::harness
