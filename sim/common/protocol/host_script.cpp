#include "common/protocol/host_script.h"

#include "common/protocol/plain_codec.h"

namespace davsim::protocol {

auto stored_fields(isa::Stored<KernelCall> auto& v) {
    return std::tie(v.kernel, v.blocks, v.stream, v.arguments, v.has_threads, v.grid, v.block, v.dynamic_bytes,
                    v.stack_bytes);
}
auto stored_fields(isa::Stored<ScriptStep> auto& v) {
    return std::tie(v.kind, v.event, v.data, v.pinned_address, v.launch, v.written);
}

std::string bytes_of_step(const ScriptStep& step) { return encoded(step); }

Script read_script(std::string_view bytes) {
    Script script;
    for (isa::Decoder decoder = decoder_of(bytes); !decoder.at_end();) {
        script.push_back(decoder.record<ScriptStep>());
    }
    return script;
}

} // namespace davsim::protocol
