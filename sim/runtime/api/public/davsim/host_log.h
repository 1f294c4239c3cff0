// The toolkit's log, on which projects build their own macros.
#pragma once

#include <cstdint>
#include <vector>

#include "davsim/intrinsics/core.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define MSG_LENGTH 1024

enum : uint8_t { DLOG_TYPE_DEBUG, DLOG_TYPE_SECURITY, DLOG_TYPE_RUN };
/// The module that operators log as.
#ifndef OP
enum : uint8_t { OP = 63 };
#endif

namespace davsim::operators {

/// Errors go into the message if the operator is refused. Lower levels are printed from the one that
/// ASCEND_GLOBAL_LOG_LEVEL names, as on the chip's host.
DAVSIM_EXPORT bool is_logged(int level);
DAVSIM_EXPORT void write_log(int level, const char* format = "", ...);
/// Logs one of the toolkit's predefined errors, by its code. It adds nothing if the last error logged already has these
/// values.
DAVSIM_EXPORT int32_t report_error(const char* code, const std::vector<const char*>& keys,
                                   const std::vector<const char*>& values);

} // namespace davsim::operators

#define DAVSIM_LOG(level, ...)                                                                                         \
    (::davsim::operators::is_logged(level) ? ::davsim::operators::write_log(level __VA_OPT__(, ) __VA_ARGS__) : void())

inline int32_t AlogCheckDebugLevel(uint32_t /*module*/, int32_t level) { return davsim::operators::is_logged(level); }
#define AlogRecord(module, type, level, ...) DAVSIM_LOG(level, __VA_ARGS__)
#define REPORT_INNER_ERR_MSG(code, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define REPORT_INNER_ERROR(code, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define REPORT_CALL_ERROR(code, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) ::davsim::operators::report_error(__VA_ARGS__)
#define REG_FORMAT_ERROR_MSG(...)
#define ASC_CPU_LOG_DEBUG(...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)
