// The framework's names for data types and formats, in both directions.
#include "graph/utils/type_utils.h"

#include <map>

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
