// The Matmul class's policies. A kernel's own policy may put classes of its own in place of the modules of the vendor's
// library. davsim's engine has no such modules, so that policy compiles, and stops the kernel if it runs.
#pragma once

#include "ascendc/matmul_calls.h"

// clang-format off
#define DAVSIM_MATMUL_MODULES(X) \
    X(Context) X(Scheduler) X(BiasScheduler) X(MLoop) X(NLoop) X(KLoop) X(CubeInBufferA) X(CubeInBufferB) \
    X(CopyCubeInA) X(CopyCubeInB) X(CopyBiasIn) X(LoadToA2) X(LoadToB2) X(MmadCompute) X(CubeOutBuffer) X(CopyCubeOut)
// clang-format on

namespace davsim::mm {

struct LibraryModule;

template <Coverage Blocks, Extra Added = Extra::None>
struct Policy {
    static constexpr Coverage davsim_coverage = Blocks;
    static constexpr Extra davsim_extra = Added;
#define DAVSIM_MODULE(Name) using Name = LibraryModule;
    DAVSIM_MATMUL_MODULES(DAVSIM_MODULE)
#undef DAVSIM_MODULE
};

#define DAVSIM_IS_REPLACED(Name) || !std::is_same_v<typename Chosen::Name, LibraryModule>
template <class Chosen>
constexpr bool has_own_modules = false DAVSIM_MATMUL_MODULES(DAVSIM_IS_REPLACED);
#undef DAVSIM_IS_REPLACED
#undef DAVSIM_MATMUL_MODULES

} // namespace davsim::mm

namespace AscendC {

enum class InputTypeTag : uint8_t { A, B, C };

template <class Operand, typename Moved>
struct MatmulInputAType : Operand {
    using TRANS_T = Moved;
    static constexpr InputTypeTag TAG = InputTypeTag::A;
};
template <class Operand, typename Moved>
struct MatmulInputBType : Operand {
    using TRANS_T = Moved;
    static constexpr InputTypeTag TAG = InputTypeTag::B;
};

namespace Impl::Detail {

template <const auto& config, typename...>
struct MatmulPolicy : davsim::mm::Policy<davsim::mm::Coverage::All> {};
template <const auto& config, typename...>
struct NBuffer33MatmulPolicy : davsim::mm::Policy<davsim::mm::Coverage::All> {};
template <const auto& config, typename...>
struct TrianUpperMatmulPolicy : davsim::mm::Policy<davsim::mm::Coverage::UpperTriangle> {};
template <const auto& config, typename...>
struct TrianLowerMatmulPolicy : davsim::mm::Policy<davsim::mm::Coverage::LowerTriangle> {};
template <const auto& config, typename...>
struct MatmulWithScalePolicy : davsim::mm::Policy<davsim::mm::Coverage::All, davsim::mm::Extra::MxScales> {};
template <const auto& config, typename...>
struct SplitMMatmulPolicy : davsim::mm::Policy<davsim::mm::Coverage::All, davsim::mm::Extra::SplitRows> {};
template <const auto& config, typename...>
struct SplitNMatmulPolicy : davsim::mm::Policy<davsim::mm::Coverage::All, davsim::mm::Extra::SplitColumns> {};

} // namespace Impl::Detail
} // namespace AscendC

#define MATMUL_POLICY_TEMPLATE_OF(Name)                                                                                \
    template <const auto&, typename...>                                                                                \
    class Name
#define MATMUL_POLICY_DEFAULT_OF(Default) MATMUL_POLICY_TEMPLATE_OF(MATMUL_POLICY) = AscendC::Impl::Detail::Default

// How a module names another. Nothing instantiates a module here, so these only have to parse.
#define MATMUL_USE_MODULE(Name) using Name = typename IMPL::Name
#define MATMUL_USE_MODULE_ON(Name, ...) MATMUL_USE_MODULE(Name)
#define MATMUL_MODULE(Name) IMPL::template davsim_module<Name>()
#define MATMUL_CONST_MODULE MATMUL_MODULE
