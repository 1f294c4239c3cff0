#pragma once

#include <optional>
#include <string>
#include <vector>

namespace davsim::cli {

struct LessonCommand {
    std::string name; ///< Or a lesson's folder. Empty to list them
    std::string chip; ///< Empty for the lesson's own
    std::vector<std::string> overrides;
    bool skips_sweeps = false;
    std::string json_file;
    std::string html_file;
    std::optional<std::string> copy_folder;
    std::optional<std::string> answer_file;
};

int lesson_command(const LessonCommand& command);

} // namespace davsim::cli
