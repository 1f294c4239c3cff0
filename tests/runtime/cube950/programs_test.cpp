// Whole programs for the 950's Cube, through the command. Each compares its result with plain loops on the host.
#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {
namespace {

TEST_CASE("The MX example and a product on the tensor API are right, and are timed") {
    const char* source =
        GENERATE("kernels/examples/ascend950/mx_matmul.asc", "tests/runtime/cube950/fixtures/tensor_product.asc");
    const Shell shell;
    const Reply reply = shell.run({"--hw", "ascend950pr", "--no-advice", source_dir() / source});
    INFO(reply.output + reply.errors);
    REQUIRE(reply.status == 0);
    CHECK(reply.json()["findings"].empty());
    CHECK(reply.json()["launches"][0]["cycles"] > 0);
}

} // namespace
} // namespace davsim::test
