// Which sources may define a symbol that the linker lacks. The linker has the last word, so a wrong guess costs only
// time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/project/source_text.h"

namespace davsim::project {

class DefinedName {
public:
    /// As the linker writes it: "tools::Splitter::Run(int) const", "vtable for tools::Splitter".
    explicit DefinedName(std::string_view symbol);

    /// A quick test on a file's bytes.
    bool may_be_in(std::string_view text) const;
    /// Whether the file has every part of the name.
    bool is_named_in(const SourceText& file) const;
    bool is_defined_in(const SourceText& file) const;

private:
    std::vector<std::string> parts_; ///< Its namespaces and classes, and then its own name
    bool is_class_ = false;          ///< A vtable or a type's description, which come with a member's definition
    bool is_function_ = false;
};

} // namespace davsim::project
