// Each move is held against a list of which element goes where: its values, and the bytes that it claims to touch.
#include <algorithm>

#include "runtime/api/support.h"
#include "runtime/cube/support.h"

using namespace AscendC;
using namespace davsim::test;
using davsim::Memory;

namespace {

constexpr int arena_bytes = 24 * 1024;

template <typename T>
constexpr int bits_in = davsim::ascendc::element_bits<T>;
template <typename T>
constexpr int in_block = 256 / bits_in<T>;

int pieces(int length, int piece) { return (length + piece - 1) / piece; }

class Bench {
public:
    Bench() : source_(arena_bytes), result_(device.upload(source_)) {
        std::ranges::generate(source_, [&] { return random_(); });
        uploaded_ = device.upload(source_);
    }

    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

    /// Starts the reference of one move. Every byte of the destination is 0x5a before it.
    void begin(int element_bits) {
        bits_ = element_bits;
        expected_.assign(arena_bytes, 0x5a);
        written_.assign(arena_bytes, 0);
        read_.assign(arena_bytes, 0);
    }
    uint32_t take(int element) {
        uint32_t value = 0;
        for (int bit = 0; bit < bits_; bit += 4) {
            const int at = element * bits_ + bit;
            read_.at(at / 8) = 1;
            value |= (source_[at / 8] >> (at % 8) & 0xFU) << bit;
        }
        return value;
    }
    void put(int element, uint32_t value) {
        for (int bit = 0; bit < bits_; bit += 4) {
            const int at = element * bits_ + bit;
            written_.at(at / 8) = 1;
            expected_[at / 8] = (expected_[at / 8] & ~(0xF << (at % 8))) | (value >> bit & 0xF) << (at % 8);
        }
    }

    template <typename T>
    GlobalTensor<T> source_in_gm() const {
        return global(uploaded_).ReinterpretCast<T>();
    }
    template <typename T>
    GlobalTensor<T> result_in_gm() const {
        return global(result_).ReinterpretCast<T>();
    }

    /// Runs `move` with the source at the start of `from`. The last transfer is the one that is judged.
    davsim::isa::Shape check(Memory to, Memory from, const std::function<void()>& move) {
        const bool on_vector = to == Memory::Ub || from == Memory::Ub;
        Bytes actual(to == Memory::Global ? arena_bytes : std::min<size_t>(arena_bytes, size_of(to)), 0x5a);
        std::ranges::fill(result_, 0x5a);
        const davsim::isa::Launch& launch = device.run(
            [&] {
                if (from != Memory::Global) {
                    davsim::copy({0, from}, davsim::gm(uploaded_.data()), arena_bytes);
                    davsim::barrier_all();
                }
                const davsim::Address destination =
                    to == Memory::Global ? davsim::gm(result_.data()) : davsim::Address{0, to};
                davsim::test::poke(destination, actual);
                move();
                davsim::barrier_all();
                actual = davsim::test::contents(destination, actual.size());
            },
            1, on_vector ? davsim::KernelKind::VectorOnly : davsim::KernelKind::CubeOnly);
        REQUIRE(device.summary().empty());
        expected_.resize(actual.size());
        REQUIRE(first_difference(actual, expected_) == -1);

        const auto& instructions = launch.streams.front().instructions;
        const auto last = std::find_if(instructions.rbegin(), instructions.rend(), [&](const auto& instruction) {
            return launch.shapes[instruction.shape].opcode == davsim::isa::Opcode::Transfer;
        });
        Bytes claims_written(arena_bytes), claims_read(arena_bytes);
        for (const davsim::isa::Region& region : launch.shapes[last->shape].regions) {
            Bytes& claims = region.writes() ? claims_written : claims_read;
            const uint64_t start = region.memory == Memory::Global ? 0 : last->addresses[region.operand];
            davsim::isa::for_each_run(region, start, [&](uint64_t at, uint64_t bytes) {
                std::memset(&claims.at(at + bytes - 1) - (bytes - 1), 1, bytes);
            });
        }
        REQUIRE(first_difference(claims_written, written_) == -1);
        REQUIRE(first_difference(claims_read, read_) == -1);
        return launch.shapes[last->shape];
    }

    TestDevice device;

private:
    static uint64_t size_of(Memory memory) { return a2_machine().memory_bytes[static_cast<size_t>(memory)]; }
    static int64_t first_difference(const Bytes& a, const Bytes& b) {
        return a == b ? -1 : std::ranges::mismatch(a, b).in1 - a.begin();
    }

