// What the lesson's own program shows of one case: its inputs, and what it reads back. With these an answer's script
// moves from the inputs that its host code saw to fresh ones.
#pragma once

#include "common/protocol/host_script.h"

namespace davsim::grade {

struct Input {
    std::string known; ///< As in every `davsim run`
    std::string fresh;
};

struct Key {
    std::vector<Input> inputs;
    std::vector<uint64_t> result_bytes; ///< Of each copy from the device
    /// Otherwise copies cost nothing, so they must do no work: none may cut, join or move the data.
    bool copies_are_timed = false;
    bool copies_on_device = false; ///< The lesson's own program does, so an answer may
    bool works_in_place = false;   ///< A result lies where an input was

    bool has_fresh_inputs() const;
};

/// From two runs of the lesson's own program. Inputs whose sizes differ between them are left out.
Key key_of(const protocol::Script& known, const protocol::Script& fresh, bool copies_are_timed);

// These throw InputError, with a message for the student, where a script breaks a rule.

/// Other uploads stay as they are. So a table of constants still works, and what the host computed from a known input
/// gives a wrong result.
protocol::Script with_fresh_inputs(protocol::Script script, const Key& key);
/// The bytes that a replayed script has read back for its check.
std::string results_of(const protocol::Script& script, const Key& key);

} // namespace davsim::grade
