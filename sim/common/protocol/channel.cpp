#include "common/protocol/channel.h"

#include <cerrno>
#include <tuple>
#include <type_traits>

#include <sys/socket.h>

namespace davsim::protocol {
namespace {

template <typename T, typename Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

// The members of everything that cannot be sent as plain bytes.
auto members(Is<LibraryLine> auto& v) { return std::tie(v.file, v.line); }
auto members(Is<SourceLocation> auto& v) { return std::tie(v.file, v.line, v.calls); }
auto members(Is<results::FindingLocation> auto& v) { return std::tie(v.source, v.note); }
auto members(Is<results::Finding> auto& v) {
    return std::tie(v.kind, v.severity, v.message, v.fix, v.locations, v.count);
}
auto members(Is<isa::VectorFunction> auto& v) { return std::tie(v.instructions, v.steps, v.lanes); }
auto members(Is<isa::Shape> auto& v) {
    return std::tie(v.opcode, v.pipe, v.cost, v.site, v.transfer, v.vector, v.mmad, v.flag, v.scalar, v.name, v.regions,
                    v.function);
}
auto members(Is<isa::Stream> auto& v) { return std::tie(v.core, v.sub_block, v.block, v.instructions); }
auto members(Is<isa::Buffer> auto& v) {
    return std::tie(v.memory, v.queue, v.site, v.offset_bytes, v.bytes, v.name, v.only_in_smaller_blocks);
}
auto members(Is<isa::Allocation> auto& v) { return std::tie(v.address, v.bytes, v.on_host, v.name); }
auto members(Is<isa::ThreadBlock> auto& v) { return std::tie(v.threads, v.warp_ends, v.instructions); }
auto members(Is<isa::SimtTrace> auto& v) { return std::tie(v.shared_bytes, v.shapes, v.offsets, v.blocks); }
auto members(Is<isa::CodeSegment> auto& v) { return std::tie(v.operations); }
auto members(Is<isa::ScalarCode> auto& v) { return std::tie(v.segments, v.paths); }
auto members(Is<isa::Launch> auto& v) {
    return std::tie(v.kernel, v.kind, v.blocks, v.host_stream, v.completed, v.needs_all_resident, v.streams, v.shapes,
                    v.sites, v.rendezvous_arrivals, v.polling_sites, v.repeated_writes, v.buffers, v.allocations,
                    v.high_water_bytes, v.simt, v.decisions, v.code, v.raw_sites);
}
auto members(Is<Machine> auto& v) {
    return std::tie(v.soc, v.cube_cores, v.vector_cores, v.memory_bytes, v.l2_bytes, v.l2_bytes_per_core_cycle,
                    v.dram_bytes_per_core_cycle, v.queue_depth, v.architecture, v.has_unified_cores);
}
auto members(Is<KernelEntry> auto& v) {
    return std::tie(v.name, v.place, v.kind, v.row, v.needs_threads, v.passes_flags);
}
auto members(Is<Setup> auto& v) { return std::tie(v.machine, v.options, v.modules[0], v.modules[1], v.kernels); }
auto members(Is<CodeAddress> auto& v) { return std::tie(v.file, v.offset); }
auto members(Is<FindingMessage> auto& v) { return std::tie(v.finding, v.code); }
auto members(Is<HostMessage> auto& v) { return std::tie(v.event, v.code); }
auto members(Is<OwnFaultMessage> auto& v) { return std::tie(v.cause); }
auto members(Is<LaunchMessage> auto& v) { return std::tie(v.launch, v.code); }

/// Small values are gathered, so that a message takes few system calls; long arrays go straight to the socket.
constexpr size_t gather_bytes = 64 * 1024;

class Writer {
public:
    explicit Writer(int socket) : socket_(socket) {}
    ~Writer() { flush(); }

    void bytes(const void* data, size_t size) {
        if (gathered_.size() + size > gather_bytes) {
            flush();
            write(static_cast<const char*>(data), size);
        } else {
            gathered_.append(static_cast<const char*>(data), size);
        }
    }
    void length(const auto& sequence) {
        const uint64_t size = sequence.size();
        bytes(&size, sizeof size);
    }

private:
    void flush() {
        write(gathered_.data(), gathered_.size());
        gathered_.clear();
    }
    // If the other end has gone, its exit status tells why.
    void write(const char* data, size_t size) const {
        while (size > 0) {
            const ssize_t sent = ::send(socket_, data, size, MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR) {
                return;
            }
            data += std::max<ssize_t>(sent, 0);
            size -= std::max<ssize_t>(sent, 0);
        }
    }

    int socket_;
    std::string gathered_;
};

struct Closed {};

class Reader {
public:
    explicit Reader(int socket) : socket_(socket) {}

    void bytes(void* destination, size_t size) const {
        for (auto* data = static_cast<char*>(destination); size > 0;) {
            const ssize_t got = ::recv(socket_, data, size, MSG_WAITALL);
            if (got == 0 || (got < 0 && errno != EINTR)) {
                throw Closed{};
            }
            data += std::max<ssize_t>(got, 0);
            size -= std::max<ssize_t>(got, 0);
        }
    }
    void length(auto& sequence) const {
        uint64_t size = 0;
        bytes(&size, sizeof size);
        sequence.resize(size);
    }

private:
    int socket_;
};

template <typename End, typename T>
void transfer(End& end, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        end.bytes(&value, sizeof value);
    } else if constexpr (requires { value.data(); }) {
        end.length(value);
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            end.bytes(value.data(), value.size() * sizeof value[0]);
        } else {
            for (auto& element : value) {
                transfer(end, element);
            }
        }
    } else {
        std::apply([&](auto&... member) { (transfer(end, member), ...); }, members(value));
    }
}

template <size_t Index = 0>
Message read_alternative(Reader& reader, size_t index) {
    if constexpr (Index == std::variant_size_v<Message>) {
        throw Closed{};
    } else {
        if (index != Index) {
            return read_alternative<Index + 1>(reader, index);
        }
        std::variant_alternative_t<Index, Message> value;
        transfer(reader, value);
        return value;
    }
}

template <typename T>
void send_value(int socket, const T& value) {
    Writer writer(socket);
    transfer(writer, value);
}

template <typename T>
std::optional<T> receive_value(int socket) try {
    Reader reader(socket);
    T value{};
    transfer(reader, value);
    return value;
} catch (const Closed&) {
    return std::nullopt;
}

} // namespace

void send(int socket, const Setup& setup) { send_value(socket, setup); }

void send_seconds(int socket, double seconds) { send_value(socket, seconds); }

void send(int socket, const Message& message) {
    Writer writer(socket);
    const size_t index = message.index();
    transfer(writer, index);
    std::visit([&](const auto& value) { transfer(writer, value); }, message);
}

std::optional<Setup> receive_setup(int socket) { return receive_value<Setup>(socket); }

std::optional<double> receive_seconds(int socket) { return receive_value<double>(socket); }

std::optional<Message> receive_message(int socket) try {
    Reader reader(socket);
    size_t index = 0;
    transfer(reader, index);
    return read_alternative(reader, index);
} catch (const Closed&) {
    return std::nullopt;
}

} // namespace davsim::protocol
