// The older interface to the toolkit's log. Projects that do not include it define these names themselves.
#pragma once

#include "davsim/host_log.h"

extern "C" {
DAVSIM_HOST_EXPORT int32_t CheckLogLevel(int32_t module, int32_t level);
DAVSIM_HOST_EXPORT void DlogRecord(int32_t module, int32_t level, const char* format, ...);
}
#define DlogSub(module, part, level, ...) DAVSIM_LOG(level, __VA_ARGS__)
#define dlog_debug(module, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define dlog_event(module, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define dlog_error(module, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
