#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/grade/exam.h"
#include "tools/lesson/output.h"
#include "tools/report/page.h"
#include "tools/report/stored_page.h"

namespace davsim::cli {
namespace {

int list_lessons(const LessonCommand& command) {
    const std::vector<lesson::Lesson> lessons = lesson::installed_lessons();
    if (!command.json_file.empty()) {
        write_file(command.json_file, lesson::list_json(lessons));
    }
    print(stdout, lesson::list_text(lessons, style_for(stdout)));
    return Fine;
}

int grade_answer(const lesson::Lesson& chosen, const LessonCommand& command) {
    Progress progress;
    progress.show("checking");
    const lesson::Grading grading = grade::check_answer(chosen, *command.answer_file, command.limits);
    progress.show("");
    if (!grading.compiles) {
        throw InputError(report::printable(fmt::format("cannot compile {}:\n{}", *command.answer_file, grading.fault)));
    }
    if (!command.json_file.empty()) {
        write_file(command.json_file, lesson::grading_json(grading));
    }
    print(stdout, lesson::grading_text(grading, style_for(stdout)));
    return grading.passed() ? Fine : ProgramIsWrong;
}

std::string lesson_page(const lesson::Results& results) {
    std::vector<report::NamedPage> pages;
    for (const lesson::Run& run : results.runs) {
        if (!run.page.empty()) {
            pages.push_back({run.name.version, run.page});
        }
    }
    return report::page_text(results.lesson.title, "lesson",
                             report::with_playbacks(lesson::results_json(results), pages));
}

int show_lesson(const lesson::Lesson& chosen, const LessonCommand& command) {
    Progress progress;
    const lesson::Results results =
        lesson::run_lesson(chosen, {command.chip, command.overrides, progress.reporter(), !command.html_file.empty()},
                           !command.skips_sweeps);
    progress.show("");
    if (!command.json_file.empty()) {
        write_file(command.json_file, lesson::results_json(results));
    }
    if (!command.html_file.empty()) {
        write_file(command.html_file, lesson_page(results));
    }
    print(stdout, lesson::results_text(results, style_for(stdout)));
    const std::vector<const lesson::Run*> faulty = results.faulty_runs();
    for (const lesson::Run* run : faulty) {
        print(stderr, report::printable(fmt::format("\ndavsim: {} failed:\n{}\n", run->label(), run->fault)));
    }
    return faulty.empty() ? Fine : ProgramIsWrong;
}

} // namespace

int lesson_command(const LessonCommand& command) {
    reserve_output_files({command.json_file, command.html_file});
    if (command.name.empty()) {
        return list_lessons(command);
    }
    const lesson::Lesson chosen = lesson::load_lesson(command.name);
    if (command.copy_folder) {
        if (command.copy_folder->empty()) {
            throw InputError("--copy takes a folder");
        }
        lesson::copy_exercise(chosen, *command.copy_folder, !command.omits_solution);
        print(stdout, fmt::format("The exercise is in {}. Read README.md there, edit exercise.asc, and run ./check.\n",
                                  report::printable(*command.copy_folder)));
        return Fine;
    }
    return command.answer_file ? grade_answer(chosen, command) : show_lesson(chosen, command);
}

} // namespace davsim::cli
