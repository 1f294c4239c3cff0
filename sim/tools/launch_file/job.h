// One launch from a launch file: its buffers and arguments on their way to the program, and its outputs back.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/base/descriptor.h"
#include "common/base/units.h"
#include "common/protocol/plan.h"
#include "common/results/finding.h"
#include "tools/launch_file/reference.h"
#include "tools/launch_file/tensor.h"

namespace davsim::launch_file {

/// As in davsim/language.h.
constexpr uint64_t system_workspace_bytes = 16 * MiB;

/// Starts empty, and stays open in the programs that davsim starts.
Descriptor shared_file();

/// A buffer as the last step to use it left it.
struct LeftValues {
    std::string bytes;
    std::vector<protocol::UndefinedBytes> undefined;
};
using SharedValues = std::map<uint64_t, LeftValues>; ///< By address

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

    /// Makes it step `index`: gives its own buffers addresses from `free_address` on, and offers its tensors.
    void become_step(const std::string& name, uint32_t index, uint64_t& free_address, OfferedTensors& offered);
    /// The steps that its tensors name.
    std::set<uint32_t> lenders() const;
    /// Takes the addresses that later steps borrow, and adds those that this one does.
    void lend(std::set<uint64_t>& borrowed_later);
    /// After `finish`: leaves in `shared` what later steps borrow, and gives up all other values.
    void pass_on(SharedValues& shared);

    std::vector<std::string> files_read() const;
    /// Without what it borrows.
    uint64_t own_bytes() const;
    void check_size(uint64_t device_bytes, uint64_t earlier_steps_bytes = 0) const;
    /// Refuses a `save` that cannot be written, or would replace one of the files that the run reads.
    void prepare_saves(const std::vector<std::string>& read) const;

    /// These give whether there was any to drop.
    bool drop_saves();
    bool drop_expectations();

    /// Makes its own values ready, bar those of more than `most_bytes`. An earlier step may run meanwhile.
    void make_values(uint64_t most_bytes);
    /// After `make_values`: adds what it borrows, calls the reference, and gives the program's arguments.
    std::vector<std::string> stage(const SharedValues& shared);

    struct Verdict {
        std::string text; ///< A line for each output that was compared or saved
        std::vector<results::Finding> findings;
    };
    /// After the program has ended well. An output that is partly unwritten gets a warning if it is saved, or if
    /// `minds_all`. A saved one gets an error if all outputs are mostly unwritten.
    Verdict finish(bool minds_all) const;

private:
    struct Placed {
        Tensor tensor;
        int32_t buffer = 0;
    };

    int32_t add_buffer(protocol::PlannedBuffer buffer);
    /// Once the inputs are staged.
    void ask_reference(const Reference& reference);
    void place(Tensor tensor, int32_t buffer);
    /// As the kernel left it. Throws InputError if it wrote a shape that cannot be.
    Layout final_layout(const Placed& placed) const;
    bool gave_no_result(const std::vector<protocol::UndefinedBytes>& undefined) const;
    Output read_output(const Tensor& tensor, int32_t buffer,
                       const std::vector<protocol::UndefinedBytes>& undefined) const;

    std::optional<Reference> reference_;
    std::string step_prefix_; ///< "norm.", or empty
    std::set<uint64_t> borrowed_;
    std::set<uint64_t> lent_;
    uint64_t most_staged_bytes_ = 0;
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
