// One launch from a launch file: its buffers and arguments on their way to the program, and its outputs back.
#pragma once

#include <string>
#include <vector>

#include "common/base/descriptor.h"
#include "common/base/units.h"
#include "common/protocol/plan.h"
#include "common/results/finding.h"
#include "tools/launch_file/tensor.h"

namespace davsim::launch_file {

/// As in davsim/language.h.
constexpr uint64_t system_workspace_bytes = 16 * MiB;

/// Starts empty, and stays open in the programs that davsim starts.
Descriptor shared_file();

class Job {
public:
    explicit Job(const LaunchFile& file);

    protocol::LaunchPlan plan;
    /// To say if the run fails: what the file left to defaults.
    std::vector<std::string> suspicions;

    // Each of these gives the buffer's index.
    int32_t add_tensor(Tensor tensor);
    /// As ascendc/tensor_list.h describes.
    int32_t add_list(std::vector<Tensor> tensors, uint32_t line);
    int32_t add_bytes(std::string bytes, uint32_t line);
    int32_t add_scratch(uint64_t bytes, bool zeroes, uint32_t line);
    /// An output that is the memory of an earlier tensor.
    void add_in_place(Tensor output, int32_t buffer);
    /// Where the kernel writes the shapes of these outputs, each as a rank and eight extents.
    int32_t add_shapes(std::vector<int32_t> outputs, uint64_t bytes, uint32_t line);

    std::vector<std::string> files_read() const;
    void check_size(uint64_t device_bytes) const;
    /// Refuses a `save` that cannot be written, or would replace one of the files that the run reads.
    void prepare_saves(const std::vector<std::string>& read) const;

    /// These say whether there was any.
    bool drop_saves();
    bool drop_expectations();

    /// Makes the values ready, bar those of more than `most_bytes`, and gives the program's arguments.
    std::vector<std::string> stage(uint64_t most_bytes);

    struct Verdict {
        std::string text; ///< A line for each output that was compared or saved
        std::vector<results::Finding> findings;
    };
    /// After the program has ended well.
    Verdict finish() const;

private:
    struct Placed {
        Tensor tensor;
        int32_t buffer = 0;
    };

    int32_t add_buffer(protocol::PlannedBuffer buffer);
    void place(Tensor tensor, int32_t buffer);
    /// As the kernel left it. Throws InputError if it wrote a shape that cannot be.
    Layout final_layout(const Placed& placed) const;
    Output read_output(const Tensor& tensor, int32_t buffer,
                       const std::vector<protocol::UndefinedBytes>& undefined) const;

    std::filesystem::path save_dir_;
    SourceLocation save_place_;
    std::vector<Placed> tensors_;
    std::vector<std::pair<int32_t, std::string>> constants_;
    std::vector<int32_t> shaped_outputs_;
    int32_t shapes_buffer_ = -1;
    uint64_t data_bytes_ = 0;
    Descriptor messages_;
    Descriptor data_;
};

} // namespace davsim::launch_file
