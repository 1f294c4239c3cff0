#include "runtime/api/operators/host_state.h"

#include <algorithm>

#include "davsim/operator_call.h"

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

namespace ge {

std::string TypeUtils::DataTypeToSerialString(DataType type) {
#define DAVSIM_TYPE(name, number, bits) {DT_##name, "DT_" #name},
    static const std::map<DataType, std::string> names{DAVSIM_GRAPH_TYPES(DAVSIM_TYPE)};
#undef DAVSIM_TYPE
    return names.contains(type) ? names.at(type) : "UNDEFINED";
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
    for (int number = 0; number < DT_MAX; ++number) {
        if (name.starts_with("DT_") && DataTypeToSerialString(static_cast<DataType>(number)) == name) {
            return static_cast<DataType>(number);
        }
    }
    return DT_UNDEFINED;
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
    for (int number = 0; number < FORMAT_END; ++number) {
        if (GetFormatName(static_cast<Format>(number)) == name) {
            return static_cast<Format>(number);
        }
    }
    return FORMAT_RESERVED;
}

} // namespace ge
