// Compiles the device code of all sources into a module for each kind of core, or one for both.
#pragma once

#include "common/base/error.h"
#include "compiler/compile/cache.h"
#include "compiler/compile/preprocessor.h"
#include "compiler/compile/rewrite.h"

namespace davsim::compile {

/// The device's compiler parses the host's functions too, for the kernels that they instantiate, and has failed only
/// there. Address spaces mean nothing to the host, so the program may well be right.
struct HostCodeMixesSpaces : InputError {
    using InputError::InputError;
};

/// Fills in the program's modules, kernels and compiler. `work` is for files that are not kept. Throws InputError.
void build_device_code(const std::vector<Source>& sources, const BuildFacts& facts, const Toolchain& toolchain,
                       const Cache& cache, const std::filesystem::path& work, Program& program);

} // namespace davsim::compile
