// The checkout that an operator lies in, and the libraries that the user has named beside it.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace davsim::project {

bool is_source_file(const std::filesystem::path& file);

/// In the file ledger, this name in a directory stands for the list that `code_files_in` gives.
constexpr std::string_view code_files_name = "**";

/// The sources and headers below `dir`, sorted, without those of tests, examples and builds.
std::vector<std::filesystem::path> code_files_in(const std::filesystem::path& dir);

/// The top of the git checkout, or else of the directories above an operator that have a CMake file or a `common`.
std::filesystem::path repository_root(const std::filesystem::path& operator_dir);

bool lies_in(const std::filesystem::path& file, const std::filesystem::path& dir);
bool has_part(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);
/// How many directories, from the top, two paths have in common.
size_t shared_parts(const std::filesystem::path& one, const std::filesystem::path& other);

/// Whose a file is, as one operator sees it. A search goes in this order.
enum class Owner : uint8_t { Operator, Shared, Library, OtherOperator };

struct OwnedFile {
    std::filesystem::path path; ///< Canonical
    Owner owner = Owner::Shared;
};

/// Every source and header that the operator in `operator_dir` could use: by owner, and near ones before far ones.
std::vector<OwnedFile> files_around(const std::filesystem::path& operator_dir);

} // namespace davsim::project
