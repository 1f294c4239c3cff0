#include "tools/sweep/store.h"

#include <cstring>
#include <fstream>
#include <random>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "common/base/error.h"
#include "tools/driver/mentions.h"
#include "tools/sweep/identity.h"
#include "tools/sweep/output_files.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

[[noreturn]] void refuse_writing(const fs::path& path, int cause = errno) {
    throw InputError(fmt::format("cannot write {}: {}", path.string(), std::strerror(cause)));
}

void make_directory(const fs::path& path) {
    if (std::error_code error; !fs::create_directories(path, error) && error) {
        refuse_writing(path, error.value());
    }
}

std::vector<fs::path> entries_of(const fs::path& directory, std::string_view extension) {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error); entry != fs::directory_iterator(); entry.increment(error)) {
        if (entry->path().extension() == extension) {
            found.push_back(entry->path());
        }
    }
    return found;
}

struct Digested {
    std::string digest;
    std::string name;
};

std::string entry_text(const std::string& digest, const std::string& name) { return digest + " " + name + '\0'; }

std::vector<Digested> entries_in(const fs::path& journal) {
    std::vector<Digested> entries;
    std::ifstream file(journal);
    for (Digested entry; std::getline(file, entry.digest, ' ') && std::getline(file, entry.name, '\0').good();) {
        entries.push_back(entry);
    }
    return entries;
}

std::set<std::string> names_in(const fs::path& journals, std::string_view extension) {
    std::set<std::string> names;
    for (const fs::path& journal : entries_of(journals, extension)) {
        std::ranges::transform(entries_in(journal), std::inserter(names, names.end()), &Digested::name);
    }
    return names;
}

/// Empty if its results still hold.
std::string cause_to_drop(const Store& store, const std::string& plan_digest) {
    if (!store.belongs_to(plan_digest)) {
        return "the command, a chip or davsim has changed";
    }
    if (fs::exists(store.unwatched_mark())) {
        return "what the program read is not known";
    }
    if (const std::string file = store.changed_file(); !file.empty()) {
        return file + " has changed";
    }
    const std::string variable = store.changed_variable();
    return variable.empty() ? "" : fmt::format("the environment variable {} has changed", variable);
}

} // namespace

Descriptor lock_file(const fs::path& path, std::optional<std::chrono::seconds> patience) {
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file) {
        refuse_writing(path);
    }
    // Unlike flock, such a lock is not shared with children. Where a file system has none, work may be repeated.
    const auto start = std::chrono::steady_clock::now();
    while (::lockf(file.number(), patience ? F_TLOCK : F_LOCK, 0) != 0 &&
           (errno == EINTR || errno == EAGAIN || errno == EACCES)) {
        if (patience && std::chrono::steady_clock::now() - start > *patience) {
            return {};
        }
        std::this_thread::sleep_for(10ms);
    }
    return file;
}

std::string unique_name() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

void remove_tree(const fs::path& root) {
    std::error_code error;
    if (fs::is_directory(fs::symlink_status(root, error))) {
        fs::permissions(root, fs::perms::owner_all, error);
        for (const fs::directory_entry& entry : fs::directory_iterator(root, error)) {
            remove_tree(entry);
        }
    }
    fs::remove(root, error);
}

std::string Store::changed_file() const {
    std::map<std::string, std::string> digests;
    for (const fs::path& journal : entries_of(journals(), ".files")) {
        for (const auto& [digest, path] : entries_in(journal)) {
            if (!digests.contains(path)) {
                digests[path] = digest_of_file(path);
            }
            if (digests[path] != digest) {
                return path;
            }
        }
    }
    return "";
}

std::string Store::changed_variable() const {
    std::set<std::string> changed;
    for (const fs::path& journal : entries_of(journals(), ".environment")) {
        std::map<std::string, std::string> unmatched = digests_of_environment();
        for (const auto& [digest, name] : entries_in(journal)) {
            if (const auto now = unmatched.extract(name); !now || now.mapped() != digest) {
                changed.insert(name);
            }
        }
        for (const auto& [name, digest] : unmatched) {
            changed.insert(name);
        }
    }
    changed.erase("_"); // The shell's name for the command, and a word in many sources
    const std::set<std::string> asked = names_in(journals(), ".variables");
    const std::set<std::string> files = asked.contains("") ? names_in(journals(), ".files") : std::set<std::string>();
    // davsim's command line has the program's, which may be meant for a shell.
    const std::string arguments = "=" + read_file("/proc/self/cmdline");
    const std::vector<std::string> texts = small_files_among({files.begin(), files.end()});
    const auto found = std::ranges::find_if(changed, [&](const std::string& name) {
        return asked.contains(name) ||
               (asked.contains("") && (name.ends_with("PATH") || driver::mentions(texts, {arguments}, name)));
    });
    return found == changed.end() ? "" : *found;
}

