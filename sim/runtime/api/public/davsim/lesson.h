// What the host's side of a lesson needs beside davsim/host.h: sizes from the command line, and figures for its table.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "davsim/host.h"

namespace davsim::lesson {

/// Ends the program with status 1 unless its arguments keep the rule.
inline void require(bool kept, const char* rule) {
    if (!kept) {
        std::fprintf(stderr, "bad arguments: %s\n", rule);
        std::exit(1);
    }
}

/// Whole numbers by name, as in `davsim run version.asc -- tile=512`.
class Arguments {
public:
    struct Value {
        const char* name;
        uint32_t number;
    };

    Arguments(int argc, char** argv, std::initializer_list<Value> defaults) : values_(defaults) {
        for (int i = 1; i < argc; ++i) {
            const size_t name_length = std::strcspn(argv[i], "=");
            Value& value = values_[index_of(argv[i], name_length)];
            const char* digits = argv[i] + name_length + (argv[i][name_length] == '=' ? 1 : 0);
            char* end = nullptr;
            const long long number = std::strtoll(digits, &end, 10);
            require(*end == '\0' && number >= 1 && number <= INT32_MAX, "each is NAME=NUMBER, from 1 to 2147483647");
            value.number = static_cast<uint32_t>(number);
        }
    }

    uint32_t operator[](const char* name) const { return values_[index_of(name, std::strlen(name))].number; }

private:
    size_t index_of(const char* name, size_t length) const {
        for (size_t i = 0; i < values_.size(); ++i) {
            if (std::strlen(values_[i].name) == length && std::strncmp(values_[i].name, name, length) == 0) {
                return i;
            }
        }
        std::fprintf(stderr, "bad arguments: there is no '%.*s'; the program takes", static_cast<int>(length), name);
        for (const Value& value : values_) {
            std::fprintf(stderr, " %s=%u", value.name, value.number);
        }
        std::fprintf(stderr, "\n");
        std::exit(1);
    }

    std::vector<Value> values_;
};

/// Prints `name = value`, which a lesson's table can show.
inline void figure(const char* name, double value) { std::printf("%s = %.9g\n", name, value); }

} // namespace davsim::lesson
