// A job's buffers lie one after another in a file in memory, each at its `slot`, and its plan lies in another. The
// program inherits both, and leaves its outputs in the same slots.
#include "tools/launch_file/job.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sys/mman.h>

#include "common/base/units.h"

namespace davsim::launch_file {

Descriptor shared_file() {
    Descriptor file(::memfd_create("davsim", 0));
    if (!file) {
        throw std::system_error(errno, std::generic_category(), "memfd_create");
    }
    return file;
}

Job::Job(const LaunchFile& file) {
    plan.launch_file = file.root().place.file;
    plan.line = file.root()[file.is_operator() ? "operator" : "blocks"].place.line;
    if (const Node* save = file.root().find("save")) {
        save_dir_ = file.path(*save);
        save_place_ = save->place;
    }
    if (file.root().find("reference") != nullptr) {
        reference_.emplace(file);
    }
}

int32_t Job::add_buffer(protocol::PlannedBuffer buffer) {
    buffer.slot = data_bytes_;
    data_bytes_ += buffer.bytes;
    plan.buffers.push_back(std::move(buffer));
    return static_cast<int32_t>(plan.buffers.size() - 1);
}

void Job::place(Tensor tensor, int32_t buffer) {
    if (tensor.is_output && tensor.save.empty() && !save_dir_.empty()) {
        tensor.save = save_dir_ / (tensor.name + ".npy");
    }
    plan.buffers[buffer].downloads |= tensor.is_output;
    tensors_.push_back({std::move(tensor), buffer});
}

int32_t Job::add_tensor(Tensor tensor) {
    const uint64_t address = tensor.borrowed() ? tensor.borrowed()->address : 0;
    const bool is_new = address == 0 || borrowed_.insert(address).second;
    const auto buffer = static_cast<int32_t>(
        is_new ? add_buffer({.bytes = tensor.layout.packed_bytes(),
                             .line = tensor.place.line,
                             .uploads = tensor.has_initial(),
                             .address = address})
               : std::ranges::find(plan.buffers, address, &protocol::PlannedBuffer::address) - plan.buffers.begin());
    place(std::move(tensor), buffer);
    return buffer;
}

void Job::add_in_place(Tensor output, int32_t buffer) {
    if (output.has_initial() || output.layout.packed_bytes() != plan.buffers[buffer].bytes) {
        throw PlacedError(output.place, fmt::format("the output {} is the memory of the input with its name, so it has "
                                                    "that input's size and initial values",
                                                    output.name));
    }
    place(std::move(output), buffer);
}

int32_t Job::add_list(std::vector<Tensor> tensors, uint32_t line) {
    std::vector<uint64_t> words(1);
    std::vector<uint32_t> pointees;
    for (Tensor& tensor : tensors) {
        const TensorShape& shape = tensor.layout.shape;
        words.push_back(shape.size() | uint64_t{pointees.size()} << 32U);
        words.insert(words.end(), shape.begin(), shape.end());
        words.resize(words.size() + (shape.empty() ? 1 : 0));
        pointees.push_back(add_tensor(std::move(tensor)));
    }
    words[0] = words.size() * sizeof(uint64_t);
    words.resize(words.size() + pointees.size());
    const int32_t buffer =
        add_bytes({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)}, line);
    plan.buffers[buffer].pointees = pointees;
    return buffer;
}

int32_t Job::add_bytes(std::string bytes, uint32_t line) {
    const int32_t buffer = add_buffer({.bytes = bytes.size(), .line = line, .uploads = true});
    constants_.emplace_back(buffer, std::move(bytes));
    return buffer;
}

int32_t Job::add_scratch(uint64_t bytes, bool zeroes, uint32_t line) {
    return add_buffer({.bytes = bytes, .line = line, .zeroes = zeroes});
}

int32_t Job::add_shapes(std::vector<int32_t> outputs, uint64_t bytes, uint32_t line) {
    shaped_outputs_ = std::move(outputs);
    shapes_buffer_ = add_buffer({.bytes = bytes, .line = line, .zeroes = true, .downloads = true});
    return shapes_buffer_;
}

void Job::become_step(const std::string& name, uint32_t index, uint64_t& free_address, OfferedTensors& offered) {
    // As the runtime would place them: on huge pages, with a margin on each side.
    constexpr uint64_t page_bytes = 2 * MiB;
    for (protocol::PlannedBuffer& buffer : plan.buffers) {
        if (buffer.address == 0) {
            buffer.address = free_address + page_bytes;
            free_address = round_up(buffer.address + buffer.bytes, page_bytes) + page_bytes;
        }
    }
    step_prefix_ = name + '.';
    for (const auto& [tensor, buffer] : tensors_) {
        offered[step_prefix_ + tensor.name] = {
            {plan.buffers[buffer].address, index}, tensor.layout, std::ranges::count(shaped_outputs_, buffer) != 0};
    }
}

std::set<uint32_t> Job::lenders() const {
    std::set<uint32_t> steps;
    for (const Placed& placed : tensors_) {
        if (const Borrowed* memory = placed.tensor.borrowed()) {
            steps.insert(memory->step);
        }
    }
    return steps;
}

void Job::lend(std::set<uint64_t>& borrowed_later) {
    for (protocol::PlannedBuffer& buffer : plan.buffers) {
        if (borrowed_later.contains(buffer.address)) {
            lent_.insert(buffer.address);
            buffer.downloads = true;
        }
    }
    borrowed_later.insert(borrowed_.begin(), borrowed_.end());
}

