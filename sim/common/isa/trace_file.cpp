// A file is a header and one zstd stream of records. Each record is the index of its kind in `Record`, and then its
// value as trace_codec.h encodes it. A launch is migrated to the newest format and validated as it is read.
#include "common/isa/trace_file.h"

#include <map>

#include <boost/crc.hpp>
#include <boost/endian/arithmetic.hpp>
#include <fmt/core.h>
#include <zstd.h>

#include "common/isa/trace_codec.h"

namespace davsim::isa {
namespace {

/// As in PNG, these bytes do not survive a transfer in text mode, which is thus noticed at once.
constexpr std::string_view signature = "\x89"
                                       "DVT\r\n\x1a\n";
constexpr uint32_t file_version = 2;
constexpr uint64_t most_records = 50'000'000;

struct TraceHeader {
    std::array<char, signature.size()> signature_bytes;
    boost::endian::little_uint32_t version;
    boost::endian::little_uint32_t checksum; ///< Of the body
    boost::endian::little_uint64_t body_bytes;
};
static_assert(sizeof(TraceHeader) == 24);

TraceHeader header_of(std::string_view file) {
    TraceHeader header{};
    file.copy(reinterpret_cast<char*>(&header), sizeof header);
    return header;
}

uint32_t checksum_of(std::string_view bytes) {
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

std::string_view body_of(std::string_view file) {
    if (file.empty()) {
        throw InputError("is empty");
    }
    if (!signature.starts_with(file.substr(0, signature.size()))) {
        throw InputError("is not a davsim trace, or its start is damaged");
    }
    if (file.size() < sizeof(TraceHeader)) {
        throw InputError("is truncated: it ends within its header");
    }
    const TraceHeader header = header_of(file);
    if (const uint64_t version = header.version; version == 0 || version > file_version) {
        throw InputError(
            fmt::format("has trace format {}, and this davsim reads up to format {}: it is from a newer davsim, "
                        "or damaged",
                        version, file_version));
    }
    const std::string_view body = file.substr(sizeof header);
    const uint64_t body_bytes = header.body_bytes;
    if (body.size() < body_bytes) {
        throw InputError(fmt::format("is truncated: it has {} of its {} bytes of records", body.size(), body_bytes));
    }
    if (body.size() > body_bytes) {
        refuse_damaged("other bytes follow its end");
    }
    if (checksum_of(body) != header.checksum) {
        refuse_damaged("its checksum is wrong");
    }
    return body;
}

class Packer {
public:
    void add(std::string_view bytes, ZSTD_EndDirective directive = ZSTD_e_continue) {
        ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
        for (size_t unflushed = 1; input.pos < input.size || (directive == ZSTD_e_end && unflushed != 0);) {
            ZSTD_outBuffer output{chunk_.data(), chunk_.size(), 0};
            unflushed = ZSTD_compressStream2(context_.get(), &output, &input, directive);
            if (ZSTD_isError(unflushed) != 0) {
                throw std::runtime_error(ZSTD_getErrorName(unflushed));
            }
            body_.append(chunk_, 0, output.pos);
        }
    }

    std::string file(std::string_view last_bytes = {}) {
        add(last_bytes, ZSTD_e_end);
        TraceHeader header{{}, file_version, checksum_of(body_), body_.size()};
        signature.copy(header.signature_bytes.data(), signature.size());
        return std::string(reinterpret_cast<const char*>(&header), sizeof header) + body_;
    }

private:
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::string chunk_ = std::string(32 * KiB, '\0');
    std::string body_;
};

class Unpacker {
public:
    explicit Unpacker(std::string_view body) : input_{body.data(), body.size(), 0} {}

    /// Empty at the end.
    std::string_view next() {
        ZSTD_outBuffer output{chunk_.data(), chunk_.size(), 0};
        do {
            if (const size_t result = ZSTD_decompressStream(context_.get(), &output, &input_);
                ZSTD_isError(result) != 0) {
                refuse_damaged("its records cannot be decompressed");
            }
        } while (output.pos == 0 && input_.pos < input_.size);
        return {chunk_.data(), output.pos};
    }

private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    ZSTD_inBuffer input_;
    std::string chunk_ = std::string(32 * KiB, '\0');
};

template <typename T, size_t kind = 0>
void put_record(Encoder& encoder, const T& record) {
    if constexpr (std::is_same_v<T, std::variant_alternative_t<kind, Record>>) {
        encoder.number(kind);
        encoder.put(record);
    } else {
        put_record<T, kind + 1>(encoder, record);
    }
}

/// Format 1 counts basic blocks where format 2 names a path. An empty round of a loop costs what a block did.
void migrate_basic_blocks(Launch& launch) {
    constexpr uint16_t one_block = 1;
    launch.code = {.segments = {{{{ScalarClass::Loop}}}}, .paths = {{}, {{0, 1}}}};
    std::map<uint16_t, uint16_t> paths{{0, 0}, {1, one_block}};
    for (Stream& stream : launch.streams) {
        for (Instruction& instruction : stream.instructions) {
            const auto [path, is_new] = paths.try_emplace(instruction.preamble.path, launch.code.paths.size());
            if (is_new) {
                launch.code.paths.push_back({{0, path->first}});
            }
            instruction.preamble.path = path->second;
            if (instruction.shape < launch.shapes.size() &&
                launch.shapes[instruction.shape].opcode == Opcode::ScalarWork) {
                instruction.addresses[2] = one_block;
            }
        }
    }
}

template <size_t kind = 0>
Record get_record(Decoder& decoder, uint64_t wanted) {
    if constexpr (kind == std::variant_size_v<Record>) {
        Decoder::refuse_newer();
    } else {
        return wanted == kind ? Record(decoder.record<std::variant_alternative_t<kind, Record>>())
                              : get_record<kind + 1>(decoder, wanted);
    }
}

} // namespace

struct TraceWriter::State {
    Packer packer;
    Encoder encoder{[this](std::string_view bytes) { packer.add(bytes); }};
};

TraceWriter::TraceWriter(const RunSettings& settings) : state_(std::make_unique<State>()) {
    put_record(state_->encoder, settings);
}

TraceWriter::~TraceWriter() = default;

void TraceWriter::write(const HostEvent& event) { put_record(state_->encoder, event); }
void TraceWriter::write(const Launch& launch) { put_record(state_->encoder, launch); }
void TraceWriter::write(const Remark& remark) { put_record(state_->encoder, remark); }

std::string TraceWriter::finish(const Ending& ending) {
    put_record(state_->encoder, ending);
    state_->encoder.flush();
    return state_->packer.file();
}

struct TraceReader::State {
    State(std::string_view file, MemoryLimit limit)
        : unpacker(body_of(file)), version(header_of(file).version),
          decoder([this] { return unpacker.next(); }, limit.bytes) {}

