#pragma once

#include <filesystem>

namespace davsim::test {

std::filesystem::path source_dir();
std::filesystem::path binary_dir();

} // namespace davsim::test
