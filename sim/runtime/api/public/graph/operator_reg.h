// An operator's prototype in a graph. A launch reads the OpDef, which says the same, so these declare nothing.
#pragma once

#include "graph/operator.h"

namespace davsim::operators {
struct GraphPrototype {
    constexpr GraphPrototype next() const { return {}; }
};
} // namespace davsim::operators

#define REG_OP(Name) [[maybe_unused]] constexpr auto davsim_prototype_##Name = ::davsim::operators::GraphPrototype()
#define INPUT(...) next()
#define OPTIONAL_INPUT(...) next()
#define DYNAMIC_INPUT(...) next()
#define OUTPUT(...) next()
#define DYNAMIC_OUTPUT(...) next()
#define ATTR(...) next()
#define REQUIRED_ATTR(...) next()
#define DATATYPE(...) next()
#define OP_END_FACTORY_REG(Name) next();
