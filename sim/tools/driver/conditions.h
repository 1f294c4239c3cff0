// What hardware must offer for a recorded program to have done exactly the same on it.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "common/config/hardware.h"
#include "common/isa/trace_file.h"

namespace davsim::driver {

class Conditions {
public:
    Conditions(config::Hardware recorded_on, const isa::RunSettings& settings);

    /// Takes each record after the settings.
    void note(const isa::Record& record);

    /// Why the program would have run differently; empty if it would not.
    std::string objection_to(const config::Hardware& hardware) const;

    /// What the program would learn of this hardware. Two that differ in it cannot share a trace.
    std::string as_seen(const config::Hardware& hardware) const;

    /// The program read simulated time, which every value changes.
    bool reads_time() const { return reads_time_; }

private:
    struct Need {
        std::string reason;
        std::string_view key;
        std::function<uint64_t(const config::Hardware&)> value;
        uint64_t wanted = 0;
        bool is_least = false; ///< More will do
    };

    void add(Need need);
    void keep(Need need);
    void note_event(const isa::HostEvent& event);
    void note_query(isa::Queried what, uint64_t answer);
    void note_launch(const isa::Launch& launch);
    void note_remark(const isa::Remark& remark);

    config::Hardware recorded_on_;
    std::map<std::string, Need> needs_;
    uint64_t allocated_bytes_ = 0;
    bool knows_soc_ = false;
    bool reads_time_ = false;
};

} // namespace davsim::driver
