#include "tools/launch_file/stored_bytes.h"

#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <zip.h>

#include "common/base/descriptor.h"
#include "common/base/error.h"
#include "common/base/zero_bytes.h"

namespace davsim::launch_file {
namespace {

namespace fs = std::filesystem;
using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

ZipArchive open_zip(const fs::path& path) {
    int code = 0;
    ZipArchive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
    if (!archive) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        const std::string cause =
            code == ZIP_ER_NOZIP ? "it is not a zip archive, or its end is cut off" : zip_error_strerror(&error);
        zip_error_fini(&error);
        throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
    }
    return archive;
}

std::string read_zip_member(const StoredBytes& member, uint64_t index, uint64_t start, uint64_t bytes) {
    const ZipArchive archive = open_zip(member.path);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive.get(), index, 0), zip_fclose);
    if (!file) {
        throw InputError(fmt::format("cannot read {}: {}", member.name, zip_strerror(archive.get())));
    }
    const auto next = [&](uint64_t count) {
        std::string part(count, '\0');
        uint64_t done = 0;
        for (int64_t got = 1; done < count && got > 0; done += got) {
            got = zip_fread(file.get(), &part[done], count - done);
            if (got < 0) {
                member.refuse(fmt::format("is damaged: {}", zip_file_strerror(file.get())));
            }
        }
        part.resize(done);
        return part;
    };
    next(start); // A compressed stream cannot seek.
    std::string part = next(bytes);
    // libzip compares the checksum only when it is asked for more than there is.
    if (part.size() != bytes || (start + bytes == member.size && !next(1).empty())) {
        member.refuse("is damaged: its size is not the one that the archive lists");
    }
    return part;
}

} // namespace

std::string StoredBytes::read(uint64_t start, uint64_t bytes) const {
    if (zip_index) {
        return read_zip_member(*this, *zip_index, start, bytes);
    }
    std::ifstream stream(path, std::ios::binary);
    std::string part = zero_bytes(bytes);
    stream.seekg(static_cast<std::streamoff>(offset + start));
    if (!stream.read(part.data(), static_cast<std::streamsize>(bytes))) {
        throw InputError(fmt::format("cannot read {}: {}", name,
                                     stream.eof() ? "it became shorter during the run" : std::strerror(errno)));
    }
    return part;
}

ArrayView StoredBytes::map(uint64_t start, const Layout& layout) const try {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        throw std::system_error(errno, std::generic_category());
    }
    if (std::cmp_less(::lseek(file.number(), 0, SEEK_END), offset + start + layout.packed_bytes())) {
        throw InputError(fmt::format("cannot read {}: it became shorter during the run", name));
    }
    return {layout, file.number(), offset + start};
} catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read {}: {}", name, error.code().message()));
}

void StoredBytes::refuse(std::string_view cause) const { throw InputError(fmt::format("{} {}", name, cause)); }

StoredBytes StoredBytes::member(std::string_view key, uint64_t start, uint64_t bytes) const {
    return {path, fmt::format("'{}' in {}", key, name), bytes, start};
}

StoredBytes whole_file(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        throw InputError(
            fmt::format("cannot read {}: {}", path.string(), error ? error.message() : "it is not a file"));
    }
    return {path, path.string(), fs::file_size(path)};
}

std::map<std::string, StoredBytes> zip_members(const StoredBytes& archive, std::string_view suffix) {
    const ZipArchive zip = open_zip(archive.path);
    std::map<std::string, StoredBytes> members;
    for (int64_t index = 0; index < zip_get_num_entries(zip.get(), 0); ++index) {
        zip_stat_t listed;
        if (zip_stat_index(zip.get(), index, 0, &listed) != 0) {
            archive.refuse(fmt::format("is damaged: {}", zip_strerror(zip.get())));
        }
        if (std::string_view key = listed.name; key.ends_with(suffix)) {
            key.remove_suffix(suffix.size());
            // Of two with one name the later counts, as it does in Python.
            StoredBytes& member = members[std::string(key)] = archive.member(key, 0, listed.size);
            member.zip_index = index;
        }
    }
    return members;
}

} // namespace davsim::launch_file
