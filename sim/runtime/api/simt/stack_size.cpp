#include "runtime/api/simt/stack_size.h"

#include <fstream>

#include <nlohmann/json.hpp>

#include "davsim/intrinsics/simt.h"

namespace davsim::simt {

// The file's other settings are for the vendor's own tools, and many programs name one that is not there.
void read_stack_size(const char* path) {
    std::string text;
    std::getline(std::ifstream(path ? path : ""), text, '\0');
    const auto settings = nlohmann::json::parse(text, nullptr, false);
    const nlohmann::json::json_pointer size("/StackSize/simt_stack_size");
    if (settings.contains(size) && settings[size].is_number_unsigned()) {
        configure_thread_stack(settings[size].get<uint64_t>());
    }
}

} // namespace davsim::simt
