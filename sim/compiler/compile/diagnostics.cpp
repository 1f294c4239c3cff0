// Parses the text that g++ and Clang print into errors, each with the chain of calls and instantiations that led to it.
// An error is then shown at the innermost line of that chain that is the user's.
#include "compiler/compile/diagnostics.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "compiler/compile/missing_names.h"
#include "compiler/compile/toolchain.h"

namespace davsim::compile {
namespace {

constexpr size_t max_errors_shown = 8;
constexpr size_t max_notes_shown = 3;
constexpr size_t max_line_shown = 240;

struct Remark {
    SourceLocation location;
    std::string text;
};

struct CompileError {
    Remark remark;
    std::vector<Remark> context; ///< What led here, innermost first
    std::vector<Remark> notes;
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Splits "file:line[:column][:] text".
std::optional<Remark> located(std::string_view line) {
    const char* const end = line.data() + line.size();
    for (size_t colon = line.find(':'); colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
        uint32_t number = 0;
        const auto [after, error] = std::from_chars(line.data() + colon + 1, end, number);
        if (error == std::errc() && (after == end || *after == ':' || *after == ',')) {
            const size_t text = std::min(line.find_first_not_of("0123456789:, ", colon), line.size());
            return Remark{{std::string(line.substr(0, colon)), number}, std::string(line.substr(text))};
        }
    }
    return std::nullopt;
}

/// g++ says what led to an error before it, and only when that changes. clang says it in notes.
std::vector<CompileError> parse_errors(std::string_view output) {
    std::vector<CompileError> errors;
    std::vector<Remark> context;
    std::vector<Remark> includers; // Of the next message
    bool is_warning = false;       // The latest message, which notes belong to
    std::istringstream lines{std::string(output)};
    for (std::string line; std::getline(lines, line);) {
        const size_t indent = std::min(line.find_first_not_of(' '), line.size());
        const std::string_view bare = std::string_view(line).substr(indent);
        std::optional<Remark> remark = located(bare);
        if (bare.starts_with("In file included from ") || bare.starts_with("from ")) {
            if (const auto includer = located(bare.substr(bare.find("from ") + 5))) {
                includers.push_back({includer->location, "included from here"});
            }
            continue;
        }
        if (bare.starts_with("inlined from ")) {
            if (const auto caller = located(bare.substr(bare.rfind("' at ") + 5))) {
                context.push_back({caller->location, "called from here"});
            }
        } else if (!remark) {
            context.clear();
        } else if (remark->text.starts_with("error: ") || remark->text.starts_with("fatal error: ")) {
            is_warning = false;
            // A header that refuses its chip does so at the user's #include.
            errors.push_back({{remark->location, remark->text.substr(remark->text.find(": ") + 2)},
                              contains(remark->text, "this header is for") ? includers : context,
                              {}});
        } else if (remark->text.starts_with("warning: ")) {
            is_warning = true;
        } else if (is_warning && remark->text.starts_with("note: ")) {
            continue;
        } else if (!remark->text.starts_with("note: ")) {
            context.push_back({remark->location, "required from here"});
        } else if (!errors.empty() && remark->text.starts_with("note: in ")) {
            errors.back().context.push_back({remark->location, "required from here"});
        } else if (!errors.empty()) {
            const std::string_view note = remark->text;
            errors.back().notes.push_back({remark->location, std::string(note.substr(note.find_first_not_of(' ', 5)))});
        }
        includers.clear();
    }
    return errors;
}

/// Clang writes an address space as the attribute that davsim/annotations.h gives it.
std::string with_spaces_named(std::string text) {
    constexpr const char* names[] = {"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "", "__fbuf__"};
    for (unsigned space = 1; space <= std::size(names); ++space) {
        text = replaced(text, fmt::format("__attribute__((address_space({})))", space), names[space - 1]);
    }
    return replaced(replaced(text, "__attribute__((opencl_generic))", "__gm__"), "__generic ", "__gm__ ");
}

std::string shortened(std::string_view text) {
    return text.size() > max_line_shown ? std::string(text.substr(0, max_line_shown)) + "..." : std::string(text);
}

} // namespace

std::string error_at(const SourceLocation& location, std::string_view message) {
    std::string text = fmt::format("{}:{}: error: {}", location.file, location.line, message);
    std::ifstream file(location.file);
    std::string line;
    for (uint32_t number = 0; number < location.line && std::getline(file, line); ++number) {
    }
    line.erase(line.find_last_not_of("\r ") + 1);
    return file && !line.empty() ? text + fmt::format("\n{:5} | {}", location.line, shortened(line)) : text;
}

std::string explain_compile_errors(std::string_view output, const std::vector<std::string>& foreign_dirs) {
    const auto is_users = [&](const Remark& remark) {
        return std::ranges::none_of(foreign_dirs, [&](auto& dir) { return remark.location.file.starts_with(dir); });
    };
    std::string text;
    std::set<SourceLocation> seen;
    for (CompileError& error : parse_errors(with_spaces_named(std::string(output)))) {
        std::erase_if(error.context, std::not_fn(is_users));
        SourceLocation location = error.remark.location;
        if (!is_users(error.remark) && !error.context.empty()) {
            location = error.context.front().location;
        }
        if (!seen.insert(location).second || seen.size() > max_errors_shown) {
            continue;
        }
        text += (text.empty() ? "" : "\n") + error_at(location, explain_missing_name(error.remark.text));
        if (!error.context.empty() && error.context.back().location != location) {
            error.notes.insert(error.notes.begin(), error.context.back());
        }
        size_t shown = 0;
        for (const Remark& note : error.notes) {
            if (is_users(note) && note.location != location && shown++ < max_notes_shown) {
                text += fmt::format("\n{}:{}: note: {}", note.location.file, note.location.line, shortened(note.text));
            } else if (!is_users(note) && note.text.starts_with("candidate") && shown++ < max_notes_shown) {
                text += fmt::format("\n  note: {}", shortened(note.text));
            }
        }
    }
    if (seen.size() > max_errors_shown) {
        text += fmt::format("\nand errors at {} more lines", seen.size() - max_errors_shown);
    }
    return text.empty() ? "the compiler failed:\n" + std::string(output) : text;
}

std::string explain_link_errors(std::string_view output) {
    std::string text;
    std::set<std::string> seen;
    std::istringstream lines{std::string(output)};
    for (std::string line; std::getline(lines, line);) {
        const size_t start = std::min(line.find("undefined reference to `"), line.find("multiple definition of `"));
        if (start == std::string::npos) {
            continue;
        }
        std::string message = line.substr(start, line.find('\'', start) + 1 - start);
        std::ranges::replace(message, '`', '\'');
        if (!seen.insert(message).second || seen.size() > max_errors_shown) {
            continue;
        }
        std::string_view place = std::string_view(line).substr(0, start);
        place.remove_prefix(contains(place, "ld: ") ? place.find("ld: ") + 4 : 0);
        text += text.empty() ? "" : "\n";
        if (auto remark = located(place)) {
            remark->location.file = std::filesystem::proximate(remark->location.file);
            text += error_at(remark->location, message);
        } else {
            text += message;
        }
    }
    return text.empty() ? "the linker failed:\n" + std::string(output) : text;
}

std::vector<std::string> undefined_symbols(std::string_view linker_output) {
    constexpr std::string_view label = "undefined reference to `";
    std::set<std::string> symbols;
    for (size_t at = linker_output.find(label); at != std::string_view::npos; at = linker_output.find(label, at)) {
        at += label.size();
        symbols.emplace(linker_output.substr(at, linker_output.find('\'', at) - at));
    }
    return {symbols.begin(), symbols.end()};
}

std::vector<std::string> toolchain_dirs(const std::filesystem::path& work) {
    return {header_dir(), work, "/usr/include/", "/usr/lib/", "/usr/bin/", "/bin/"};
}

bool has_warning_at(std::string_view output, const SourceLocation& line) {
    std::istringstream lines{std::string(output)};
    for (std::string text; std::getline(lines, text);) {
        if (const auto remark = located(text);
            remark && remark->location == line && remark->text.starts_with("warning: ")) {
            return true;
        }
    }
    return false;
}

std::string run_compilers(const std::vector<Command>& commands, const std::filesystem::path& work) {
    std::string warnings;
    for (const Outcome& outcome : run_processes(commands)) {
        if (outcome.status != 0) {
            CompileFailure failure(explain_compile_errors(outcome.errors, toolchain_dirs(work)));
            for (const CompileError& error : parse_errors(outcome.errors)) {
                failure.places.push_back(error.remark.location);
            }
            failure.names_address_space =
                contains(outcome.errors, "address space") || contains(outcome.errors, "__generic");
            throw CompileFailure(std::move(failure));
        }
        warnings += outcome.errors;
    }
    return warnings;
}

void run_linkers(const std::vector<Command>& commands) {
    for (const Outcome& outcome : run_processes(commands)) {
        if (outcome.status != 0) {
            throw InputError(explain_link_errors(outcome.errors));
        }
    }
}

} // namespace davsim::compile
