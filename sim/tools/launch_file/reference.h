// A Python function that gives the expected outputs of a launch, whatever its parameters.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/launch_file/launch_file.h"

namespace davsim::launch_file {

class Reference {
public:
    /// Of a file that has the key `reference`.
    explicit Reference(const LaunchFile& file);

    struct Operand {
        std::string name;
        Layout layout;
        uint64_t offset = 0;      ///< Of an input, in its file
        bool is_optional = false; ///< An input that the kernel may change too
    };
    /// For each output, its values if the function gives them. Throws InputError if the function fails.
    std::vector<std::optional<Array>> call(int inputs_file, const std::vector<Operand>& inputs,
                                           const std::vector<Operand>& outputs) const;

    const std::filesystem::path& path() const { return path_; }

private:
    Node node_;
    std::filesystem::path path_;
    std::string function_ = "reference";
    std::map<std::string, std::string> values_; ///< Parameters, scalars and attributes, as Python's JSON
};

} // namespace davsim::launch_file
