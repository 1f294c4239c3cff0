// The bounds-checked C functions that the vendor's toolkit links into every host program.
#pragma once

#include <stdarg.h> // NOLINT(modernize-deprecated-headers)
#include <stddef.h> // NOLINT(modernize-deprecated-headers): hosts use the unqualified names

#include "davsim/intrinsics/core.h"

using errno_t = int;
#ifndef EOK
#define EOK 0
#endif

// Each returns EOK, or writes nothing past `capacity` and returns an error.
extern "C" {
DAVSIM_HOST_EXPORT errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count);
DAVSIM_HOST_EXPORT errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count);
DAVSIM_HOST_EXPORT errno_t memset_s(void* destination, size_t capacity, int byte, size_t count);
DAVSIM_HOST_EXPORT errno_t strcpy_s(char* destination, size_t capacity, const char* source);
DAVSIM_HOST_EXPORT errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count);
DAVSIM_HOST_EXPORT errno_t strncat_s(char* destination, size_t capacity, const char* source, size_t count);
DAVSIM_HOST_EXPORT errno_t strcat_s(char* destination, size_t capacity, const char* source);
/// These return the length written, or -1 if the text does not fit.
DAVSIM_HOST_EXPORT int sprintf_s(char* destination, size_t capacity, const char* format, ...);
DAVSIM_HOST_EXPORT int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...);
DAVSIM_HOST_EXPORT int vsprintf_s(char* destination, size_t capacity, const char* format, va_list arguments);
DAVSIM_HOST_EXPORT int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format,
                                   va_list arguments);
}