    std::mt19937 random_{3};
    Bytes source_, expected_, written_, read_;
    std::span<uint8_t> result_, uploaded_;
    int bits_ = 8;
};

template <typename T>
LocalTensor<T> start_of(Memory memory) {
    davsim::ascendc::LocalView view;
    view.offset_bytes = 0;
    view.bytes = arena_bytes;
    view.memory = memory;
    return LocalTensor<T>(view);
}

/// The finding that stops `move` on a Cube core.
std::string refusal(const std::function<void()>& move) {
    TestDevice device;
    CHECK_FALSE(device.run(move, 1, davsim::KernelKind::CubeOnly).completed);
    return device.summary() + " " + device.findings.at(0).message;
}

} // namespace

TEMPLATE_TEST_CASE("An ND-to-NZ copy scatters rows to strips and completes their last blocks", "", int8_t, half,
                   float) {
    constexpr int c0 = in_block<TestType>;
    Bench bench;
    for (int round = 0; round < 20; ++round) {
        const int matrices = bench.between(1, 2), rows = bench.between(1, 20), columns = bench.between(1, 4 * c0);
        const int pitch = columns + bench.between(0, 9), from_matrix = rows * pitch + bench.between(0, 9);
        const int to_row = bench.between(1, 2), to_strip = rows * to_row + bench.between(0, 3);
        const int to_matrix = (4 * to_strip + bench.between(0, 3)) * c0;
        bench.begin(bits_in<TestType>);
        for (int i = 0; i < matrices; ++i) {
            for (int r = 0; r < rows; ++r) {
                for (int c = 0; c < pieces(columns, c0) * c0; ++c) {
                    bench.put(i * to_matrix + (c / c0 * to_strip + r * to_row) * c0 + c % c0,
                              c < columns ? bench.take(i * from_matrix + r * pitch + c) : 0);
                }
            }
        }
        const Memory to = round % 2 == 0 ? Memory::L1 : Memory::Ub;
        const auto shape = bench.check(to, Memory::Global, [&] {
            DataCopy(start_of<TestType>(to), bench.source_in_gm<TestType>(),
                     Nd2NzParams(matrices, rows, columns, from_matrix, pitch, to_strip, to_row, to_matrix));
        });
        CHECK(shape.pipe == davsim::Pipe::Mte2);
        CHECK(shape.transfer.bursts == matrices * rows * (to == Memory::L1 ? 1U : pieces(columns, c0)));
    }
}

TEMPLATE_TEST_CASE("An NZ-to-ND copy gathers strips of 16 elements", "", half, float) {
    Bench bench;
    for (int round = 0; round < 20; ++round) {
        const int matrices = bench.between(1, 2), rows = bench.between(1, 20), columns = 16 * bench.between(1, 3);
        const int strip = rows + bench.between(0, 3), from_matrix = pieces(3 * strip, 16);
        const int pitch = columns + bench.between(0, 9), to_matrix = rows * pitch + bench.between(0, 9);
        bench.begin(bits_in<TestType>);
        for (int i = 0; i < matrices * rows * columns; ++i) {
            const int matrix = i / (rows * columns), r = i / columns % rows, c = i % columns;
            bench.put(matrix * to_matrix + r * pitch + c,
                      bench.take(matrix * from_matrix * 256 + (c / 16 * strip + r) * 16 + c % 16));
        }
        const auto shape = bench.check(Memory::Global, Memory::Ub, [&] {
            DataCopy(bench.result_in_gm<TestType>(), start_of<TestType>(Memory::Ub),
                     Nz2NdParamsFull(matrices, rows, columns, from_matrix, strip, pitch, to_matrix));
        });
        CHECK(shape.pipe == davsim::Pipe::Mte3);
    }
}

