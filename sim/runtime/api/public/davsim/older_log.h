// The older interface to the toolkit's log. Projects that do not include it define these names themselves.
#pragma once

#include "davsim/host_log.h"

inline int32_t CheckLogLevel(int32_t module, int32_t level) { return AlogCheckDebugLevel(module, level); }
#define DlogRecord(module, level, ...) DAVSIM_LOG(level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) DAVSIM_LOG(level, __VA_ARGS__)
#define dlog_debug(module, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
