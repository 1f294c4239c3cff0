#include "tools/grade/exam.h"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/config/load.h"
#include "tools/driver/inputs.h"
#include "tools/grade/parallel.h"
#include "tools/lesson/goal.h"

namespace davsim::grade {
namespace {

using Action = Request::Action;

std::string in_case(const lesson::Arguments& arguments, const std::string& fault) {
    return arguments.empty() || fault.empty()
               ? fault
               : fmt::format("With the arguments {}:\n{}", join(lesson::words_of(arguments), " "), fault);
}

std::string first_of(const std::vector<std::string>& faults) {
    const auto found = std::ranges::find_if_not(faults, &std::string::empty);
    return found == faults.end() ? "" : *found;
}

lesson::Run run_of(const lesson::Lesson& lesson, const Reply& reply) {
    lesson::Run run{.fault = reply.refusal};
    if (run.fault.empty()) {
        run.reading = lesson::read_figures(lesson.figures, lesson.headline, reply.report, reply.output);
        run.fault = lesson::fault_of(run.reading, reply.succeeded, reply.output, reply.errors);
    }
    return run;
}

} // namespace

uint64_t fresh_seed() {
    std::random_device source;
    return std::uniform_int_distribution<uint64_t>(1)(source);
}

Exam::Exam(lesson::Lesson lesson, const ExamSettings& settings)
    : lesson_(std::move(lesson)), settings_(settings), chip_(lesson_.chips[0]), overrides_(lesson_.overrides) {
    if (std::ranges::count(config::chip_names(), chip_) == 0) {
        // A step cannot read the teacher's hardware file, so it gets each of the file's keys as a change.
        for (const config::Setting& setting : config::settings_of(config::load_hardware(chip_, overrides_))) {
            overrides_.push_back(setting.key + "=" + setting.text);
        }
        chip_ = config::default_chip;
    }
    const lesson::Exercise& exercise = lesson_.exercise;
    cases_.push_back({exercise.arguments, settings.seed});
    for (const lesson::Arguments& arguments : exercise.cases) {
        cases_.push_back({arguments, settings.seed == 0 ? 0 : settings.seed + cases_.size()});
    }

    std::vector<std::string> faults(cases_.size());
    std::vector<std::string> flaws(cases_.size());
    const auto judge_by = [&](const std::filesystem::path& source) {
        judge_ = own_program(source);
        in_parallel(cases_.size(), [&](size_t i) {
            const Sitting known = run(judge_, cases_[i], 0);
            faults[i] = in_case(cases_[i].arguments, known.run.fault);
            flaws[i] = faults[i].empty() ? in_case(cases_[i].arguments, set_case(cases_[i], known.data)) : "";
        });
        return first_of(faults).empty();
    };
    // The starter judges the answers. If it is a blank to fill in, and so fails, the solution does.
    if (!judge_by(exercise.starter) && (exercise.solution.empty() || !judge_by(exercise.solution))) {
        throw InputError("the lesson's own program is not right. " + first_of(faults));
    }
    flaw_ = first_of(flaws);
    for (const auto& [name, source] : {std::pair{"starter", exercise.starter}, {"solution", exercise.solution}}) {
        if (flaw_.empty() && exercise.goals_name(name)) {
            measure(name, own_program(source));
        }
    }
}

/// The lesson is trusted, so it is compiled where it lies, and found in the cache.
Exam::Program Exam::own_program(const std::filesystem::path& source) const {
    Program program;
    for (auto& [name, contents] : lesson::headers_of(lesson_)) {
        program.sources.push_back({name, std::move(contents)});
    }
    program.binaries =
        binaries_of(driver::compile_inputs({.inputs = {source}}, config::load_hardware(chip_, overrides_)).program);
    return program;
}

/// Makes the case's key from the lesson's own program. Gives the flaw, if that program would not pass as an answer.
std::string Exam::set_case(Case& one, const std::string& known_script) const {
    const Sitting fresh = run(judge_, one, one.seed);
    if (!fresh.run.fault.empty()) {
        return fmt::format("its own program fails with {}={}:\n{}", protocol::seed_variable, one.seed, fresh.run.fault);
    }
    one.key =
        key_of(protocol::read_script(known_script), protocol::read_script(fresh.data), lesson_.headline == "total");
    if (one.seed != 0 && !one.key.has_fresh_inputs()) {
        return "none of its inputs comes from host::random";
    }
    const std::string fault = replay(judge_, one, known_script).fault;
    return fault.empty()
               ? ""
               : "its own program fails as an answer, so more than its uploads depends on its inputs:\n" + fault;
}

/// Runs the starter or the solution, for the goals that compare with it.
void Exam::measure(const char* name, const Program& program) {
    yardsticks_.push_back(run(program, cases_[0], cases_[0].seed).run);
    yardsticks_.back().name = {name};
    if (const std::string& fault = yardsticks_.back().fault; !fault.empty()) {
        throw InputError(fmt::format("a goal compares with the {}, which is not right:\n{}", name, fault));
    }
}

Reply Exam::perform(Request request, const Program& program, const Case& one) const {
    request.chip = chip_;
    request.overrides = overrides_;
    request.sources = program.sources;
    request.binaries = program.binaries;
    request.arguments = lesson::words_of(one.arguments);
    return perform_step(std::move(request), settings_.confinement);
}

Exam::Sitting Exam::run(const Program& program, const Case& one, uint64_t seed, bool wants_advice) const {
    Reply reply = perform({.action = Action::Run, .seed = seed, .wants_advice = wants_advice}, program, one);
    return {run_of(lesson_, reply), std::move(reply.data)};
}

/// Steps 2 and 3 of exam.h. The replay is not given the answer's executable, which holds its host code.
lesson::Run Exam::replay(const Program& program, const Case& one, const std::string& script) const {
    const Reply replayed = perform({.action = Action::Replay, .data = script, .key = one.key},
                                   {program.sources,
                                    {.modules = program.binaries.modules,
                                     .kernels = program.binaries.kernels,
                                     .user_files = program.binaries.user_files}},
                                   one);
    if (!replayed.refusal.empty()) {
        return {.fault = replayed.refusal};
    }
    Reply judged = replayed;
    if (replayed.succeeded) {
        judged = perform({.action = Action::Judge, .seed = one.seed, .data = replayed.data}, judge_, one);
        judged.report = replayed.report;
    }
    lesson::Run run = run_of(lesson_, judged);
    if (!run.fault.empty()) {
        run.fault =
            fmt::format("It is wrong on the grader's fresh inputs. Only kernels see those, so the host cannot do "
                        "their work.\nWith {}={}:\n{}",
                        protocol::seed_variable, one.seed, run.fault);
    }
    return run;
}

lesson::Grading Exam::mark(const Answer& answer) const {
    lesson::Grading grading{.chip = lesson_.chips[0], .notes = answer.notes};
    Reply compiled = perform({.action = Action::Compile}, {answer.sources}, {});
    if (!compiled.refusal.empty()) {
        grading.fault = trim(compiled.refusal);
        grading.compiles = false;
        return grading;
    }
    const Program program{answer.sources, std::move(compiled.binaries)};
    std::vector<lesson::Run> runs = yardsticks_;
    std::optional<lesson::TopAdvice> advice;
    for (const Case& one : cases_) {
        const bool has_goals = &one == cases_.data();
        const Sitting own = run(program, one, 0, has_goals && settings_.gives_hints);
        lesson::Run yours = own.run.fault.empty() ? replay(program, one, own.data) : own.run;
        if (!yours.fault.empty()) {
            grading.fault = in_case(one.arguments, yours.fault);
            return grading;
        }
        if (has_goals) {
            yours.name = {"yours"};
            runs.push_back(std::move(yours));
            advice = own.run.reading.advice;
        }
    }
    bool limits_cores = false;
    for (const lesson::Claim& goal : lesson_.exercise.goals) {
        grading.goals.push_back(lesson::judge_goal(goal, lesson_, runs));
        limits_cores |= goal.has_term(
            [](const lesson::Term& term) { return term.figure == "cores" && term.run.version == "yours"; });
    }
    // A hint to use more cores would lead away from a goal that limits them.
    if (advice && !(limits_cores && advice->rule == "idle-cores")) {
        grading.advice = advice;
    }
    return grading;
}

lesson::Grading check_answer(const lesson::Lesson& lesson, const std::filesystem::path& file, const Limits& limits) {
    Answer answer = read_answer(lesson, file, true);
    ExamSettings settings{{why_no_sandbox().empty(), limits}, fresh_seed(), true};
    Exam exam(lesson, settings);
    if (!exam.flaw().empty()) {
        answer.notes.push_back("this check can be fooled, since the lesson can have no fresh inputs. " + exam.flaw());
        settings.seed = 0;
        exam = Exam(lesson, settings);
    }
    if (!exam.flaw().empty()) {
        throw InputError("this lesson's exercise cannot be checked. " + exam.flaw());
    }
    return exam.mark(answer);
}

} // namespace davsim::grade
