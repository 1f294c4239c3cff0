// Keeps a command's outputs off its inputs. Whatever reads a user's file notes it here, and whatever will write one
// reserves it; the later of the two is refused. What other processes read, such as the user's program, shows through
// inotify.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace davsim {

/// The functions below act on the newest ledger that is alive, and do nothing without one.
class FileLedger {
public:
    FileLedger();
    ~FileLedger();
    FileLedger(const FileLedger&) = delete;
    FileLedger& operator=(const FileLedger&) = delete;
};

/// The command depends on this file, or on its absence. `read_file` calls this.
void note_input(const std::string& path);
/// As absolute paths.
std::set<std::filesystem::path> noted_inputs();

/// Refuses a file that is an input, or another output.
void reserve_output(const std::filesystem::path& path);

/// Refuses a reserved file that any process has read since, unless it begins as `contents` do: a viewer may well
/// read an earlier report. `write_file` calls this.
void check_replaceable(const std::filesystem::path& path, std::string_view contents);

} // namespace davsim
