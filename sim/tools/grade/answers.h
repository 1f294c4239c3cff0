// The files that students hand in.
#pragma once

#include "tools/grade/step.h"
#include "tools/lesson/exercise.h"

namespace davsim::grade {

struct HandedIn {
    std::vector<std::filesystem::path> answers; ///< In the order of the paths, and by name within a folder
    std::vector<std::filesystem::path> unread;  ///< No sources, and no known litter: archives, say
};

/// The files among the paths, and the sources anywhere below the folders. Throws InputError for a path that is missing.
HandedIn find_answers(const lesson::Lesson& lesson, const std::vector<std::string>& paths);

/// Whether no other answer lies beside it, so that a header there is its own.
bool has_own_folder(const lesson::Lesson& lesson, const std::filesystem::path& answer);

struct Answer {
    std::vector<File> sources; ///< Its own first, and then the headers
    std::vector<std::string> notes;
};

/// With the lesson's headers, and if `with_own_headers` those beside it that it includes. Throws InputError.
Answer read_answer(const lesson::Lesson& lesson, const std::filesystem::path& file, bool with_own_headers);

} // namespace davsim::grade
