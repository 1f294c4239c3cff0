#include "compiler/compile/library_headers.h"

#include <algorithm>

#include "common/base/environment.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::array own_header_folders{"include", "inc"};
constexpr std::array source_folders{"src", "csrc", "source"};
constexpr std::array vendored_folders{"third_party", "third-party", "thirdparty", "3rdparty", "external",
                                      "extern",      "vendor",      "deps",       "_deps"};

/// Ends in a slash, so that a prefix of its text is a directory around it.
std::string real_dir(const fs::path& dir) {
    std::error_code error;
    return fs::weakly_canonical(fs::absolute(dir, error), error) / "";
}

/// Whether `dir` is in `tree`, and not in someone else's code that has been put there.
bool belongs_to(const std::string& dir, const std::string& tree) {
    if (!dir.starts_with(tree)) {
        return false;
    }
    fs::path reached = tree;
    for (const fs::path& name : fs::path(dir.substr(tree.size())).parent_path()) {
        reached /= name;
        if (std::error_code error;
            std::ranges::count(vendored_folders, name.string()) != 0 || fs::exists(reached / ".git", error)) {
            return false;
        }
    }
    return true;
}

/// The source's folder, and the folders of headers beside it or beside a folder of sources around it.
std::vector<std::string> trees_of(const std::string& source_dir) {
    std::vector trees{source_dir};
    const fs::path own = fs::path(source_dir).parent_path();
    for (fs::path dir = own; dir.has_relative_path(); dir = dir.parent_path()) {
        if (dir == own || std::ranges::count(source_folders, dir.filename().string()) != 0) {
            for (const char* name : own_header_folders) {
                trees.push_back(real_dir(dir.parent_path() / name));
            }
        }
    }
    return trees;
}

bool is_own(const std::string& dir, const std::string& source) {
    const std::string source_dir = real_dir(fs::absolute(source).parent_path());
    return source_dir.starts_with(dir) ||
           std::ranges::any_of(trees_of(source_dir), [&](const std::string& tree) { return belongs_to(dir, tree); });
}

} // namespace

std::vector<std::string> include_dirs_of(const BuildOptions& options) {
    std::vector<std::string> dirs = options.include_dirs;
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
        for (const std::string& dir : listed_in(variable)) {
            dirs.push_back(dir.empty() ? "." : dir);
        }
    }
    return dirs;
}

std::vector<std::string> library_header_dirs(const BuildOptions& options) {
    std::vector<std::string> dirs = include_dirs_of(options);
    std::ranges::remove_copy(listed_in("DAVSIM_LIBRARIES"), std::back_inserter(dirs), std::string());
    std::ranges::transform(dirs, dirs.begin(), real_dir);
    std::erase_if(dirs, [&](const std::string& dir) {
        return dir.empty() ||
               std::ranges::any_of(options.sources, [&](const std::string& source) { return is_own(dir, source); });
    });
    return dirs;
}

std::vector<std::string> library_headers_among(const std::vector<std::string>& files, const BuildOptions& options) {
    const std::vector<std::string> dirs = library_header_dirs(options);
    std::vector<std::string> headers;
    std::ranges::copy_if(files, std::back_inserter(headers), [&](const std::string& file) {
        const std::string path = real_dir(file);
        return std::ranges::any_of(dirs, [&](const std::string& dir) { return path.starts_with(dir); });
    });
    return headers;
}

} // namespace davsim::compile
