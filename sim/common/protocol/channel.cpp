// A message travels as chunks, each after its length. Small values are gathered into one chunk, so that a message
// takes few system calls. A long array is a chunk of its own, which neither end copies.
#include "common/protocol/channel.h"

#include <cerrno>
#include <span>
#include <utility>

#include <malloc.h>
#include <sys/socket.h>

#include "common/base/units.h"
#include "common/protocol/launch_bytes.h"

namespace davsim::protocol {
namespace {

using ChunkLength = uint64_t;
constexpr size_t most_gathered_bytes = 64 * 1024;

class Writer {
public:
    explicit Writer(int socket) : socket_(socket) {}
    ~Writer() { flush(); }

    void operator()(const void* data, size_t size) {
        if (gathered_.size() + size > most_gathered_bytes) {
            flush();
        }
        if (size > most_gathered_bytes) {
            const ChunkLength length = size;
            write(to_bytes(length));
            write({static_cast<const char*>(data), size});
        } else {
            gathered_.append(static_cast<const char*>(data), size);
        }
    }

private:
    void flush() {
        if (!gathered_.empty()) {
            write(to_bytes(gathered_));
            gathered_.clear();
        }
    }
    // If the other end has gone, its exit status tells why.
    void write(std::string_view bytes) const {
        while (!bytes.empty()) {
            const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR) {
                return;
            }
            bytes.remove_prefix(std::max<ssize_t>(sent, 0));
        }
    }

    int socket_;
    std::string gathered_;
};

/// Thrown to leave a message half read when the other end has closed.
struct Closed {};

class Reader {
public:
    explicit Reader(int socket) : socket_(socket) {}

    void operator()(void* destination, size_t size) {
        if (unread_.empty() && size != 0) {
            ChunkLength length = 0;
            read(&length, sizeof length);
            // A chunk that is exactly this value is read straight into place.
            if (length == size) {
                read(destination, size);
                return;
            }
            chunk_.resize(length);
            read(chunk_.data(), length);
            unread_ = chunk_;
        }
        unread_.remove_prefix(unread_.copy(static_cast<char*>(destination), size));
    }

private:
    void read(void* destination, size_t size) const {
        for (auto* data = static_cast<char*>(destination); size > 0;) {
            const ssize_t got = ::recv(socket_, data, size, MSG_WAITALL);
            if (got == 0 || (got < 0 && errno != EINTR)) {
                throw Closed{};
            }
            data += std::max<ssize_t>(got, 0);
            size -= std::max<ssize_t>(got, 0);
        }
    }

    int socket_;
    std::string chunk_;
    std::string_view unread_;
};

template <size_t Index = 0>
Message read_alternative(Reader& reader, size_t index) {
    if constexpr (Index == std::variant_size_v<Message>) {
        throw Closed{};
    } else {
        if (index != Index) {
            return read_alternative<Index + 1>(reader, index);
        }
        std::variant_alternative_t<Index, Message> value;
        transfer_bytes(value, reader);
        return value;
    }
}

std::span<isa::Stream> streams_of(Message& message) {
    auto* const launched = std::get_if<LaunchMessage>(&message);
    return launched != nullptr ? launched->launch.streams : std::span<isa::Stream>();
}

template <typename T>
std::optional<T> receive_value(int socket) try {
    T value{};
    transfer_bytes(value, Reader(socket));
    return value;
} catch (const Closed&) {
    return std::nullopt;
}

} // namespace

void send(int socket, const Setup& setup) { transfer_bytes(setup, Writer(socket)); }

void send_seconds(int socket, const double seconds) { transfer_bytes(seconds, Writer(socket)); }

void send(int socket, Message message) {
    std::vector<std::vector<isa::Instruction>> following;
    for (isa::Stream& stream : streams_of(message)) {
        following.push_back(std::exchange(stream.instructions, {}));
    }
    Writer writer(socket);
    const size_t index = message.index();
    transfer_bytes(index, writer);
    std::visit([&](const auto& value) { transfer_bytes(value, writer); }, message);
    for (std::vector<isa::Instruction>& instructions : following) {
        transfer_bytes(std::as_const(instructions), writer);
        if (instructions.size() * sizeof(isa::Instruction) >= MiB) {
            instructions = std::vector<isa::Instruction>();
            ::malloc_trim(0);
        }
    }
}

std::optional<Setup> receive_setup(int socket) { return receive_value<Setup>(socket); }

std::optional<double> receive_seconds(int socket) { return receive_value<double>(socket); }

std::optional<Message> receive_message(int socket) try {
    Reader reader(socket);
    size_t index = 0;
    transfer_bytes(index, reader);
    Message message = read_alternative(reader, index);
    for (isa::Stream& stream : streams_of(message)) {
        transfer_bytes(stream.instructions, reader);
    }
    return message;
} catch (const Closed&) {
    return std::nullopt;
}

} // namespace davsim::protocol
