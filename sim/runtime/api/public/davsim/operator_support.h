// The customary logging macros, checks and arithmetic of tiling code, for a project that has no copy of its own.
#pragma once

#include <sstream>

#include "davsim/host_log.h"
#include "register/op_impl_registry.h"

// The first argument names the operator, as the message of a refusal already does.
#define OP_LOGD(op, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(op, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(op, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_EVENT OP_LOGI
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_LOG_D OP_LOGD
#define OPS_LOG_I OP_LOGI
#define OPS_LOG_W OP_LOGW
#define OPS_LOG_E OP_LOGE
#define OPS_LOG_E_WITHOUT_REPORT OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define CUBE_INNER_ERR_REPORT OP_LOGE

#define OP_CHECK_IF(condition, log, action)                                                                            \
    do {                                                                                                               \
        if (condition) {                                                                                               \
            log;                                                                                                       \
            action;                                                                                                    \
        }                                                                                                              \
    } while (false)
#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_CHECK OP_CHECK_IF
#define OPS_ERR_IF OP_CHECK_IF
#define OP_LOGE_IF(condition, result, op, ...) OP_CHECK_IF(condition, OP_LOGE(op, __VA_ARGS__), return result)
#define OPS_LOG_E_IF(condition, op, action, ...) OP_CHECK_IF(condition, OP_LOGE(op, __VA_ARGS__), action)
#define OPS_LOG_E_IF_NULL(op, pointer, action) OPS_LOG_E_IF((pointer) == nullptr, op, action, "%s is null", #pointer);
#define OPS_CHECK_NULL_WITH_CONTEXT_RET(context, pointer, result) OPS_LOG_E_IF_NULL(context, pointer, return result)
#define OPS_CHECK_NULL_WITH_CONTEXT(context, pointer)                                                                  \
    OPS_CHECK_NULL_WITH_CONTEXT_RET(context, pointer, ge::GRAPH_FAILED)
#define OP_CHECK_NULL_WITH_CONTEXT OPS_CHECK_NULL_WITH_CONTEXT

namespace Ops::Base {

/// With a divisor of 0 these give the dividend, bar FloorAlign, which gives 0.
template <typename T>
constexpr T FloorDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor;
}
template <typename T>
constexpr T CeilDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0));
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
    return unit == 0 ? value : CeilDiv(value, unit) * unit;
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
    bool unknown = false;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        unknown |= shape[i] == ge::UNKNOWN_DIM;
    }
    return unknown;
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    for (shape.SetScalar(); rank > 0; --rank) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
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

template <typename Context>
uint32_t GetUbBlockSize(Context* /*context*/) {
    return davsim::block_bytes;
}
template <typename Context>
uint32_t GetVRegSize(Context* /*context*/) {
    return davsim::repeat_bytes;
}

} // namespace Ops::Base
