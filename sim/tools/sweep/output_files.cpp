#include "tools/sweep/output_files.h"

#include <fstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/units.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

bool is_table(std::string_view text) {
    const std::string_view header = text.substr(0, text.find('\n') + 1);
    std::string end;
    for (const std::string_view columns : {timing_columns, cost_columns, group_columns}) {
        end += columns;
        if (header.starts_with("point,") && header.ends_with(end + "\n")) {
            return true;
        }
    }
    return false;
}

bool is_page(std::string_view text) {
    const std::string_view head = text.substr(0, text.find("</title>"));
    return head.find("default-src 'none'") != std::string_view::npos &&
           head.find(fmt::format("<title>{}", page_title_start)) != std::string_view::npos;
}

std::string beginning_of(const fs::path& file) {
    std::string text(64 * KiB, '\0');
    text.resize(std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
    return text;
}

[[noreturn]] void refuse_foreign(const fs::path& file) {
    throw InputError(fmt::format("{} is not as a sweep wrote it, and would be replaced. Move it, or choose another -o",
                                 file.string()));
}

} // namespace

void check_outputs(const fs::path& directory) {
    std::error_code error;
    for (const auto& [name, is_own] : {std::pair{table_name, &is_table}, {page_name, &is_page}}) {
        const fs::path file = directory / name;
        check_writable(file);
        if (fs::exists(fs::symlink_status(file, error)) &&
            !(fs::is_regular_file(file, error) && is_own(beginning_of(file)))) {
            refuse_foreign(file);
        }
    }
}

bool set_outputs_aside(const fs::path& directory, const Store& store, const fs::path& aside) {
    std::error_code error;
    bool has_moved = false;
    for (const std::string_view name : {table_name, page_name}) {
        if (fs::exists(directory / name, error)) {
            fs::create_directory(aside, error);
            if (fs::rename(directory / name, aside / name, error); error) {
                throw InputError(fmt::format("cannot write {}: {}", (aside / name).string(), error.message()));
            }
            has_moved = true;
        }
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(store.logs(), error)) {
        const std::string name = entry.path().filename();
        if (entry.path() == store.log_of(std::strtoul(name.substr(name.find('-') + 1).c_str(), nullptr, 10))) {
            fs::remove(entry.path(), error);
        }
    }
    return has_moved;
}

} // namespace davsim::sweep
