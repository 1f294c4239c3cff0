// Tensors on disk: NumPy's .npy format, and under any other name raw little-endian bytes.
#pragma once

#include <filesystem>
#include <optional>

#include "tools/launch_file/array.h"

namespace davsim::launch_file {

bool is_npy(const std::filesystem::path& path);

/// A file whose size has been checked against its layout. Each failure is an InputError that names the file.
class DataFile {
public:
    /// `wanted` may be null. It settles what raw elements are: bfloat16 in any two bytes but float16's, int4 in int8.
    static DataFile npy(const std::filesystem::path& path, const ElementType* wanted);
    static DataFile raw(const std::filesystem::path& path, const Layout& layout);

    const std::filesystem::path& path() const { return path_; }
    const Layout& layout() const { return layout_; }
    Array read() const;

private:
    std::filesystem::path path_;
    Layout layout_;
    uint64_t offset_ = 0;
    bool is_packed_ = false;
    bool is_unsigned_nibble_ = false;
    bool is_big_endian_ = false;
    bool is_fortran_order_ = false;
};

void write_data_file(const std::filesystem::path& path, Array array);

} // namespace davsim::launch_file
