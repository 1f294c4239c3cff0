#include "tools/driver/launch_placer.h"

#include "common/base/text.h"
#include "support/catch.h"

namespace davsim::test {
namespace {

TEST_CASE("a line gives the names of the buffers that it declares") {
    const auto [text, names] = GENERATE(table<std::string, std::string>({
        {"\npipe.InitBuffer(this->inputs, 2, bytes);", "inputs"},
        {"pipe->InitBuffer(a, 32);\r\npipe->InitBuffer(queues[i], 1, 32);\r\npipe->InitBuffer(c, 32);", "queues[i]"},
        {"\npipe.InitBuffer(\n    wrapped, 32);", "wrapped"},
        {"\nInitBuffer(a, 32); InitBuffer(b, 32); // InitBuffer(old, 32);", "a b"},
        {"\nLocalTensor<float> scores = ub.Alloc<float, ROWS * KEYS>();", "scores"},
        {"auto wrapped =\n    ub->template Alloc<T>(n);", "wrapped"},
        {"\n: a(memories.l1.Alloc<half, M>()), b{memories.l1.Alloc<half, N>()} {}", "a b"},
        {"\nAscendC::LocalTensor<Pair<int>> x(AscendC::TPosition::VECIN, 0, 8);", "x"},
        {"\ntiles[i] = LocalTensor<half>(TPosition::A1, at, 8);", "tiles[i]"},
        {"\nDataCopy(LocalTensor<half>(TPosition::A1, at, 8), from, 8);", ""},
        {"\nLocalTensor<half> x = queue.AllocTensor<half>();", ""},
        {"\nSET_ASIDE(x);", ""},
        {"InitBuffer(first, 32);", ""},
    }));
    CHECK(join(driver::buffers_declared_at(text, 2), " ") == names);
}

} // namespace
} // namespace davsim::test