    Unpacker unpacker;
    uint64_t version;
    Decoder decoder;
    uint64_t records = 0;
    bool ended = false;
};

TraceReader::TraceReader(std::string_view file, MemoryLimit limit) : state_(std::make_unique<State>(file, limit)) {}

TraceReader::~TraceReader() = default;

std::optional<Record> TraceReader::next() {
    State& state = *state_;
    if (state.ended) {
        return std::nullopt;
    }
    Record record = get_record(state.decoder, state.decoder.number());
    state.ended = std::holds_alternative<Ending>(record);
    if (std::holds_alternative<RunSettings>(record) != (state.records++ == 0) ||
        (state.ended && !state.decoder.at_end())) {
        refuse_damaged("its records are out of order");
    }
    if (state.records > most_records) {
        throw InputError(fmt::format("has more than the limit of {} records", format_count(most_records)));
    }
    if (auto* launch = std::get_if<Launch>(&record)) {
        if (state.version == 1) {
            migrate_basic_blocks(*launch);
        }
        validate(*launch);
    } else if (const auto* event = std::get_if<HostEvent>(&record)) {
        validate(*event);
    }
    return record;
}

std::string unpacked_records(std::string_view file) {
    Unpacker unpacker(body_of(file));
    std::string records;
    for (std::string_view chunk; !(chunk = unpacker.next()).empty();) {
        records += chunk;
    }
    return records;
}

std::string packed_records(std::string_view records) { return Packer().file(records); }

} // namespace davsim::isa
