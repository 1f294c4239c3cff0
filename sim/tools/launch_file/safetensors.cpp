#include "tools/launch_file/safetensors.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace davsim::launch_file {
namespace {

/// The format's own limit.
constexpr uint64_t most_json_bytes = 100'000'000;

nlohmann::json header_of(const StoredBytes& file, uint64_t& data_start) {
    uint64_t length = 0;
    if (file.size <= sizeof length || file.read(sizeof length, 1) != "{") {
        file.refuse("is not in the safetensors format");
    }
    std::memcpy(&length, file.read(0, sizeof length).data(), sizeof length);
    if (length > std::min(most_json_bytes, file.size - sizeof length)) {
        file.refuse(length > most_json_bytes ? "has a header of over 100 MB" : "is cut off in its header");
    }
    data_start = sizeof length + length;
    nlohmann::json header = nlohmann::json::parse(file.read(sizeof length, length), nullptr, false);
    if (!header.is_object()) {
        file.refuse("has a damaged header: it is not JSON");
    }
    return header;
}

bool lists_counts(const nlohmann::json& entry, const char* key) {
    const auto list = entry.find(key);
    return list != entry.end() && list->is_array() && std::ranges::all_of(*list, [](const nlohmann::json& count) {
               return count.is_number_unsigned() && count.get<int64_t>() >= 0;
           });
}

} // namespace

std::string_view SafeTensor::npy_code() const {
    static const std::map<std::string_view, std::string_view> codes{{"F16", "f2"},
                                                                    {"BF16", "V2"},
                                                                    {"F32", "f4"},
                                                                    {"F64", "f8"},
                                                                    {"I8", "i1"},
                                                                    {"I16", "i2"},
                                                                    {"I32", "i4"},
                                                                    {"I64", "i8"},
                                                                    {"U8", "u1"},
                                                                    {"U16", "u2"},
                                                                    {"U32", "u4"},
                                                                    {"U64", "u8"},
                                                                    {"BOOL", "b1"},
                                                                    {"C64", "c8"},
                                                                    {"F8_E4M3", "float8_e4m3fn"},
                                                                    {"F8_E5M2", "float8_e5m2"},
                                                                    {"F8_E8M0", "float8_e8m0fnu"}};
    const auto found = codes.find(dtype);
    return found == codes.end() ? "" : found->second;
}

std::map<std::string, SafeTensor> safetensors_in(const StoredBytes& file) {
    uint64_t data_start = 0;
    nlohmann::json header = header_of(file, data_start);
    header.erase("__metadata__");

    std::map<std::string, SafeTensor> tensors;
    std::vector<std::pair<uint64_t, uint64_t>> ranges;
    for (const auto& [key, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
        if (!lists_counts(entry, "shape") || !lists_counts(entry, "data_offsets") ||
            entry["data_offsets"].size() != 2 || !entry.contains("dtype") || !entry["dtype"].is_string()) {
            file.refuse(fmt::format("has a damaged header: '{}' needs a dtype, a shape and two data_offsets", key));
        }
        const auto [begin, end] = ranges.emplace_back(entry["data_offsets"][0], entry["data_offsets"][1]);
        tensors[key] = {entry["dtype"], entry["shape"], file.member(key, data_start + begin, end - begin)};
    }

    std::ranges::sort(ranges);
    uint64_t covered = 0;
    for (const auto& [begin, end] : ranges) {
        if (begin != covered || end < begin) {
            file.refuse("has a damaged header: its tensors overlap, or leave a gap");
        }
        covered = end;
    }
    if (covered != file.size - data_start) {
        file.refuse(
            fmt::format("has {} B after its header, but its tensors take {} B", file.size - data_start, covered));
    }
    return tensors;
}

} // namespace davsim::launch_file
