#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace davsim::cli {

int init_command(driver::InitOptions options) {
    Progress progress;
    options.build.progress = progress.reporter();
    const std::vector<std::string> files = driver::init(options);
    progress.show("");
    for (const std::string& file : files) {
        print(stdout, fmt::format("Wrote {}\n", file));
    }
    print(stdout, fmt::format("Read it, then: davsim run {}\n", shell_word(files.back())));
    return Fine;
}

} // namespace davsim::cli
