#include "common/base/paths.h"

namespace davsim {

std::filesystem::path install_prefix() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path data_dir() { return install_prefix() / "share" / "davsim"; }

} // namespace davsim
