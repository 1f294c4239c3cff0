// A compiler's or linker's complaints, cut down to the user's own lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/base/process.h"
#include "common/base/source_location.h"

namespace davsim::compile {

/// "file:line: error: message", and that line of the file below it.
std::string error_at(const SourceLocation& location, std::string_view message);

/// One error for each line of the user's that has any. An error inside a header of davsim's or the system's moves to
/// the line that led there. `foreign_dirs` are the prefixes of those headers' paths.
std::string explain_compile_errors(std::string_view output, const std::vector<std::string>& foreign_dirs);

std::string explain_link_errors(std::string_view output);
std::vector<std::string> undefined_symbols(std::string_view linker_output);

/// Where nothing is the user's: davsim's headers, those that it makes in `work`, and the system's files.
std::vector<std::string> toolchain_dirs(const std::filesystem::path& work);

bool has_warning_at(std::string_view output, const SourceLocation& line);

/// Its message is from explain_compile_errors.
struct CompileFailure : InputError {
    using InputError::InputError;
    std::vector<SourceLocation> places; ///< Of every error, where the compiler found it
    bool names_address_space = false;
};

/// These throw InputError for only the first command that fails, since the others mostly repeat its errors.
/// `run_compilers` gives the compilers' warnings.
std::string run_compilers(const std::vector<Command>& commands, const std::filesystem::path& work);
void run_linkers(const std::vector<Command>& commands);

} // namespace davsim::compile
