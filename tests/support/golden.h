// Whole outputs, kept in files. After a change that is meant: DAVSIM_UPDATE_GOLDEN=1 ./dev test, and read the diff.
#pragma once

#include <cstdlib>
#include <string>

#include "common/base/files.h"
#include "support/catch.h"
#include "support/paths.h"

namespace davsim::test {

/// `name` is a path below tests/.
inline void check_golden(const std::string& name, const std::string& text) {
    const std::filesystem::path path = source_dir() / "tests" / name;
    if (std::getenv("DAVSIM_UPDATE_GOLDEN") != nullptr) {
        write_file(path, text);
    }
    INFO("DAVSIM_UPDATE_GOLDEN=1 rewrites tests/" << name);
    CHECK(text == read_file(path));
}

} // namespace davsim::test
