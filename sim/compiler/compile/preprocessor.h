// Each source as the host and each kind of core see it, and the files that it took to get there.
#pragma once

#include <array>
#include <memory>
#include <set>

#include "compiler/compile/dependencies.h"
#include "compiler/compile/toolchain.h"

namespace davsim::compile {

using SharedUnit = std::shared_ptr<const TranslationUnit>;

struct Source {
    SharedUnit host;
    std::array<SharedUnit, 2> device; ///< By CoreKind. They may be the same, and are null without device code
    bool differs_by_core = false;
};

class Preprocessor {
public:
    /// It keeps the headers that it makes in `dir`.
    Preprocessor(const Toolchain& toolchain, const BuildOptions& options, std::filesystem::path dir);

    /// Reads the options' sources from number `first` on. These three throw InputError.
    std::vector<Source> read_sources(size_t first = 0);
    SharedUnit read(size_t source, View view);
    /// For the toolchain's present host compiler.
    SharedUnit read_for_host(size_t source, bool has_device_code);

    Dependencies dependencies;
    std::set<std::string> user_files;

private:
    Command command_for(size_t source, View view) const;
    View host_view_of(size_t source) const;
    /// These start from the command's first outcome, and may need more.
    SharedUnit unit_from(const Command& command, Outcome outcome) const;
    SharedUnit finish(const Command& command, Outcome outcome);
    void write_project_headers() const;
    void note_files(const TranslationUnit& unit);

    const Toolchain& toolchain_;
    const BuildOptions& options_;
    std::filesystem::path dir_;
    std::set<size_t> sources_with_builtins_;
    std::filesystem::file_time_type started_ = std::filesystem::file_time_type::clock::now();
};

} // namespace davsim::compile
