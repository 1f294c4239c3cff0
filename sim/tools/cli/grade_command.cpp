#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/grade/marks.h"

namespace davsim::cli {

int grade_command(const GradeCommand& command) {
    reserve_output_files({command.csv_file});
    const lesson::Lesson chosen = lesson::load_lesson(command.lesson);
    const grade::HandedIn handed_in = grade::find_answers(chosen, command.paths);
    for (const std::filesystem::path& file : handed_in.unread) {
        print(stderr, fmt::format("davsim: not graded, as it is no source: {}\n", grade::inert_line(file.string())));
    }
    if (handed_in.answers.empty()) {
        throw InputError("there is no answer to grade: their names end in .asc or .cpp");
    }
    if (const std::string cause = command.skips_sandbox ? "" : grade::why_no_sandbox(); !cause.empty()) {
        throw InputError(fmt::format("there is no sandbox: {}\nAnswers are native programs. Where they can harm "
                                     "nothing, as in a container that you throw away, add --no-sandbox",
                                     cause));
    }
    const uint64_t seed = command.seed != 0 ? command.seed : grade::fresh_seed();
    const grade::Exam exam(chosen, {{!command.skips_sandbox, command.limits}, seed});
    if (!exam.flaw().empty()) {
        throw InputError("this lesson can have no fresh inputs, so its grades could not be trusted. " + exam.flaw());
    }

    Progress progress;
    size_t done = 0;
    const std::vector<grade::Mark> marks = grade::mark_all(chosen, exam, handed_in.answers, [&] {
        progress.show(fmt::format("{} of {} answers graded", ++done, handed_in.answers.size()));
    });
    progress.show("");
    const report::Style style = style_for(stdout);
    for (const auto& [file, passed, reason] : marks) {
        print(stdout,
              fmt::format("{}  {}{}{}\n", passed ? style(report::Ink::Green, "PASS") : style(report::Ink::Red, "FAIL"),
                          grade::inert_line(file.string()), passed ? "" : ": ", reason));
    }
    print(stdout, fmt::format("\n{} of {} passed. --seed {} gives the same inputs again.\n",
                              std::ranges::count_if(marks, &grade::Mark::passed), marks.size(), seed));
    if (!command.csv_file.empty()) {
        write_file(command.csv_file, grade::marks_csv(marks));
    }
    return Fine;
}

int grade_step_command() {
    grade::serve_step();
    return Fine;
}

} // namespace davsim::cli
