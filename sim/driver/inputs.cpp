#include "driver/inputs.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/text.h"

namespace davsim::driver {

CompiledInputs compile_inputs(const RunOptions& options, const config::Hardware& hardware) {
    for (const std::string& input : options.inputs) {
        const std::string extension = lower_case(std::filesystem::path(input).extension().string());
        const std::array known = {".asc", ".cpp", ".cc", ".cxx", ".cce"};
        if (std::ranges::find(known, extension) == known.end()) {
            throw InputError(fmt::format("{} is not a source file: its name must end in .asc or .cpp", input));
        }
    }
    const auto on_compile = [&] {
        spdlog::debug("the cache has no current build of {}", options.inputs.front());
        options.announce("compiling");
    };
    compile::Program program = compile::build_program({.sources = options.inputs,
                                                       .defines = options.defines,
                                                       .include_dirs = options.include_dirs,
                                                       .compiler = options.compiler,
                                                       .soc = hardware.soc,
                                                       .for_debugger = options.gdb,
                                                       .on_compile = on_compile});
    options.announce("");
    spdlog::debug("program {} has {} kernels", program.executable.string(), program.kernels.size());
    return {std::move(program)};
}

} // namespace davsim::driver
