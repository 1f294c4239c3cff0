// Where a grader taps the host's calls: it has them written to a script, or gives copies other bytes. Without the
// variables of protocol/host_script.h this does nothing.
#pragma once

#include <optional>
#include <span>

#include "common/base/descriptor.h"
#include "common/protocol/host_script.h"
#include "runtime/execute/host/stream_order.h"

namespace davsim::execute {

class ScriptTap {
public:
    ScriptTap();

    bool is_noting() const { return static_cast<bool>(file_); }
    /// The program only judges the results of another, so no kernel runs and no time is known.
    bool is_judging() const { return results_.has_value(); }

    void note(const protocol::ScriptStep& step) const;
    /// With the data of the copy or fill that came just before.
    void note_call(const isa::HostEvent& event);
    void note_writes(const std::vector<UsedBytes>& used) const;

    // These see the bytes that have just arrived, while their pages are open.
    void uploaded(std::span<char> bytes, uint64_t pinned_address);
    void downloaded(std::span<char> bytes, uint64_t pinned_address);
    void filled(uint8_t byte) { call_.data.assign(1, static_cast<char>(byte)); }

    /// Takes the place of what the next copy to the device finds on the host.
    std::string_view next_upload;

private:
    void keep(std::span<const char> bytes, uint64_t pinned_address);

    Descriptor file_;
    protocol::ScriptStep call_;
    std::optional<std::string> results_;
    size_t results_taken_ = 0;
};

ScriptTap& script_tap();

} // namespace davsim::execute
