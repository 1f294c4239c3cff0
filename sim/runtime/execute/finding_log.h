// The findings of execution, until they are sent to davsim. Those of one kind and severity at the same lines become
// one, with a count.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "common/protocol/messages.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/call_tree.h"

namespace davsim::execute {

struct Line {
    Site site = nullptr;
    std::string note;
};

/// A finding whose lines are still addresses in the program.
struct Problem {
    Fault kind = Fault::Crash;
    Severity severity = Severity::Error;
    std::string message;
    std::string fix;
    std::vector<Line> lines;
};

class FindingLog {
public:
    /// Gives its place, which holds until the findings are taken.
    size_t add(Problem problem);
    /// Raises a warning that has turned out to do harm, and adds to its message.
    void make_error(size_t place, std::string_view reason);
    bool has_error() const;
    std::vector<protocol::FindingMessage> take();

private:
    std::map<std::tuple<Fault, Severity, std::vector<Site>>, size_t> known_;
    std::vector<protocol::FindingMessage> findings_;
};

} // namespace davsim::execute
