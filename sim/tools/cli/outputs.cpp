#include "tools/cli/outputs.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "tools/report/html.h"
#include "tools/report/json.h"
#include "tools/report/msprof.h"
#include "tools/report/perfetto.h"

namespace davsim::cli {
namespace {

namespace fs = std::filesystem;

/// Leaves out the empty names, and refuses a file that cannot be written.
std::vector<fs::path> writable_files(const std::vector<std::string>& names) {
    std::vector<fs::path> files;
    for (const std::string& name : names) {
        if (!name.empty()) {
            check_writable(files.emplace_back(name));
        }
    }
    return files;
}

/// Gives the files that will be written or removed there. The directory is made after the run.
std::vector<fs::path> check_msprof_dir(const fs::path& dir) {
    std::error_code error;
    const bool is_there = fs::exists(dir, error);
    if (is_there && !fs::is_directory(dir, error)) {
        throw InputError(fmt::format("cannot write into {}: it is not a directory", dir.string()));
    }
    std::vector<fs::path> files{dir.has_filename() ? dir : dir.parent_path()};
    for (const report::CsvFile& file : report::msprof_files()) {
        files.push_back(dir / file.name);
        if (is_there) {
            check_writable(files.back());
        }
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(dir, error)) {
        if (entry.path().filename().string().starts_with("launch-")) {
            for (const report::CsvFile& file : report::msprof_files()) {
                files.push_back(entry.path() / file.name);
            }
        }
    }
    if (!is_there) {
        // The first folder that has to be made tells whether all can be.
        fs::path outermost = files.front();
        while (outermost.has_parent_path() && !fs::exists(outermost.parent_path(), error)) {
            outermost = outermost.parent_path();
        }
        check_writable(outermost);
    }
    return files;
}

void write_tables(const fs::path& dir, const std::vector<report::CsvFile>& files) {
    if (std::error_code error; !fs::create_directories(dir, error) && error) {
        throw InputError(fmt::format("cannot make {}: {}", dir.string(), error.message()));
    }
    for (const auto& [name, text] : files) {
        write_file(dir / name, text);
    }
}

/// The first launch goes in `dir` itself, as the profiler's does, and each later one in a folder of its own.
void write_msprof(const fs::path& dir, const std::vector<results::LaunchFigures>& launches) {
    const auto dir_of = [&](size_t index) { return dir / fmt::format("launch-{}", index + 1); };
    write_tables(dir, launches.empty() ? report::msprof_files() : report::msprof_files(launches[0]));
    size_t index = 1;
    for (; index < launches.size(); ++index) {
        write_tables(dir_of(index), report::msprof_files(launches[index]));
    }
    // The tables of an earlier run with more launches would pass for this one's.
    for (std::error_code error; fs::is_directory(dir_of(index), error); ++index) {
        for (const report::CsvFile& file : report::msprof_files()) {
            check_replaceable(dir_of(index) / file.name, file.text);
            fs::remove(dir_of(index) / file.name, error);
        }
        fs::remove(dir_of(index), error);
    }
}

} // namespace

void reserve_output_files(const std::vector<std::string>& files) {
    std::ranges::for_each(writable_files(files), reserve_output);
}

void check_outputs(const RunCommand& command) {
    const std::string& trace = command.run.record_file;
    if (!trace.empty() && !lower_case(trace).ends_with(".dvt")) {
        throw InputError(fmt::format("--record {}: the name of a trace ends in .dvt", trace));
    }
    std::vector<fs::path> files = writable_files({command.json_file, command.html_file, command.perfetto_file, trace});
    if (!command.msprof_dir.empty()) {
        std::ranges::move(check_msprof_dir(command.msprof_dir), std::back_inserter(files));
    }
    std::ranges::for_each(command.run.inputs, note_input);
    std::ranges::for_each(files, reserve_output);
}

void write_outputs(const RunCommand& command, const results::Run& run) {
    if (!command.json_file.empty()) {
        write_file(command.json_file, report::json_text(run));
    }
    if (!command.html_file.empty()) {
        write_file(command.html_file, report::html_text(run));
    }
    if (!command.perfetto_file.empty()) {
        write_file(command.perfetto_file, report::perfetto_text(run));
    }
    if (!command.msprof_dir.empty()) {
        write_msprof(command.msprof_dir, run.launches);
    }
}

} // namespace davsim::cli