Directory::Directory(const fs::path& path, const std::string& plan_digest) {
    make_directory(path);
    check_outputs(path);
    const fs::path state = fs::canonical(path) / state_directory_name;
    make_directory(state);
    lock_ = lock_file(state / "lock", 2s);
    if (!lock_) {
        throw InputError(fmt::format("another sweep is running in {}", path.string()));
    }
    std::error_code error;
    for (const fs::path& root : entries_of(state, ".store")) {
        const Store old{root};
        const std::string cause = cause_to_drop(old, plan_digest);
        if (cause.empty()) {
            store_ = old;
            continue;
        }
        restart_cause_ = cause;
        if (const fs::path aside = path / state_directory_name / "earlier"; set_outputs_aside(path, old, aside)) {
            earlier_outputs_ = aside;
        }
        // In one step, since a store without some of its journals would pass for a good one.
        fs::rename(root, fs::path(root).replace_extension(".old"), error);
    }
    for (const fs::path& old : entries_of(state, ".old")) {
        remove_tree(old);
    }
    if (store_.root.empty()) {
        // Under a new name, so that a Slurm task of an earlier command cannot add to it.
        store_.root = state / (plan_digest + unique_name() + ".store");
    }
    remove_tree(store_.passing());
    for (const fs::path& part : {store_.journals(), store_.traces(), store_.passing()}) {
        make_directory(part);
    }
}

Directory::~Directory() { remove_tree(store_.passing()); }

void Journal::append(Descriptor& file, const fs::path& directory, const char* extension, std::string_view text) {
    if (!file) {
        const fs::path path = directory / (unique_name() + extension);
        file = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    }
    while (!text.empty()) {
        const ssize_t written = file ? ::write(file.number(), text.data(), text.size()) : -1;
        if (written < 0) {
            refuse_writing(directory);
        }
        text.remove_prefix(written);
    }
}

void Journal::add(const PointResult& result, const std::string& shelf) {
    append(results_[{shelf, result.is_final}], result.is_final ? store_.journals() : store_.passing(), shelf.c_str(),
           encoded(result));
}

void Journal::add_file(const std::string& path, std::chrono::system_clock::time_point since) {
    struct stat status{};
    const bool is_file = ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
    const std::chrono::nanoseconds changed_at =
        is_file ? std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) : 0ns;
    if (const auto known = change_times_.find(path);
        known != change_times_.end() && known->second == changed_at.count()) {
        return;
    }
    change_times_[path] = changed_at.count();
    // What the program saw of a file that changed under it is not known. A time still to come is another clock's.
    const bool is_unsure =
        changed_at > since.time_since_epoch() && changed_at <= std::chrono::system_clock::now().time_since_epoch();
    append(files_, store_.journals(), ".files", entry_text(is_unsure ? "unsure" : digest_of_file(path), path));
}

void Journal::add_variable(const std::string& name) {
    if (known_variables_.insert(name).second) {
        append(variables_, store_.journals(), ".variables", entry_text("", name));
    }
}

void Journal::add_environment() {
    std::string text;
    for (const auto& [name, digest] : digests_of_environment()) {
        text += entry_text(digest, name);
    }
    // Some values are secrets, and a short one could be guessed from its digest.
    const fs::path path = store_.journals() / (unique_name() + ".environment");
    Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    append(file, store_.journals(), ".environment", text);
}

ResultIndex::ResultIndex(const Store& store, uint32_t points, const std::string& shelf)
    : files_(entries_of(store.journals(), shelf)), places_(points) {
    std::ranges::copy(entries_of(store.passing(), shelf), std::back_inserter(files_));
    for (uint32_t file = 0; file < files_.size(); ++file) {
        std::ifstream lines(files_[file]);
        uint64_t offset = 0;
        for (std::string line; std::getline(lines, line).good(); offset += line.size() + 1) {
            if (const auto point = point_in(line); point && *point < points && !has(*point)) {
                places_[*point] = {file, static_cast<uint32_t>(line.size()), offset};
            }
        }
    }
}

PointResult ResultIndex::at(uint32_t point) const {
    const Place& place = places_[point];
    std::string line(place.bytes, '\0');
    if (has(point)) {
        std::ifstream file(files_[place.file]);
        file.seekg(static_cast<std::streamoff>(place.offset)).read(line.data(), place.bytes);
    }
    return decoded_result(line).value_or(
        PointResult{.point = point, .failure = "lost: its job ended before it; the same command tries again"});
}

} // namespace davsim::sweep
