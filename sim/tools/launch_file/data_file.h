// Tensors on disk: NumPy's .npy and .npz, safetensors, and under any other name raw little-endian bytes.
#pragma once

#include <filesystem>
#include <optional>

#include "tools/launch_file/array_view.h"
#include "tools/launch_file/stored_bytes.h"

namespace davsim::launch_file {

enum class DataFormat { Raw, Npy, Npz, Safetensors, Pickle };

/// By the name's extension.
DataFormat format_of(const std::filesystem::path& path);
bool has_keys(DataFormat format);

/// Which of an archive's tensors is meant: the one with `key`, or else the only one, or else the one with `name`.
struct TensorChoice {
    std::optional<std::string> key;
    std::string name;
};

/// A file whose size has been checked against its layout. Each failure is an InputError that names the file.
class DataFile {
public:
    /// A file that gives its own layout. `wanted` may be null. It settles what raw elements are: bfloat16 in any two
    /// bytes but float16's, int4 in int8.
    static DataFile described(const std::filesystem::path& path, const TensorChoice& choice, const ElementType* wanted);
    static DataFile raw(const std::filesystem::path& path, const Layout& layout);

    const std::filesystem::path& path() const { return stored_.path; }
    const std::string& name() const { return stored_.name; }
    const Layout& layout() const { return layout_; }
    ArrayView read() const;
    /// Since it was found.
    bool has_changed() const;

private:
    static DataFile npy(const StoredBytes& stored, const ElementType* wanted);
    static DataFile safetensor(const StoredBytes& archive, const TensorChoice& choice, const ElementType* wanted);

    StoredBytes stored_;
    std::filesystem::file_time_type found_at_ = std::filesystem::file_time_type::clock::now();
    Layout layout_;
    uint64_t header_bytes_ = 0;
    bool is_packed_ = false;
    bool is_unsigned_nibble_ = false;
    bool is_big_endian_ = false;
    bool is_fortran_order_ = false;
};

/// As .npy or as raw bytes.
void write_data_file(const std::filesystem::path& path, const ArrayView& array);

} // namespace davsim::launch_file
