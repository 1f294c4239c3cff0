// One tile of a product after another on the Cube, at the sizes of a CubeTiling. Half in and out, with float sums.
//
//     MTE2: a chunk -> L1      MTE1: a step -> L0A and L0B      Cube: L0C += L0A x L0B      FixPipe: the tile
//
// Chunks alternate between the halves of L1, so that one bank is written while the other is read. The right operand's
// go round a ring of places, and a tile that finds them all there from the last one does not fetch them again.
#pragma once

#include "cube_tiling.h"

// Some columns of a k x n matrix that is stored as [k / 16, n, 16]: the Nz layout, in which frameworks keep weights.
struct Packed {
    __gm__ half* first;
    uint32_t n, columns;
};

// `element(i, j)` gives row i and column j.
template <typename Element>
std::vector<half> packed(uint32_t k, uint32_t n, Element element) {
    std::vector<half> values(size_t{k} * n);
    for (uint32_t j = 0; j < n; ++j) {
        for (uint32_t i = 0; i < k; ++i) {
            values[(size_t{i} / SIDE * n + j) * SIDE + i % SIDE] = element(i, j);
        }
    }
    return values;
}

// Some rows of a row-major matrix: a left operand, or a result.
struct Rows {
    __gm__ half* first;
    uint32_t width, rows;

    static constexpr bool IS_NZ = false;

    // Brings a chunk to L1, and says how the 3D load finds it there: as an image one pixel high.
    __aicore__ AscendC::LoadData3DParamsV2<half> fetch(const AscendC::LocalTensor<half>& l1, uint32_t k,
                                                       uint32_t depth) const {
        AscendC::DataCopy(l1, tensor_at(first + k), AscendC::Nd2NzParams(1, rows, depth, 0, width, rows, 1, 0));
        AscendC::LoadData3DParamsV2<half> load;
        load.l1H = 1;
        load.l1W = rows;
        load.channelSize = depth;
        return load;
    }
};

class CubeProduct {
public:
    __aicore__ explicit CubeProduct(const CubeTiling& tiling) : t(tiling) {
#if __NPU_ARCH__ != 3002
        AscendC::InitSocState();
#endif
        for (int32_t turn = 0; turn < 2; ++turn) {
            AscendC::SetFlag<Event::MTE1_MTE2>(turn);
            AscendC::SetFlag<Event::M_MTE1>(L0_FREE + turn);
        }
    }
    __aicore__ ~CubeProduct() {
        for (int32_t turn = 0; turn < 2; ++turn) {
            AscendC::WaitFlag<Event::MTE1_MTE2>(turn);
            AscendC::WaitFlag<Event::M_MTE1>(L0_FREE + turn);
        }
    }

    template <typename Result, typename Left>
    __aicore__ void multiply(const Result& result, const Left& left, const Packed& right, uint32_t length) {
        using namespace AscendC;
        const uint32_t rows = left.rows, columns = right.columns;
        const bool isKept = right.first == lastRight && length <= t.places * t.depth;
        uint32_t place = isKept ? lastPlace : nextPlace;
        lastRight = right.first;
        lastPlace = place;
        const LocalTensor<float> sums(TPosition::CO1, firstSum * sizeof(float), rows * columns);
        firstSum = t.secondSums - firstSum;
        for (uint32_t k = 0; k < length; k += t.depth) {
            const uint32_t depth = at_most(length - k, t.depth);
            const LocalTensor<half> a = halves(TPosition::A1, l1Turn * t.halfL1, t.leftChunk);
            const LocalTensor<half> b = halves(
                TPosition::B1, place % 2 * t.halfL1 + t.leftChunk + place / 2 * t.columns * t.depth, columns * depth);
            WaitFlag<Event::MTE1_MTE2>(l1Turn);
            LoadData3DParamsV2<half> load = left.fetch(a, k, depth);
            if (!isKept) {
                DataCopy(b, tensor_at(right.first + size_t{k} * right.n),
                         DataCopyParams(depth / SIDE, columns, right.n - columns, 0));
            }
            SetFlag<Event::MTE2_MTE1>(l1Turn);

            WaitFlag<Event::MTE2_MTE1>(l1Turn);
            load.mExtension = rows;
            for (uint32_t done = 0; done < depth; done += t.step) {
                const uint32_t step = at_most(depth - done, t.step);
                load.kStartPt = done;
                load.kExtension = step;
                const uint8_t unitFlag = k + done + step < length ? MORE_TO_COME : LAST;
                multiplyStep(sums, a, load, b[done * columns], {rows, columns, step, unitFlag, false, k + done == 0});
            }
            SetFlag<Event::MTE1_MTE2>(l1Turn);
            l1Turn ^= 1;
            place = place + 1 < t.places ? place + 1 : 0;
        }
        nextPlace = place;

        FixpipeParamsV220 store(columns, rows, rows, result.width, false, F322F16);
        store.unitFlag = LAST;
        Fixpipe<half, float, (Result::IS_NZ ? CFG_NZ : CFG_ROW_MAJOR)>(tensor_at(result.first), sums, store);
    }

private:
    using Event = AscendC::HardEvent;
    // With the unit flag, FixPipe follows the Cube through L0C, and the next tile follows FixPipe.
    static constexpr uint8_t MORE_TO_COME = 2, LAST = 3;
    static constexpr uint32_t FRACTAL = SIDE * SIDE, MOST_REPEATS = 255;
    static constexpr int32_t L0_FREE = 3; // A TPipe on the same core holds the events below this

    __aicore__ static AscendC::LocalTensor<half> halves(AscendC::TPosition position, uint32_t first, uint32_t count) {
        return {position, first * uint32_t{sizeof(half)}, count};
    }

    __aicore__ void multiplyStep(const AscendC::LocalTensor<float>& sums, const AscendC::LocalTensor<half>& left,
                                 const AscendC::LoadData3DParamsV2<half>& load, const AscendC::LocalTensor<half>& right,
                                 const AscendC::MmadParams& product) {
        using namespace AscendC;
        const LocalTensor<half> a = halves(TPosition::A2, l0Turn * t.rows * t.step, t.rows * t.step);
        const LocalTensor<half> b = halves(TPosition::B2, l0Turn * t.columns * t.step, t.columns * t.step);
        WaitFlag<Event::M_MTE1>(L0_FREE + l0Turn);
#if __NPU_ARCH__ == 3510
        SetLoadDataRepeatWithStride({0, 1, 0, static_cast<uint16_t>(product.m / SIDE)});
        LoadDataWithStride(a, left, load);
#else
        LoadData(a, left, load);
#endif
        const uint32_t fractals = product.k * product.n / FRACTAL;
        for (uint32_t i = 0; i < fractals; i += MOST_REPEATS) {
            LoadData(b[i * FRACTAL], right,
                     LoadData2DParams(i, at_most(fractals - i, MOST_REPEATS), 1, 0, 0, false, 0));
        }
        SetFlag<Event::MTE1_M>(l0Turn);

        WaitFlag<Event::MTE1_M>(l0Turn);
        Mmad(sums, a, b, product);
        if (product.m * product.n < 10 * FRACTAL) {
            PipeBarrier<PIPE_M>(); // So small a product has not left the Cube when the next one starts
        }
        SetFlag<Event::M_MTE1>(L0_FREE + l0Turn);
        l0Turn ^= 1;
    }

    const CubeTiling t;
    int32_t l1Turn = 0, l0Turn = 0;
    __gm__ half* lastRight = nullptr;
    uint32_t lastPlace = 0, nextPlace = 0, firstSum = 0;
};
