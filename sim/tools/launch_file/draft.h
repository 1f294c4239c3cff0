// The text of a new launch file, with comments, and guesses for what a source cannot say.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/protocol/plan.h"
#include "davsim/operator_call.h"

namespace davsim::launch_file {

/// What the command line gave, which the launch file keeps. Paths are from the launch file's directory.
struct DraftSettings {
    std::string path; ///< The kernel's source, or the operator's directory
    std::vector<std::string> defines;
    std::vector<std::string> include_dirs;
};

struct KernelDraft {
    protocol::Signature signature;
    std::vector<std::string> template_arguments;
    std::string tiling_key; ///< Empty if the kernel tests none
    bool has_threads = false;
    /// The C++ type that the source casts each GM_ADDR to. The one under "" serves the rest.
    std::map<std::string, std::string> element_types;
};

std::string kernel_draft(const DraftSettings& settings, const KernelDraft& kernel);
std::string operator_draft(const DraftSettings& settings, const operators::Definition& definition);

/// A value for a number of this name that is likely to let a kernel run.
std::string guess_for(const std::string& name);

/// As a scalar of YAML.
std::string yaml_text(std::string_view text);

} // namespace davsim::launch_file
