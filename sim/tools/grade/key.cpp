// Moves an answer's script to fresh inputs, by matching bytes. The lesson's own program is recorded twice, on the known
// inputs and on fresh ones, and its uploads are paired in order. Wherever the answer uploads the bytes of a known
// input, they are replaced with the fresh partner. After the replay, the last copies to the host are the answer's
// results.
//
// Most exercises time only kernels, so there a copy is free, and the rules here keep copies from doing a kernel's work.
#include "tools/grade/key.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::grade {
namespace {

using enum isa::HostOpcode;
using protocol::Script;
using protocol::ScriptStep;

/// A shorter upload could be like a piece of an input by chance.
constexpr size_t least_piece_bytes = 32;
/// Of one input: the starter's upload, and one more to a place of the answer's choice. With more, free copies could
/// repeat the data or pad them.
constexpr size_t most_free_uploads = 2;

isa::ByteRange range_of(const ScriptStep& copy) {
    return {static_cast<int64_t>(copy.event.address), static_cast<int64_t>(copy.event.address + copy.data.size())};
}

/// Pairs the first input of `known` with the first of `fresh`, the second with the second, and so on.
void add_inputs(Key& key, const Script& known, const Script& fresh, bool (*is_input)(const ScriptStep&)) {
    auto other = fresh.begin();
    for (const ScriptStep& step : known) {
        other = std::find_if(other, fresh.end(), is_input);
        if (is_input(step) && other != fresh.end()) {
            if (other->data.size() == step.data.size()) {
                key.inputs.push_back({step.data, other->data});
            }
            ++other;
        }
    }
}

/// The steps up to the last call of `host::compare`. Later ones cannot bear on the verdict.
std::span<const ScriptStep> checked_part(const Script& script) {
    const auto last =
        std::ranges::find(script.rbegin(), script.rend(), ScriptStep::Kind::Comparison, &ScriptStep::kind);
    return {script.begin(), last.base()};
}

bool uploads_fresh_input(const ScriptStep& step, const Key& key) {
    return step.is(CopyToDevice) && std::ranges::any_of(key.inputs, [&](const Input& input) {
               return input.fresh == step.data && input.fresh != input.known;
           });
}

/// Where several known inputs have the same bytes, the least used is taken; `uses` counts the uploads of each. If
/// copies are timed, an upload may also be a piece of an input.
void make_fresh(std::string& upload, const Key& key, std::vector<size_t>& uses) {
    std::optional<size_t> same;
    for (size_t i = 0; i < key.inputs.size(); ++i) {
        if (key.inputs[i].known == upload && (!same || uses[i] < uses[*same])) {
            same = i;
        }
    }
    if (same) {
        if (++uses[*same] > most_free_uploads && !key.copies_are_timed && upload != key.inputs[*same].fresh) {
            throw InputError("the host uploads an input again and again, which this exercise does not time: let a "
                             "kernel repeat the data");
        }
        upload = key.inputs[*same].fresh;
    } else if (key.copies_are_timed && upload.size() >= least_piece_bytes) {
        for (const auto& [known, fresh] : key.inputs) {
            if (const void* piece = ::memmem(known.data(), known.size(), upload.data(), upload.size())) {
                upload = fresh.substr(static_cast<const char*>(piece) - known.data(), upload.size());
                return;
            }
        }
    }
}

/// Whether the last of these steps reads back a byte of an input that no kernel has written since its upload.
bool returns_input(std::span<const ScriptStep> steps, const Key& key) {
    const isa::ByteRange result = range_of(steps.back());
    std::vector<bool> is_input(steps.back().data.size());
    const auto mark = [&](isa::ByteRange range, bool value) {
        if (range.overlaps(result) && range.begin < range.end) {
            std::fill(is_input.begin() + (std::max(range.begin, result.begin) - result.begin),
                      is_input.begin() + (std::min(range.end, result.end) - result.begin), value);
        }
    };
    for (const ScriptStep& step : steps) {
        if (uploads_fresh_input(step, key)) {
            mark(range_of(step), true);
        }
        for (const isa::ByteRange& range : step.written) {
            mark(range, false);
        }
    }
    return std::find(is_input.begin(), is_input.end(), true) != is_input.end();
}

std::string listed_sizes(const std::vector<uint64_t>& sizes) {
    std::vector<std::string> words;
    std::ranges::transform(sizes, std::back_inserter(words), [](uint64_t bytes) { return format_count(bytes) + " B"; });
    return words.empty() ? "nothing" : join(words, ", then ");
}

} // namespace

