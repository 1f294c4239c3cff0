#include "tools/launch_file/data_file.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "davsim/numbers.h"

namespace davsim::launch_file {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "the chip's memory is the host's");

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr size_t most_header_bytes = 64 * KiB;
constexpr size_t header_alignment = 64;

[[noreturn]] void refuse_data(const fs::path& path, std::string_view cause) {
    throw InputError(fmt::format("{} {}", path.string(), cause));
}

uint64_t size_of(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        throw InputError(
            fmt::format("cannot read {}: {}", path.string(), error ? error.message() : "it is not a file"));
    }
    return fs::file_size(path);
}

std::string read_part(const fs::path& path, uint64_t offset, uint64_t bytes) {
    std::ifstream stream(path, std::ios::binary);
    std::string part(bytes, '\0');
    if (!stream.seekg(static_cast<std::streamoff>(offset)).read(part.data(), static_cast<std::streamsize>(bytes))) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(),
                                     stream.eof() ? "it became shorter during the run" : std::strerror(errno)));
    }
    return part;
}

/// The header is a Python dictionary. This gives the text from the start of one key's value.
std::string_view value_in(std::string_view header, std::string_view key) {
    const size_t at = std::min(header.find(fmt::format("'{}'", key)), header.find(fmt::format("\"{}\"", key)));
    const size_t colon = header.find(':', at);
    return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

std::optional<TensorShape> parse_shape(std::string_view text) {
    const size_t close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos) {
        return std::nullopt;
    }
    TensorShape shape;
    for (text = trim(text.substr(1, close - 1)); !text.empty();) {
        int64_t extent = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extent);
        if (error != std::errc() || extent < 0) {
            return std::nullopt;
        }
        shape.push_back(extent);
        // Python 2 wrote an L after each.
        text.remove_prefix(std::min(text.find_first_not_of("L, ", end - text.data()), text.size()));
    }
    return shape;
}

const ElementType* type_in(const fs::path& path, std::string_view code, const ElementType* wanted) {
    if (wanted != nullptr && ((wanted->name == "bfloat16" && (code == "u2" || code == "i2")) ||
                              (wanted->is_nibble() && (code == "i1" || code == "V1")))) {
        return wanted;
    }
    if (const ElementType* type = find_npy_type(code)) {
        return type;
    }
    refuse_data(path, code.starts_with('O') ? "holds pickled Python objects, not numbers"
                      : code.starts_with('U') || code.starts_with('S')
                          ? "holds strings, not numbers"
                          : fmt::format("holds elements of NumPy's type '{}', which davsim lacks. It has {}", code,
                                        join(type_names(), ", ")));
}

std::string in_c_order(const std::string& bytes, const Layout& layout) {
    std::string ordered(bytes.size(), '\0');
    const size_t rank = layout.shape.size();
    std::vector<uint64_t> strides(rank, layout.type->bytes);
    for (size_t axis = 1; axis < rank; ++axis) {
        strides[axis] = strides[axis - 1] * layout.shape[axis - 1];
    }
    TensorShape index(rank);
    for (uint64_t to = 0, from = 0; to < ordered.size(); to += layout.type->bytes) {
        std::memcpy(&ordered[to], &bytes[from], layout.type->bytes);
        for (size_t axis = rank; axis-- > 0;) {
            from += strides[axis];
            if (++index[axis] < layout.shape[axis]) {
                break;
            }
            from -= strides[axis] * std::exchange(index[axis], 0);
        }
    }
    return ordered;
}

std::string npy_header(const Layout& layout) {
    std::string extents;
    for (const int64_t extent : layout.shape) {
        extents += fmt::format("{}, ", extent);
    }
    std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   layout.type->bytes == 1 ? '|' : '<', layout.type->npy_code, trim(extents));
    const size_t before = npy_magic.size() + 4;
    text.resize(round_up(before + text.size() + 1, header_alignment) - before, ' ');
    text.back() = '\n';
    return std::string(npy_magic) +
           std::string{1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)} + text;
}

} // namespace

bool is_npy(const fs::path& path) { return lower_case(path.extension().string()) == ".npy"; }

