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
    return text.starts_with("point,") && text.substr(0, text.find('\n') + 1).ends_with(table_header_end);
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

void remove_outputs(const fs::path& directory, const Store& store) {
    std::error_code error;
    fs::remove(directory / table_name, error);
    fs::remove(directory / page_name, error);
    for (const fs::directory_entry& entry : fs::directory_iterator(store.logs(), error)) {
        const std::string name = entry.path().filename();
        if (entry.path() == store.log_of(std::strtoul(name.substr(name.find('-') + 1).c_str(), nullptr, 10))) {
            fs::remove(entry.path(), error);
        }
    }
}

} // namespace davsim::sweep