bool Key::has_fresh_inputs() const {
    return std::ranges::any_of(inputs, [](const Input& input) { return input.known != input.fresh; });
}

Key key_of(const Script& known, const Script& fresh, bool copies_are_timed) {
    Key key{.copies_are_timed = copies_are_timed};
    add_inputs(key, known, fresh, [](const ScriptStep& step) { return step.is(CopyToDevice); });
    if (copies_are_timed) {
        // An answer may send the data in the form in which it was made, where that is smaller.
        add_inputs(key, known, fresh, [](const ScriptStep& step) { return step.kind == ScriptStep::Kind::Random; });
    }
    for (const ScriptStep& step : checked_part(fresh)) {
        key.copies_on_device |= step.is(CopyOnDevice);
        if (step.is(CopyToHost)) {
            key.result_bytes.push_back(step.data.size());
            key.works_in_place |= std::ranges::any_of(fresh, [&](const ScriptStep& other) {
                return range_of(other).overlaps(range_of(step)) && uploads_fresh_input(other, key);
            });
        }
    }
    return key;
}

Script with_fresh_inputs(Script script, const Key& key) {
    std::erase_if(script, [](const ScriptStep& step) { return step.kind == ScriptStep::Kind::Random; });
    std::vector<size_t> uses(key.inputs.size());
    for (ScriptStep& step : script) {
        if (step.is(CopyToDevice)) {
            make_fresh(step.data, key, uses);
        } else if (step.is(CopyOnDevice) && !key.copies_are_timed && !key.copies_on_device) {
            throw InputError("the host copies from device memory to device memory, which this exercise does not time: "
                             "let a kernel move the data");
        }
    }
    return script;
}

std::string results_of(const Script& script, const Key& key) {
    if (std::ranges::count(script, ScriptStep::Kind::Launch, &ScriptStep::kind) == 0) {
        throw InputError("the program launched no kernel");
    }
    // It walks back until it has enough bytes. Earlier copies are the student's own, as for debugging.
    const uint64_t wanted_bytes = std::reduce(key.result_bytes.begin(), key.result_bytes.end());
    std::vector<const ScriptStep*> copies;
    std::vector<uint64_t> sizes;
    uint64_t bytes = 0;
    for (auto steps = checked_part(script); !steps.empty() && bytes < wanted_bytes;
         steps = steps.first(steps.size() - 1)) {
        if (!steps.back().is(CopyToHost)) {
            continue;
        }
        if (!key.copies_are_timed && !key.works_in_place && returns_input(steps, key)) {
            throw InputError("the program reads back an input as its result: no kernel wrote those bytes");
        }
        copies.push_back(&steps.back());
        sizes.push_back(steps.back().data.size());
        bytes += sizes.back();
    }
    std::ranges::reverse(copies);
    std::ranges::reverse(sizes);
    if (key.copies_are_timed ? bytes != wanted_bytes : sizes != key.result_bytes) {
        throw InputError(fmt::format("the program reads back {} for its check, and the exercise's result is {}. Keep "
                                     "the sizes and the check of the starter's main",
                                     listed_sizes(sizes), listed_sizes(key.result_bytes)));
    }
    std::string results;
    for (const ScriptStep* copy : copies) {
        results += copy->data;
    }
    return results;
}

} // namespace davsim::grade
