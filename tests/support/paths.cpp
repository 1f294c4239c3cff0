#include "support/paths.h"

namespace davsim::test {

std::filesystem::path source_dir() { return SOURCE_DIR; }
std::filesystem::path binary_dir() { return BINARY_DIR; }

} // namespace davsim::test
