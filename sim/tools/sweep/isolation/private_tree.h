// A copy of the file system that is made on demand, a name at a time.
//
// The tree starts empty. Each name that a path passes through gets a stand-in there: a directory, a link, or an empty
// file. A file that has a stand-in is read where it is, and copied before it is changed. Nothing in the tree leads
// back to the user's files, so a call that nobody redirects can miss a file but cannot harm one.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>

namespace davsim::sweep {

enum class Use {
    Read,
    Run,
    List,
    Create, ///< Fails if the name is there
    Remove,
    Move,
    Update,
    Replace, ///< Its contents are dropped
};

struct PathUse {
    std::filesystem::path path; ///< Absolute
    Use use = Use::Read;
    bool follows_link = true;  ///< In the last name
    bool was_relative = false; ///< To the working directory
    int process = 0;           ///< For /proc/self
};

class PrivateTree {
public:
    /// Told of each of the user's files that was read or looked for. A directory that was listed ends in "/.".
    using NoteRead = std::function<void(const std::filesystem::path&)>;

    /// Both paths are canonical. Makes `tree`, with the stand-in of `caller`.
    PrivateTree(std::filesystem::path tree, std::filesystem::path caller, NoteRead note_read);

    std::filesystem::path copy_of(const std::filesystem::path& original) const;

    /// The path to use in its place, unless it is absolute and neither passes through the caller's directory nor
    /// meets something private. Throws if the tree cannot be written.
    std::optional<std::filesystem::path> redirect(const PathUse& request);

    /// Whether it is a file of the user's for which the tree has, or had, a stand-in.
    bool protects(const std::filesystem::path& original) const { return stands_in_.contains(original); }

private:
    struct Place {
        std::filesystem::path original = "/"; ///< Without links
        bool is_private = false;
        std::filesystem::path rest; ///< The names after one that is no directory
    };

    /// Follows links as the system would. Empty if the system has to do it, or would find a loop.
    std::optional<Place> walk(const PathUse& request);
    void enter(Place& place, const std::filesystem::path& name);
    void prepare(const std::filesystem::path& original, Use use);

    bool has_stand_in(const std::filesystem::path& original) const;
    void add_stand_in(const std::filesystem::path& original);
    void add_entries(const std::filesystem::path& directory);

    std::filesystem::path tree_;
    std::filesystem::path caller_;
    NoteRead note_read_;
    std::map<std::filesystem::path, bool> stands_in_{{"/", true}}; ///< False once the program has changed it
    std::set<std::filesystem::path> listed_;
};

} // namespace davsim::sweep
