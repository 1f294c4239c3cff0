#include "common/base/file_ledger.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include <fmt/core.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "common/base/descriptor.h"
#include "common/base/error.h"

namespace davsim {
namespace {

namespace fs = std::filesystem;

/// The same under all of a file's names and links.
using FileId = std::pair<dev_t, ino_t>;

struct Ledger {
    std::set<std::string> inputs;
    std::vector<std::string> unidentified; ///< The inputs that are not yet in `input_ids`
    std::set<FileId> input_ids;
    std::set<fs::path> outputs;
    /// An output that exists already, and the inotify watch that tells whether a process reads it.
    struct Replaced {
        fs::path name;
        int watch = -1;
    };
    std::map<FileId, Replaced> replaced;
    Descriptor watcher;
    std::set<int> watches_read;
};

std::mutex ledger_mutex;
std::vector<Ledger> ledgers;

std::optional<FileId> regular_file_id(const fs::path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)
               ? std::optional(FileId(status.st_dev, status.st_ino))
               : std::nullopt;
}

[[noreturn]] void refuse_input(const fs::path& output) {
    throw InputError(fmt::format("cannot write {}: it is an input of this run", output.string()));
}

/// A program has thousands of inputs, so they are looked up only once an output would replace a file.
void identify_inputs(Ledger& ledger) {
    for (; !ledger.unidentified.empty(); ledger.unidentified.pop_back()) {
        if (const std::optional<FileId> id = regular_file_id(ledger.unidentified.back())) {
            if (ledger.input_ids.insert(*id).second && ledger.replaced.contains(*id)) {
                refuse_input(ledger.replaced[*id].name);
            }
        }
    }
}

bool begins_alike(const fs::path& path, std::string_view contents) {
    constexpr size_t telling_bytes = 16;
    std::string beginning(telling_bytes, '\0');
    beginning.resize(std::ifstream(path, std::ios::binary).read(beginning.data(), telling_bytes).gcount());
    return contents.starts_with(beginning);
}

} // namespace

FileLedger::FileLedger() {
    const std::scoped_lock lock(ledger_mutex);
    ledgers.emplace_back();
}

FileLedger::~FileLedger() {
    const std::scoped_lock lock(ledger_mutex);
    ledgers.pop_back();
}

void note_input(const std::string& path) {
    const std::scoped_lock lock(ledger_mutex);
    if (ledgers.empty() || path.empty()) {
        return;
    }
    Ledger& ledger = ledgers.back();
    if (const auto [input, is_new] = ledger.inputs.insert(path.starts_with('/') ? path : fs::absolute(path).string());
        is_new) {
        ledger.unidentified.push_back(*input);
    }
    if (!ledger.replaced.empty()) {
        identify_inputs(ledger);
    }
}

std::set<fs::path> noted_inputs() {
    const std::scoped_lock lock(ledger_mutex);
    return ledgers.empty() ? std::set<fs::path>()
                           : std::set<fs::path>(ledgers.back().inputs.begin(), ledgers.back().inputs.end());
}

void reserve_output(const fs::path& path) {
    const std::scoped_lock lock(ledger_mutex);
    std::error_code error;
    if (ledgers.empty() || fs::is_other(path, error)) {
        return;
    }
    Ledger& ledger = ledgers.back();
    if (!ledger.outputs.insert(fs::weakly_canonical(fs::absolute(path), error)).second) {
        throw InputError(fmt::format("cannot write {}: two outputs have that name", path.string()));
    }
    if (const std::optional<FileId> id = regular_file_id(path)) {
        identify_inputs(ledger);
        if (ledger.input_ids.contains(*id)) {
            refuse_input(path);
        }
        if (!ledger.watcher) {
            ledger.watcher = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
        }
        // Reading a mapped file raises no event, so closing it counts as reading too.
        constexpr uint32_t reading = IN_ACCESS | IN_CLOSE_NOWRITE | IN_ONESHOT;
        ledger.replaced[*id] = {path, ::inotify_add_watch(ledger.watcher.number(), path.c_str(), reading)};
    }
}

void check_replaceable(const fs::path& path, std::string_view contents) {
    const std::scoped_lock lock(ledger_mutex);
    const std::optional<FileId> id = regular_file_id(path);
    if (ledgers.empty() || !id || !ledgers.back().replaced.contains(*id)) {
        return;
    }
    Ledger& ledger = ledgers.back();
    for (inotify_event event{}; ::read(ledger.watcher.number(), &event, sizeof event) > 0;) {
        ledger.watches_read.insert(event.wd);
    }
    if (ledger.input_ids.contains(*id) ||
        (ledger.watches_read.contains(ledger.replaced[*id].watch) && !begins_alike(path, contents))) {
        refuse_input(path);
    }
    // Once this file is replaced, the system may give its inode to another.
    ledger.replaced.erase(*id);
}

} // namespace davsim
