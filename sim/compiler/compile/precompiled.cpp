#include "compiler/compile/precompiled.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/diagnostics.h"
#include "compiler/compile/toolchain.h"

namespace davsim::compile {

Precompiled::Precompiled(const Cache& cache, std::filesystem::path work, std::string headers, Precompile precompile)
    : cache_(cache), work_(std::move(work)), precompile_(std::move(precompile)) {
    // Line markers name the generated headers, and `work` differs in every build, so no other would have this text.
    headers_ = replaced(std::move(headers), work_.string(), header_dir().string());
    const std::vector<std::string> words = precompile_("", "").arguments;
    key_ = join(words, " ") + status_stamp(words.front()) + processor_features() + headers_;
    entry_ = cache_.find(key_);
}

std::filesystem::path Precompiled::file() {
    constexpr const char* name = "headers.pch";
    if (!entry_) {
        Cache::Draft draft(cache_, key_);
        write_file(draft.dir / "headers.h", headers_);
        run_compilers({precompile_(draft.dir / "headers.h", draft.dir / name)}, work_);
        cache_.store(draft, entry_.emplace(Program{.dir = draft.dir}), {});
    }
    return entry_->dir / name;
}

} // namespace davsim::compile
