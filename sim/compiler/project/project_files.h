// The files of an operator's repository. Its CMake files say which go together, but only the vendor's toolkit can run
// those, so a header is found by its name and a source by what it registers.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/project/source_text.h"

namespace davsim::project {

bool is_source_file(const std::filesystem::path& file);

/// In the file ledger, this name in a directory stands for the list that `code_files_in` gives.
constexpr std::string_view code_files_name = "**";

/// The sources and headers below `dir`, sorted, without those of tests, examples and builds.
std::vector<std::filesystem::path> code_files_in(const std::filesystem::path& dir);

class ProjectFiles {
public:
    enum class Side : uint8_t { Kernel, Host };

    /// `own_dir` is the operator's op_kernel/ or op_host/. If it is empty, no repository is searched.
    ProjectFiles(Side side, std::filesystem::path own_dir, std::vector<std::string> include_dirs);

    const SourceText& read(const std::filesystem::path& file);

    struct Closure {
        SourceTexts files; ///< The source, then all of the project's that it includes
        /// Those that the compiler would not find, as BuildOptions takes them.
        std::map<std::string, std::filesystem::path> headers;
        std::vector<std::string> missing; ///< Names that are nowhere
    };
    Closure closure_of(const std::filesystem::path& source);

    /// Every source and header. Shared ones come before those of other operators, and near ones before far ones.
    const std::vector<std::filesystem::path>& repository();

private:
    /// Where the compiler finds a header by itself, if it does.
    std::optional<std::filesystem::path> on_include_path(const SourceText& from, const compile::Include& include) const;
    std::optional<std::filesystem::path> elsewhere(const SourceText& from, std::string_view name);

    Side side_;
    std::filesystem::path own_dir_;
    std::vector<std::string> include_dirs_;
    std::map<std::filesystem::path, SourceText> texts_;
    std::optional<std::vector<std::filesystem::path>> repository_;
};

} // namespace davsim::project
