// What a user waits for after an edit, and without one.
#include <filesystem>

#include "bench/workload.h"

namespace davsim::bench {
namespace {

Command compile_hello() { return {.arguments = {"g++", "-O2", fixture("hello.cpp"), "-o", "hello"}}; }

} // namespace

Result short_compilation() {
    const Cost cost =
        measure(davsim({"build", example("add.asc")}), repeats, [] { std::filesystem::remove_all("cache"); });
    const Cost hello = measure(compile_hello(), repeats);
    return {cost, "g++ -O2 hello.cpp", hello, {{"times the baseline", cost.wall_seconds / hello.wall_seconds, 3}}};
}

Result cached_run() {
    measure(davsim({"build", example("add.asc")}), 1);
    measure(compile_hello(), 1);
    const Cost cost = measure(davsim({"run", example("add.asc")}), repeats);
    return {cost, "running hello", measure({.arguments = {"./hello"}}, repeats), {{"s", cost.wall_seconds, 0.2}}};
}

} // namespace davsim::bench
