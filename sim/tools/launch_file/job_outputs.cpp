// What becomes of a job's outputs: they are read back, compared and saved.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "common/base/file_ledger.h"
#include "common/base/files.h"
#include "tools/launch_file/job.h"

namespace davsim::launch_file {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code error;
    return fs::equivalent(a, b, error) || fs::weakly_canonical(a, error) == fs::weakly_canonical(b, error);
}

/// Short gaps do not count: they pad a row to whole blocks, or give each core's result a line of the cache to itself.
bool is_mostly_undefined(int32_t buffer, uint64_t bytes, const std::vector<protocol::UndefinedBytes>& undefined) {
    constexpr uint64_t cache_line_bytes = 64;
    uint64_t undefined_bytes = 0;
    for (const protocol::UndefinedBytes& range : undefined) {
        if (static_cast<int32_t>(range.buffer) == buffer && range.begin < bytes) {
            const uint64_t gap_bytes = std::min(range.end, bytes) - range.begin;
            undefined_bytes += gap_bytes >= std::min(cache_line_bytes, bytes) ? gap_bytes : 0;
        }
    }
    return 2 * undefined_bytes > bytes;
}

} // namespace

void Job::prepare_saves(const std::vector<std::string>& read) const {
    std::vector<const Placed*> saved;
    if (std::error_code error; !save_dir_.empty() && (fs::create_directories(save_dir_, error), error)) {
        throw PlacedError(save_place_,
                          fmt::format("cannot make the directory {}: {}", save_dir_.string(), error.message()));
    }
    for (const Placed& placed : tensors_) {
        const fs::path& path = placed.tensor.save;
        if (path.empty()) {
            continue;
        }
        const auto is_same = [&](const fs::path& other) { return same_file(path, other); };
        // An output in place is its input's buffer, so both may be saved as one file.
        const auto takes_file = [&](const Placed* other) {
            return other->buffer != placed.buffer && is_same(other->tensor.save);
        };
        if (const bool is_read = std::ranges::any_of(read, is_same);
            is_read || std::ranges::any_of(saved, takes_file)) {
            throw PlacedError(placed.tensor.place,
                              fmt::format("cannot save {} as {}: {}", placed.tensor.name, path.string(),
                                          is_read ? "it is an input of this run" : "another tensor is saved there"));
        }
        at_place(placed.tensor.place, [&] { check_writable(path); });
        if (std::ranges::none_of(saved, [&](const Placed* other) { return is_same(other->tensor.save); })) {
            at_place(placed.tensor.place, [&] { reserve_output(path); });
        }
        saved.push_back(&placed);
    }
}

Layout Job::final_layout(const Placed& placed) const {
    const Layout& room = placed.tensor.layout;
    const size_t position = std::ranges::find(shaped_outputs_, placed.buffer) - shaped_outputs_.begin();
    if (position == shaped_outputs_.size()) {
        return room;
    }
    std::array<int64_t, 9> words{};
    const uint64_t offset = plan.buffers[shapes_buffer_].slot + position * sizeof words;
    std::memcpy(words.data(), protocol::read_at(data_.number(), offset, sizeof words).data(), sizeof words);
    // Bit 31 of the rank only says that the words have 64 bits.
    const size_t rank = words[0] & INT32_MAX;
    Layout layout{room.type, {words.begin() + 1, words.begin() + std::min(1 + rank, words.size())}};
    if (rank >= words.size() || std::ranges::any_of(layout.shape, [](int64_t extent) { return extent < 0; }) ||
        layout.count() > room.count()) {
        throw InputError(fmt::format("the kernel gives {} the shape {}, which does not fit its {}", placed.tensor.name,
                                     shape_text(layout.shape), shape_text(room.shape)));
    }
    return layout;
}