TEST_CASE("A 2D load takes a stride on one side and a gap on the other, and may transpose") {
    Bench bench;
    for (int round = 0; round < 30; ++round) {
        const Memory from = round % 3 == 0 ? Memory::Global : Memory::L1;
        const Memory to = round % 6 == 0 ? Memory::L1 : round % 2 == 0 ? Memory::L0A : Memory::L0B;
        const int repeats = bench.between(1, 6), stride = bench.between(0, 3), gap = bench.between(0, 3);
        const bool transpose = from == Memory::L1 && bench.between(0, 1) == 1;
        const bool backwards = from == Memory::L1 && bench.between(0, 1) == 1;
        const int first = from == Memory::L1 ? bench.between(15, 20) : 0;
        bench.begin(16);
        for (int i = 0; i < repeats * 256; ++i) {
            const int repeat = i / 256, r = i / 16 % 16, c = i % 16;
            const int fractal = first + (backwards ? -repeat : repeat) * stride;
            bench.put(repeat * (1 + gap) * 256 + r * 16 + c,
                      bench.take(fractal * 256 + (transpose ? c * 16 + r : r * 16 + c)));
        }
        const LoadData2DParams params(first, repeats, stride, 0, gap, transpose, backwards);
        const auto shape = bench.check(to, from, [&] {
            if (from == Memory::Global) {
                LoadData(start_of<half>(to), bench.source_in_gm<half>(), params);
            } else {
                LoadData(start_of<half>(to), start_of<half>(from), params);
            }
        });
        CHECK(shape.pipe == (from == Memory::Global ? davsim::Pipe::Mte2 : davsim::Pipe::Mte1));
    }
}

TEMPLATE_TEST_CASE("LoadDataWithTranspose turns whole squares", "", int4b_t, int8_t, half, float) {
    constexpr int c0 = in_block<TestType>, side = std::max(16, c0), fractal = 16 * c0;
    constexpr int fractals = side * side / fractal;
    const auto fractal_of = [&](int r, int c) { return r / 16 + c / c0; };
    const auto within = [&](int r, int c) { return r % 16 * c0 + c % c0; };
    Bench bench;
    for (int round = 0; round < 10; ++round) {
        const int repeats = bench.between(1, 3), first = bench.between(0, 3), stride = bench.between(0, 3);
        const bool interleaved = round % 2 == 0;
        const int gap = interleaved ? 0 : fractals - 1 + bench.between(0, 2);
        const int fractal_gap = interleaved ? repeats - 1 + bench.between(0, 2) : 0;
        bench.begin(bits_in<TestType>);
        for (int i = 0; i < repeats * side * side; ++i) {
            const int repeat = i / (side * side), r = i / side % side, c = i % side;
            bench.put((repeat * (1 + gap) + fractal_of(r, c) * (1 + fractal_gap)) * fractal + within(r, c),
                      bench.take(((first + repeat * stride) * fractals + fractal_of(c, r)) * fractal + within(c, r)));
        }
        bench.check(Memory::L0B, Memory::L1, [&] {
            LoadDataWithTranspose(start_of<TestType>(Memory::L0B), start_of<TestType>(Memory::L1),
                                  {first, repeats, stride, gap, fractal_gap});
        });
    }
}

namespace {

/// The im2col matrix of one image, listed in full: the source element at each place, or -1 for padding.
std::vector<std::vector<int>> im2col(const davsim::ascendc::Load3dFields& p, int c0) {
    std::vector<std::vector<int>> matrix;
    const auto [left, right, top, bottom] = p.padList;
    for (int y = -top; y + (p.filterH - 1) * p.dilationFilterH < p.l1H + bottom; y += p.strideH) {
        for (int x = -left; x + (p.filterW - 1) * p.dilationFilterW < p.l1W + right; x += p.strideW) {
            std::vector<int>& row = matrix.emplace_back();
            for (int first = 0; first < p.channelSize; first += c0) {
                const int depth = std::min(c0, p.channelSize - first);
                for (int i = 0; i < p.filterH * p.filterW * depth; ++i) {
                    const int h = y + i / depth / p.filterW * p.dilationFilterH;
                    const int w = x + i / depth % p.filterW * p.dilationFilterW;
                    const bool inside = h >= 0 && h < p.l1H && w >= 0 && w < p.l1W;
                    row.push_back(inside ? first * p.l1H * p.l1W + (h * p.l1W + w) * depth + i % depth : -1);
                }
            }
        }
    }
    return matrix;
}

template <typename T>
LoadData3DParamsV2<T> random_image(Bench& bench, bool plain) {
    LoadData3DParamsV2<T> p;
    p.l1H = bench.between(5, 10);
    p.l1W = bench.between(5, 10);
    p.channelSize = bench.between(1, 3) * in_block<T> + (plain ? 0 : 4 * bench.between(0, 1));
    if (!plain) {
        for (uint8_t* field : {&p.strideW, &p.strideH, &p.dilationFilterW, &p.dilationFilterH}) {
            *field = bench.between(1, 2);
        }
        p.filterW = bench.between(1, 3);
        p.filterH = bench.between(1, 3);
        std::ranges::generate(p.padList, [&] { return bench.between(0, 2); });
    }
    p.padValue = davsim::value_of_bits<T>(0x31);
    return p;
}

/// The part's rows or columns, as indices into the im2col matrix. -1 completes a fractal.
std::vector<int> part_indices(int first, int length, int unit, int repeats, int stride) {
    std::vector<int> indices;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        for (int i = 0; i < pieces(length, unit) * unit; ++i) {
            indices.push_back(i < length ? first + repeat * stride * unit + i : -1);
        }
    }
    return indices;
}

} // namespace

