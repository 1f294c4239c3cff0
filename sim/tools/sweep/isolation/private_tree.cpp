#include "tools/sweep/isolation/private_tree.h"

#include <deque>
#include <fstream>

#include <unistd.h>

#include "tools/sweep/store.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;

/// Of a link itself.
fs::file_status status_of(const fs::path& path) {
    std::error_code absent;
    return fs::symlink_status(path, absent);
}

bool is_script(const fs::path& path) {
    std::ifstream file(path);
    return file.get() == '#' && file.get() == '!';
}

} // namespace

PrivateTree::PrivateTree(fs::path tree, fs::path caller, NoteRead note_read)
    : tree_(std::move(tree)), caller_(std::move(caller)), note_read_(std::move(note_read)) {
    fs::create_directories(tree_);
    add_stand_in(caller_);
}

fs::path PrivateTree::copy_of(const fs::path& original) const {
    return original.has_relative_path() ? tree_ / original.relative_path() : tree_;
}

std::optional<fs::path> PrivateTree::redirect(const PathUse& request) {
    const std::optional<Place> place = walk(request);
    if (!place) {
        return std::nullopt;
    }
    const fs::path& original = place->original;
    Use use = request.use;
    if (use == Use::Run) {
        // A script finds its own folder from the path that started it.
        use = request.was_relative && fs::is_regular_file(status_of(original)) && is_script(original) ? Use::Update
                                                                                                      : Use::Read;
    }
    const bool is_users =
        !place->is_private || has_stand_in(original) ||
        (has_stand_in(original.parent_path()) && !protects(original) && !fs::exists(status_of(copy_of(original))));
    if (is_users && (use == Use::Read || use == Use::List)) {
        note_read_(use == Use::List ? original / "." : original);
    }
    if (!place->is_private) {
        return std::nullopt;
    }
    if (place->rest.empty() || place->rest == "/" || place->rest == "/.") {
        prepare(original, use);
    }
    const bool is_opened = use == Use::Read || use == Use::Update || use == Use::Replace;
    const bool is_left_in_place = is_opened && has_stand_in(original) && !fs::is_directory(status_of(original)) &&
                                  !fs::is_symlink(status_of(original));
    return (is_left_in_place ? original : copy_of(original)).string() + place->rest.string();
}

std::optional<PrivateTree::Place> PrivateTree::walk(const PathUse& request) {
    std::deque<fs::path> names;
    Place place{.is_private = request.was_relative};
    const auto go_on_with = [&](const fs::path& path) {
        const bool is_in_tree = (path.string() + '/').starts_with(tree_.string() + '/');
        const fs::path rest = fs::path(path.string().substr(is_in_tree ? tree_.string().size() : 0)).relative_path();
        names.insert(names.begin(), rest.begin(), rest.end());
        if (path.is_absolute()) {
            place = {.is_private = place.is_private || is_in_tree || caller_ == "/"};
        }
    };
    go_on_with(request.path);
    for (int links = 0; !names.empty();) {
        const fs::path name = names.front();
        names.pop_front();
        if (name.empty() || name == ".") {
            place.rest = names.empty() ? "/" + name.string() : "";
            continue;
        }
        const bool is_self = place.original == "/proc" && (name == "self" || name == "thread-self");
        enter(place, is_self ? fs::path(std::to_string(request.process)) : name);
        const fs::path actual = place.is_private ? copy_of(place.original) : place.original;
        const fs::file_status status = status_of(actual);
        if (fs::is_symlink(status) && (request.follows_link || !names.empty())) {
            std::error_code unreadable;
            const fs::path target = fs::read_symlink(actual, unreadable);
            const bool is_of_process = actual.string().starts_with("/proc/");
            if (++links > most_links || unreadable ||
                (is_of_process && !(target.is_absolute() && fs::exists(status_of(target))))) {
                return std::nullopt;
            }
            if (!place.is_private || has_stand_in(place.original)) {
                note_read_(place.original);
            }
            place.original = place.original.parent_path();
            place.is_private = place.is_private || (is_of_process && protects(target));
            go_on_with(target);
        } else if (!fs::is_directory(status)) {
            for (const fs::path& later : names) {
                place.rest += "/" + later.string();
            }
            break;
        }
    }
    return place;
}

void PrivateTree::enter(Place& place, const fs::path& name) {
    fs::path& original = place.original;
    original = name == ".." ? original.parent_path() : original / name;
    if (original == tree_) {
        place = {.is_private = true};
    }
    place.is_private = original != "/proc" && (place.is_private || original == caller_ ||
                                               (!has_stand_in(original) && fs::exists(status_of(copy_of(original)))));
    if (place.is_private) {
        add_stand_in(original);
    }
}

void PrivateTree::prepare(const fs::path& original, Use use) {
    if (!has_stand_in(original) || use == Use::Read || use == Use::Create) {
        return;
    }
    const fs::path copy = copy_of(original);
    const fs::file_status status = status_of(original);
    if (fs::is_directory(status) && use != Use::Update && use != Use::Replace) {
        add_entries(original);
    }
    if (fs::is_directory(status) && use == Use::Move) {
        note_read_(original / ".");
        for (const fs::directory_entry& entry : fs::directory_iterator(copy)) {
            prepare(original / entry.path().filename(), Use::Move);
        }
    }
    const bool is_taken = use == Use::Move || (fs::is_regular_file(status) && use != Use::Remove && use != Use::List);
    if (is_taken && fs::is_regular_file(status)) {
        if (use != Use::Replace || ::access(original.c_str(), W_OK) != 0) {
            note_read_(original);
            fs::copy_file(original, copy, fs::copy_options::overwrite_existing);
            fs::last_write_time(copy, fs::last_write_time(original));
        }
        fs::permissions(copy, status.permissions());
    }
    stands_in_[original] = !is_taken;
}

bool PrivateTree::has_stand_in(const fs::path& original) const {
    const auto found = stands_in_.find(original);
    return found != stands_in_.end() && found->second && fs::exists(status_of(copy_of(original)));
}

void PrivateTree::add_stand_in(const fs::path& original) {
    if (protects(original)) {
        // One that was removed must not be taken for whatever the program puts in its place.
        stands_in_[original] = has_stand_in(original);
        return;
    }
    add_stand_in(original.parent_path());
    const fs::path copy = copy_of(original);
    const fs::file_status status = status_of(original);
    if (!has_stand_in(original.parent_path()) || !fs::exists(status) || fs::exists(status_of(copy))) {
        return;
    }
    if (fs::is_directory(status)) {
        fs::create_directory(copy);
    } else if (fs::is_symlink(status)) {
        fs::copy_symlink(original, copy);
    } else if (!std::ofstream(copy)) {
        throw fs::filesystem_error("cannot create", copy, {errno, std::generic_category()});
    }
    stands_in_[original] = true;
}

void PrivateTree::add_entries(const fs::path& directory) {
    if (!listed_.insert(directory).second) {
        return;
    }
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, unreadable)) {
        // The tree is in there, and a search of it would not end.
        if (entry.path().filename() != state_directory_name) {
            add_stand_in(entry.path());
        }
    }
}

} // namespace davsim::sweep
