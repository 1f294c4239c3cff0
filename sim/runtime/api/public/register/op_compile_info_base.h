#pragma once

#include "register/op_impl_registry.h"

namespace optiling {
/// The base that some projects give their compile info.
struct CompileInfoBase {
    virtual ~CompileInfoBase() = default;
};
} // namespace optiling
