// The layouts of a tensor. This is apart from tensor.h because host code names them too, and has a TPosition of its
// own.
#pragma once

#include <cstdint>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

} // namespace AscendC
