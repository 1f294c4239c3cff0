// A DeviceReport as words of text. It is all in this header, since the pass links to nothing of davsim's.
#pragma once

#include <iomanip>
#include <istream>
#include <ostream>
#include <type_traits>

#include "common/protocol/device_report.h"

namespace davsim::protocol {

/// Reads or writes the value, as the stream does.
template <typename Stream, typename T>
void transfer_report(Stream& stream, T& value) {
    const auto each = [&](auto&... members) { (transfer_report(stream, members), ...); };
    const auto word = [&](auto&& one) {
        if constexpr (std::is_base_of_v<std::istream, Stream>) {
            stream >> one;
        } else {
            stream << one << ' ';
        }
    };
    if constexpr (std::is_same_v<T, DeviceReport>) {
        each(value.compiler, value.kernels, value.refusals, value.library_calls);
    } else if constexpr (std::is_same_v<T, LibraryCall>) {
        each(value.name, value.lines);
    } else if constexpr (std::is_same_v<T, KernelUse>) {
        each(value.symbol, value.place, value.roles, value.reads_thread_index, value.authority, value.task_types);
    } else if constexpr (std::is_same_v<T, Refusal>) {
        each(value.message, value.lines, value.condition, value.name);
    } else if constexpr (std::is_same_v<T, SourceLocation>) {
        each(value.file, value.line);
    } else if constexpr (std::is_same_v<T, std::string>) {
        word(std::quoted(value));
    } else if constexpr (std::is_scalar_v<T>) {
        auto number = static_cast<uint64_t>(value);
        word(number);
        value = static_cast<T>(number);
    } else {
        size_t count = value.size();
        word(count);
        value.resize(count);
        for (auto& element : value) {
            each(element);
        }
    }
}

} // namespace davsim::protocol
