// Launching a kernel by its name: through `aclrtlaunch_<name>.h`, which the vendor's build generates, or through
// aclrtBinaryGetFunction.
#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/compile/syntax.h"

namespace davsim::compile {

constexpr std::string_view launcher_prefix = "aclrtlaunch_";
/// A generated header is this and the kernel's name, since the signature is not known until all is preprocessed.
constexpr std::string_view launcher_marker = "__davsim_launcher";

class Launchers {
public:
    /// Notes the kernels that a source defines, and those that it launches by name.
    void survey(const TranslationUnit& unit);

    /// Empty if no source defines the kernel.
    std::string declaration(std::string_view kernel) const;
    /// What follows a kernel's stub on the host, on one line.
    std::string definitions(const KernelDeclaration& kernel) const;

private:
    /// By kernel, the launcher's parameters after the stream.
    std::map<std::string, std::string, std::less<>> parameters_;
    std::set<std::string, std::less<>> wanted_;
    bool uses_handles_ = false;
};

} // namespace davsim::compile
