#include "runtime/api/operators/host_state.h"

namespace davsim::operators {

HostState& host_state() {
    static HostState state;
    return state;
}

Functions& functions_of(const char* name) { return host_state().operators[plain_name(name)].functions; }

bool add_definition(const char* name, ops::OpDef (*make)(const char* name)) {
    Registered& registered = host_state().operators[plain_name(name)];
    registered.name = name;
    registered.define = make;
    return true;
}

bool add_config(const char* name, const char* soc, ops::OpAICoreConfig (*make)()) {
    host_state().operators[plain_name(name)].configs[soc] = make;
    return true;
}

} // namespace davsim::operators