Output Job::read_output(const Tensor& tensor, int32_t buffer,
                        const std::vector<protocol::UndefinedBytes>& undefined) const {
    const Layout& layout = tensor.layout;
    Output output{{layout, data_.number(), plan.buffers[buffer].slot}};
    const uint64_t count = layout.count();
    const uint64_t element_bits = layout.type->is_nibble() ? 4 : 8 * layout.type->bytes;
    for (const protocol::UndefinedBytes& range : undefined) {
        if (static_cast<int32_t>(range.buffer) == buffer && 8 * range.begin / element_bits < count) {
            output.undefined.resize(count);
            const auto first = output.undefined.begin();
            std::fill(first + 8 * range.begin / element_bits,
                      first + std::min(ceil_div(8 * range.end, element_bits), count), true);
        }
    }
    return output;
}

bool Job::drop_saves() {
    save_dir_.clear();
    return std::ranges::count_if(tensors_, [](Placed& one) { return !std::exchange(one.tensor.save, {}).empty(); }) > 0;
}

bool Job::drop_expectations() {
    const bool had_reference = std::exchange(reference_, {}).has_value();
    return std::ranges::count_if(tensors_,
                                 [](Placed& one) { return std::exchange(one.tensor.expected, {}).index() != 0; }) > 0 ||
           had_reference;
}

// A sparse output is no fault in itself. It comes with a count or a shape, or is an optional one beside the result.
bool Job::gave_no_result(const std::vector<protocol::UndefinedBytes>& undefined) const {
    return shaped_outputs_.empty() && std::ranges::all_of(tensors_, [&](const Placed& placed) {
               const uint64_t bytes = placed.tensor.layout.packed_bytes();
               return !placed.tensor.is_output || bytes == 0 || is_mostly_undefined(placed.buffer, bytes, undefined);
           });
}

Job::Verdict Job::finish(bool minds_all) const {
    std::vector<protocol::UndefinedBytes> undefined;
    protocol::load(messages_.number(), undefined);
    const bool has_no_result = gave_no_result(undefined);
    Verdict verdict;
    for (const Placed& placed : tensors_) {
        Tensor tensor = placed.tensor;
        tensor.name = step_prefix_ + tensor.name;
        const bool is_saved = !tensor.save.empty();
        if (!tensor.has_expected() && !is_saved && !(minds_all && tensor.is_output)) {
            continue;
        }
        results::Finding finding{.kind = Fault::Mismatch, .locations = {{tensor.place}}};
        try {
            tensor.layout = final_layout(placed);
        } catch (const InputError& error) {
            verdict.findings.push_back({Fault::OutOfBounds, Severity::Error, error.what(), "", finding.locations});
            continue;
        }
        const Output output = read_output(tensor, placed.buffer, undefined);
        const uint64_t count = tensor.layout.count();
        if (tensor.has_expected() && tensor.expected_shape &&
            !same_elements(*tensor.expected_shape, tensor.layout.shape)) {
            finding.message = fmt::format("the kernel gives {} the shape {}, but {} is expected", tensor.name,
                                          shape_text(tensor.layout.shape), shape_text(*tensor.expected_shape));
        } else if (tensor.has_expected()) {
            tensor.use(tensor.expected, [&](const ArrayView& expected) {
                finding.message = differences(tensor.name, output, expected, tensor.tolerance);
            });
            verdict.text +=
                fmt::format("{} {}: {} values\n", finding.message.empty() ? "PASS" : "FAIL", tensor.name, count);
        } else if (!output.undefined.empty()) {
            const auto first = std::find(output.undefined.begin(), output.undefined.end(), true);
            finding.kind = Fault::Uninitialized;
            finding.severity = is_saved && has_no_result ? Severity::Error : Severity::Warning;
            finding.message =
                fmt::format("the kernel never wrote {} of the {} elements of {}, or wrote undefined "
                            "bytes; the first is {}",
                            std::count(first, output.undefined.end(), true), count, tensor.name,
                            element_name(tensor.name, tensor.layout.shape, first - output.undefined.begin()));
            finding.fix = "check the blocks and the tiling, or give the tensor initial values, such as fill: 0";
        }
        if (!finding.message.empty()) {
            verdict.findings.push_back(std::move(finding));
        }
        if (is_saved) {
            write_data_file(tensor.save, output.values);
            verdict.text +=
                fmt::format("Saved {}, {}, as {}\n", tensor.name, tensor.layout.text(), tensor.save.string());
        }
    }
    return verdict;
}

} // namespace davsim::launch_file
