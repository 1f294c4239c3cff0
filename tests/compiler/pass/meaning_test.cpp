// What device code means and costs follows from its source and the chip alone.
#include <cstdlib>
#include <map>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

std::string fixture(const char* name) { return test::source_dir() / "tests/compiler/pass/fixtures" / name; }

} // namespace

TEST_CASE("device code means what it does to the chip's compiler") {
    const std::string compiler = GENERATE("g++", "clang++");
    const test::Shell shell;
    const test::Reply plain = shell.run({fixture("sides.asc"), "--cxx", compiler});
    CAPTURE(compiler, plain.errors);
    CHECK(plain.output.starts_with("0 0 715 -1 9 43 1 325 \n"));
    CHECK_THAT(plain.json()["compiler"].get<std::string>(), ContainsSubstring("clang version 19."));
    const test::Reply special = shell.run({fixture("sides.asc"), "--cxx", compiler, "-D", "SPECIALISE"});
    CAPTURE(special.errors);
    CHECK(special.output.starts_with("21 21 715 -1 9 43 1 325 \n"));
}

TEST_CASE("the compiler's own intrinsics, keywords and local variables need no header") {
    const test::Shell shell;
    const test::Reply reply = shell.run({fixture("bare.asc"), "-D", "WORDS=8"});
    CAPTURE(reply.errors);
    CHECK(reply.status == 0);
    CHECK(reply.output.starts_with("334 334\n"));
    const test::Reply too_large = shell.run({fixture("bare.asc"), "-D", "WORDS=49152"});
    CHECK(too_large.status == 1);
    CHECK_THAT(too_large.errors, ContainsSubstring("capacity"));
}

