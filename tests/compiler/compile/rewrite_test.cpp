#include <algorithm>

#include "common/base/text.h"
#include "common/protocol/kernel_name.h"
#include "compiler/compile/diagnostics.h"
#include "compiler/compile/functions.h"
#include "compiler/compile/rewrite.h"
#include "support/catch.h"

using namespace davsim;
using namespace davsim::compile;
using protocol::readable_name;

namespace {

std::string rewritten(const std::string& source, std::optional<CoreKind> core = std::nullopt) {
    const auto text = rewrite(TranslationUnit("# 1 \"k.asc\"\n" + source, "/davsim"), core);
    return text.headers + text.rest.substr(12);
}

/// Without spaces and davsim's namespace.
std::string brief(const std::string& source, std::optional<CoreKind> core = std::nullopt) {
    std::string text = rewritten(source, core);
    std::erase(text, ' ');
    const std::string_view scope = "::davsim::language::";
    for (size_t at = text.find(scope); at != std::string::npos; at = text.find(scope)) {
        text.erase(at, scope.size());
    }
    return text;
}

} // namespace

TEST_CASE("a launch becomes a configuration and a call") {
    CHECK(brief("k<<<8, nullptr, s>>>(a, f(b));") == "(configure(8,nullptr,s),k(a,f(b)));");
    CHECK(brief("if (c) n::k<A<B>, (1 > 2)><<<n >> 1>>>();") == "if(c)(configure(n>>1),n::k<A<B>,(1>2)>());");
    CHECK(brief("else ::k<1 << 3><<<N<int>>>>(x);") == "else(configure(N<int>),::k<1<<3>(x));");
    CHECK(brief("t->k[i]<<<1>>>(x); (*p)<<<2>>>(y);") == "(configure(1),t->k[i](x));(configure(2),(*p)(y));");
}

TEST_CASE("a user's class takes its name from a function of later chips") {
    const std::string text = rewritten(
        "# 1 \"/davsim/ascendc/later_math.h\"\nvoid __davsim_gives_way IsInf(); void __davsim_gives_way IsNan();\n"
        "# 2 \"k.asc\"\nclass IsInf {}; IsInf op;");
    CHECK_THAT(text, ContainsSubstring("void  IsInfOfLibrary(); void  IsNan();"));
    CHECK_THAT(text, ContainsSubstring("class IsInf {}; IsInf op;"));
}

TEST_CASE("what only looks like a launch is left alone") {
    const std::string source = GENERATE(as<std::string>(), R"(puts("k<<<1>>>() \" <<<");)", "R\"x(\n\"<<<)x\";",
                                        "friend S operator<<<T>(S, A<B<C<T>>>);", "int n = 1'000, q = '\"';");
    CHECK(rewritten(source) == source);
}

TEST_CASE("an #include goes, but not one inside a raw string") {
    const std::string text = "auto code = R\"(\n#include <a>\n)\";";
    CHECK(rewritten("#include \"b.h\" /* noted */\n" + text) == "\n" + text);
}

TEST_CASE("the host does not compile device functions") {
    const auto keeps_body = [](const std::string& head) {
        const TranslationUnit unit(
            "# 1 \"k.asc\"\n" + head + " {\n#pragma GCC unroll 2\nwhile (x) { undeclared(); } } int after;", "/davsim");
        const std::string text = rewrite(unit, std::nullopt).rest;
        CHECK(text.ends_with("} int after;"));
        CHECK(text.find("__davsim") == std::string::npos);
        const bool kept = text.find("undeclared") != std::string::npos;
        CHECK((text.find("#pragma") != std::string::npos) == kept);
        return kept;
    };
    CHECK_FALSE(keeps_body("__davsim_aicore inline void f(__davsim_space int* x) const"));
    CHECK(keeps_body("__davsim_host __davsim_aicore int f()"));
    CHECK(keeps_body("constexpr __davsim_aicore int f()"));
    CHECK(keeps_body("__davsim_aicore auto f()"));
}

