#include "runtime/api/operators/host_state.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "davsim/host_log.h"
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

bool is_logged(int level) {
    const char* const least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return level == DLOG_ERROR || (least != nullptr && level >= std::strtol(least, nullptr, 10));
}

void write_log(int level, const char* format, ...) {
    char line[MSG_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    const std::string text(trim(line));
    std::vector<std::string>& errors = host_state().errors;
    if (level != DLOG_ERROR) {
        std::fprintf(stderr, "%s\n", text.c_str());
    } else if (errors.empty() || errors.back().find(text) == std::string::npos) {
        // Projects log an error, and then report it again in fewer words.
        errors.push_back(text);
    }
}

} // namespace davsim::operators

namespace ge {

using davsim::operators::element_types;
using davsim::operators::ElementType;
using davsim::operators::tensor_formats;
using davsim::operators::TensorFormat;

std::string TypeUtils::DataTypeToSerialString(DataType type) {
    const ElementType* row = row_with(element_types, &ElementType::number, type);
    return std::string(row != nullptr ? row->constant : "UNDEFINED");
}

std::string TypeUtils::FormatToSerialString(Format format) {
    const TensorFormat* row = row_with(tensor_formats, &TensorFormat::number, GetPrimaryFormat(format));
    return std::string(row != nullptr ? row->name : "RESERVED");
}

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
    const ElementType* row = row_with(element_types, &ElementType::constant, name);
    return row != nullptr ? static_cast<DataType>(row->number) : DT_UNDEFINED;
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
    const TensorFormat* row = row_with(tensor_formats, &TensorFormat::name, name);
    return row != nullptr ? static_cast<Format>(row->number) : FORMAT_RESERVED;
}

} // namespace ge
