// A kernel's printf, assertions and DumpTensor. A dump peeks at memory, so it takes no time and is not in the trace.
#include "ascendc/debug.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstring>
#include <string>

#include "common/base/names.h"
#include "davsim/runtime.h"
#include "runtime/api/values.h"
#include "utils/debug/asc_dump.h"

namespace davsim::ascendc {
namespace {

/// `raw` starts with the byte that holds the element.
std::string value_text(uint64_t raw, DataType type, uint64_t index) {
    switch (type) {
    case DataType::I4: return std::to_string(value_of_bits<int4b_t>(raw >> (index % 2 * 4)));
    case DataType::F4E2M1:
    case DataType::F4E1M2: raw >>= index % 2 * 4; break;
    case DataType::U64: return std::to_string(raw);
    case DataType::I64: return std::to_string(static_cast<int64_t>(raw));
    default: break;
    }
    double value = 0;
    widen_values(type, &raw, 1, &value);
    return is_floating(type) ? std::to_string(value) : std::to_string(static_cast<int64_t>(value));
}

std::string element_text(Address start, DataType type, uint64_t index) {
    const unsigned bits = bits_of(type);
    uint64_t raw = 0;
    if (!peek(start + static_cast<int64_t>(index * bits / 8), &raw, (bits + 7) / 8)) {
        stop({.kind = Fault::OutOfBounds,
              .message = "DumpTensor reads past the end of the tensor's memory",
              .fix = "its size counts elements, not bytes"});
    }
    return value_text(raw, type, index);
}

} // namespace

int print(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int written = vprintf(format, arguments);
    va_end(arguments);
    return written;
}

void fail_assertion(const char* condition, const char* format, ...) {
    const LibraryCall call;
    std::array<char, 1024> detail{};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail.data(), detail.size(), format, arguments);
    va_end(arguments);
    std::string message = condition ? std::string("the assertion `") + condition + "` fails" : "the kernel calls Trap";
    if (detail[0] != '\0') {
        message.append(": ").append(detail.data()).erase(message.find_last_not_of('\n') + 1);
    }
    stop({.kind = Fault::Crash, .message = message.c_str()});
}

Address dumped_address(const void* pointer) {
    const LibraryCall call;
    if (is_device_pointer(pointer)) {
        return gm(pointer);
    }
    if (!this_core().has(CoreKind::Vector)) {
        unsupported("asc_dump of a Cube core's memory", "name the memory, as asc_dump_l1buf and asc_dump_cbuf do");
    }
    return ub(static_cast<uint32_t>(reinterpret_cast<uint64_t>(pointer)));
}

void dump_register(const uint8_t* bytes, DataType type, uint32_t tag, uint32_t count) {
    const LibraryCall call;
    const unsigned bits = bits_of(type);
    if (bits == 0 || count > repeat_bytes * 8 / bits) {
        unsupported("asc_dump_reg of this element type, or of more elements than a register holds,");
    }
    std::string text;
    for (uint32_t i = 0; i < count; ++i) {
        uint64_t raw = 0;
        std::memcpy(&raw, bytes + i * bits / 8, (bits + 7) / 8);
        text += (i == 0 ? "" : ",") + value_text(raw, type, i);
    }
    print("DumpTensor: desc=%u, data_type=%s, position=REG, dump_size=%u\n[%s]\n", tag,
          std::string(name_of(type)).c_str(), count, text.c_str());
}

void dump_tensor(Address address, DataType type, uint32_t tag, uint32_t count, const AscendC::ShapeInfo* shape) {
    const LibraryCall call;
    if (type == DataType::None) {
        unsupported("DumpTensor of this element type");
    }
    const AscendC::ShapeInfo extents = shape && shape->shapeDim != 0 ? *shape : AscendC::ShapeInfo(1, &count);
    const unsigned dimensions = std::min<unsigned>(extents.shapeDim, AscendC::ShapeInfo::most_dimensions);
    const auto size = static_cast<uint32_t>(GetShapeSize(extents));
    std::string text(dimensions, '[');
    for (uint32_t i = 0; i < size; ++i) {
        text += i < count ? element_text(address, type, i) : "-";
        // Close a bracket for each dimension that ends with this element, and open as many again.
        unsigned ended = 0;
        for (uint32_t done = i + 1; ended < dimensions && done % extents.shape[dimensions - 1 - ended] == 0; ++ended) {
            done /= extents.shape[dimensions - 1 - ended];
        }
        if (i + 1 < size) {
            text.append(ended, ']').append(ended != 0 ? ",\n" : ",").append(ended, '[');
        }
    }
    text.append(dimensions, ']');
    // An address in global memory differs from run to run, so only a local one is shown.
    const std::string where = address.memory == Memory::Global ? "" : ", addr=" + std::to_string(address.value);
    print("DumpTensor: desc=%u%s, data_type=%s, position=%s, dump_size=%u\n%s\n", tag, where.c_str(),
          std::string(name_of(type)).c_str(), std::string(name_of(address.memory)).c_str(), count, text.c_str());
}

} // namespace davsim::ascendc