DataFile DataFile::npy(const fs::path& path, const ElementType* wanted) {
    const uint64_t size = size_of(path);
    const std::string start = read_part(path, 0, std::min<uint64_t>(size, most_header_bytes));
    if (!start.starts_with(npy_magic) || start.size() < npy_magic.size() + 6) {
        refuse_data(path, start.starts_with("PK") ? "is a zip archive, as numpy.savez writes: use numpy.save"
                                                  : "is not in NumPy's format. Raw bytes belong in a .bin file");
    }
    const unsigned version = static_cast<uint8_t>(start[npy_magic.size()]);
    if (version < 1 || version > 3) {
        refuse_data(path, fmt::format("is in version {} of NumPy's format, and davsim reads 1 to 3", version));
    }
    const size_t length_bytes = version == 1 ? 2 : 4;
    uint32_t length = 0;
    std::memcpy(&length, &start[npy_magic.size() + 2], length_bytes);

    DataFile file;
    file.path_ = path;
    file.offset_ = npy_magic.size() + 2 + length_bytes + length;
    if (file.offset_ > start.size()) {
        refuse_data(path, file.offset_ > size ? "is cut off in its header" : "has a header of over 64 KiB");
    }
    const std::string_view header = std::string_view(start).substr(file.offset_ - length, length);
    std::string_view code = value_in(header, "descr");
    if (code.starts_with('[')) {
        refuse_data(path, "holds records with named fields: save one field as an array of its own");
    }
    const std::string_view order = value_in(header, "fortran_order");
    const std::optional<TensorShape> shape = parse_shape(value_in(header, "shape"));
    if (code.size() < 3 || !shape || !(order.starts_with("True") || order.starts_with("False"))) {
        refuse_data(path, "has a damaged header");
    }
    code = code.substr(1, code.find(code[0], 1) - 1);
    file.is_big_endian_ = code.starts_with('>');
    code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
    file.is_unsigned_nibble_ = code == "V1";
    file.is_fortran_order_ = order.starts_with("True");
    file.layout_ = {type_in(path, code, wanted), *shape};
    if (const uint64_t needed = file.layout_.count() * file.layout_.type->bytes; needed != size - file.offset_) {
        refuse_data(path, fmt::format("has {} B after its header, but {} takes {} B", size - file.offset_,
                                      file.layout_.text(), needed));
    }
    return file;
}

DataFile DataFile::raw(const fs::path& path, const Layout& layout) {
    const uint64_t size = size_of(path);
    if (path.extension() == ".npz") {
        refuse_data(path, "is a zip archive, as numpy.savez writes: use numpy.save");
    }
    if (size != layout.packed_bytes()) {
        const bool is_misnamed = size > npy_magic.size() && read_part(path, 0, npy_magic.size()) == npy_magic;
        refuse_data(path, fmt::format("has {} B, but {} takes {} B{}", size, layout.text(), layout.packed_bytes(),
                                      is_misnamed ? ". It is in NumPy's format, so its name must end in .npy" : ""));
    }
    DataFile file;
    file.path_ = path;
    file.layout_ = layout;
    file.is_packed_ = true;
    return file;
}

Array DataFile::read() const {
    const ElementType& type = *layout_.type;
    if (is_packed_) {
        return unpacked(layout_, read_part(path_, 0, layout_.packed_bytes()));
    }
    std::string bytes = read_part(path_, offset_, layout_.count() * type.bytes);
    for (auto part = bytes.begin(); is_big_endian_ && part != bytes.end(); part += type.part_bytes()) {
        std::reverse(part, part + type.part_bytes());
    }
    for (size_t i = 0; type.is_nibble() && i < bytes.size(); ++i) {
        if (is_unsigned_nibble_) {
            bytes[i] = static_cast<char>(int4b_t(bytes[i]));
        } else if (const std::string cause = type.misfit(type.load(&bytes[i])); !cause.empty()) {
            throw InputError(fmt::format("{}: {}", path_.string(), cause));
        }
    }
    return {layout_, is_fortran_order_ ? in_c_order(bytes, layout_) : std::move(bytes)};
}

void write_data_file(const fs::path& path, Array array) {
    write_file(path, is_npy(path) ? npy_header(array.layout) + array.bytes : packed(std::move(array)));
}

} // namespace davsim::launch_file
