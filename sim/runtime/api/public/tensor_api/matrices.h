// What is left of the tensor API's types when a call reaches the library.
#pragma once

#include "ascendc/ascend950/cube.h"

namespace davsim::te {

enum class Order : uint8_t {
    Rows,    ///< ND
    Columns, ///< DN
    Nz,      ///< Strips of `strip` columns, each with all the rows
    Zn,      ///< Strips of `strip` rows, each with all the columns
};

/// One or more matrices of the same shape, at equal distances. An image is a matrix with a row for each pixel and a
/// column for each channel. MX scales are one with a row for each pair along K. Strides count elements.
struct Matrices {
    Address at;
    DataType type = DataType::None;
    uint32_t element_bits = 0;
    Order order = Order::Rows;
    int64_t rows = 0; ///< In fractal orders, rounded up to whole fractals
    int64_t columns = 0;
    int64_t stride = 0; ///< From one row, column or strip to the next
    int64_t strip = 0;
    int64_t count = 1;
    int64_t matrix_stride = 0;
    int64_t width = 0;       ///< Of an image
    int64_t line_stride = 0; ///< From one line of an image to the next
};

struct Drain {
    cube::DrainFields fields; ///< Those that the tensors do not give
    cube::Scaling scaling = cube::Scaling::None;
    bool is_hybrid = false;
};

/// The two memories choose the instruction.
DAVSIM_EXPORT_AS(Cube) void copy_for_cube(const Matrices& to, const Matrices& from);
DAVSIM_EXPORT_AS(Copy) void copy_for_vector(const Matrices& to, const Matrices& from);
/// `to.at` is a sixteenth of the operand's address.
DAVSIM_EXPORT_AS(Cube) void copy_scales(const Matrices& to, const Matrices& from);
DAVSIM_EXPORT_AS(Cube)
void copy_windows(const Matrices& to, const Matrices& image, ascendc::Load3dFields window, uint32_t padding);
DAVSIM_EXPORT_AS(Cube)
void copy_out(const Matrices& to, const Matrices& from, const Drain& drain, const Matrices& scales);

} // namespace davsim::te