TEMPLATE_TEST_CASE("A 3D load delivers a part of the im2col matrix", "", int8_t, half, float) {
    constexpr int c0 = in_block<TestType>;
    Bench bench;
    for (int round = 0; round < 90; ++round) {
        CAPTURE(round);
        auto p = random_image<TestType>(bench, round % 4 == 0);
        const auto matrix = im2col(p, c0);
        const int height = static_cast<int>(matrix.size()), width = static_cast<int>(matrix[0].size());
        const Memory to = c0 < 32 && round % 3 == 0 ? Memory::L0B : Memory::L0A;
        p.enTranspose = c0 < 32 && bench.between(0, 1) == 1;
        p.mStartPt = bench.between(0, (height - 1) / 2);
        p.mExtension = bench.between(1, std::min(height - p.mStartPt, 48));
        p.kStartPt = c0 * bench.between(0, (width - 1) / c0);
        p.kExtension = std::min(width - p.kStartPt, c0 * bench.between(1, 4));
        const int stride = bench.between(1, 2), mode = bench.between(0, 1);
        const bool fits_twice = mode == 0 ? p.mStartPt + stride * 16 + p.mExtension <= height
                                          : p.kStartPt + stride * c0 + p.kExtension <= width;
        const int repeats = fits_twice ? 2 : 1;
        const auto rows = part_indices(p.mStartPt, p.mExtension, 16, mode == 0 ? repeats : 1, stride);
        auto columns = part_indices(p.kStartPt, p.kExtension, c0, mode == 1 ? repeats : 1, stride);
        const bool turned = to == Memory::L0B || p.enTranspose;
        columns.resize(turned ? pieces(columns.size(), 16) * 16 : columns.size(), -1);
        const int m = static_cast<int>(rows.size()), k = static_cast<int>(columns.size());
        const int boundary = round % 5 == 4 ? 1024 : 0;

        bench.begin(bits_in<TestType>);
        for (int r = 0; r < m; ++r) {
            if (to == Memory::L0B && r >= m - c0 && rows[m - c0] < 0) {
                break;
            }
            for (int c = 0; c < k; ++c) {
                uint32_t value = 0;
                if (rows[r] >= 0 && columns[c] >= 0) {
                    const int from = matrix[rows[r]][columns[c]];
                    value = from < 0 ? 0x31 : bench.take(boundary != 0 ? from % (boundary / 32 * c0) : from);
                }
                const int fractal = to == Memory::L0B ? r / c0 * (k / 16) + c / 16
                                    : turned          ? c / 16 * (m / c0) + r / c0
                                                      : r / 16 * (k / c0) + c / c0;
                bench.put(fractal * 16 * c0 + (turned ? c % 16 * c0 + r % c0 : r % 16 * c0 + c % c0), value);
            }
        }
        const auto shape = bench.check(to, Memory::L1, [&] {
            SetLoadDataRepeat({stride, repeats, mode});
            SetLoadDataBoundary(boundary);
            LoadData(start_of<TestType>(to), start_of<TestType>(Memory::L1), p);
        });
        CHECK(shape.transfer.window_stride == p.strideW);
    }
}

TEST_CASE("A 3D load can take its image and its padding from the core's registers") {
    static constexpr IsResetLoad3dConfig keep{false, false};
    const uint8_t pads[] = {2, 0, 0, 0};
    Bench bench;
    for (const bool packed : {false, true}) {
        bench.begin(16);
        for (int i = 0; i < 256; ++i) {
            const int pixel = 2 * (i / 16) + 1 - 2; // The second tap, at a stride of 2, less the padding
            bench.put(i, pixel < 0 ? 7 : bench.take(pixel * 16 + i % 16));
        }
        bench.check(Memory::L0A, Memory::L1, [&] {
            const auto to = start_of<uint16_t>(Memory::L0A), from = start_of<uint16_t>(Memory::L1);
            SetFmatrix(1, 30, pads, FmatrixMode::FMATRIX_LEFT);
            SetLoadDataPaddingValue(7);
            if (packed) {
                LoadData(to, from,
                         LoadData3DParamsV2Pro(16, false, false, false, false, false, 0x1000100010, 0x10101020102));
            } else {
                LoadData<uint16_t, keep>(to, from, {pads, 9, 9, 16, 16, 16, 16, 0, 2, 1, 2, 1, 1, 1, false, false, 1});
            }
        });
    }
}

