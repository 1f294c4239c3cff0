// A launch file that names an operator, whose own host code chooses the launch.
#pragma once

#include <map>

#include "davsim/operator_call.h"
#include "tools/launch_file/job.h"

namespace davsim::launch_file {

class OperatorForm {
public:
    /// Refuses a name that the definition lacks, and a required input or attribute that the file lacks.
    OperatorForm(const LaunchFile& file, const operators::Definition& definition);

    const operators::Call& call() const { return call_; }
    Job bind(const operators::Plan& plan) const;

private:
    /// By port, a node for each tensor.
    using Ports = std::map<std::string, std::vector<const Node*>>;

    Ports read_ports(const char* key, const std::vector<operators::Port>& ports) const;
    size_t likely_combination() const;
    bool shape_is_computed(const std::string& output) const;
    void read_inputs();
    void read_outputs();
    void read_attributes();
    std::vector<Tensor> outputs_of(const operators::Argument& argument, const operators::Plan& plan) const;

    const LaunchFile& file_;
    const operators::Definition& definition_;
    Ports input_nodes_;
    Ports output_nodes_;
    std::map<std::string, std::vector<Tensor>> inputs_;
    operators::Call call_;
};

} // namespace davsim::launch_file
