// Holds the includes of sim/ to the table in docs/architecture.md.
#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "common/base/files.h"
#include "common/base/text.h"
#include "support/catch.h"
#include "support/paths.h"

namespace {

namespace fs = std::filesystem;

using Names = std::set<std::string>;

/// Beside itself, a wing may use these.
const std::map<std::string, Names> wings{{"common", {}},
                                         {"compiler", {"common"}},
                                         {"runtime", {"common"}},
                                         {"model", {"common"}},
                                         {"tools", {"common", "compiler", "model"}}};

/// Beside these, a folder may use itself and base. The public headers of execute are "execute/public".
const std::map<std::string, Names> may_use{
    {"common/base", {}},
    {"common/isa", {}},
    {"common/config", {}},
    {"common/results", {}},
    {"common/protocol", {"isa", "results"}},
    {"compiler/compile", {"config", "protocol"}},
    {"compiler/pass", {"isa", "protocol"}},
    {"compiler/project", {"config", "compile"}},
    {"runtime/execute", {"isa", "config", "results", "protocol"}},
    {"runtime/api", {"execute/public"}},
    {"runtime/harness", {"isa", "protocol", "execute", "api"}},
    {"model/check", {"isa", "config", "results"}},
    {"model/timing", {"isa", "config", "SystemC"}},
    {"model/analysis", {"isa", "config", "results", "timing"}},
    {"tools/launch_file", {"config", "results", "protocol"}},
    {"tools/report", {"results"}},
    {"tools/driver",
     {"isa", "config", "results", "protocol", "compile", "project", "launch_file", "check", "timing", "analysis"}},
    {"tools/validate", {"config", "launch_file", "driver", "report"}},
    {"tools/calibrate", {"config", "driver", "report", "validate"}},
    {"tools/lesson", {"config", "report"}},
    {"tools/grade", {"isa", "config", "results", "protocol", "compile", "driver", "report", "lesson"}},
    {"tools/sweep", {"config", "results", "project", "driver", "report"}},
    {"tools/search", {"results", "launch_file", "driver"}},
    {"tools/cli",
     {"search", "sweep", "config", "results", "driver", "report", "validate", "calibrate", "lesson", "grade"}},
};

fs::path sim_dir() { return davsim::test::source_dir() / "sim"; }

std::string wing_of(const fs::path& file) { return *file.begin(); }
std::string folder_of(const fs::path& file) { return file.has_parent_path() ? *std::next(file.begin()) : file; }
std::string layer_of(const fs::path& file) { return wing_of(file) + "/" + folder_of(file); }
bool is_public(const fs::path& file) { return file.string().starts_with(layer_of(file) + "/public/"); }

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
    if (header != "SystemC" && wing_of(header) != wing_of(file) && !wings.at(wing_of(file)).contains(wing_of(header))) {
        return false;
    }
    const Names& allowed = may_use.at(layer_of(file));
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
        REQUIRE(may_use.contains(layer_of(file)));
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
    CHECK(!may_include("tools/report/x.cpp", "common/config/hardware.h"));
    CHECK(!may_include("tools/report/x.cpp", "../../common/config/hardware.h"));
    CHECK(!may_include("model/analysis/x.cpp", "systemc"));
    CHECK(!may_include("model/timing/x.cpp", "davsim/intrinsics.h"));
    CHECK(!may_include("runtime/execute/x.cpp", "model/timing/ticks.h"));
    CHECK(!may_include("runtime/api/x.cpp", "runtime/execute/operation.h"));
    CHECK(!may_include("runtime/api/public/x.h", "common/base/error.h"));
    CHECK(may_include("runtime/api/x.cpp", "davsim/intrinsics.h"));
}