TEST_CASE("functions are found in namespaces and classes, whatever stands around them") {
    const TranslationUnit unit(R"(
        namespace n __attribute__((x("y"))) { template <class T, int N = (1 > 2)> struct S : Base<sizeof(T)> {
            public: __davsim_aicore S(int a) : m{a}, Base<1>(2) { int inner(); }
            int m = f(1), bits : 3; enum class E { A = g(2) };
            __davsim_host __davsim_aicore constexpr bool operator()(int) const { return m < 3; }
        }; }
        extern "C" { auto n::S<int, 1>::member() -> int; }
        auto lambda = [](int) { return 1; };
        static_assert(h(1)); int main() {})",
                               "/davsim");
    std::vector<std::string> found;
    for (const Function& one : functions_in(unit)) {
        found.push_back(std::string(one.scope) + "." + std::string(one.name) + (one.for_host ? " host" : "") +
                        (one.for_device ? " device" : "") + std::string(unit[one.body]));
    }
    CHECK(found == std::vector<std::string>{"S.S device{", "S.operator host device{", "S.member host;", ".main host{"});
}

TEST_CASE("a pointer to a function is no function, though braces follow it") {
    const std::string source = "struct S { void (*call)(int){nullptr}; int (S::*member)(){}; int (&row)[2]{all}; };";
    CHECK(rewritten(source, CoreKind::Vector) == source);
}

TEST_CASE("device code may reach what an unmarked constexpr function calls") {
    CHECK(brief("int a() {} int b() {} template <int> constexpr int c() { return a(); }", CoreKind::Vector) ==
          "inta(){}intb(){declare_host_function();}template<int>constexprintc(){returna();}");
}

TEST_CASE("device code may use an unmarked constructor that only initialises") {
    CHECK(brief("struct S { S() : a(1) {} S(int) { a = 2; } };", CoreKind::Vector) ==
          "structS{S():a(1){}S(int){declare_host_function();a=2;}};");
}

TEST_CASE("programs that start with the same headers share their text") {
    const auto split = [](const std::string& name) {
        const std::string own = "# 1 \"" + name + "\"";
        return rewrite(TranslationUnit(own + "\n\n#include <a>\n# 1 \"/usr/a\" 1 3\nint a;\n" + own +
                                           " 2\nint own;\n# 1 \"/usr/b\" 1 3\nint b;\n",
                                       "/davsim"),
                       CoreKind::Vector);
    };
    CHECK(split("one.asc").headers == "# 1 \"/usr/a\" 3\nint a;\n");
    CHECK(split("two.asc").headers == split("one.asc").headers);
    CHECK(split("two.asc").rest.ends_with("# 1 \"two.asc\"\nint own;\n# 1 \"/usr/b\" 3\nint b;\n"));
}

TEST_CASE("every token keeps its line") {
    const std::string source = "__davsim_global void k(int\na)\n{\nbody();\n}\nk<A,\nB>\n<<<1,\n0>>>\n(x);\nlast";
    for (const auto core : {std::optional<CoreKind>(), std::optional(CoreKind::Vector)}) {
        const TranslationUnit after("# 1 \"k.asc\"\n" + rewritten(source, core), "/davsim");
        CHECK(after.tokens().back().line == 11);
        CHECK(std::ranges::find(after.tokens(), "x", &Token::text)->line == 10);
    }
}

TEST_CASE("a malformed launch is refused at its line") {
    CHECK_THROWS_WITH(rewritten("\nk<<<8>>(x);"), ContainsSubstring("k.asc:2: error: a launch is written"));
    CHECK_THROWS_WITH(rewritten("<<<8>>>(x);"), ContainsSubstring("k.asc:1: error: expected a kernel's name"));
    CHECK_THROWS_WITH(rewritten("k<<<8>>>(x;"), ContainsSubstring("k.asc:1: error: this '(' has no partner"));
}