TEST_CASE("Fill counts blocks in L1 and fractals in L0") {
    Bench bench;
    for (const Memory to : {Memory::L1, Memory::L0A, Memory::L0B}) {
        const int unit = to == Memory::L1 ? 16 : 256;
        bench.begin(16);
        for (int i = 0; i < 3 * 2 * unit; ++i) {
            bench.put(i + i / (2 * unit) * 5 * unit, 0x3c00);
        }
        const auto shape = bench.check(to, Memory::Global, [&] { InitConstValue(start_of<half>(to), {3, 2, 5, 1}); });
        CHECK(shape.pipe == (to == Memory::L1 ? davsim::Pipe::Mte2 : davsim::Pipe::Mte1));
    }
}

TEST_CASE("The tables have their own units") {
    Bench bench;
    const auto copy_twice = [&](Memory to, int elements, int from_second, int to_second, DataCopyParams params) {
        bench.begin(32);
        for (int i = 0; i < elements; ++i) {
            bench.put(i, bench.take(i));
            bench.put(to_second + i, bench.take(from_second + i));
        }
        return bench.check(to, Memory::L1, [&] { DataCopy(start_of<float>(to), start_of<float>(Memory::L1), params); });
    };
    CHECK(copy_twice(Memory::Bias, 48, 48 + 8, 48 + 32, {2, 3, 1, 2}).pipe == davsim::Pipe::Mte1);
    CHECK(copy_twice(Memory::FixBuffer, 64, 80, 96, {2, 2, 10, 3}).pipe == davsim::Pipe::Fixpipe);
}

TEST_CASE("A bias of halves widens to floats") {
    TestDevice device;
    std::vector<half> bias(32);
    std::vector<float> expected(32), table(32);
    for (size_t i = 0; i < bias.size(); ++i) {
        expected[i] = 0.25F * static_cast<float>(i) - 3;
        bias[i] = static_cast<half>(expected[i]);
    }
    const auto uploaded = device.upload(bias);
    device.run(
        [&] {
            DataCopy(start_of<half>(Memory::L1), global(uploaded), 32);
            PipeBarrier<PIPE_ALL>();
            DataCopy(start_of<float>(Memory::Bias), start_of<half>(Memory::L1), {1, 1, 0, 0});
            davsim::peek({0, Memory::Bias}, table.data(), 32 * sizeof(float));
        },
        1, davsim::KernelKind::CubeOnly);
    CHECK(table == expected);
}

TEST_CASE("Loads that the chip cannot do are refused by name") {
    const auto a = start_of<int8_t>(Memory::L0A), b = start_of<int8_t>(Memory::L0B), l1 = start_of<int8_t>(Memory::L1);
    const uint8_t none[PAD_SIZE] = {};
    const auto image = [&](int channels, int first_column, int filter, int rows = 16) {
        return LoadData3DParamsV2<int8_t>(none, 4, 4, channels, 32, rows, first_column, 0, 1, 1, filter, 1, 1, 1, false,
                                          false, 0);
    };
    CHECK_THAT(refusal([&] { LoadData(a, l1, {0, 1, 1, 0, 0, true, 0}); }), ContainsSubstring("ifTranspose"));
    CHECK_THAT(refusal([&] { LoadData(a, b, {0, 1, 1, 0, 0, false, 0}); }), ContainsSubstring("from L0B to L0A"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, {0, 255, 1, 0, 0, false, 0}); }), ContainsSubstring("out-of-bounds"));
    CHECK_THAT(refusal([&] { LoadData(b, l1, image(32, 0, 1)); }), ContainsSubstring("goes to L0B"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, image(35, 0, 1)); }), ContainsSubstring("35 channels"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, image(64, 16, 1)); }), ContainsSubstring("misaligned"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, image(32, 0, 5)); }), ContainsSubstring("larger than the padded image"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, image(32, 0, 1, 65535)); }), ContainsSubstring("out-of-bounds"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, LoadData3DParamsV2Pro()); }), ContainsSubstring("nothing has set"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, LoadData3DParamsV1<int8_t>()); }), ContainsSubstring("ParamsV1"));
    CHECK_THAT(refusal([&] { LoadData(a, l1, LoadData2DParamsV2()); }), ContainsSubstring("LoadData2DParamsV2"));
}