TEST_CASE("a header from the environment's path is built for each kind of core") {
    const test::Shell shell;
    shell.write("library/side.h",
                "__aicore__ inline int side() {\n#ifdef __DAV_C220_CUBE__\nreturn 1;\n#endif\nreturn 2; }");
    ::setenv("CPLUS_INCLUDE_PATH", "library", 1);
    const test::Reply reply = shell.run({shell.write("k.asc", R"(#include "kernel_operator.h"
        #include <side.h>
        __global__ __cube__ void k() { AscendC::printf("side %d\n", side()); }
        int main() { k<<<1>>>(); })")});
    ::unsetenv("CPLUS_INCLUDE_PATH");
    CHECK(reply.output.starts_with("side 1\n"));
}

TEST_CASE("the host cannot call a function that is only the device's") {
    const test::Shell shell;
    const test::Reply reply =
        shell.run({shell.write("k.asc", "__aicore__ int f() { return 0; }\nint main() { return f(); }")});
    CHECK(reply.status == 1);
    CHECK_THAT(reply.errors, ContainsSubstring("calling an __aicore__ function from the host"));
}

TEST_CASE("scalar time follows the work") {
    const test::Shell shell;
    const test::Reply reply = shell.run({fixture("work.asc"), "--set", "launch.block_start=0s", "--warmup", "1"});
    REQUIRE(reply.status == 0);
    std::map<std::string, double> cycles;
    const nlohmann::json report = reply.json();
    for (const nlohmann::json& launch : report["launches"]) {
        cycles[launch["kernel"]] = launch["cycles"];
    }
    // A step's longest chain is a shift, a division and an addition.
    const nlohmann::json& latency = report["hardware"]["scalar"]["latency"];
    const double step = 2 * latency["simple"].get<double>() + latency["divide"].get<double>();
    // The jump back starts with the addition.
    const double jump = report["hardware"]["scalar"]["basic_block"];
    CHECK(cycles["one"] == Approx(1000 * (step - latency["simple"].get<double>() + jump)).epsilon(0.03));
    CHECK(cycles["fifty"] == Approx(50 * 1000 * step).epsilon(0.01));
    CHECK(cycles["two_chains"] == Approx(cycles["fifty"] / 2).epsilon(0.01));
    CHECK(cycles["with_if"] == Approx(cycles["with_choice"]).epsilon(0.1));

    // Loads that need nothing of each other overlap. A choice between two of them comes first, and leaves one.
    const double load = latency["ub_load"];
    CHECK(cycles["sums_four"] - cycles["sums"] < 1000 * load / 2);
    CHECK(cycles["sums_in_loop"] == Approx(cycles["sums_four"]).epsilon(0.1));
    CHECK(cycles["chases_four"] - cycles["sums"] == Approx(3 * 1000 * load).epsilon(0.05));
    CHECK(cycles["chooses"] - cycles["sums"] == Approx(1000 * 1.25 * load).epsilon(0.2));
}

TEST_CASE("no work is lost when a kernel takes more paths than a trace lists") {
    const test::Shell shell;
    const auto cycles_at = [&](const std::string& round) {
        const test::Reply reply =
            shell.run({fixture("work.asc"), "--no-advice", "--set", "scalar.basic_block=" + round, "--", "wander"});
        return reply.json()["launches"][0]["cycles"].get<double>();
    };
    // The outer loop's rounds, those of the two in it, and half a jump for the branch into each.
    CHECK(cycles_at("101") - cycles_at("100") == Approx(300 * 300 * (1 + 299 + 1)).margin(1));
}

TEST_CASE("neither the host's compiler nor its processor changes a report") {
    const auto [source, chip] =
        GENERATE(std::pair(fixture("work.asc"), "ascend910b1"),
                 std::pair((test::source_dir() / "kernels/simt/transpose.asc").string(), "ascend950pr"));
    const test::Shell shell;
    const test::Reply usual = shell.run({source, "--hw", chip});
    REQUIRE(usual.status == 0);
#ifdef __x86_64__
    ::setenv("DAVSIM_MARCH", "x86-64", 1);
#endif
    const test::Reply other = shell.run({source, "--hw", chip, "--cxx", "clang++"});
    ::unsetenv("DAVSIM_MARCH");
    CHECK(other.json_text == usual.json_text);
}

TEST_CASE("the library takes pointers in their spaces, and its macros make device functions") {
    const test::Shell shell;
    const test::Reply reply = shell.run({shell.write("k.asc", R"(#include "kernel_operator.h"
        #include "lib/matmul_intf.h"
        #include "utils/debug/asc_dump.h"
        using namespace AscendC;
        __aicore__ void in(const LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t, uint64_t) {}
        __aicore__ void out(const __gm__ void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) {}
        MatmulCallBackFunc<out, in, in>* callbacks;
        class Pool {
            EXTERN_IMPL_BUFPOOL(Pool, TPosition::VECCALC, 4);
        };
        __global__ __vector__ void k() {
            TPipe pipe;
            Pool pool;
            pipe.InitBufPool(pool, 256);
            pool.Init();
            __ubuf__ int32_t* words = (__ubuf__ int32_t*)(uint64_t)pool.GetCurAddr();
            for (int i = 0; i < 8; ++i) words[i] = 4710 + i;
            asc_dump_ubuf<int32_t>(words, 1, 8);
        }
        int main() { k<<<1>>>(); })")});
    CAPTURE(reply.errors);
    CHECK(reply.status == 0);
    CHECK_THAT(reply.output, ContainsSubstring("4717"));
}

TEST_CASE("a division by zero crashes only if its result is used, and the host may mix address spaces") {
    const test::Shell shell;
    const std::string source = shell.write("k.asc", R"(#include "kernel_operator.h"
        #include "davsim/host.h"
        __global__ __vector__ void k(__gm__ uint32_t* y, uint32_t next_tiles, int use) {
            const uint32_t first = 7 % next_tiles;
            const uint32_t last = 9 / next_tiles + 1;
            if (use == 1) y[1] = first;
            y[0] = use == 2 ? last : 5;
        }
        struct Operator {
            __host_aicore__ Operator() {}
            static uint32_t* unqualified(__gm__ uint32_t* pointer) { return pointer; }
        };
        int main(int, char** arguments) {
            davsim::host::Device device;
            davsim::host::Buffer<uint32_t> y(2);
            y.zero();
            __gm__ uint32_t* in_gm = y.data();
            uint32_t* plain = in_gm;
            k<<<1, nullptr, device.stream()>>>(plain, arguments[1][0] - '0', arguments[1][1] - '0');
            return y.read()[0] != 5;
        })");
    const test::Reply dropped = shell.run({source, "--", "00"});
    CAPTURE(dropped.errors);
    CHECK(dropped.status == 0);
    CHECK(shell.run({source, "--", "31"}).status == 0);
    for (const auto& [arguments, line] : {std::pair("01", "k.asc:4: "), {"02", "k.asc:5: "}}) {
        const test::Reply used = shell.run({source, "--", arguments});
        CHECK(used.status == 1);
        CHECK_THAT(used.output + used.errors,
                   ContainsSubstring(line) && ContainsSubstring("divided an integer by zero"));
    }
}

TEST_CASE("what shipped operators take from inside the vendor's library works, or is refused by name") {
    const test::Shell shell;
    const auto run = [&](const char* define) {
        return shell.run({fixture("shipped.asc"), "-D", "ORIG_DTYPE_X=DT_FLOAT", "-D", define});
    };
    const test::Reply plain = run("PLAIN");
    CAPTURE(plain.errors);
    CHECK(plain.status == 0);
    CHECK(plain.output.starts_with("-inf 92 5 4\n"));
    CHECK_THAT(run("MISSPELT").errors, ContainsSubstring("error: no member named 'misspelt'"));
    const test::Reply own = run("OWN_MODULE");
    CHECK(own.status == 1);
    CHECK_THAT(own.output + own.errors, ContainsSubstring("A Matmul policy with modules of its own"));
}
