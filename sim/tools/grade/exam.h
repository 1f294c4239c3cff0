// Grades answers by record and replay, so that nothing which an answer says or computes on the host counts.
//
//  1. The answer runs as under `davsim run`, on the inputs that everyone knows, and leaves a script of its calls.
//  2. davsim's own program repeats the script with the answer's kernels, on fresh inputs. This run gives the figures.
//  3. The lesson's own program makes those inputs again, and checks the bytes that the replay read back.
//
// Each of these has a sandbox to itself, and only the last has the seed.
#pragma once

#include "tools/grade/answers.h"
#include "tools/grade/sandbox.h"

namespace davsim::grade {

struct ExamSettings {
    Confinement confinement;
    uint64_t seed = 0; ///< With 0 the inputs are not fresh
    bool gives_hints = false;
};

/// A seed that nobody can know beforehand, and never 0.
uint64_t fresh_seed();

class Exam {
public:
    /// Runs the lesson's own programs. Throws InputError if they are wrong on their usual inputs.
    Exam(lesson::Lesson lesson, const ExamSettings& settings);

    /// Why fresh inputs do not work for this lesson. Unless it is empty, there is no marking.
    const std::string& flaw() const { return flaw_; }

    /// On the lesson's first chip, for which its goals are set. Any thread may call it.
    lesson::Grading mark(const Answer& answer) const;

private:
    struct Program {
        std::vector<File> sources;
        Binaries binaries;
    };
    /// One set of arguments that an answer must be right for.
    struct Case {
        lesson::Arguments arguments;
        uint64_t seed = 0;
        Key key{};
    };
    /// A run, with what its step gave.
    struct Sitting {
        lesson::Run run;
        std::string data;
    };

    Program own_program(const std::filesystem::path& source) const;
    std::string set_case(Case& one, const std::string& known_script) const;
    void measure(const char* name, const Program& program);

    Reply perform(Request request, const Program& program, const Case& one) const;
    Sitting run(const Program& program, const Case& one, uint64_t seed, bool wants_advice = false) const;
    lesson::Run replay(const Program& program, const Case& one, const std::string& script) const;

    lesson::Lesson lesson_;
    ExamSettings settings_;
    std::string chip_;
    std::vector<std::string> overrides_;
    std::vector<Case> cases_;             ///< The goals judge the first
    Program judge_;                       ///< The lesson's own, which checks the results
    std::vector<lesson::Run> yardsticks_; ///< The starter and the solution, if a goal names them
    std::string flaw_;
};

/// For `lesson --check`: in a sandbox if there is one, and on the usual inputs if the lesson can have no fresh ones.
lesson::Grading check_answer(const lesson::Lesson& lesson, const std::filesystem::path& file, const Limits& limits);

} // namespace davsim::grade
