#include "tools/launch_file/array_view.h"

#include <cerrno>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include "davsim/numbers.h"

namespace davsim::launch_file {
namespace {

Array with_nibbles_apart(const Layout& layout, std::string_view pairs) {
    Array array{layout, std::string(layout.count(), '\0')};
    for (size_t i = 0; i < array.bytes.size(); ++i) {
        const int4b_t nibble(pairs[i / 2] >> i % 2 * 4);
        array.bytes[i] = static_cast<char>(layout.type->is_floating ? int{nibble.bits} : int{nibble});
    }
    return array;
}

} // namespace

ArrayView::ArrayView(const Layout& layout, int file, uint64_t offset) : layout(layout) {
    if (layout.count() == 0) {
        return;
    }
    const uint64_t lead_bytes = offset % ::sysconf(_SC_PAGESIZE);
    const uint64_t mapped_bytes = lead_bytes + layout.packed_bytes();
    void* start = ::mmap(nullptr, mapped_bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file,
                         static_cast<off_t>(offset - lead_bytes));
    if (start == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category(), "mmap");
    }
    owner = std::shared_ptr<void>(start, [=](void* mapping) { ::munmap(mapping, mapped_bytes); });
    bytes = {static_cast<const char*>(start) + lead_bytes, layout.packed_bytes()};
    if (layout.type->is_nibble()) {
        *this = with_nibbles_apart(layout, bytes);
    }
}

std::string_view ArrayView::packed(std::string& room) const {
    if (!layout.type->is_nibble()) {
        return bytes;
    }
    room.assign(layout.packed_bytes(), '\0');
    for (size_t i = 0; i < bytes.size(); ++i) {
        room[i / 2] = static_cast<char>(room[i / 2] | int4b_t(bytes[i]).bits << i % 2 * 4);
    }
    return room;
}

} // namespace davsim::launch_file
