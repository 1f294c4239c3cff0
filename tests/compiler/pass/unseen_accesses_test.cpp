// A launch's arithmetic is put off, and code that has no hooks must find its values all the same.
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

TEST_CASE("a host's function and a compiler's atomic find what the Vector unit has written") {
    const std::string look = GENERATE("strnlen((const char*)tile, 2)", "__atomic_fetch_add(tile, 0, __ATOMIC_RELAXED)");
    const test::Shell shell;
    const std::string source = shell.write("k.asc", R"(#include <cstring>
#include "davsim/host.h"
#include "kernel_operator.h"
__global__ __vector__ void kernel(__gm__ int* seen) {
    AscendC::LocalMemAllocator<AscendC::Hardware::UB> ub;
    const AscendC::LocalTensor<int> ones = ub.Alloc<int, 1024>();
    AscendC::Duplicate(ones, 1, 1024);
    AscendC::PipeBarrier<PIPE_ALL>();
    int* tile = (int*)ones.GetPhyAddr();
    *seen = )" + look + R"(;
}
int main() {
    const davsim::host::Device device;
    const davsim::host::Buffer<int> seen(1);
    kernel<<<1, 0, device.stream()>>>(seen.data());
    return seen.read()[0] == 1 ? 0 : 1;
}
)");
    const test::Reply reply = shell.run({source, "-DASCENDC_CPU_DEBUG"});
    INFO(reply.errors);
    CHECK(reply.status == 0);
}
