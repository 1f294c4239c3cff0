// A struct as bytes, in the encoding of traces. Its namespace must have a `stored_fields` for it.
#pragma once

#include "common/isa/trace_codec.h"

namespace davsim::protocol {

template <typename T>
std::string encoded(const T& value) {
    std::string bytes;
    isa::Encoder encoder([&](std::string_view more) { bytes += more; });
    encoder.put(value);
    encoder.flush();
    return bytes;
}

/// The bytes must outlive it. It throws InputError where they are damaged.
inline isa::Decoder decoder_of(std::string_view bytes) {
    return {[bytes]() mutable { return std::exchange(bytes, {}); }, 1 * GiB};
}

} // namespace davsim::protocol
