// Holds the includes of sim/ to the table in docs/architecture.md.
#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/files.h"
#include "base/text.h"
#include "support/catch.h"
#include "support/paths.h"

namespace {

namespace fs = std::filesystem;

/// Beside these, a folder may use itself and base. The public headers of execute are "execute/public".
const std::map<std::string, std::set<std::string>> may_use{
    {"base", {}},
    {"isa", {}},
    {"config", {}},
    {"results", {}},
    {"link", {"isa", "results"}},
    {"execute", {"isa", "config", "results", "link"}},
    {"api", {"execute/public"}},
    {"harness", {"isa", "link", "execute", "execute/public", "api"}},
    {"launch", {"config", "results", "link"}},
    {"compile", {"config", "link"}},
    {"check", {"isa", "config", "results"}},
    {"timing", {"isa", "config", "SystemC"}},
    {"analysis", {"isa", "config", "results", "timing"}},
    {"report", {"results"}},
    {"driver", {"isa", "config", "results", "link", "compile", "launch", "check", "timing", "analysis"}},
    {"validate", {"config", "report"}},
    {"lesson", {"config", "report"}},
    {"sweep", {"config", "results", "driver", "report"}},
    {"cli", {"sweep", "config", "results", "driver", "report", "validate", "lesson"}},
};

fs::path sim_dir() { return davsim::test::source_dir() / "sim"; }

std::string folder_of(const fs::path& file) { return file.string().substr(0, file.string().find('/')); }
bool is_public(const fs::path& file) { return file.string().starts_with(folder_of(file) + "/public/"); }

/// The header's path below sim/, or "SystemC". Empty for any other library's.
fs::path resolve(const fs::path& file, const std::string& name) {
    if (name.starts_with("systemc") || name.starts_with("sysc/") || name.starts_with("tlm")) {
        return "SystemC";
    }
    std::vector<fs::path> candidates{(file.parent_path() / name).lexically_normal(), name};
    for (const auto& layer : may_use) {
        candidates.push_back(fs::path(layer.first) / "public" / name);
    }
    const auto found =
        std::ranges::find_if(candidates, [](const fs::path& path) { return fs::is_regular_file(sim_dir() / path); });
    return found == candidates.end() ? fs::path() : *found;
}

bool may_include(const fs::path& file, const std::string& name) {
    const fs::path header = resolve(file, name);
    if (header.empty()) {
        return true;
    }
    if (is_public(file) && !is_public(header)) {
        return false; // Only public headers are installed
    }
    const std::set<std::string>& allowed = may_use.at(folder_of(file));
    const std::string folder = folder_of(header);
    return folder == folder_of(file) || folder == "base" || allowed.contains(folder) ||
           (is_public(header) && allowed.contains(folder + "/public"));
}

std::vector<std::string> includes_in(const std::string& text) {
    std::vector<std::string> names;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (davsim::trim(line).starts_with("#include")) {
            const size_t begin = line.find_first_of("\"<") + 1;
            names.push_back(line.substr(begin, line.find_first_of("\">", begin) - begin));
        }
    }
    return names;
}

} // namespace

TEST_CASE("each folder includes only the layers that it may use") {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sim_dir())) {
        const fs::path file = entry.path().lexically_relative(sim_dir());
        if (file.extension() != ".h" && file.extension() != ".cpp") {
            continue;
        }
        CAPTURE(file);
        REQUIRE(may_use.contains(folder_of(file)));
        for (const std::string& name : includes_in(davsim::read_file(entry.path()))) {
            CAPTURE(name);
            CHECK(may_include(file, name));
            // A header would pass SystemC on to the layers above.
            const bool passes_on = folder_of(file) != "timing" && folder_of(resolve(file, name)) == "timing" &&
                                   davsim::read_file(sim_dir() / name).find("<systemc") != std::string::npos;
            CHECK(!passes_on);
        }
    }
}

TEST_CASE("an include that breaks the layers is caught") {
    CHECK(includes_in("#include <a/b.h> // \"c\"\n// #include <d>\n#include \"e.h\"\n") ==
          std::vector<std::string>{"a/b.h", "e.h"});
    CHECK(!may_include("report/x.cpp", "config/hardware.h"));
    CHECK(!may_include("report/x.cpp", "../config/hardware.h"));
    CHECK(!may_include("analysis/x.cpp", "systemc"));
    CHECK(!may_include("timing/x.cpp", "davsim/intrinsics.h"));
    CHECK(!may_include("api/x.cpp", "execute/operation.h"));
    CHECK(!may_include("api/public/x.h", "base/error.h"));
    CHECK(may_include("api/x.cpp", "davsim/intrinsics.h"));
}
