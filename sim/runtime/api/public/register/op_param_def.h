// The inputs, outputs and attributes of an OpDef.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "graph/types.h"

namespace ops {

enum Option : uint8_t { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType : uint8_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint8_t { ALL, TILING };
enum class ScalarType : uint8_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    template <typename Number>
    ScalarVar(ScalarType type, Number number)
        : scalar_type(type), integer(static_cast<int64_t>(number)), real(static_cast<float>(number)) {}

    ScalarType scalar_type;
    int64_t integer;
    float real;
};

} // namespace ops

namespace davsim::operators {

/// One value for each combination, or a set whose every value goes with all the others'.
template <typename T>
struct Choices {
    std::vector<T> values;
    bool is_set = false;
    std::string follows; ///< The input whose choice this repeats
};

struct PortSpec {
    std::string name;
    ops::Option option = ops::REQUIRED;
    Choices<ge::DataType> types;
    Choices<ge::Format> formats;
    std::string shape_follows;
    bool needs_values = false;
    bool is_scalar = false;
    bool shape_is_computed = false;
    std::vector<ops::ScalarVar> initial;
};

struct AttributeSpec {
    std::string name;
    std::string type;
    bool required = true;
    std::vector<double> numbers; ///< The default, by its type
    std::vector<int64_t> integers;
    std::vector<std::vector<int64_t>> lists;
    std::string text;
};

/// The one of that name, which is made if it is new.
template <typename Definition>
Definition& named(std::list<Definition>& all, const char* name) {
    for (Definition& one : all) {
        if (one.spec.name == name) {
            return one;
        }
    }
    return all.emplace_back(name);
}

} // namespace davsim::operators

/// A setter for what only the vendor's build, its documents or a graph's compiler read.
#define DAVSIM_NOT_FOR_A_LAUNCH(Name)                                                                                  \
    template <typename... Arguments>                                                                                   \
    auto& Name(const Arguments&...) {                                                                                  \
        return *this;                                                                                                  \
    }

namespace ops {

class OpParamDef {
public:
    explicit OpParamDef(const char* name) { spec.name = name; }

    OpParamDef& ParamType(Option option) { return set(spec.option, option); }
    OpParamDef& DataType(std::vector<ge::DataType> types) { return set(spec.types, {std::move(types), false, ""}); }
    OpParamDef& DataTypeList(std::vector<ge::DataType> types) { return set(spec.types, {std::move(types), true, ""}); }
    OpParamDef& Format(std::vector<ge::Format> formats) { return set(spec.formats, {std::move(formats), false, ""}); }
    OpParamDef& FormatList(std::vector<ge::Format> formats) {
        return set(spec.formats, {std::move(formats), true, ""});
    }
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
        spec.types.follows = what == FollowType::ALL || what == FollowType::DTYPE ? input : spec.types.follows;
        spec.formats.follows = what == FollowType::ALL || what == FollowType::FORMAT ? input : spec.formats.follows;
        spec.shape_follows = what == FollowType::ALL || what == FollowType::SHAPE ? input : spec.shape_follows;
        return *this;
    }
    OpParamDef& ValueDepend(Option /*option*/, DependScope /*scope*/ = {}) { return set(spec.needs_values, true); }
    OpParamDef& Scalar() { return set(spec.is_scalar, true); }
    OpParamDef& ScalarList() { return Scalar(); }
    OpParamDef& OutputShapeDependOnCompute() { return set(spec.shape_is_computed, true); }
    OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT8, value)); }
    OpParamDef& InitValue(const ScalarVar& value) { return set(spec.initial, {value}); }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return set(spec.initial, values); }

    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*types*/) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*formats*/) { return *this; }
    DAVSIM_NOT_FOR_A_LAUNCH(AutoContiguous)
    DAVSIM_NOT_FOR_A_LAUNCH(IgnoreContiguous)
    DAVSIM_NOT_FOR_A_LAUNCH(To)
    DAVSIM_NOT_FOR_A_LAUNCH(Version)
    DAVSIM_NOT_FOR_A_LAUNCH(Comment)

    davsim::operators::PortSpec spec;

private:
    template <typename T>
    OpParamDef& set(T& member, T value) {
        member = std::move(value);
        return *this;
    }
};

class OpAttrDef {
public:
    explicit OpAttrDef(const char* name) { spec.name = name; }

    OpAttrDef& AttrType(Option option) {
        spec.required = option == REQUIRED;
        return *this;
    }
    OpAttrDef& Bool(bool value = false) { return set("bool", {value}, {}); }
    OpAttrDef& Int(int64_t value = 0) { return set("int", {value}, {}); }
    OpAttrDef& Float(float value = 0) { return set("float", {}, {value}); }
    OpAttrDef& String(const char* value = "") {
        spec.text = value;
        return set("string", {}, {});
    }
    OpAttrDef& ListBool(const std::vector<bool>& values = {}) {
        return set("list of bool", {values.begin(), values.end()}, {});
    }
    OpAttrDef& ListInt(const std::vector<int64_t>& values = {}) { return set("list of int", values, {}); }
    OpAttrDef& ListFloat(const std::vector<float>& values = {}) {
        return set("list of float", {}, {values.begin(), values.end()});
    }
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& lists = {}) {
        spec.lists = lists;
        return set("list of list of int", {}, {});
    }
    bool IsRequired() const { return spec.required; }
    DAVSIM_NOT_FOR_A_LAUNCH(Version)
    DAVSIM_NOT_FOR_A_LAUNCH(Comment)

    davsim::operators::AttributeSpec spec;

private:
    OpAttrDef& set(const char* type, std::vector<int64_t> integers, std::vector<double> numbers) {
        spec.type = type;
        spec.integers = std::move(integers);
        spec.numbers = std::move(numbers);
        return *this;
    }
};

} // namespace ops
