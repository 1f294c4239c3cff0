#include "compiler/compile/precompiled.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/diagnostics.h"

namespace davsim::compile {

Precompiled::Precompiled(const Cache& cache, std::string headers, Precompile precompile)
    : cache_(cache), headers_(std::move(headers)), precompile_(std::move(precompile)) {
    const std::vector<std::string> words = precompile_("", "").arguments;
    key_ = join(words, " ") + status_stamp(words.front()) + processor_features() + headers_;
    entry_ = cache_.find(key_);
}

std::filesystem::path Precompiled::file(const std::filesystem::path& work) {
    constexpr const char* name = "headers.pch";
    if (!entry_) {
        Cache::Draft draft(cache_, key_);
        write_file(draft.dir / "headers.h", headers_);
        run_compilers({precompile_(draft.dir / "headers.h", draft.dir / name)}, work);
        cache_.store(draft, entry_.emplace(Program{.dir = draft.dir}), {});
    }
    return entry_->dir / name;
}

} // namespace davsim::compile
