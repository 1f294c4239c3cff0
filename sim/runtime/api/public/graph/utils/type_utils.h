// The names and sizes of element types and formats.
#pragma once

#include <string>

#include "davsim/intrinsics/core.h"
#include "graph/types.h"

namespace ge {

class AscendString {
public:
    AscendString() = default;
    AscendString(const char* text) : text_(text != nullptr ? text : "") {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

class DAVSIM_HOST_EXPORT TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type); ///< "DT_FLOAT16"
    static std::string FormatToSerialString(Format format);   ///< "ND"
    static DataType SerialStringToDataType(const std::string& name);
    static Format SerialStringToFormat(const std::string& name);
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }

    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        const int size = GetSizeByDataType(type);
        length = size > 0 ? size : length;
        return size > 0;
    }
};

} // namespace ge
