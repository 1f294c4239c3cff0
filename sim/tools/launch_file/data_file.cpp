#include "tools/launch_file/data_file.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "davsim/numbers.h"
#include "tools/launch_file/safetensors.h"

namespace davsim::launch_file {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "the chip's memory is the host's");

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr size_t most_header_bytes = 64 * KiB;
constexpr size_t header_alignment = 64;
constexpr std::string_view zip_magic = "PK\3\4";
constexpr size_t most_keys_listed = 24;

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

const ElementType* type_in(const StoredBytes& stored, std::string_view code, const ElementType* wanted) {
    if (wanted != nullptr && ((wanted->name == "bfloat16" && (code == "u2" || code == "i2")) ||
                              (wanted->name == "int4" && (code == "i1" || code == "V1")) ||
                              (wanted->is_small_float() && (code == "u1" || code == "V1")))) {
        return wanted;
    }
    // ml_dtypes saves float8_e5m2 as the one float of a byte. A safetensors file names its small floats.
    if (const ElementType* named = find_type(code == "f1" ? "float8_e5m2" : code);
        named != nullptr && named->is_small_float()) {
        return named;
    }
    if (code == "V1") {
        stored.refuse("holds elements of one raw byte, as ml_dtypes saves them: say which with 'dtype'");
    }
    if (const ElementType* type = find_npy_type(code)) {
        return type;
    }
    stored.refuse(code.starts_with('O') ? "holds pickled Python objects, not numbers"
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

template <typename Member>
Member chosen(const StoredBytes& archive, const std::map<std::string, Member>& members, const TensorChoice& choice) {
    if (members.empty()) {
        archive.refuse("holds no tensors");
    }
    const std::string key = choice.key.value_or(members.size() == 1 ? members.begin()->first : choice.name);
    if (const auto found = members.find(key); found != members.end()) {
        return found->second;
    }
    std::vector<std::string> keys;
    keys.reserve(members.size());
    for (const auto& member : members) {
        keys.push_back(member.first);
    }
    const std::string complaint = choice.key
                                      ? fmt::format("has no key '{}'; did you mean '{}'?", key, nearest(key, keys))
                                      : "holds several tensors: choose one with 'key: NAME'.";
    keys.resize(std::min(keys.size(), most_keys_listed));
    archive.refuse(
        fmt::format("{} It has {}{}", complaint, join(keys, ", "),
                    keys.size() < members.size() ? fmt::format(" and {} more", members.size() - keys.size()) : ""));
}

} // namespace

DataFormat format_of(const fs::path& path) {
    static const std::map<std::string, DataFormat> formats{{".npy", DataFormat::Npy},
                                                           {".npz", DataFormat::Npz},
                                                           {".safetensors", DataFormat::Safetensors},
                                                           {".pt", DataFormat::Pickle},
                                                           {".pth", DataFormat::Pickle}};
    const auto found = formats.find(lower_case(path.extension().string()));
    return found == formats.end() ? DataFormat::Raw : found->second;
}

bool has_keys(DataFormat format) { return format == DataFormat::Npz || format == DataFormat::Safetensors; }

DataFile DataFile::described(const fs::path& path, const TensorChoice& choice, const ElementType* wanted) {
    const DataFormat format = format_of(path);
    if (format == DataFormat::Pickle) {
        throw InputError(fmt::format(
            "{} is PyTorch's pickle, which only Python can read. Convert it there, from data = torch.load(FILE, "
            "map_location='cpu'): a dictionary with safetensors.torch.save_file(data, 'data.safetensors'), and one "
            "tensor with save_file({{'x': data}}, 'data.safetensors')",
            path.string()));
    }
    const StoredBytes stored = whole_file(path);
    if (stored.starts_with("version https://git-lfs")) {
        stored.refuse("is only Git LFS's pointer to the data: run git lfs pull");
    }
    if (format == DataFormat::Safetensors) {
        return safetensor(stored, choice, wanted);
    }
    return npy(format == DataFormat::Npz ? chosen(stored, zip_members(stored, ".npy"), choice) : stored, wanted);
}

DataFile DataFile::safetensor(const StoredBytes& archive, const TensorChoice& choice, const ElementType* wanted) {
    const SafeTensor tensor = chosen(archive, safetensors_in(archive), choice);
    const StoredBytes& stored = tensor.data;
    if (tensor.npy_code().empty()) {
        stored.refuse(fmt::format("holds elements of the type {}, which davsim lacks. It has {}", tensor.dtype,
                                  join(type_names(), ", ")));
    }
    DataFile file;
    file.stored_ = stored;
    file.layout_ = {type_in(stored, tensor.npy_code(), wanted), tensor.shape};
    if (const uint64_t needed = file.layout_.count() * file.layout_.type->bytes; needed != stored.size) {
        stored.refuse(fmt::format("has {} B, but {} takes {} B", stored.size, file.layout_.text(), needed));
    }
    return file;
}

DataFile DataFile::npy(const StoredBytes& stored, const ElementType* wanted) {
    const uint64_t size = stored.size;
    const std::string start = stored.read(0, std::min<uint64_t>(size, most_header_bytes));
    if (!start.starts_with(npy_magic) || start.size() < npy_magic.size() + 6) {
        stored.refuse(start.starts_with(zip_magic)
                          ? "is a zip archive: if numpy.savez wrote it, its name must end in .npz"
                          : "is not in NumPy's format. Raw bytes belong in a .bin file");
    }
    const unsigned version = static_cast<uint8_t>(start[npy_magic.size()]);
    if (version < 1 || version > 3) {
        stored.refuse(fmt::format("is in version {} of NumPy's format, and davsim reads 1 to 3", version));
    }
    const size_t length_bytes = version == 1 ? 2 : 4;
    uint32_t length = 0;
    std::memcpy(&length, &start[npy_magic.size() + 2], length_bytes);

    DataFile file;
    file.stored_ = stored;
    file.header_bytes_ = npy_magic.size() + 2 + length_bytes + length;
    if (file.header_bytes_ > start.size()) {
        stored.refuse(file.header_bytes_ > size ? "is cut off in its header" : "has a header of over 64 KiB");
    }
    const std::string_view header = std::string_view(start).substr(file.header_bytes_ - length, length);
    std::string_view code = value_in(header, "descr");
    if (code.starts_with('[')) {
        stored.refuse("holds records with named fields: save one field as an array of its own");
    }
    const std::string_view order = value_in(header, "fortran_order");
    const std::optional<TensorShape> shape = parse_shape(value_in(header, "shape"));
    if (code.size() < 3 || !shape || !(order.starts_with("True") || order.starts_with("False"))) {
        stored.refuse("has a damaged header");
    }
    code = code.substr(1, code.find(code[0], 1) - 1);
    file.is_big_endian_ = code.starts_with('>');
    code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
    file.is_unsigned_nibble_ = code == "V1";
    file.is_fortran_order_ = order.starts_with("True");
    file.layout_ = {type_in(stored, code, wanted), *shape};
    if (const uint64_t needed = file.layout_.count() * file.layout_.type->bytes; needed != size - file.header_bytes_) {
        stored.refuse(fmt::format("has {} B after its header, but {} takes {} B", size - file.header_bytes_,
                                  file.layout_.text(), needed));
    }
    return file;
}

DataFile DataFile::raw(const fs::path& path, const Layout& layout) {
    const StoredBytes stored = whole_file(path);
    if (stored.size != layout.packed_bytes()) {
        stored.refuse(fmt::format(
            "has {} B, but {} takes {} B{}", stored.size, layout.text(), layout.packed_bytes(),
            stored.starts_with(npy_magic) ? ". It is in NumPy's format, so its name must end in .npy"
            : stored.starts_with(zip_magic)
                ? ". It is a zip archive, as numpy.savez and torch.save write: its name must end in .npz or .pt"
                : ""));
    }
    DataFile file;
    file.stored_ = stored;
    file.layout_ = layout;
    file.is_packed_ = true;
    return file;
}

ArrayView DataFile::read() const {
    const ElementType& type = *layout_.type;
    if (is_packed_ || !(stored_.zip_index || is_big_endian_ || is_fortran_order_ || type.is_nibble())) {
        return stored_.map(header_bytes_, layout_);
    }
    std::string bytes = stored_.read(header_bytes_, layout_.count() * type.bytes);
    for (auto part = bytes.begin(); is_big_endian_ && part != bytes.end(); part += type.part_bytes()) {
        std::reverse(part, part + type.part_bytes());
    }
    for (size_t i = 0; type.is_nibble() && i < bytes.size(); ++i) {
        if (type.is_floating) {
            if ((bytes[i] & 0xf0) != 0) {
                throw InputError(
                    fmt::format("{}: {} takes one byte for each element here, and the byte {:#x} holds two",
                                stored_.name, type.name, static_cast<uint8_t>(bytes[i])));
            }
        } else if (is_unsigned_nibble_) {
            bytes[i] = static_cast<char>(int4b_t(bytes[i]));
        } else if (const std::string cause = type.misfit(type.load(&bytes[i])); !cause.empty()) {
            throw InputError(fmt::format("{}: {}", stored_.name, cause));
        }
    }
    return Array{layout_, is_fortran_order_ ? in_c_order(bytes, layout_) : std::move(bytes)};
}

bool DataFile::has_changed() const {
    std::error_code error;
    const bool is_shorter = !stored_.zip_index && fs::file_size(path(), error) < stored_.offset + stored_.size;
    return is_shorter || fs::last_write_time(path(), error) >= found_at_ || error;
}

void write_data_file(const fs::path& path, const ArrayView& array) {
    if (format_of(path) == DataFormat::Npy) {
        write_file(path, npy_header(array.layout), array.bytes);
    } else {
        std::string room;
        write_file(path, array.packed(room));
    }
}

} // namespace davsim::launch_file
