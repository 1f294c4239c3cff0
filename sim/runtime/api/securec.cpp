// The bounds-checked C functions of the vendor's securec library, which operators' host code calls.
#include "securec.h"

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count) {
    if (destination == nullptr || source == nullptr) {
        return EINVAL;
    }
    if (count > capacity) {
        return ERANGE;
    }
    std::memmove(destination, source, count);
    return EOK;
}

errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count) {
    return memmove_s(destination, capacity, source, count);
}

errno_t memset_s(void* destination, size_t capacity, int byte, size_t count) {
    if (destination == nullptr) {
        return EINVAL;
    }
    std::memset(destination, byte, std::min(capacity, count));
    return count > capacity ? ERANGE : EOK;
}

errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count) {
    if (destination == nullptr || source == nullptr || capacity == 0) {
        return EINVAL;
    }
    const size_t length = strnlen(source, count);
    const bool fits = length < capacity;
    std::memmove(destination, source, fits ? length : 0);
    destination[fits ? length : 0] = '\0';
    return fits ? EOK : ERANGE;
}

errno_t strcpy_s(char* destination, size_t capacity, const char* source) {
    return strncpy_s(destination, capacity, source, capacity);
}

errno_t strncat_s(char* destination, size_t capacity, const char* source, size_t count) {
    const size_t length = destination == nullptr ? 0 : strnlen(destination, capacity);
    return strncpy_s(destination + length, capacity - length, source, count);
}

errno_t strcat_s(char* destination, size_t capacity, const char* source) {
    return strncat_s(destination, capacity, source, capacity);
}

int vsprintf_s(char* destination, size_t capacity, const char* format, va_list arguments) {
    const int length = destination == nullptr ? -1 : std::vsnprintf(destination, capacity, format, arguments);
    return length >= 0 && static_cast<size_t>(length) < capacity ? length : -1;
}

int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format, va_list arguments) {
    return vsprintf_s(destination, count < capacity ? count + 1 : capacity, format, arguments);
}

int sprintf_s(char* destination, size_t capacity, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsprintf_s(destination, capacity, format, arguments);
    va_end(arguments);
    return length;
}

int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(destination, capacity, count, format, arguments);
    va_end(arguments);
    return length;
}
