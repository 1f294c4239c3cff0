// What the macros of register/tilingdata_base.h call. They note the names and fields of a host's tiling structs, and
// copy a struct into the tiling's buffer.
#include <algorithm>
#include <cstring>

#include <boost/core/demangle.hpp>
#include <fmt/core.h>

#include "davsim/intrinsics/library.h"
#include "register/tilingdata_base.h"
#include "runtime/api/operators/host_state.h"

namespace davsim::tiling {
namespace {

operators::TilingStruct& struct_with(const std::type_info& pointer) {
    std::vector<operators::TilingStruct>& all = operators::host_state().tiling_structs;
    const auto found = std::ranges::find(all, pointer.name(), &operators::TilingStruct::id);
    return found != all.end() ? *found : all.emplace_back(operators::TilingStruct{.id = pointer.name()});
}

} // namespace

bool note_struct(const std::type_info& pointer, const char* name, const char* file, uint32_t line) {
    operators::TilingStruct& data = struct_with(pointer);
    data.name = name;
    data.file = file;
    data.line = line;
    return true;
}

bool note_field(const std::type_info& pointer, const char* name, const char* type, const std::type_info& type_pointer,
                int64_t count) {
    std::vector<operators::TilingField>& fields = struct_with(pointer).fields;
    // A struct in an unnamed namespace is noted by each source that has it.
    if (std::ranges::count(fields, name, &operators::TilingField::name) == 0) {
        fields.push_back({name, type, type_pointer.name(), count});
    }
    return true;
}

bool note_registration(const std::type_info& pointer, const char* name, const char* target, size_t bytes) {
    operators::TilingStruct& data = struct_with(pointer);
    data.name = data.name.empty() ? name : data.name;
    data.registered_for.emplace_back(target);
    size_t& largest = operators::host_state().largest_tiling_bytes;
    largest = std::max(largest, bytes);
    return true;
}

void note_written(const void* buffer, const std::type_info& type, size_t bytes) {
    std::string name = boost::core::demangle(type.name());
    name = name.substr(0, name.find('<'));
    operators::host_state().written_structs[buffer] = {name.substr(name.rfind(':') + 1), bytes};
}

void save_to_buffer(void* buffer, uint64_t capacity, const void* data, uint64_t bytes) {
    const LibraryCall call;
    if (capacity < bytes) {
        const std::string message = fmt::format("SaveToBuffer has {} B for a tiling of {} B", capacity, bytes);
        report({.kind = Fault::OutOfBounds, .message = message.c_str(), .fix = "make the buffer GetDataSize() bytes"});
        return;
    }
    std::memcpy(buffer, data, bytes);
}

} // namespace davsim::tiling
