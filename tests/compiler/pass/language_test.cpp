// What the chip's compiler refuses is refused at its line, and its legal neighbours are not.
#include <set>
#include <sstream>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

struct Rule {
    std::string refused;
    std::string allowed;
    std::string message;
};

constexpr const char* declarations = R"(#include <algorithm>
#include <cmath>
#include <limits>
#include "kernel_operator.h"
inline int hosts(int n) { return n; }
constexpr int twice(int n) { return 2 * n; }
__host__ __aicore__ inline int anyones(int n) { return n; }
struct Plain { int m = 1; };
constexpr double pi = 3.14159;
)";

/// Each body is a kernel on a line of its own.
test::Reply build(const std::vector<std::string>& bodies, const std::string& chip = "ascend910b1") {
    std::string source = declarations;
    for (size_t i = 0; i < bodies.size(); ++i) {
        source += "__global__ __vector__ void k" + std::to_string(i) +
                  "(__gm__ float* f, __gm__ half* h, __gm__ bfloat16_t* b, __gm__ int* z, uint32_t u, int n) { " +
                  bodies[i] + " }\n";
    }
    const test::Shell shell;
    return shell.davsim({"build", shell.write("k.asc", source), "--hw", chip});
}

void check_rules(const std::vector<Rule>& rules) {
    std::vector<std::string> refused;
    std::vector<std::string> allowed;
    for (const Rule& rule : rules) {
        refused.push_back(rule.refused);
        allowed.push_back(rule.allowed);
    }
    const test::Reply legal = build(allowed);
    CAPTURE(legal.errors);
    CHECK(legal.status == 0);
    const test::Reply illegal = build(refused);
    CHECK(illegal.status == 2);
    size_t line = std::ranges::count(std::string_view(declarations), '\n');
    for (const Rule& rule : rules) {
        CHECK_THAT(illegal.errors, ContainsSubstring("k.asc:" + std::to_string(++line) + ": error: " + rule.message));
    }
}

} // namespace

TEST_CASE("A2's scalar unit lacks some types") {
    check_rules({
        {"f[0] = f[1] * 0.1;", "f[0] = f[1] * float(pi / 2);", "this chip cannot compute in double"},
        {"*(__gm__ double*)z = f[0];", "printf(\"%f\", f[0]); z[0] = sqrt(n);",
         "this chip cannot convert to or from double"},
        {"f[0] = static_cast<float>(u);", "f[0] = 1.0f / u + float(int(u)) + (u & 7);",
         "this chip's compiler has no cast"},
        {"z[0] = (uint32_t)f[0];", "uint32_t v = f[0]; z[0] = v + (uint32_t)2.5f;", "this chip's compiler has no cast"},
        {"h[0] = h[1] + h[2];", "h[0] = float(h[1]) + float(h[2]);", "this chip's scalar unit cannot compute in half"},
        {"f[0] = b[0];", "b[1] = b[0]; f[0] = AscendC::ToFloat(b[0]);",
         "this chip's scalar unit cannot cast bfloat16_t"},
        {"b[0] = f[0];", "b[0] = AscendC::ToBfloat16(f[0]); b[1] = 2.5f;",
         "this chip's scalar unit cannot cast bfloat16_t"},
    });
    CHECK(build({"if (sizeof(half) == 3) { z[0] = bfloat16_t(h[0]); }"}).status == 0);
    CHECK(build({"h[0] = h[1] + h[2]; b[0] = f[0]; f[1] = float(u);"}, "ascend950pr").status == 0);
}

TEST_CASE("device code cannot call the host's") {
    check_rules({
        {"z[0] = hosts(n);", "z[0] = twice(n) + anyones(n) + [&] { return n; }();", "device code cannot call hosts"},
        {"f[0] = erff(f[1]);", "f[0] = sqrt(f[1]) + abs(n);", "device code cannot call erff"},
        {"z[0] = *new int(n);", "z[0] = Plain().m;", "device code cannot call operator new"},
        {"z[0] = std::min(n, 3);", "z[0] = std::min(2, 3) + min(n, std::numeric_limits<int>::max());",
         "device code has no standard library, so it cannot call std::min"},
        {"struct B { virtual int f() { return 1; } }; z[0] = B().f();",
         "struct B { int f() { return 1; } }; z[0] = B().f();", "device code cannot have virtual functions"},
    });
}

TEST_CASE("a stack frame has a limit, and there is no recursion") {
    check_rules({
        {"volatile char a[32769]; a[n] = 1;",
         "{ volatile char a[32768]; a[n] = 1; } { volatile char a[32768]; a[u] = 1; }",
         "the variables of k0 take 32769 B of stack"},
        {"struct R { static int f(int i) { return i < 2 ? i : f(i - 1) + f(i - 2); } }; z[0] = R::f(n);",
         "struct R { static constexpr int f(int i) { return i < 2 ? i : f(i - 1) + f(i - 2); } }; constexpr int c = "
         "R::f(9);",
         "this chip has no recursion"},
    });
}

TEST_CASE("a pointer keeps its address space") {
    check_rules({
        {"__ubuf__ float* p = f;", "__ubuf__ float* p = (__ubuf__ float*)f;",
         "cannot initialize a variable of type '__ubuf__ float *'"},
        {"float* p = f;", "__gm__ const char* text = \"a literal\";",
         "cannot initialize a variable of type 'float *' with an lvalue of type '__gm__ float *'"},
    });
}

TEST_CASE("a kernel takes its parameters by value") {
    const test::Shell shell;
    CHECK_THAT(shell.davsim({"build", shell.write("k.asc", "\n__global__ void k(int& n) {}")}).errors,
               ContainsSubstring("k.asc:2: error: ") && ContainsSubstring("each by value"));
}
