#include "runtime/execute/host/script_tap.h"

#include <cstdlib>

#include <fcntl.h>

#include "common/base/files.h"
#include "davsim/script.h"

namespace davsim::execute {

ScriptTap::ScriptTap() {
    if (const char* file = std::getenv(protocol::script_variable)) {
        file_ = Descriptor(::open(file, O_WRONLY | O_APPEND | O_CLOEXEC));
    }
    if (const char* file = std::getenv(protocol::results_variable)) {
        results_ = read_file(file);
    }
}

void ScriptTap::note(const protocol::ScriptStep& step) const {
    const std::string bytes = is_noting() ? protocol::bytes_of_step(step) : "";
    // Whoever reads the script finds out if it was cut short.
    for (std::string_view rest = bytes; !rest.empty();) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.number(), rest.data(), rest.size()));
        rest.remove_prefix(written > 0 ? written : rest.size());
    }
}

void ScriptTap::note_call(const isa::HostEvent& event) {
    call_.event = event;
    note(std::exchange(call_, {}));
}

void ScriptTap::note_writes(const std::vector<UsedBytes>& used) const {
    if (!is_noting()) {
        return;
    }
    protocol::ScriptStep step{protocol::ScriptStep::Kind::Writes};
    for (const auto& [use, range] : used) {
        if (use != ByteUse::Read) {
            step.written.push_back(range);
        }
    }
    note(step);
}

void ScriptTap::keep(std::span<const char> bytes, uint64_t pinned_address) {
    if (is_noting()) {
        call_.data.assign(bytes.data(), bytes.size());
        call_.pinned_address = pinned_address;
    }
}

void ScriptTap::uploaded(std::span<char> bytes, uint64_t pinned_address) {
    std::exchange(next_upload, {}).copy(bytes.data(), bytes.size());
    keep(bytes, pinned_address);
}

void ScriptTap::downloaded(std::span<char> bytes, uint64_t pinned_address) {
    if (results_) {
        results_taken_ += results_->copy(bytes.data(), bytes.size(), results_taken_);
    }
    keep(bytes, pinned_address);
}

// Never destroyed: the user's static destructors may still free device memory.
ScriptTap& script_tap() {
    static auto* const tap = new ScriptTap;
    return *tap;
}

} // namespace davsim::execute

namespace davsim {

uint64_t seed_of_run() {
    const char* digits = std::getenv(protocol::seed_variable);
    return digits != nullptr ? std::strtoull(digits, nullptr, 10) : 0;
}

void note_random_values(const void* data, uint64_t bytes) {
    if (const execute::ScriptTap& tap = execute::script_tap(); tap.is_noting()) {
        tap.note({.kind = protocol::ScriptStep::Kind::Random, .data = {static_cast<const char*>(data), bytes}});
    }
}

void note_comparison() { execute::script_tap().note({protocol::ScriptStep::Kind::Comparison}); }

} // namespace davsim
