#include "tools/sweep/private_directory.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "common/base/paths.h"
#include "tools/sweep/mirror.h"

namespace davsim::sweep {
namespace {

std::string prepended(const std::string& variable, const std::string& first) {
    const char* rest = std::getenv(variable.c_str());
    return variable + "=" + first + (rest != nullptr && *rest != '\0' ? std::string(":") + rest : "");
}

} // namespace

PrivateDirectory::PrivateDirectory(std::filesystem::path root) : root_(std::move(root)) {
    std::filesystem::create_directory(root_);
    // The parents too, since programs are often run from build/ and read ../input.
    std::filesystem::path original;
    for (const std::filesystem::path& name : caller_) {
        original /= name;
        mirror_directory(original,
                         original.has_relative_path() ? root_ / "tree" / original.relative_path() : root_ / "tree");
    }
}

PrivateDirectory::~PrivateDirectory() {
    std::error_code error;
    std::filesystem::remove_all(root_, error);
}

void PrivateDirectory::host(driver::RunOptions& options) const {
    options.directory = root_ / "tree" / caller_.relative_path();
    // LD_PRELOAD cannot hold a path with a space.
    options.environment = {prepended("LD_LIBRARY_PATH", install_prefix() / "lib/davsim"),
                           prepended("LD_PRELOAD", "libdavsim_overlay.so"), "DAVSIM_OVERLAY=" + root_.string(),
                           "DAVSIM_CALLER=" + caller_.string(), "PWD=" + options.directory};
}

std::vector<std::string> PrivateDirectory::files_read() const {
    std::set<std::string> files;
    std::ifstream reads(root_ / "reads");
    for (std::string path; std::getline(reads, path, '\0');) {
        const auto is_below = [&](const std::string& directory) { return path.starts_with(directory + "/"); };
        const std::array system{"/usr/lib", "/usr/bin", "/usr/share", "/lib", "/bin", "/etc", "/run"};
        if (is_below(caller_) || std::ranges::none_of(system, is_below)) {
            files.insert(path);
        }
    }
    return {files.begin(), files.end()};
}

} // namespace davsim::sweep
