// A class's answers to the vectorize exercise, which all differ, so each is compiled.
#include <stdexcept>

#include <fmt/core.h>

#include "bench/workload.h"
#include "common/base/files.h"
#include "common/base/text.h"

namespace davsim::bench {

/// Of each ten, seven pass, one is too slow, one is wrong and one does not compile.
Result sixty_answers() {
    constexpr unsigned answers = 60;
    const std::filesystem::path lesson = test::source_dir() / "kernels/lessons/vectorize";
    const std::string solution = read_file(lesson / "solution.asc");
    std::vector<std::string> kinds{read_file(lesson / "starter.asc"), replaced(solution, "0.0F", "1.0F"),
                                   replaced(solution, "Maxs(", "Most(")};
    kinds.resize(10, solution);
    std::filesystem::create_directory("class");
    for (unsigned i = 0; i < answers; ++i) {
        write_file(fmt::format("class/{}.asc", i),
                   replaced(kinds[i % kinds.size()], "xBuffer", fmt::format("buffer{}", i)));
    }
    const Cost cost = measure(davsim({"grade", "vectorize", "class", "--csv", "marks.csv"}), 1);
    const std::string marks = read_file("marks.csv");
    for (unsigned i = 0; i < answers; ++i) {
        if (marks.find(fmt::format("/{}.asc,{:d},", i, i % kinds.size() >= 3)) == std::string::npos) {
            throw std::runtime_error(fmt::format("answer {} has the wrong mark:\n{}", i, marks));
        }
    }
    const Cost one = measure(davsim({"run", "class/9.asc", "-I", lesson, "--hw", "classroom"}), 1);
    return {cost, "one answer's first run", one, {{"s", cost.wall_seconds, 180}}};
}

} // namespace davsim::bench
