// The tilings that the vendor's tuner keeps in banks. No bank has an entry here, so nothing makes one of these, and an
// operator computes its tiling as it does for a shape that was never tuned.
#pragma once

#include "register/op_impl_registry.h"

namespace tuningtiling {
class TuningTilingDef {
public:
    virtual ~TuningTilingDef() = default;
};
using TuningTilingDefPtr = std::shared_ptr<TuningTilingDef>;
} // namespace tuningtiling

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define BEGIN_TUNING_TILING_DEF(Name) struct Name : ::tuningtiling::TuningTilingDef {
#define TUNING_TILING_DATA_FIELD_DEF(Type, name) Type name{};
#define END_TUNING_TILING_DEF                                                                                          \
    }                                                                                                                  \
    ;
// NOLINTEND(bugprone-macro-parentheses)

// These say how to read and write a bank's files.
#define DECLARE_SCHEMA(...)
#define DECLARE_STRUCT_RELATE_WITH_OP(...)
#define DECLARE_STRUCT_RELATE_WITH_OP_V2(...)
#define REGISTER_TUNING_TILING_CLASS(...)
#define REGISTER_OP_BANK_KEY_CONVERT_FUN(...)
#define REGISTER_OP_BANK_KEY_CONVERT_FUN_V2(...)
#define REGISTER_OP_BANK_KEY_PARSE_FUN(...)
#define REGISTER_OP_BANK_KEY_PARSE_FUN_V2(...)
