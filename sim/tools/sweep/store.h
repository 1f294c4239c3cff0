// The working state of a sweep, in its directory. Each process appends to files of its own, and a line that is not
// whole is ignored, so any of them can be killed at any moment, on any host that shares the directory.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/descriptor.h"
#include "tools/sweep/point.h"

namespace davsim::sweep {

constexpr std::string_view state_directory_name = ".davsim-sweep";

/// Waits for the lock. If `patience` runs out first, the result is closed. The lock ends with the process at the
/// latest.
Descriptor lock_file(const std::filesystem::path& path, std::optional<std::chrono::seconds> patience = {});

/// A name that no other process or call gives.
std::string unique_name();

/// With all below it, even what a program has made read-only.
void remove_tree(const std::filesystem::path& root);

/// The results of one plan on one version of its files.
struct Store {
    std::filesystem::path root;

    /// Each is a directory. What is in `passing` does not outlast the command.
    std::filesystem::path journals() const { return root / "journals"; }
    std::filesystem::path traces() const { return root / "traces"; }
    std::filesystem::path passing() const { return root / "passing"; }
    std::filesystem::path logs() const { return root.parent_path().parent_path() / "davsim-logs"; }

    std::filesystem::path log_of(uint32_t point) const { return logs() / ("point-" + std::to_string(point) + ".txt"); }
    /// It is there if a program ran whose reading could not be watched.
    std::filesystem::path unwatched_mark() const { return root / "unwatched"; }

    bool belongs_to(const std::string& plan_digest) const { return root.filename().string().starts_with(plan_digest); }
    /// A file that a program has read and that has changed since; empty if there is none.
    std::string changed_file() const;
    /// Likewise, of the environment.
    std::string changed_variable() const;
};

/// Holds a sweep's directory against other sweeps, with a store that is still good or else a new one.
class Directory {
public:
    Directory(const std::filesystem::path& path, const std::string& plan_digest);
    ~Directory();
    Directory(const Directory&) = delete;
    Directory& operator=(const Directory&) = delete;

    const Store& store() const { return store_; }
    /// Why earlier results were dropped; empty if none were.
    const std::string& restart_cause() const { return restart_cause_; }
    /// Where their table and page went; empty if they had none.
    const std::filesystem::path& earlier_outputs() const { return earlier_outputs_; }

private:
    Descriptor lock_;
    Store store_;
    std::string restart_cause_;
    std::filesystem::path earlier_outputs_;
};

class Journal {
public:
    explicit Journal(Store store) : store_(std::move(store)) {}

    /// A shelf is the extension of the journals that hold one kind of result.
    void add(const PointResult& result, const std::string& shelf);
    /// A program that started at `since` has read this. Call it before adding what came of that.
    void add_file(const std::string& path, std::chrono::system_clock::time_point since);
    /// Likewise. An empty name stands for each variable that those files mention, and the search paths.
    void add_variable(const std::string& name);
    /// The values that this command's programs will see.
    void add_environment();

private:
    void append(Descriptor& file, const std::filesystem::path& directory, const char* extension, std::string_view text);

    Store store_;
    std::map<std::pair<std::string, bool>, Descriptor> results_; ///< By shelf, and whether they are final
    Descriptor files_;
    Descriptor variables_;
    std::set<std::string> known_variables_;
    std::map<std::string, int64_t> change_times_;
};

/// Knows where each point's result is, and holds none of them.
class ResultIndex {
public:
    ResultIndex(const Store& store, uint32_t points, const std::string& shelf);

    bool has(uint32_t point) const { return places_[point].bytes != 0; }
    PointResult at(uint32_t point) const;

private:
    struct Place {
        uint32_t file = 0;
        uint32_t bytes = 0;
        uint64_t offset = 0;
    };

    std::vector<std::filesystem::path> files_;
    std::vector<Place> places_;
};

} // namespace davsim::sweep
