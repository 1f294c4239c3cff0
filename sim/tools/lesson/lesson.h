// A lesson as its lesson.yaml describes it. See docs/writing-lessons.md.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/lesson/claim.h"
#include "tools/lesson/figure.h"

namespace davsim::lesson {

/// A program's NAME=NUMBER arguments.
using Arguments = std::map<std::string, std::string>;

/// As the program gets them: "tile=256".
std::vector<std::string> words_of(const Arguments& arguments);

struct Version {
    std::string name;
    std::string change; ///< From the version before
    std::filesystem::path file;
    Arguments arguments;
    std::string advice; ///< The rule that should come first, if any leads to the next version
};

struct Sweep {
    std::string name;
    std::string title;
    std::string hardware_key; ///< If empty, the sweep varies the argument `name`
    std::vector<std::string> values;
    std::vector<std::string> versions;
    Arguments arguments;
    std::vector<std::string> figures;
};

struct Exercise {
    std::filesystem::path starter;
    std::filesystem::path solution;           ///< Empty in a lesson that was handed out without it
    std::vector<std::filesystem::path> files; ///< What those two include
    Arguments arguments;
    std::vector<Arguments> cases; ///< Runs that need only be right
    std::vector<Claim> goals;

    /// Whether a goal uses a figure of "starter", "solution" or "yours".
    bool goals_name(const std::string& run) const;
};

struct Lesson {
    std::string name;
    std::filesystem::path folder;
    std::string title;
    std::string summary;
    int order = 0;
    std::vector<std::string> chips;     ///< The first is the default
    std::vector<std::string> overrides; ///< KEY=VALUE, for that chip unless the user names one
    std::string headline;               ///< The figure that speed-ups compare
    std::vector<Version> versions;
    std::vector<Figure> figures; ///< The common ones and its own
    std::vector<std::string> columns;
    std::vector<Sweep> sweeps;
    std::vector<Claim> claims;
    Exercise exercise;

    /// What `davsim lesson` takes for it: the name if it is installed, and otherwise the folder.
    std::string address() const;
    /// The name must be among `figures`.
    const Figure& figure(const std::string& name) const;
};

/// The lessons that come with davsim, in the course's order.
std::vector<Lesson> installed_lessons();

/// An installed lesson by its name, or any by its folder. Throws an InputError with file and line.
Lesson load_lesson(const std::string& name_or_folder);

} // namespace davsim::lesson
