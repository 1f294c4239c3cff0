// The logging and checking macros of opbase's log/log.h, for a build that is not given that library.
//
// A project may redefine any of these names, or define one in terms of another. So each expands to davsim's own names
// and to none of the rest.
#pragma once

#include <cinttypes>
#include <sstream>
#include <vector>

#include "davsim/older_log.h"
#include "exe_graph/runtime/shape.h"
#include "graph/utils/type_utils.h"

namespace davsim::operators {

/// "x has the wrong shape: [2, 3]. Expected: [6]"
template <typename Name, typename Found, typename Remark>
void log_invalid(const char* property, const char* heading, const Name& name, const Found& found,
                 const Remark& remark) {
    std::ostringstream text;
    text << name << " has the wrong " << property << ": " << found << ". " << heading << ": " << remark;
    write_log(DLOG_ERROR, "%s", text.str().c_str());
}

} // namespace davsim::operators

#define DAVSIM_CHECK(condition, log, action)                                                                           \
    do {                                                                                                               \
        if (condition) {                                                                                               \
            log;                                                                                                       \
            action;                                                                                                    \
        }                                                                                                              \
    } while (false)
#define DAVSIM_CHECK_NULL(pointer, action)                                                                             \
    DAVSIM_CHECK((pointer) == nullptr, DAVSIM_LOG(DLOG_ERROR, "%s is null", #pointer), action)
#define DAVSIM_EXPECTED(property, ...) ::davsim::operators::log_invalid(property, "Expected", __VA_ARGS__)
#define DAVSIM_BECAUSE(property, ...) ::davsim::operators::log_invalid(property, "Reason", __VA_ARGS__)
#define DAVSIM_LOG_ABOUT(format, subject, reason)                                                                      \
    DAVSIM_LOG(DLOG_ERROR, format, std::string(subject).c_str(), std::string(reason).c_str())

// The first argument names the operator, as the message of a refusal already does.
#define OP_LOGD(op, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(op, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(op, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define D_OP_LOGD(op, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define D_OP_LOGI(op, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define D_OP_LOGW(op, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define D_OP_LOGE(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define OpLogSub(module, level, op, ...) DAVSIM_LOG(level, __VA_ARGS__)
#define OpLogErrSub(module, level, op, ...) DAVSIM_LOG(level, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, ...) DAVSIM_CHECK(condition, log, __VA_ARGS__)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) DAVSIM_CHECK_NULL(pointer, return ge::GRAPH_FAILED)
#ifndef likely
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#endif

// After the operator, these take a parameter's name, what it has, and what it should have or why that is wrong.
#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) DAVSIM_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) DAVSIM_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) DAVSIM_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) DAVSIM_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) DAVSIM_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) DAVSIM_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) DAVSIM_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) DAVSIM_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) DAVSIM_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) DAVSIM_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) DAVSIM_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) DAVSIM_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) DAVSIM_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) DAVSIM_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) DAVSIM_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) DAVSIM_EXPECTED("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) DAVSIM_BECAUSE("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) DAVSIM_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) DAVSIM_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) DAVSIM_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) DAVSIM_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) DAVSIM_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) DAVSIM_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) DAVSIM_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) DAVSIM_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) DAVSIM_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) DAVSIM_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, index, ...)                                                               \
    DAVSIM_EXPECTED("shape", "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, index, ...)                                                           \
    DAVSIM_EXPECTED("size", "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) DAVSIM_LOG_ABOUT("%s is %s", name, "missing")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) DAVSIM_LOG_ABOUT("%s is wrong: %s", name, reason)

constexpr int32_t OP_MODULE_ID = 63;

namespace Ops::Base {

inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
template <typename Context, typename = decltype(&Context::GetNodeName)>
std::string GetOpInfo(const Context* context) {
    return context != nullptr ? context->GetNodeName() : "nil";
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        text += (i == 0 ? "" : ", ") + std::to_string(shape[i]);
    }
    return "[" + text + "]";
}
inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) {
        text += (text.empty() ? "" : ", ") + ToString(*shape);
    }
    return "[" + text + "]";
}

} // namespace Ops::Base
