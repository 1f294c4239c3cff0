// What reports call pipes and paths.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "common/base/names.h"
#include "common/base/text.h"
#include "common/results/figures.h"
#include "common/results/host.h"
#include "common/results/schedule.h"

namespace davsim::report {

inline std::string_view label_of(Pipe pipe) {
    constexpr std::array labels{"Scalar", "Vector", "Cube", "MTE1", "MTE2", "MTE3", "FixPipe"};
    return labels.at(index_of(pipe));
}

inline std::string_view label_of(results::HostLane lane) {
    constexpr std::array labels{"Allocation", "To the device", "To the host", "On the device"};
    return labels.at(index_of(lane));
}

/// "Vector core 3"
inline std::string core_label(CoreKind kind, uint32_t index) {
    return std::string(name_of(kind)) + " core " + std::to_string(index);
}

/// As above, or "AI Core 3" for a core that has both units. A launch's first core stands for all of them.
inline std::string core_label(const results::Schedule& schedule, const results::Track& track) {
    const auto first_tracks = std::span(schedule.tracks).first(std::min<size_t>(pipe_count, schedule.tracks.size()));
    const bool is_unified = std::ranges::any_of(first_tracks, [](const results::Track& one) {
        return one.core_kind == CoreKind::Cube && one.pipe == Pipe::Vector;
    });
    return is_unified ? "AI Core " + std::to_string(track.core) : core_label(track.core_kind, track.core);
}

/// "aiv"
inline std::string key_of(CoreKind kind) { return kind == CoreKind::Cube ? "aic" : "aiv"; }

/// "mte2"
inline std::string key_of(Pipe pipe) { return lower_case(label_of(pipe)); }

/// "host_link", from the name of a part of the energy or the area
inline std::string key_of(const std::string& part) { return replaced(lower_case(part), " ", "_"); }

/// "gm_to_ub"
inline std::string key_of(const results::PathFigures& path) {
    return lower_case(label_of(path.from) + "_to_" + label_of(path.to));
}

} // namespace davsim::report
