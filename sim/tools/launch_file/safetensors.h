// The safetensors format: the header's length in 8 bytes, a JSON header, and then the tensors' bytes with no gaps.
#pragma once

#include "tools/launch_file/array.h"
#include "tools/launch_file/stored_bytes.h"

namespace davsim::launch_file {

struct SafeTensor {
    std::string dtype; ///< "BF16"
    TensorShape shape;
    StoredBytes data;

    /// NumPy's code for the type, as in ElementType; empty if davsim lacks it.
    std::string_view npy_code() const;
};

/// By name. Reads the header only, and throws InputError unless that accounts for each byte of the file.
std::map<std::string, SafeTensor> safetensors_in(const StoredBytes& file);

} // namespace davsim::launch_file
