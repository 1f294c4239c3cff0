// LoadData in all its forms, which moves fractals from L1 to L0A and L0B, as intrinsics.
//
// The 2D forms move whole fractals, and may transpose them. The 3D form is im2col: it unrolls the windows of a
// convolution over an image into the rows of a matrix. It takes the image's size, the padding and the repeats from
// registers, which are kept here.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "ascendc/ascend950/cube.h"
#include "davsim/architecture.h"
#include "davsim/rules.h"

namespace davsim::cube {
namespace {

struct ImageRegister {
    uint16_t height;
    uint16_t width;
    uint8_t left, right, top, bottom;
};

struct WindowRegisters {
    std::array<std::optional<ImageRegister>, 2> images; ///< By FmatrixMode
    uint32_t padding = 0;
    uint32_t boundary_bytes = 0;
    AscendC::LoadDataRepeatParam repeat;
    uint16_t to_strip_stride = 0;
};

int32_t signed_stride(uint16_t stride, uint8_t backwards) { return backwards != 0 ? -stride : stride; }

uint32_t step_field(uint16_t step) { return checked(Rule::BlockLoadSteps, step); }

uint16_t filter_taps(uint8_t low_byte, bool ninth_bit) { return low_byte + (ninth_bit ? 256 : 0); }

} // namespace

void load_data(Address destination, Address source, const AscendC::LoadData2DParams& params, uint32_t element_bits) {
    const LibraryCall call;
    // The path to L1 has no such field.
    const bool transpose = params.ifTranspose && destination.memory != Memory::L1;
    if (transpose && element_bits != 16) {
        unsupported("LoadData with ifTranspose on elements that are not 16 bits long", "use LoadDataWithTranspose");
    }
    if (chip_has(Feature::NzInL0A) && params.dstGap != 0 && params.repeatTimes > 1) {
        report({.severity = Severity::Warning,
                .message = "the Ascend 950 ignores the dstGap of LoadData2DParams, so the fractals land side by side",
                .fix = "use LoadData2DParamsV2, which has a dstStride"});
    }
    const int32_t to_stride = chip_has(Feature::NzInL0A) ? 1 : params.dstGap + 1;
    load_fractals(destination, source + int64_t{params.startIndex} * fractal_bytes,
                  {params.repeatTimes, signed_stride(params.srcStride, params.addrMode), to_stride, transpose});
}

void load_data(Address destination, Address source, const AscendC::LoadData2DParamsV2& params, uint32_t element_bits) {
    const LibraryCall call;
    const int64_t first = int64_t{params.kStartPosition} * std::abs(params.srcStride) + params.mStartPosition;
    const bool transpose = params.ifTranspose && destination.memory != Memory::L1;
    load_block(destination, source + first * fractal_bytes,
               {step_field(params.mStep), step_field(params.kStep), params.srcStride, params.dstStride,
                transpose ? element_bits : 0});
}

void load_data(Address operand, Address scales, const AscendC::LoadData2DMxParams& params) {
    const LibraryCall call;
    const int64_t first = int64_t{params.xStartPosition} * params.srcStride + params.yStartPosition;
    load_scales(operand, scales + first * block_bytes,
                {step_field(params.xStep), step_field(params.yStep) * block_bytes, params.dstStride * block_bytes,
                 params.srcStride * block_bytes});
}

void load_data(Address destination, Address source, const AscendC::LoadData2dTransposeParams& params,
               uint32_t element_bits) {
    const LibraryCall call;
    load_transposed(destination, source + int64_t{params.startIndex} * fractals_in_square(element_bits) * fractal_bytes,
                    {element_bits, params.repeatTimes, signed_stride(params.srcStride, params.addrMode),
                     params.dstGap + 1, params.dstFracGap + 1});
}

void load_data(Address destination, Address source, const AscendC::LoadData2dTransposeParamsV2& params,
               uint32_t element_bits) {
    const LibraryCall call;
    if (element_bits == 32 || (element_bits < 16 && params.srcFracGap != 0)) {
        unsupported("LoadData2dTransposeParamsV2 with 32-bit elements or a srcFracGap",
                    "use LoadData2DParamsV2 with ifTranspose");
    }
    load_transposed(destination, source + int64_t{params.startIndex} * fractal_bytes,
                    {element_bits, params.repeatTimes, signed_stride(params.srcStride, params.addrMode),
                     params.dstGap + 1, params.dstFracGap + 1, 1});
}

void load_data(Address destination, Address source, const ascendc::Load3dFields& params, uint32_t element_bits,
               AscendC::IsResetLoad3dConfig sets, uint32_t padding) {
    const LibraryCall call;
    if (sets.isSetFMatrix) {
        set_image(params.l1H, params.l1W, params.padList, static_cast<AscendC::FmatrixMode>(params.fMatrixCtrl));
    }
    if (sets.isSetPadding) {
        set_image_padding(padding);
    }
    if (params.enSmallK) {
        unsupported("LoadData with enSmallK", "Atlas A2 does not have it");
    }
    const auto& registers = core_state<WindowRegisters>();
    const std::optional<ImageRegister>& image = registers.images[params.fMatrixCtrl ? 1 : 0];
    if (!image) {
        stop({.kind = Fault::Uninitialized,
              .message = "this LoadData takes the image's size from a register that nothing has set",
              .fix = "call SetFmatrix first, with the mode that fMatrixCtrl chooses"});
    }
    if (chip_has(Feature::NzInL0A) && registers.to_strip_stride == 0) {
        stop(
            {.kind = Fault::Uninitialized,
             .message = "on this chip a 3D LoadData needs a dstStride, and nothing has set one",
             .fix =
                 "call SetLoadDataRepeatWithStride first, with the fractals from one strip of the result to the next"});
    }
    checked(Rule::WindowStartBytes, params.kStartPt * element_bits / 8);
    const auto stride = [](uint8_t given) { return static_cast<uint8_t>(checked(Rule::WindowStride, given)); };
    load_windows(destination, source,
                 {.element_bits = element_bits,
                  .channels = params.channelSize,
                  .x = {image->width, filter_taps(params.filterW, params.filterSizeW), stride(params.strideW),
                        params.dilationFilterW, image->left, image->right},
                  .y = {image->height, filter_taps(params.filterH, params.filterSizeH), stride(params.strideH),
                        params.dilationFilterH, image->top, image->bottom},
                  .first_row = params.mStartPt,
                  .rows = params.mExtension,
                  .first_column = params.kStartPt,
                  .columns = params.kExtension,
                  .padding = registers.padding,
                  .transpose = params.enTranspose,
                  .repeat_across = registers.repeat.repeatMode != 0,
                  .repeats = registers.repeat.repeatTime,
                  .repeat_stride = registers.repeat.repeatStride,
                  .boundary_bytes = registers.boundary_bytes,
                  .to_strip_stride = registers.to_strip_stride});
}

void load_data(Address destination, Address source, const AscendC::LoadData3DParamsV2Pro& params,
               uint32_t element_bits) {
    const LibraryCall call;
    const auto extent = [&](unsigned field) { return static_cast<uint16_t>(params.extConfig >> (16 * field)); };
    const auto filter = [&](unsigned field) { return static_cast<uint8_t>(params.filterConfig >> (8 * field)); };
    const ascendc::Load3dFields unpacked{.channelSize = params.channelSize,
                                         .kExtension = extent(0),
                                         .mExtension = extent(1),
                                         .kStartPt = extent(2),
                                         .mStartPt = extent(3),
                                         .strideW = filter(0),
                                         .strideH = filter(1),
                                         .filterW = filter(2),
                                         .filterH = filter(3),
                                         .dilationFilterW = filter(4),
                                         .dilationFilterH = filter(5),
                                         .enTranspose = params.enTranspose,
                                         .enSmallK = params.enSmallK,
                                         .filterSizeW = params.filterSizeW,
                                         .filterSizeH = params.filterSizeH,
                                         .fMatrixCtrl = params.fMatrixCtrl};
    load_data(destination, source, unpacked, element_bits, {false, false}, 0);
}

void load_data_with_sparse(Address destination, Address source, Address indices,
                           const AscendC::LoadData2DParams& params) {
    const LibraryCall call;
    const int64_t skipped_bytes = int64_t{params.startIndex} * fractal_bytes;
    load_sparse(destination, source + skipped_bytes, indices + skipped_bytes / 4, params.repeatTimes);
}

void init_const_value(Address destination, const AscendC::InitConstValueParams<uint32_t>& params) {
    const LibraryCall call;
    const uint32_t unit_bytes = destination.memory == Memory::L1 ? block_bytes : fractal_bytes;
    fill(destination,
         {params.repeatTimes, params.blockNum * unit_bytes, (params.blockNum + params.dstGap) * unit_bytes, 0},
         params.initValue);
}

void set_image(uint16_t height, uint16_t width, const uint8_t pads[AscendC::PAD_SIZE], AscendC::FmatrixMode which) {
    const LibraryCall call;
    checked(Rule::ImageSide, std::max(height, width));
    core_state<WindowRegisters>().images[which == AscendC::FmatrixMode::FMATRIX_LEFT ? 0 : 1] =
        ImageRegister{height, width, pads[0], pads[1], pads[2], pads[3]};
}

void set_image_padding(uint32_t bits) { core_state<WindowRegisters>().padding = bits; }

void set_image_boundary(uint32_t bytes) {
    const LibraryCall call;
    core_state<WindowRegisters>().boundary_bytes = bytes == 0 ? 0 : checked(Rule::ImageBoundary, bytes);
}

void set_image_repeat(uint16_t stride, uint8_t times, uint8_t mode, uint16_t to_strip_stride) {
    auto& registers = core_state<WindowRegisters>();
    registers.repeat = {stride, times, mode};
    registers.to_strip_stride = to_strip_stride;
}

} // namespace davsim::cube
