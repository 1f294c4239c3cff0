// What both forms of a launch file share: parameters, paths and the settings of the build. See docs/launch-files.md.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/launch_file/array.h"
#include "tools/launch_file/node.h"

namespace davsim::launch_file {

bool is_launch_file(const std::filesystem::path& path);

/// Memory of an earlier step.
struct Borrowed {
    uint64_t address = 0;
    uint32_t step = 0; ///< The one that was named
};

/// A tensor that later steps can name.
struct Offered {
    Borrowed memory;
    Layout layout;
    bool shape_is_computed = false;
};
using OfferedTensors = std::map<std::string, Offered>; ///< By STEP.NAME

class LaunchFile {
public:
    /// `parameters` are NAME=VALUE, and stand in for those of the file.
    LaunchFile(Node root, const std::vector<std::string>& parameters, const OfferedTensors* offered = nullptr);

    const Node& root() const { return root_; }
    bool is_operator() const { return root_.find("operator") != nullptr; }

    /// A name that arithmetic may use from now on, unless a parameter has it.
    void define(const std::string& name, Number value) { numbers_.try_emplace(name, value); }

    Number number(const Node& node) const;
    /// One that the type holds.
    Number number(const Node& node, const ElementType& type) const;
    int64_t integer(const Node& node, int64_t lowest, int64_t highest) const;
    const ElementType& type(const Node& node) const;
    /// By its own name or a parameter's; otherwise null.
    const ElementType* type_named(const std::string& name) const;
    TensorShape shape(const Node& node) const;
    /// The one that the value of a `from` names.
    const Offered& earlier_tensor(const Node& node) const;
    /// A path that the file gives from its own directory, as seen from the caller's.
    std::filesystem::path path(const Node& node) const;
    /// For the compiler: arithmetic on parameters is worked out, a type gets its C++ name, and the rest is as typed.
    std::string cpp_text(const Node& node) const;

    /// NAME or NAME=VALUE
    std::vector<std::string> defines() const;
    /// The value of `key`, which is one path or a list of them.
    std::vector<std::string> paths(std::string_view key) const;

private:
    void read_parameters(const std::vector<std::string>& overrides);

    Node root_;
    std::filesystem::path dir_;
    const OfferedTensors* offered_; ///< Null unless it is a step
    std::map<std::string, Number> numbers_;
    std::map<std::string, const ElementType*> types_;
};

} // namespace davsim::launch_file
