// Lines from addresses, in what each compiler writes.
#include "tools/driver/debug_info.h"

#include <dlfcn.h>
#include <link.h>

#include "common/base/process.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace davsim::test {
namespace {

/// `dropped` is longer than all that the linker puts before the code.
std::string source_with_dropped_function() {
    std::string source = R"(#include "lib/inner.h"
namespace outer {
[[gnu::always_inline]] inline void middle(void (*call)()) {
    inner(call);
}
extern "C" [[gnu::visibility("default")]] void kept(void (*call)()) {
    middle(call);
    call(); call();
}
}
void dropped(void (*call)()) {
)";
    for (int line = 0; line < 4000; ++line) {
        source += "    inner(call);\n";
    }
    return source + "}\n";
}

std::vector<uint64_t> callers;
void note_caller() { callers.push_back(reinterpret_cast<uint64_t>(__builtin_return_address(0)) - 1); }

TEST_CASE("an address gives its line and its inlined callers, past code that the linker dropped") {
    const std::string compiler = GENERATE("g++", "clang++-19");
    const std::string version = GENERATE("-gdwarf-4", "-gdwarf-5");
    CAPTURE(compiler, version);
    const Scratch scratch;
    scratch.write("lib/inner.h", "[[gnu::always_inline]] inline void inner(void (*call)()) {\n    call();\n}\n");
    scratch.write("k.cpp", source_with_dropped_function());
    const std::string module = std::filesystem::absolute("k.so");
    REQUIRE(run_process({.arguments = {compiler, version, "-g1", "-shared", "-fPIC", "-fvisibility=hidden",
                                       "-ffunction-sections", "-Wl,--gc-sections", "k.cpp", "-o", module}})
                .status == 0);
    void* handle = dlopen(module.c_str(), RTLD_NOW);
    link_map* loaded = nullptr;
    REQUIRE(dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0);
    const uint64_t base = loaded->l_addr;
    callers.clear();
    reinterpret_cast<void (*)(void (*)())>(dlsym(handle, "kept"))(note_caller);
    dlclose(handle);

    const driver::DebugInfo info(module);
    const auto lines_at = [&](uint64_t address) {
        std::string text;
        for (const auto& [source, column] : info.frames_at(address)) {
            text += std::filesystem::relative(source.file).string() + ":" + std::to_string(source.line) + " ";
        }
        return text;
    };
    REQUIRE(callers.size() == 3);
    CHECK(lines_at(callers[0] - base) == "lib/inner.h:2 k.cpp:4 k.cpp:7 ");
    CHECK(lines_at(callers[1] - base) == "k.cpp:8 ");
    CHECK(info.frames_at(callers[1] - base).at(0).column < info.frames_at(callers[2] - base).at(0).column);
    CHECK(lines_at(64).empty());
}

TEST_CASE("a file without debug information has no lines") {
    const Scratch scratch;
    CHECK(driver::DebugInfo("absent.so").frames_at(0x1000).empty());
    CHECK(driver::DebugInfo(scratch.write("text.so", "not code")).frames_at(0x1000).empty());
}

} // namespace
} // namespace davsim::test
