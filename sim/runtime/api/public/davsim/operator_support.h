// The logging macros, checks and arithmetic of older tiling code, for a project that has no copy of its own. Many have
// a part of them, and what they have defined stays.
#pragma once

#include "davsim/customary/math_util.h"
#include "davsim/customary/platform_util.h"
#include "davsim/customary/shape_util.h"

#ifndef OPS_LOG_D
#define OPS_LOG_D(op, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OPS_LOG_I(op, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define OPS_LOG_W(op, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define OPS_LOG_E(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define OPS_LOG_E_WITHOUT_REPORT(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#endif
#ifndef OP_EVENT
#define OP_EVENT(op, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#endif
#ifndef OPS_REPORT_VECTOR_INNER_ERR
#define OPS_REPORT_VECTOR_INNER_ERR(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#endif
#ifndef OPS_REPORT_CUBE_INNER_ERR
#define OPS_REPORT_CUBE_INNER_ERR(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#endif
#ifndef VECTOR_INNER_ERR_REPORT_TILIING
#define VECTOR_INNER_ERR_REPORT_TILIING(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#endif
#ifndef CUBE_INNER_ERR_REPORT
#define CUBE_INNER_ERR_REPORT(op, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#endif
#ifndef OP_TILING_CHECK
#define OP_TILING_CHECK(condition, log, ...) DAVSIM_CHECK(condition, log, __VA_ARGS__)
#endif
#ifndef OPS_CHECK
#define OPS_CHECK(condition, log, ...) DAVSIM_CHECK(condition, log, __VA_ARGS__)
#endif
#ifndef OPS_ERR_IF
#define OPS_ERR_IF(condition, log, ...) DAVSIM_CHECK(condition, log, __VA_ARGS__)
#endif
#ifndef OP_LOGE_IF
#define OP_LOGE_IF(condition, result, op, ...)                                                                         \
    DAVSIM_CHECK(condition, DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__), return result)
#endif
#ifndef OPS_LOG_E_IF
#define OPS_LOG_E_IF(condition, op, action, ...) DAVSIM_CHECK(condition, DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__), action)
#endif
#ifndef OPS_LOG_E_IF_NULL
#define OPS_LOG_E_IF_NULL(op, pointer, action) DAVSIM_CHECK_NULL(pointer, action);
#endif
#ifndef OPS_CHECK_NULL_WITH_CONTEXT_RET
#define OPS_CHECK_NULL_WITH_CONTEXT_RET(context, pointer, result) DAVSIM_CHECK_NULL(pointer, return result);
#endif
#ifndef OPS_CHECK_NULL_WITH_CONTEXT
#define OPS_CHECK_NULL_WITH_CONTEXT(context, pointer) DAVSIM_CHECK_NULL(pointer, return ge::GRAPH_FAILED);
#endif