void Job::pass_on(SharedValues& shared) {
    std::vector<protocol::UndefinedBytes> undefined;
    protocol::load(messages_.number(), undefined);
    for (uint32_t index = 0; index < plan.buffers.size(); ++index) {
        const protocol::PlannedBuffer& buffer = plan.buffers[index];
        shared.erase(buffer.address);
        if (lent_.contains(buffer.address) && buffer.bytes <= most_staged_bytes_) {
            LeftValues& left = shared[buffer.address];
            left.bytes = protocol::read_at(data_.number(), buffer.slot, buffer.bytes);
            std::ranges::copy_if(undefined, std::back_inserter(left.undefined),
                                 [&](const protocol::UndefinedBytes& range) { return range.buffer == index; });
        }
    }
    messages_.close();
    data_.close();
}

uint64_t Job::own_bytes() const {
    uint64_t bytes = 0;
    for (const protocol::PlannedBuffer& buffer : plan.buffers) {
        bytes += borrowed_.contains(buffer.address) ? 0 : buffer.bytes;
    }
    return bytes;
}

std::vector<std::string> Job::files_read() const {
    std::vector<std::string> files{plan.launch_file};
    if (reference_) {
        files.push_back(reference_->path());
    }
    for (const Placed& placed : tensors_) {
        for (const Values* values : {&placed.tensor.initial, &placed.tensor.expected}) {
            if (const auto* file = std::get_if<DataFile>(values)) {
                files.push_back(file->path());
            }
        }
    }
    return files;
}

void Job::check_size(uint64_t device_bytes, uint64_t earlier_steps_bytes) const {
    if (const uint64_t bytes = earlier_steps_bytes + own_bytes(); bytes > device_bytes) {
        const uint32_t line = std::ranges::max_element(plan.buffers, {}, &protocol::PlannedBuffer::bytes)->line;
        throw PlacedError({plan.launch_file, line},
                          fmt::format("the arguments take {}, and the chip has {} of global memory (dram.size)",
                                      format_bytes(bytes), format_bytes(device_bytes)));
    }
}

void Job::make_values(uint64_t most_bytes) {
    most_staged_bytes_ = most_bytes;
    uint64_t needed_bytes = 0;
    for (const protocol::PlannedBuffer& buffer : plan.buffers) {
        // Here, and again on the device.
        needed_bytes += (buffer.uploads || buffer.downloads) && buffer.bytes <= most_bytes ? 2 * buffer.bytes : 0;
    }
    if (const auto memory_bytes = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
        needed_bytes > memory_bytes) {
        throw PlacedError({plan.launch_file}, fmt::format("the tensors need {} of this machine's {} of memory. With "
                                                          "--timing-only large ones take none",
                                                          format_bytes(needed_bytes), format_bytes(memory_bytes)));
    }
    messages_ = shared_file();
    data_ = shared_file();
    if (::ftruncate(data_.number(), static_cast<off_t>(data_bytes_)) != 0) {
        throw std::system_error(errno, std::generic_category(), "ftruncate");
    }
    for (const auto& [buffer, bytes] : constants_) {
        protocol::write_at(data_.number(), plan.buffers[buffer].slot, bytes);
    }
    for (const Placed& placed : tensors_) {
        const Tensor& tensor = placed.tensor;
        if (tensor.has_initial() && !tensor.borrowed() && tensor.layout.packed_bytes() <= most_bytes) {
            tensor.use(tensor.initial, [&](const ArrayView& values) {
                std::string room;
                protocol::write_at(data_.number(), plan.buffers[placed.buffer].slot, values.packed(room));
            });
        }
    }
}

std::vector<std::string> Job::stage(const SharedValues& shared) {
    plan.undefined.clear();
    for (uint32_t index = 0; index < plan.buffers.size(); ++index) {
        if (const auto left = shared.find(plan.buffers[index].address); left != shared.end()) {
            protocol::write_at(data_.number(), plan.buffers[index].slot, left->second.bytes);
            for (const protocol::UndefinedBytes& range : left->second.undefined) {
                plan.undefined.push_back({index, range.begin, range.end});
            }
        }
    }
    if (reference_) {
        ask_reference(*reference_);
    }
    protocol::store(messages_.number(), plan);
    return {std::string(protocol::launch_command), std::to_string(messages_.number()), std::to_string(data_.number())};
}

void Job::ask_reference(const Reference& reference) {
    std::vector<Reference::Operand> inputs;
    std::vector<Reference::Operand> outputs;
    std::vector<Placed*> open;
    for (Placed& placed : tensors_) {
        const auto& [tensor, buffer] = placed;
        if (tensor.has_initial()) {
            inputs.push_back({tensor.name, tensor.layout, plan.buffers[buffer].slot});
        }
        const auto is_its_output = [&](const Placed& other) {
            return other.tensor.is_output && other.tensor.name == placed.tensor.name;
        };
        if (!tensor.has_expected() && (tensor.is_output || std::ranges::none_of(tensors_, is_its_output))) {
            outputs.push_back({tensor.name, tensor.layout, 0, !tensor.is_output});
            open.push_back(&placed);
        }
    }
    std::vector<std::optional<Array>> values = reference.call(data_.number(), inputs, outputs);
    for (size_t index = 0; index < open.size(); ++index) {
        if (std::optional<Array>& given = values[index]) {
            auto& [tensor, buffer] = *open[index];
            tensor.expected = std::make_shared<const Array>(std::move(*given));
            tensor.expected_shape = tensor.layout.shape;
            plan.buffers[buffer].downloads = true;
        }
    }
}

} // namespace davsim::launch_file
