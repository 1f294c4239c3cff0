#include "tools/sweep/store.h"

#include <cstring>
#include <fstream>
#include <random>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "common/base/error.h"
#include "tools/sweep/identity.h"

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

std::string Store::changed_file() const {
    std::map<std::string, std::string> digests;
    for (const fs::path& journal : entries_of(journals(), ".files")) {
        std::ifstream entries(journal);
        for (std::string digest, path;
             std::getline(entries, digest, ' ') && std::getline(entries, path, '\0').good();) {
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

Directory::Directory(const fs::path& path, const std::string& plan_digest) {
    make_directory(path);
    const fs::path state = fs::canonical(path) / ".davsim-sweep";
    make_directory(state);
    lock_ = lock_file(state / "lock", 2s);
    if (!lock_) {
        throw InputError(fmt::format("another sweep is running in {}", path.string()));
    }
    std::error_code error;
    for (const fs::path& root : entries_of(state, ".store")) {
        const Store old{root};
        const std::string changed = old.belongs_to(plan_digest) ? old.changed_file() : "the command, a chip or davsim";
        if (changed.empty()) {
            store_ = old;
            continue;
        }
        restart_cause_ = changed + " has changed";
        for (const fs::path& stale : {path / "results.csv", path / "report.html", old.logs()}) {
            fs::remove_all(stale, error);
        }
        // In one step, since a store without some of its journals would pass for a good one.
        fs::rename(root, fs::path(root).replace_extension(".old"), error);
    }
    for (const fs::path& old : entries_of(state, ".old")) {
        fs::remove_all(old, error);
    }
    if (store_.root.empty()) {
        // Under a new name, so that a Slurm task of an earlier command cannot add to it.
        store_.root = state / (plan_digest + unique_name() + ".store");
    }
    fs::remove_all(store_.passing(), error);
    for (const fs::path& part : {store_.journals(), store_.traces(), store_.passing()}) {
        make_directory(part);
    }
}

Directory::~Directory() {
    std::error_code error;
    fs::remove_all(store_.passing(), error);
}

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

void Journal::add(const PointResult& result) {
    append(result.is_final ? final_points_ : other_points_, result.is_final ? store_.journals() : store_.passing(),
           ".points", encoded(result));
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
    append(files_, store_.journals(), ".files", (is_unsure ? "unsure" : digest_of_file(path)) + " " + path + '\0');
}

ResultIndex::ResultIndex(const Store& store, uint32_t points)
    : files_(entries_of(store.journals(), ".points")), places_(points) {
    std::ranges::copy(entries_of(store.passing(), ".points"), std::back_inserter(files_));
    for (uint32_t file = 0; file < files_.size(); ++file) {
        std::ifstream lines(files_[file]);
        uint64_t offset = 0;
        for (std::string line; std::getline(lines, line); offset += line.size() + 1) {
            if (const auto result = decoded_result(line); result && result->point < points && !has(result->point)) {
                places_[result->point] = {file, static_cast<uint32_t>(line.size()), offset};
                ++count_;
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
