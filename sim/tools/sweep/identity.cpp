#include "tools/sweep/identity.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "common/base/digest.h"
#include "common/base/paths.h"
#include "common/base/units.h"
#include "common/config/load.h"
#include "compiler/project/repository.h"

namespace davsim::sweep {

std::string digest_of(const std::vector<std::string>& parts) {
    std::string text;
    for (const std::string& part : parts) {
        text += std::to_string(part.size()) + ":" + part;
    }
    return davsim::digest_of(text);
}

std::string digest_of_file(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_type type = fs::status(path, error).type();
    std::vector<std::string> parts{std::to_string(static_cast<int>(type)), fs::read_symlink(path, error)};
    if (type == fs::file_type::regular) {
        std::ifstream file(path, std::ios::binary);
        std::string chunk(256 * KiB, '\0');
        while (file.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount() > 0) {
            parts.push_back(davsim::digest_of({chunk.data(), size_t(file.gcount())}));
        }
    } else if (type == fs::file_type::directory && path.filename() == ".") {
        for (fs::directory_iterator entry(path, error); entry != fs::directory_iterator(); entry.increment(error)) {
            parts.push_back(entry->path().filename());
        }
        std::ranges::sort(parts);
    } else if (path.filename() == project::code_files_name) {
        std::ranges::copy(project::code_files_in(path.parent_path()), std::back_inserter(parts));
    }
    return digest_of(parts);
}

std::map<std::string, std::string> digests_of_environment() {
    std::map<std::string, std::string> digests;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        digests.emplace(text.substr(0, text.find('=')), digest_of({text}));
    }
    return digests;
}

std::vector<std::string> small_files_among(std::vector<std::string> files) {
    std::erase_if(files, [](const std::string& file) {
        std::error_code error;
        return std::filesystem::file_size(file, error) > MiB || error || ::access(file.c_str(), R_OK) != 0;
    });
    return files;
}

std::string digest_of_program(const driver::RunOptions& options) {
    return digest_of({digest_of(options.inputs), digest_of(options.program_arguments), digest_of(options.defines),
                      digest_of(options.parameters)});
}

std::string digest_of_plan(const Plan& plan) {
    const driver::RunOptions& base = plan.base;
    std::vector<std::string> parts{std::filesystem::current_path(),
                                   digest_of_file("/proc/self/exe"),
                                   digest_of_file(install_prefix() / "lib/davsim/libdavsim_runtime.so"),
                                   digest_of_program(base),
                                   digest_of(base.overrides),
                                   digest_of(base.include_dirs),
                                   digest_of(base.libraries),
                                   digest_of(base.library_dirs),
                                   base.compiler,
                                   plan.kernel,
                                   std::to_string(base.memory_limit.bytes),
                                   fmt::format("{} {} {} {} {} {} {}", base.names_hardware, base.timeout_seconds,
                                               base.cold, base.warmup, base.auto_sync, base.check, base.timing_only)};
    for (const char* variable : {"DAVSIM_CXX", "DAVSIM_LIBRARIES", "CPATH", "CPLUS_INCLUDE_PATH"}) {
        const char* value = std::getenv(variable);
        parts.emplace_back(value != nullptr ? value : "");
    }
    const auto add_chip = [&](const std::string& chip) {
        for (const config::Setting& setting : config::settings_of(config::load_hardware(chip))) {
            parts.push_back(setting.text);
        }
    };
    add_chip(base.hardware);
    for (const Workload& one : plan.workloads) {
        parts.push_back(digest_of_program({.inputs = one.inputs,
                                           .program_arguments = one.arguments,
                                           .defines = one.defines,
                                           .parameters = one.parameters}));
    }
    for (const Axis& axis : plan.axes) {
        std::vector<std::string> steps{digest_of(axis.keys)};
        const auto chip = std::ranges::find(axis.keys, "hw");
        for (const std::vector<std::string>& step : axis.steps) {
            steps.push_back(digest_of(step));
            if (chip != axis.keys.end()) {
                add_chip(step[chip - axis.keys.begin()]);
            }
        }
        parts.push_back(digest_of(steps));
    }
    return digest_of(parts);
}

} // namespace davsim::sweep
