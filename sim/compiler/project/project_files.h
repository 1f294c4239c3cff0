// Which file each `#include` of an operator means. Only the vendor's toolkit can run its build, so this follows the
// build as far as its CMake files can be read, and then searches the repository by name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/project/operator_project.h"
#include "compiler/project/repository.h"
#include "compiler/project/source_text.h"

namespace davsim::project {

class ProjectFiles {
public:
    enum class Side : uint8_t { Kernel, Host };

    /// For sources outside a project: no repository is searched.
    explicit ProjectFiles(std::vector<std::string> include_dirs);
    ProjectFiles(const Operator& op, Side side, std::vector<std::string> include_dirs);

    const SourceText& read(const std::filesystem::path& file);

    struct Closure {
        SourceTexts files;                ///< The source, then all of the project's that it includes
        std::vector<std::string> found;   ///< Names that the compiler would not find by itself
        std::vector<std::string> missing; ///< Names that are nowhere
    };
    Closure closure_of(const std::filesystem::path& source);

    /// Gives a build the headers that the closure found, and what to say of them and of those that it did not.
    void add_headers(const Closure& closure, compile::BuildOptions& options) const;

    const std::vector<OwnedFile>& repository();

    /// What to tell a user whose build lacks something that a library may have.
    std::string library_hint() const;

private:
    struct Choice {
        std::optional<std::filesystem::path> file;
        std::string reason; ///< For the file, or for there being none
    };

    /// Where the compiler finds a header by itself, if it does.
    std::optional<std::filesystem::path> on_include_path(const SourceText& from, const compile::Include& include) const;
    /// Empty if the compiler finds it among davsim's headers or the system's.
    std::optional<Choice> choose(const SourceText& from, const std::string& name);
    /// The nearest files of that owner that answer to the name.
    std::vector<std::filesystem::path> nearest(Owner owner, const SourceText& from, const std::string& name);

    Side side_ = Side::Kernel;
    std::filesystem::path own_dir_; ///< op_kernel/ or op_host/
    std::filesystem::path operator_dir_;
    CMakeOptions cmake_;
    std::vector<std::string> include_dirs_;
    std::map<std::filesystem::path, SourceText> texts_;
    std::map<std::string, std::optional<Choice>> choices_; ///< By name: as in a build, a name means one file
    std::optional<std::vector<OwnedFile>> repository_;
};

} // namespace davsim::project