TEST_CASE("a stub passes on every parameter, named or not") {
    const auto stub = [](const std::string& parameters) {
        const std::string text = brief("__davsim_global void k(" + parameters + ") { body(); }");
        return replaced(
            replaced(text.substr(text.find('{')), "structdavsim_local{};constunsignedlongdavsim_sizes[]=", ""),
            R"(launch<davsim_local>("1.00")", "launch(place");
    };
    CHECK(stub("") == "{{0};launch(place,davsim_sizes);}");
    CHECK(stub("void") == stub(""));
    CHECK(stub("const n::P<A, B> p, unsigned long n = f(1, 2), float v[4]") ==
          R"({name_argument("p",p);name_argument("n",n);name_argument("v",v);{sizeof(p),sizeof(n),sizeof(v),0};)"
          "launch(place,p,n,v,davsim_sizes);}");
    CHECK(stub("[[maybe_unused]] T* __restrict x __attribute__((unused)), Ts... rest") ==
          R"({name_argument("x",x);{sizeof(x),sizeof(rest)...,0};launch(place,x,rest...,davsim_sizes);})");
    CHECK_THAT(stub("uint8_t*, const n::T, unsigned int"),
               ContainsSubstring("launch(place,davsim_unnamed_4,davsim_unnamed_7,davsim_unnamed_12,davsim_sizes);"));
}

TEST_CASE("overloads that differ only in address space become one") {
    const std::string global = "template <class T> __davsim_aicore T f(__davsim_space T* p) { return *p; }";
    const std::string plain = "template <class T> __davsim_aicore T f(T* p) { return *p; }";
    const std::string one = brief(plain);
    CHECK(brief(global + plain + global) == one);
    CHECK(brief(plain + plain) == one + one);
    CHECK(brief("struct A {" + global + "};" + global) == "structA{" + one + "};" + one);
    // Classes may share a name, as the specialisations of a template do.
    CHECK(brief("struct A<1> {" + global + plain + "}; struct A<2> {" + global + "};") ==
          "structA<1>{" + one + "};structA<2>{" + one + "};");
}

TEST_CASE("kernels are named as their source spells them") {
    CHECK(readable_name("add_custom") == "add_custom");
    CHECK(readable_name("_Z10add_customILj2048EEvPfS0_S0_") == "add_custom<2048>");
    CHECK(readable_name("_ZN2op5scaleIDF16_Lh3ELb1EEEvPT_") == "op::scale<half, 3, true>");
    CHECK(readable_name("_ZN12_GLOBAL__N_11kEv") == "k");
    // As the device's compiler has it, and as a stub's local type does for a host without the built-in type.
    CHECK(readable_name("_Z1kIDF16bEvPU9CLgenericT_") == "k<bfloat16_t>");
    CHECK(readable_name("_ZZ1kIN6davsim7numbers7Float16ILNS0_8DataTypeE11EEEEvPT_E12davsim_local") == "k<bfloat16_t>");
    CHECK(readable_name("_ZZ3addE12davsim_local") == "add");
    // These names hold the letters that stand for half in a symbol.
    CHECK(readable_name("_Z12CastNDF16_v2PhS_") == "CastNDF16_v2");
    CHECK(readable_name("_ZZN2opL8ToNDF16_IDF16_EEvPT_E12davsim_local") == "op::ToNDF16_<half>");
    const std::string type(2000, 'T');
    CHECK(readable_name("_Z1kI2000" + type + "Evv") == "k<" + type + ">");
}

TEST_CASE("an error inside a library's header moves to the user's line") {
    const std::string from_gcc = "In file included from k.asc:1:\n"
                                 "/davsim/a.h: In instantiation of 'void Add(T) [with T = char]':\n"
                                 "k.asc:9:5:   required from here\n"
                                 "/davsim/a.h:4:3: error: no char\n"
                                 "/davsim/a.h:5:3: error: and what follows from it\n";
    const std::string from_clang = "In file included from k.asc:1:\n"
                                   "/davsim/a.h:4:3: error: no char\n"
                                   "k.asc:9:5: note: in instantiation of function template 'Add<char>' requested here\n"
                                   "1 error generated.\n";
    CHECK(explain_compile_errors(from_gcc, {"/davsim"}) == "k.asc:9: error: no char");
    CHECK(explain_compile_errors(from_clang, {"/davsim"}) == "k.asc:9: error: no char");
}
