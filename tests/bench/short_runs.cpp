// What a user waits for after an edit, and without one.
#include <filesystem>
#include <fstream>

#include "bench/workload.h"

namespace davsim::bench {
namespace {

Command compile_hello() { return {.arguments = {"g++", "-O2", fixture("hello.cpp"), "-o", "hello"}}; }

/// The cache has the headers, as it does from the second edit on.
Result edit_to_report(const char* name, double limit) {
    std::filesystem::copy(example(name), name);
    unsigned edits = 0;
    const auto edit = [&] { std::ofstream(name, std::ios::app) << "int edit" << ++edits << ";\n"; };
    measure(davsim({"run", name}), 1);
    const Cost cost = measure(davsim({"run", name}), repeats, edit);
    const Cost hello = measure(compile_hello(), repeats);
    return {cost, "g++ -O2 hello.cpp", hello, {{"times the baseline", cost.wall_seconds / hello.wall_seconds, limit}}};
}

} // namespace

Result short_compilation() {
    const Cost cost =
        measure(davsim({"build", example("add.asc")}), repeats, [] { std::filesystem::remove_all("cache"); });
    const Cost hello = measure(compile_hello(), repeats);
    return {cost, "g++ -O2 hello.cpp", hello, {{"times the baseline", cost.wall_seconds / hello.wall_seconds, 3}}};
}

Result edited_add() { return edit_to_report("add.asc", 1); }
Result edited_attention() { return edit_to_report("flash_attention.asc", 2); }

Result small_launches() {
    constexpr double launches = 10'000;
    const Cost cost = run_cost({fixture("small_launches.asc")});
    return {
        cost, "add.asc", run_cost({example("add.asc")}), {{"ms a launch", 1000 * cost.wall_seconds / launches, 0.25}}};
}

Result cached_run() {
    measure(davsim({"build", example("add.asc")}), 1);
    measure(compile_hello(), 1);
    const Cost cost = measure(davsim({"run", example("add.asc")}), repeats);
    return {cost, "running hello", measure({.arguments = {"./hello"}}, repeats), {{"s", cost.wall_seconds, 0.2}}};
}

} // namespace davsim::bench
